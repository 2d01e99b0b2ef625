import { formatDateTime, formatISODate, formatTime, MINUTES_PER_DAY, MINUTES_PER_HOUR, t } from '../../i18n';
import { useSettingsPreview } from '../../store';
import { useSettingsForm } from '../shared/SettingsForm';

const LISTED_BEAT_COUNT = 5;

/** Converts an HH:MM time to a percentage of the day. */
function toPercentOfDay(time: string) {
  const [hours = NaN, minutes = NaN] = time.normalize('NFKC').split(':').map(Number);
  return ((hours * MINUTES_PER_HOUR + minutes) / MINUTES_PER_DAY) * 100;
}

function listQuietRanges(start: number, end: number): [number, number][] {
  if (!Number.isFinite(start + end)) return [];
  return start < end
    ? [[start, end]]
    : [
        [0, end],
        [start, 100],
      ];
}

/** A 24-hour timeline with the quiet hours hatched and the upcoming beats marked. */
export function SchedulePreview() {
  const { changes, getText, getFieldError } = useSettingsForm();
  const plannedBeats = useSettingsPreview(changes).data?.beats ?? [];
  const quietHoursError = getFieldError('quiet_hours_start') ?? getFieldError('quiet_hours_end');
  if (plannedBeats.length === 0 || quietHoursError) return null;
  const nextBeatLabels = plannedBeats.slice(0, LISTED_BEAT_COUNT).map(({ at, quiet }, i) => {
    const isSameDay = i > 0 && formatISODate(at) === formatISODate(plannedBeats[i - 1]?.at ?? at);
    return (isSameDay ? formatTime(at) : formatDateTime(at)) + (quiet ? t(' (quiet)', '（免打扰）') : '');
  });
  return (
    <figure className="schedule-preview">
      <div aria-hidden>
        {listQuietRanges(toPercentOfDay(getText('quiet_hours_start')), toPercentOfDay(getText('quiet_hours_end'))).map(
          ([from, to]) => (
            <span key={from} style={{ left: `${from}%`, width: `${to - from}%` }} />
          ),
        )}
        {plannedBeats.map(({ at, quiet }) => (
          <i key={at} data-quiet={quiet} style={{ left: `${toPercentOfDay(formatTime(at))}%` }} />
        ))}
      </div>
      <p aria-hidden>
        {['00:00', '06:00', '12:00', '18:00', '24:00'].map((hour) => (
          <span key={hour}>{hour}</span>
        ))}
      </p>
      <figcaption className="hint">
        {t(`Next beats: ${nextBeatLabels.join(', ')}`, `接下来的心跳：${nextBeatLabels.join('、')}`)}
      </figcaption>
    </figure>
  );
}
