import { t } from '../../i18n';
import { decideChecklistEdit, useCommand, type chatapi } from '../../store';
import { Button, Diff, ErrorNote } from '../../ui';

/** A checklist edit that the model proposed. It can only be applied with these buttons. */
export function ChecklistEditCard({ edit: { id, state, diff } }: { edit: chatapi.ChecklistEdit }) {
  const decideCommand = useCommand();
  const titles: Record<string, string> = {
    pending: t('Apply this change to the checklist?', '要对清单应用此修改吗？'),
    applied: t('The checklist was changed', '清单已修改'),
    rejected: t('The checklist was not changed', '清单保持不变'),
  };
  return (
    <div className="approval-card stack compact">
      <h3>{titles[state]}</h3>
      <Diff lines={diff} />
      <ErrorNote error={decideCommand.error} />
      {state === 'pending' && (
        <div className="actions">
          <Button variant="primary" onClick={() => decideCommand.run(() => decideChecklistEdit(id, 'approve'))}>
            {t('Apply', '应用')}
          </Button>
          <Button variant="ghost" onClick={() => decideCommand.run(() => decideChecklistEdit(id, 'reject'))}>
            {t('Reject', '拒绝')}
          </Button>
        </div>
      )}
    </div>
  );
}
