import { formatDateTime, formatInlineDateTime, getEnumLabel, t } from '../../i18n';
import { actOnAlert, actOnTask, navigateTo, toastOnError, useDraft, type heartbeat } from '../../store';
import { Button, Metadata, Row, StatusIcon } from '../../ui';
import { AlertText } from '../shared/AlertText';
import { getAlertShape } from '../shared/beat';

export function AlertRow({ alert }: { alert: heartbeat.Alert }) {
  const snoozedUntil = alert.state === 'snoozed' && alert.snoozed_until && formatInlineDateTime(alert.snoozed_until);
  const metadata = [
    alert.urgency === 'high' && t('Urgent', '紧急'),
    getEnumLabel('Source', alert.source),
    formatDateTime(alert.timestamp),
    alert.state === 'acknowledged' && getEnumLabel('Reason', alert.state),
    snoozedUntil && t(`Snoozed until ${snoozedUntil}`, `推迟到 ${snoozedUntil}`),
    !snoozedUntil &&
      alert.held &&
      t(`Not sent: ${getEnumLabel('Reason', alert.held)}`, `未发出：${getEnumLabel('Reason', alert.held)}`),
  ];
  return (
    <Row
      icon={<StatusIcon shape={alert.state === 'open' ? getAlertShape(alert) : 'off'} />}
      actions={<AlertActions alert={alert} />}
    >
      <AlertText alert={alert} />
      <Metadata parts={metadata} />
    </Row>
  );
}

function AlertActions({ alert }: { alert: heartbeat.Alert }) {
  const { id, state, task_id } = alert;
  const [, setReplyTarget] = useDraft<heartbeat.Alert>('reply to');
  const createHandler = (action: Parameters<typeof actOnAlert>[1]) => () => toastOnError(actOnAlert(id, action));
  return (
    <>
      {alert.source === 'proposal' && (
        <Button variant="primary" onClick={() => navigateTo('review')}>
          {t('Review', '去审核')}
        </Button>
      )}
      {task_id ? (
        <Button icon="check" onClick={() => toastOnError(actOnTask(task_id, 'done'))}>
          {t('Done', '完成')}
        </Button>
      ) : (
        state !== 'acknowledged' && (
          <Button
            title={t(
              'Do not notify again until it is resolved or its urgency increases',
              '除非恢复或恶化，否则不再提醒',
            )}
            onClick={createHandler('ack')}
          >
            {t('Acknowledge', '知道了')}
          </Button>
        )
      )}
      <Button
        variant="ghost"
        onClick={() => {
          setReplyTarget(alert);
          navigateTo('chat');
        }}
      >
        {t('Reply', '回复')}
      </Button>
      {state === 'open' && (
        <Button
          variant="ghost"
          onClick={task_id ? () => toastOnError(actOnTask(task_id, 'snooze')) : createHandler('snooze')}
        >
          {t('Snooze', '稍后提醒')}
        </Button>
      )}
      <Button variant="ghost" onClick={createHandler('resolve')}>
        {task_id ? t('Dismiss', '忽略') : t('Resolve', '已解决')}
      </Button>
    </>
  );
}
