import { useState } from 'react';
import { formatDateTime, getEnumLabel, t } from '../../i18n';
import { toastOnError, undoAuditEntry, useAuditLog, type grantapi } from '../../store';
import { Button, Card, LoadMoreButton, Metadata, QueryView, Row, VerbatimText } from '../../ui';

const INITIAL_ENTRY_LIMIT = 30;

export function AuditLog() {
  const [limit, setLimit] = useState(INITIAL_ENTRY_LIMIT);
  return (
    <Card title={t('Audit log', '审计日志')}>
      <QueryView query={useAuditLog(limit)}>
        {(entries) => (
          <>
            {entries.length === 0 && <p className="hint">{t('No entries yet.', '暂无记录。')}</p>}
            <ul>
              {entries.map((entry) => (
                <AuditEntryRow key={entry.id} entry={entry} />
              ))}
            </ul>
            <LoadMoreButton count={entries.length} limit={limit} onLimitChange={setLimit} />
          </>
        )}
      </QueryView>
    </Card>
  );
}

function AuditEntryRow({ entry }: { entry: grantapi.AuditEntry }) {
  const isAutonomy = entry.kind === 'autonomy';
  const undoButton = entry.undoable && (
    <Button onClick={() => toastOnError(undoAuditEntry(entry.id))}>{t('Undo', '撤销')}</Button>
  );
  return (
    <Row actions={undoButton}>
      {isAutonomy ? <h3>{getEnumLabel('Autonomy', entry.target)}</h3> : <VerbatimText text={entry.target} />}
      <Metadata
        parts={[
          formatDateTime(entry.timestamp),
          !isAutonomy && getEnumLabel('RefKind', entry.kind),
          !isAutonomy && entry.kind !== 'file' && getEnumLabel('GrantMode', entry.mode),
          entry.outcome === 'unknown' ? t('Still running, or interrupted', '仍在执行，或被中断') : entry.outcome,
          entry.undone && <strong>{t('Undone', '已撤销')}</strong>,
        ]}
      />
    </Row>
  );
}
