import { useEffect } from 'react';
import { splitTitleAndBody } from '../features/shared/splitTitleAndBody';
import { t } from '../i18n';
import { dismissToast, openInbox, toastOnError, useIntelligenceStore, useToasts, type Toast } from '../store';
import { Button, getStatusShape, StatusIcon } from '../ui';

const SUCCESS_TIMEOUT_MS = 3500;
const DEFAULT_TIMEOUT_MS = 8000;

export const Toasts = () => (
  <div className="toasts" role="log" aria-label={t('Notifications', '通知')}>
    {useToasts((state) => state.toasts).map((toast) => (
      <ToastCard key={toast.id} {...toast} />
    ))}
  </div>
);

function ToastCard({ id, kind, title, body = '', agent, alertId }: Toast) {
  const agentId = useIntelligenceStore((state) => state.agentId);
  useEffect(() => {
    const timer = setTimeout(() => dismissToast(id), kind === 'ok' ? SUCCESS_TIMEOUT_MS : DEFAULT_TIMEOUT_MS);
    return () => clearTimeout(timer);
  }, [id, kind]);
  const [heading, detail] = splitTitleAndBody(title, body);
  function handleClick() {
    dismissToast(id);
    if (agent) void toastOnError(openInbox(agent, alertId));
  }
  return (
    <div className={kind === 'failed' ? 'toast failed' : 'toast'}>
      <StatusIcon shape={getStatusShape(kind)} />
      <button onClick={handleClick}>
        <strong>{agent && agent !== agentId ? `${agent}: ${heading}` : heading}</strong>
        {detail && <span>{detail}</span>}
      </button>
      <Button variant="ghost" icon="close" aria-label={t('Dismiss', '关闭')} onClick={() => dismissToast(id)} />
    </div>
  );
}
