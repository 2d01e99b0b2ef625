import { formatCount, formatTokenCount, getEnumLabel, t } from '../../i18n';
import type { heartbeat } from '../../store';
import { getStatusShape, type StatusShape } from '../../ui';

const isUnhealthy = (check: heartbeat.Check) => check.state === 'problem' || check.state === 'failed';

/** Returns the status icon of a beat. A beat that failed or could not evaluate an item never gets "ok". */
export function getBeatShape(beat: heartbeat.Result): StatusShape {
  if (beat.outcome === 'failed') return 'failed';
  if (beat.alerts.some((alert) => alert.state !== 'resolved')) return 'problem';
  if (beat.outcome === 'skipped') return 'off';
  if (beat.checks.some((check) => check.state === 'failed')) return 'failed';
  if (beat.suppressed.length > 0 || beat.checks.some(isUnhealthy)) return 'problem';
  return beat.checks.some((check) => check.state === 'waiting') ? 'waiting' : 'ok';
}

/** Reports whether the beat sent an alert or failed. The history collapses all other beats. */
export const isSignificantBeat = (beat: heartbeat.Result) => beat.alerts.length > 0 || beat.outcome === 'failed';

export function formatBeatTitle(beat: heartbeat.Result) {
  const [first, ...others] = beat.alerts;
  if (!first) return getEnumLabel('Reason', beat.reason);
  const title = first.state === 'resolved' ? t(`Resolved: ${first.title}`, `已恢复：${first.title}`) : first.title;
  return others.length > 0 ? t(`${title}, and ${others.length} more`, `${title}，另有 ${others.length} 条`) : title;
}

export const sumTokens = (usage: heartbeat.Usage) => usage.input_tokens + usage.output_tokens;

export const formatUsage = (usage: heartbeat.Usage) =>
  usage.requests === 0
    ? t('No tokens', '未耗 token')
    : (usage.estimated ? '≈ ' : '') + formatTokenCount(sumTokens(usage));

export const formatBeatCount = (count: number) => t(formatCount(count, 'beat'), `${count} 次心跳`);

export const getAlertShape = (alert: heartbeat.Alert) =>
  getStatusShape(alert.state === 'resolved' ? 'ok' : alert.urgency);
