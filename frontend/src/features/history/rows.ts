import { formatISODate } from '../../i18n';
import type { heartbeat } from '../../store';
import { getBeatShape, isSignificantBeat } from '../shared/beat';

export type TimelineRow =
  | { kind: 'day'; key: string; day: string }
  | { kind: 'beat'; key: string; beat: heartbeat.Result; isNested: boolean }
  | { kind: 'group'; key: string; beats: heartbeat.Result[]; newest: heartbeat.Result; isExpanded: boolean };

interface BeatGroup {
  day: string;
  newest: heartbeat.Result;
  beats: heartbeat.Result[];
}

// Caches each beat's date: rows are rebuilt for every loaded page, and date formatting is the slowest step.
const dayCache = new WeakMap<heartbeat.Result, string>();

function canCollapseTogether(first: heartbeat.Result, second: heartbeat.Result) {
  if (isSignificantBeat(first) || isSignificantBeat(second)) return false;
  return getBeatShape(first) === getBeatShape(second);
}

/** Groups consecutive routine beats that have the same date and status, if shouldCollapse is set. */
function groupBeats(beats: heartbeat.Result[], shouldCollapse: boolean) {
  const groups: BeatGroup[] = [];
  for (const beat of beats) {
    const day = dayCache.get(beat) ?? formatISODate(beat.timestamp);
    dayCache.set(beat, day);
    const group = groups.at(-1);
    const canJoinGroup = group?.day === day && canCollapseTogether(group.newest, beat);
    if (shouldCollapse && canJoinGroup) group.beats.push(beat);
    else groups.push({ day, newest: beat, beats: [beat] });
  }
  return groups;
}

/**
 * Builds the timeline rows. A group is expanded if expandedKeys has the key of any of its beats, so it stays
 * expanded as it grows.
 */
export function buildTimelineRows(
  beats: heartbeat.Result[],
  shouldCollapse: boolean,
  expandedKeys: ReadonlySet<string>,
): TimelineRow[] {
  return groupBeats(beats, shouldCollapse).flatMap(({ day, newest, beats }, i, groups) => {
    const rows: TimelineRow[] = day === groups[i - 1]?.day ? [] : [{ kind: 'day', key: `day${newest.id}`, day }];
    const isNested = beats.length > 1;
    const key = beats.map((beat) => `group${beat.id}`).find((key) => expandedKeys.has(key));
    if (isNested) rows.push({ kind: 'group', key: key ?? `group${newest.id}`, beats, newest, isExpanded: !!key });
    if (isNested && !key) return rows;
    return rows.concat(beats.map((beat) => ({ kind: 'beat', key: `beat${beat.id}`, beat, isNested })));
  });
}
