import { useState } from 'react';
import { formatCount, t } from '../../i18n';
import { openSetup, useImportPreview } from '../../store';
import { Button, ErrorNote, Note } from '../../ui';
import { ImportDialog } from '../shared/ImportDialog';

/** Offers the import if an OpenClaw installation is detected. */
export function OpenClawImportPrompt({ onDone }: { onDone: () => Promise<void> }) {
  const { data, error } = useImportPreview({});
  const [isOpen, setIsOpen] = useState(false);
  const agentCount = data?.agents.length ?? 0;
  if (error) return <ErrorNote error={error} />;
  return (
    <>
      {data?.found && (
        <Note shape="ok">
          <div className="row-main import-prompt">
            <p>
              {t(
                `OpenClaw is on this computer, with ${formatCount(agentCount, 'agent')}.`,
                `本机装有 OpenClaw，其中有 ${agentCount} 个智能体。`,
              )}
            </p>
            <Button
              onClick={() => {
                openSetup();
                setIsOpen(true);
              }}
            >
              {t('Preview the import…', '预览导入…')}
            </Button>
          </div>
        </Note>
      )}
      {isOpen && <ImportDialog onDone={onDone} onClose={() => setIsOpen(false)} />}
    </>
  );
}
