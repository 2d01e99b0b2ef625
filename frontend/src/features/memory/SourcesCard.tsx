import { useState } from 'react';
import { formatCount, formatNumber, t } from '../../i18n';
import { removeSource, toastOnError, useIsPaired, useSources, type memoryapi } from '../../store';
import {
  Button,
  Card,
  EmptyState,
  Metadata,
  Note,
  QueryView,
  Row,
  StatusIcon,
  VerbatimText,
  type StatusShape,
} from '../../ui';
import { SourceDialog, sourceKindLabels, type SourceDraft } from './SourceDialog';

export function SourcesCard({ onAdded }: { onAdded: () => void }) {
  const [editedSource, setEditedSource] = useState<SourceDraft>();
  const isPaired = useIsPaired();
  const addButton = !isPaired && (
    <Button icon="folder" onClick={() => setEditedSource({ kind: 'openclaw', path: '', projects: [], choices: [] })}>
      {t('Add a directory', '添加目录')}
    </Button>
  );
  return (
    <Card
      title={t('Conversation sources', '对话来源')}
      description={t(
        'A source is read only after you add it, and is never modified.',
        '添加之后才会读取，而且只读不写。',
      )}
      actions={addButton}
    >
      <QueryView query={useSources()}>
        {({ added, found, disclosure }) => (
          <>
            {added.length + found.length === 0 && (
              <EmptyState title={t('No conversations found on this computer', '没有在这台电脑上找到对话记录')}>
                <p>
                  {t(
                    'Systole reads conversations from OpenClaw, Claude Code and Codex.',
                    'Systole 可以读取 OpenClaw、Claude Code 和 Codex 的对话。',
                  )}
                </p>
              </EmptyState>
            )}
            <ul>
              {[...added, ...found].map((source) => (
                <SourceRow
                  key={source.kind + source.path}
                  source={source}
                  onEdit={isPaired ? undefined : () => setEditedSource(source)}
                />
              ))}
            </ul>
            {editedSource && (
              <SourceDialog
                initialSource={editedSource}
                disclosure={disclosure}
                onClose={() => {
                  setEditedSource(undefined);
                  onAdded();
                }}
              />
            )}
          </>
        )}
      </QueryView>
    </Card>
  );
}

function getSourceShape({ id, problem }: memoryapi.ConversationSource): StatusShape {
  if (problem) return 'failed';
  return id ? 'ok' : 'off';
}

function SourceRow({ source, onEdit }: { source: memoryapi.ConversationSource; onEdit?: () => void }) {
  const { id, kind, path, problem, conversations, projects } = source;
  const actions = id ? (
    <>
      {onEdit && <Button onClick={onEdit}>{t('Edit…', '编辑…')}</Button>}
      <Button variant="ghost" onClick={() => toastOnError(removeSource(id))}>
        {t('Remove', '移除')}
      </Button>
    </>
  ) : (
    onEdit && (
      <Button variant="primary" onClick={onEdit}>
        {t('Add…', '添加…')}
      </Button>
    )
  );
  return (
    <Row icon={<StatusIcon shape={getSourceShape(source)} />} actions={actions}>
      <h3>{sourceKindLabels[kind] ?? kind}</h3>
      <VerbatimText text={path} />
      <Metadata
        parts={[
          !id && t('Detected, not added', '已发现，尚未添加'),
          (id > 0 || conversations > 0) &&
            t(formatCount(conversations, 'conversation'), `${formatNumber(conversations)} 段对话`),
          projects.length > 0 && t(`Only ${projects.join(', ')}`, `仅限 ${projects.join('、')}`),
        ]}
      />
      {problem && <Note shape="failed">{problem}</Note>}
    </Row>
  );
}
