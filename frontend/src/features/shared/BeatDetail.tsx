import type { ReactNode } from 'react';
import { formatCount, formatNumber, getEnumLabel, t } from '../../i18n';
import type { heartbeat } from '../../store';
import { Metadata, StatusIcon } from '../../ui';
import { AlertText } from './AlertText';
import { formatUsage, getAlertShape } from './beat';
import { CheckResults } from './CheckResults';
import { GateResults } from './GateResults';
import './shared.css';

/** The details of one beat: its alerts, gate results, checks, model replies and token usage. */
export function BeatDetail({ beat }: { beat: heartbeat.Result }) {
  const { usage, checked_items: itemCount } = beat;
  return (
    <dl className="beat-detail">
      <DetailSection title={t('Alerts sent', '已提醒')}>
        {beat.alerts.map((alert) => (
          <AlertSummary key={alert.id} alert={alert} />
        ))}
      </DetailSection>
      <DetailSection title={t('Suppressed', '未发出')}>
        {beat.suppressed.map((alert, i) => (
          <AlertSummary key={i} alert={alert} reason={getEnumLabel('Reason', alert.reason)} />
        ))}
      </DetailSection>
      <DetailSection title={t('Gates', '关卡')}>
        {beat.trigger !== 'due' && <GateResults results={beat.gate_results} />}
      </DetailSection>
      <DetailSection title={t('Checks', '检查')}>
        {beat.checks.length > 0 && <CheckResults checks={beat.checks} />}
      </DetailSection>
      <DetailSection title={t('Model reply', '模型回复')}>
        {beat.replies.map((reply, i) => (
          <pre key={i}>{reply}</pre>
        ))}
      </DetailSection>
      <DetailSection title={t('Cost', '开销')}>
        <Metadata
          parts={[
            formatUsage(usage),
            usage.requests > 0 && t(formatCount(usage.requests, 'request'), `${usage.requests} 次请求`),
            t(`${formatCount(itemCount, 'item')} checked`, `检查了 ${itemCount} 个事项`),
            `${formatNumber(beat.duration_ms)} ms`,
          ]}
        />
      </DetailSection>
    </dl>
  );
}

function DetailSection({ title, children }: { title: string; children: ReactNode }) {
  if (!children || (Array.isArray(children) && children.length === 0)) return null;
  return (
    <>
      <dt>{title}</dt>
      <dd>{children}</dd>
    </>
  );
}

const AlertSummary = ({ alert, reason }: { alert: heartbeat.Alert; reason?: string }) => (
  <div className="alert-summary">
    <StatusIcon shape={getAlertShape(alert)} />
    <div>
      <AlertText alert={alert} />
      <Metadata parts={[reason, getEnumLabel('Source', alert.source)]} />
    </div>
  </div>
);
