import { capitalizeSentence, formatDateTime, t } from '../../i18n';
import type { chatapi } from '../../store';
import { Note, StatusIcon } from '../../ui';

export function Message({
  message: { role, text, quote, deeds: actions, state, problem, timestamp, compacted },
}: {
  message: chatapi.Message;
}) {
  const visibleActions = actions.filter(({ kind }) => kind !== 'edit'); // ChecklistEditCard displays the edits.
  return (
    <div className={`message ${role}`} data-compacted={compacted} title={formatDateTime(timestamp)}>
      {quote && <blockquote className="prose">{quote}</blockquote>}
      {text && !actions.some((action) => action.text === text) && <p>{text}</p>}
      {visibleActions.map((action, i) => (
        <ActionRecord key={i} {...action} />
      ))}
      {state === 'cancelled' && <span className="hint">{t('Stopped', '已停止')}</span>}
      {state === 'failed' && (
        <Note shape="failed">{capitalizeSentence(problem ?? '') || t('The reply failed', '回复失败')}</Note>
      )}
    </div>
  );
}

/** An action as recorded by the engine. It is styled so that model output cannot imitate it. */
const ActionRecord = ({ kind, text }: chatapi.Action) => (
  <div className="action-record">
    <StatusIcon shape={kind === 'grant' ? 'waiting' : 'ok'} />
    {text}
  </div>
);
