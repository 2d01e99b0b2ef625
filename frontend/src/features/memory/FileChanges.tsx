import { useState } from 'react';
import { formatDateTime, getEnumLabel, t } from '../../i18n';
import { toastOnError, undoFileChange, useFileChanges, type memoryapi } from '../../store';
import {
  Button,
  Card,
  Diff,
  Disclosure,
  EmptyState,
  LoadMoreButton,
  Metadata,
  QueryView,
  RadioGroup,
  Row,
} from '../../ui';

const INITIAL_CHANGE_LIMIT = 20;

export function FileChanges() {
  const [scope, setScope] = useState('memory');
  const [limit, setLimit] = useState(INITIAL_CHANGE_LIMIT);
  const scopes = { memory: 'MEMORY.md', all: t('All files', '全部文件') };
  return (
    <Card
      title={t('File changes', '写入记录')}
      actions={<RadioGroup aria-label={t('Files', '文件')} options={scopes} value={scope} onChange={setScope} />}
    >
      <QueryView query={useFileChanges(scope === 'all', limit)}>
        {(changes) => (
          <>
            {changes.length === 0 && <EmptyState title={t('No changes yet', '还没有改动')} />}
            <ul>
              {changes.map((change) => (
                <FileChangeRow key={change.id} change={change} />
              ))}
            </ul>
            <LoadMoreButton count={changes.length} limit={limit} onLimitChange={setLimit} />
          </>
        )}
      </QueryView>
    </Card>
  );
}

function FileChangeRow({ change: { id, path, reason, timestamp, undone, diff } }: { change: memoryapi.FileChange }) {
  const countLines = (op: string) => diff.filter((line) => line.op === op).length;
  const undoButton = !undone && (
    <Button onClick={() => toastOnError(undoFileChange(id))}>
      {reason === 'undo' ? t('Redo', '恢复') : t('Undo', '撤销')}
    </Button>
  );
  return (
    <Row actions={undoButton}>
      <h3>{path}</h3>
      <Metadata
        parts={[getEnumLabel('FileChange', reason), formatDateTime(timestamp), undone && t('Undone', '已撤销')]}
      />
      <Disclosure title={`+${countLines('+')} −${countLines('-')}`}>
        <Diff lines={diff} />
      </Disclosure>
    </Row>
  );
}
