import { useState, type KeyboardEvent } from 'react';
import { formatDateTime, getEnumLabel, t } from '../../i18n';
import { RECENT_BEAT_COUNT, useIntelligenceStore, type heartbeat } from '../../store';
import { Dialog, Metadata, StatusIcon } from '../../ui';
import { formatBeatTitle, formatUsage, getBeatShape, isSignificantBeat } from '../shared/beat';
import { BeatDetail } from '../shared/BeatDetail';

// SVG paths by beat type. The amplitude increases with the work that the beat did.
const waveformPaths = {
  skipped: 'M0 44H24',
  noTokens: 'M0 44H8L11 35L14 47L16 44H24',
  modelCalled: 'M0 44H6L8 47L11 23L15 51L17 44H24',
  alerted: 'M0 44H5L7 49L11.5 15L16 58L18 44H24',
  failed: 'M0 44H5M19 44H24',
};

function getWaveformName(beat: heartbeat.Result) {
  if (beat.outcome === 'failed') return 'failed';
  if (beat.alerts.length > 0) return 'alerted';
  if (beat.outcome === 'skipped') return 'skipped';
  return beat.usage.requests > 0 ? 'modelCalled' : 'noTokens';
}

const hasStatusIcon = (beat: heartbeat.Result) =>
  isSignificantBeat(beat) || ['waiting', 'failed'].includes(getBeatShape(beat));

const Waveform = ({ name }: { name: keyof typeof waveformPaths }) => (
  <svg className="waveform" viewBox="0 0 24 64" preserveAspectRatio="none" aria-hidden>
    <path d={waveformPaths[name]} />
  </svg>
);

/** Moves focus between beats with the arrow keys. The whole chart is a single tab stop. */
function moveFocus(event: KeyboardEvent) {
  const current = event.currentTarget;
  const target = { ArrowLeft: current.previousElementSibling, ArrowRight: current.nextElementSibling }[event.key];
  if (target instanceof HTMLButtonElement) target.focus();
}

/** A waveform chart of the recent beats, with the newest on the right. */
export function RecentBeatsChart() {
  const { heartbeatHistory: history, isHeartbeatRunning } = useIntelligenceStore();
  const [hoveredBeat, setHoveredBeat] = useState<heartbeat.Result>();
  const [selectedBeat, setSelectedBeat] = useState<heartbeat.Result>();
  const summarizedBeat = hoveredBeat ?? history[0];
  return (
    <>
      <div
        className="beats-chart"
        role="group"
        aria-label={t('Recent beats', '最近的心跳')}
        onMouseLeave={() => setHoveredBeat(undefined)}
      >
        <div className="empty-range" style={{ flex: Math.max(0, RECENT_BEAT_COUNT - history.length) }} />
        {history.toReversed().map((beat) => (
          <button
            key={beat.id}
            className={getBeatShape(beat)}
            data-waveform={getWaveformName(beat)}
            tabIndex={beat === history[0] ? 0 : -1}
            aria-label={`${formatDateTime(beat.timestamp)} ${formatBeatTitle(beat)}`}
            onMouseEnter={() => setHoveredBeat(beat)}
            onFocus={() => setHoveredBeat(beat)}
            onBlur={() => setHoveredBeat(undefined)}
            onKeyDown={moveFocus}
            onClick={() => setSelectedBeat(beat)}
          >
            <Waveform name={getWaveformName(beat)} />
            {hasStatusIcon(beat) && <StatusIcon shape={getBeatShape(beat)} />}
          </button>
        ))}
        <div className="chart-cursor">{isHeartbeatRunning && <StatusIcon shape="ok" />}</div>
      </div>
      <footer>
        <Metadata
          parts={
            summarizedBeat
              ? [
                  formatDateTime(summarizedBeat.timestamp),
                  formatBeatTitle(summarizedBeat),
                  formatUsage(summarizedBeat.usage),
                ]
              : [t('No beats yet', '还没有心跳')]
          }
        />
        <Legend />
      </footer>
      {selectedBeat && (
        <Dialog
          title={`${formatDateTime(selectedBeat.timestamp)} · ${getEnumLabel('Reason', selectedBeat.reason)}`}
          onClose={() => setSelectedBeat(undefined)}
        >
          <BeatDetail beat={selectedBeat} />
        </Dialog>
      )}
    </>
  );
}

const Legend = () => (
  <p className="legend" aria-hidden>
    <Waveform name="noTokens" />
    {t('No tokens', '未耗 token')}
    <Waveform name="modelCalled" />
    {t('Called the model', '调用了模型')}
    <StatusIcon shape="problem" />
    {t('Alerted', '有提醒')}
    <StatusIcon shape="waiting" />
    {t('Waiting', '等待中')}
    <StatusIcon shape="failed" />
    {t('Failed', '失败')}
  </p>
);
