import { formatCount, getEnumLabel, t } from '../../i18n';
import { useChecklist, type checklistapi } from '../../store';
import { Button, Card, Disclosure, EmptyState, List, Metadata, Note, QueryView, Row } from '../../ui';
import { ChecklistItemRow } from './ChecklistItemRow';

/** Displays how each part of HEARTBEAT.md was parsed. */
export function ParsedChecklist({ onEdit }: { onEdit: () => void }) {
  const editButton = (
    <Button variant="primary" onClick={onEdit}>
      {t('Edit HEARTBEAT.md', '编辑 HEARTBEAT.md')}
    </Button>
  );
  return (
    <QueryView query={useChecklist()}>
      {({ items, guidance, quiet_hours, skipped, warning }) => (
        <>
          {warning && <Note shape="problem">{warning}</Note>}
          {items.length === 0 ? (
            <EmptyState title={t('No checklist items yet', '还没有清单事项')}>
              <p>
                {t(
                  'Write one item per line, in natural language. An empty checklist costs nothing.',
                  '用自然语言一行写一件事。清单为空时不会产生任何费用。',
                )}
              </p>
              {editButton}
            </EmptyState>
          ) : (
            <Card title={t(formatCount(items.length, 'item'), `${items.length} 个事项`)}>
              <List items={items}>{(item) => <ChecklistItemRow key={item.id} item={item} />}</List>
            </Card>
          )}
          {(guidance.length > 0 || quiet_hours) && (
            <Card
              title={t('Rules', '规则')}
              description={t('They are sent to the model with each request.', '每次请求都会一并发送给模型。')}
            >
              <List items={guidance}>
                {(rule, i) => (
                  <Row key={i}>
                    <p className="prose">{rule}</p>
                  </Row>
                )}
              </List>
              {quiet_hours && (
                <p className="hint">
                  {t(`Quiet hours set in the file: ${quiet_hours}`, `文件中设定的免打扰时段：${quiet_hours}`)}
                </p>
              )}
            </Card>
          )}
          {skipped.length > 0 && <IgnoredLines lines={skipped} />}
        </>
      )}
    </QueryView>
  );
}

const IgnoredLines = ({ lines }: { lines: checklistapi.SkippedText[] }) => (
  <Disclosure title={t(`Ignored lines (${lines.length})`, `已忽略的行（${lines.length}）`)}>
    <List items={lines}>
      {({ text, line, why: reason }, i) => (
        <Row key={i}>
          <Metadata parts={[t(`Line ${line}`, `第 ${line} 行`), getEnumLabel('Skipped', reason)]} />
          <p className="prose">{text}</p>
        </Row>
      )}
    </List>
  </Disclosure>
);
