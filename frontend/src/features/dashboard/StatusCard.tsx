import { formatCountdown, formatDateTime, formatInlineDateTime, formatInterval, formatTime, t } from '../../i18n';
import {
  navigateTo,
  pauseAgents,
  resumeAgents,
  toastOnError,
  useAgent,
  useIntelligenceStore,
  useRefreshStatusAfter,
  type agentapi,
} from '../../store';
import { Badge, Button, Metadata, useNow } from '../../ui';
import { RecentBeatsChart } from './RecentBeatsChart';

const PAUSE_MINUTES = 60;

export function StatusCard() {
  const { status } = useAgent();
  const quietUntil = !status.paused_until && status.quiet_until && formatTime(status.quiet_until);
  useRefreshStatusAfter(status.paused_until);
  return (
    <section className="card status-card" aria-label={t('Heartbeat', '心跳')}>
      <header>
        <div>
          <div className="actions">
            <StatusBadge status={status} />
            <Metadata
              parts={[
                status.agent,
                formatInterval(status.interval_minutes),
                status.running && status.interval_reason,
                quietUntil && t(`quiet hours until ${quietUntil}`, `免打扰至 ${quietUntil}`),
              ]}
            />
          </div>
          <StatusHeading status={status} />
        </div>
        <HeartbeatControls status={status} />
      </header>
      <RecentBeatsChart />
    </section>
  );
}

function StatusBadge({ status }: { status: agentapi.Status }) {
  if (!status.enabled) return <Badge shape="off">{t('Disabled', '已停用')}</Badge>;
  const pausedUntil = status.paused_until && formatInlineDateTime(status.paused_until);
  if (pausedUntil) return <Badge shape="waiting">{t(`Paused until ${pausedUntil}`, `暂停至${pausedUntil}`)}</Badge>;
  if (!status.running) return <Badge shape="off">{t('Stopped', '已停止')}</Badge>;
  if (status.checks.some((check) => check.state === 'failed')) {
    return <Badge shape="problem">{t('Running, but a check is failing', '运行中，但有检查失败')}</Badge>;
  }
  return <Badge shape="ok">{t('Running', '运行中')}</Badge>;
}

function StatusHeading({ status }: { status: agentapi.Status }) {
  const now = useNow();
  if (status.beating) return <h1>{t('Running a beat…', '正在心跳…')}</h1>;
  if (!status.enabled) return <h1>{t('No beats or reminders', '没有心跳，也没有提醒')}</h1>;
  if (!status.running || !status.next_beat) return <h1>{t('Stopped. Reminders still fire.', '心跳已停，提醒照常')}</h1>;
  return (
    <h1>
      {t('Next beat in', '距下次心跳')}{' '}
      <time role="timer" dateTime={status.next_beat} title={formatDateTime(status.next_beat)}>
        {formatCountdown(Date.parse(status.next_beat) - now)}
      </time>
    </h1>
  );
}

function HeartbeatControls({ status: { agent, enabled, paused_until } }: { status: agentapi.Status }) {
  const { isHeartbeatRunning, startHeartbeat, stopHeartbeat, tickHeartbeat } = useIntelligenceStore();
  if (!enabled) return <Button onClick={() => navigateTo('settings')}>{t('Open settings', '打开设置')}</Button>;
  return (
    <div className="actions">
      <Button icon="pulse" onClick={() => toastOnError(tickHeartbeat(agent))}>
        {t('Beat now', '立即心跳')}
      </Button>
      {paused_until ? (
        <Button icon="play" onClick={() => toastOnError(resumeAgents())}>
          {t('Resume', '恢复')}
        </Button>
      ) : (
        isHeartbeatRunning && (
          <Button
            icon="pause"
            title={t('Pause all agents for one hour, as in quiet hours', '所有智能体免打扰一小时')}
            onClick={() => toastOnError(pauseAgents(PAUSE_MINUTES))}
          >
            {t('Pause 1 h', '暂停 1 小时')}
          </Button>
        )
      )}
      <Button
        variant={isHeartbeatRunning ? 'secondary' : 'primary'}
        icon={isHeartbeatRunning ? 'stop' : 'play'}
        onClick={() => toastOnError((isHeartbeatRunning ? stopHeartbeat : startHeartbeat)(agent))}
      >
        {isHeartbeatRunning ? t('Stop', '停止') : t('Start', '启动')}
      </Button>
    </div>
  );
}
