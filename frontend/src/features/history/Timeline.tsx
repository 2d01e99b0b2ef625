import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from 'react';
import { formatDayName, formatTime, formatTokenCount, getEnumLabel, t } from '../../i18n';
import type { heartbeat } from '../../store';
import { Button, Icon, StatusIcon } from '../../ui';
import {
  formatBeatCount,
  formatBeatTitle,
  formatUsage,
  getBeatShape,
  isSignificantBeat,
  sumTokens,
} from '../shared/beat';
import { BeatDetail } from '../shared/BeatDetail';
import { buildTimelineRows, type TimelineRow } from './rows';

const ESTIMATED_ROW_HEIGHT_PX = 40;
const OVERSCAN_ROW_COUNT = 10;

interface Props {
  beats: heartbeat.Result[];
  shouldCollapse: boolean;
  /** Loads the next page. Undefined once the oldest beat is loaded. */
  loadNextPage?: () => void;
}

/** A virtualized list of beats that loads the next page when it is scrolled to the end. */
export function Timeline({ beats, shouldCollapse, loadNextPage }: Props) {
  const [expandedKeys, setExpandedKeys] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(
    () => buildTimelineRows(beats, shouldCollapse, expandedKeys),
    [beats, shouldCollapse, expandedKeys],
  );
  const scrollRef = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scrollRef.current,
    getItemKey: (index) => rows[index]?.key ?? index,
    estimateSize: () => ESTIMATED_ROW_HEIGHT_PX,
    overscan: OVERSCAN_ROW_COUNT,
  });
  const virtualItems = virtualizer.getVirtualItems();
  const onReachEnd = useEffectEvent(() => loadNextPage?.());
  const isScrolledToEnd = !!virtualizer.scrollOffset && virtualItems.at(-1)?.index === rows.length - 1;
  // Load once per row count. Otherwise a long series of beats that collapses into one row would load every page.
  const rowCountAtEnd = isScrolledToEnd ? rows.length : 0;
  useEffect(() => {
    if (rowCountAtEnd > 0) onReachEnd();
  }, [rowCountAtEnd]);

  function toggleRow(key: string) {
    const next = new Set(expandedKeys);
    if (!next.delete(key)) next.add(key);
    setExpandedKeys(next);
  }
  return (
    <div ref={scrollRef} className="card timeline">
      <div style={{ height: virtualizer.getTotalSize() }}>
        {virtualItems.map(({ index, start }) => {
          const row = rows[index] as TimelineRow;
          return (
            <div key={row.key} ref={virtualizer.measureElement} data-index={index} style={{ top: start }}>
              <TimelineEntry row={row} isExpanded={expandedKeys.has(row.key)} onToggle={() => toggleRow(row.key)} />
            </div>
          );
        })}
      </div>
      {loadNextPage && (
        <Button variant="ghost" onClick={loadNextPage}>
          {t('Show older', '显示更早的记录')}
        </Button>
      )}
    </div>
  );
}

interface ExpansionProps {
  isExpanded: boolean;
  onToggle: () => void;
}

function TimelineEntry({ row, ...expansion }: { row: TimelineRow } & ExpansionProps) {
  if (row.kind === 'day') return <h2>{formatDayName(row.day)}</h2>;
  if (row.kind === 'group') {
    const tokenCount = row.beats.reduce((sum, beat) => sum + sumTokens(beat.usage), 0);
    const startTime = formatTime((row.beats.at(-1) ?? row.newest).timestamp);
    const reasons = [...new Set(row.beats.map((beat) => getEnumLabel('Reason', beat.reason)))].join(t(', ', '、'));
    return (
      <BeatSummary
        beat={row.newest}
        annotation={t(`since ${startTime}`, `自 ${startTime}`)}
        usageLabel={tokenCount ? formatTokenCount(tokenCount) : ''}
        {...expansion}
      >
        {formatBeatCount(row.beats.length)} · {reasons}
      </BeatSummary>
    );
  }
  const { beat } = row;
  return (
    <div data-nested={row.isNested}>
      <BeatSummary
        beat={beat}
        annotation={getEnumLabel('Trigger', beat.trigger)}
        usageLabel={beat.usage.requests ? formatUsage(beat.usage) : ''}
        {...expansion}
      >
        {formatBeatTitle(beat)}
      </BeatSummary>
      {expansion.isExpanded && <BeatDetail beat={beat} />}
    </div>
  );
}

type BeatSummaryProps = ExpansionProps & {
  beat: heartbeat.Result;
  annotation: string;
  usageLabel: string;
  children: ReactNode;
};

const BeatSummary = ({ beat, annotation, usageLabel, isExpanded, onToggle, children }: BeatSummaryProps) => (
  <button
    className="beat-summary"
    data-significant={isSignificantBeat(beat)}
    aria-expanded={isExpanded}
    onClick={onToggle}
  >
    <time>{formatTime(beat.timestamp)}</time>
    <StatusIcon shape={getBeatShape(beat)} />
    <span className="beat-title">{children}</span>
    <small>{usageLabel}</small>
    <small>{annotation}</small>
    <Icon name="right" />
  </button>
);
