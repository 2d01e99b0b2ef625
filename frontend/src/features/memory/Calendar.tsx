import { useState } from 'react';
import { formatDate, formatISODate, t } from '../../i18n';
import type { memoryapi } from '../../store';
import { Button } from '../../ui';
import { addMonths, DAYS_PER_WEEK, getMonth, listCalendarCells } from './month';

/** January 2024 starts on a Monday, so its first seven dates provide the weekday names. */
const referenceWeek = listCalendarCells('2024-01').slice(0, DAYS_PER_WEEK);

export function Calendar({
  days,
  selectedDay,
  onSelect,
}: {
  days: memoryapi.NoteDay[];
  selectedDay: string;
  onSelect: (day: string) => void;
}) {
  const [month, setMonth] = useState(() => getMonth(selectedDay || formatISODate(Date.now())));
  const daysWithNotes = new Set(days.map(({ day }) => day));
  return (
    <div className="card calendar">
      <header>
        <Button
          variant="ghost"
          icon="left"
          aria-label={t('Previous month', '上个月')}
          onClick={() => setMonth(addMonths(month, -1))}
        />
        <h3>{formatDate(`${month}-01`, { year: 'numeric', month: 'long' })}</h3>
        <Button
          variant="ghost"
          icon="right"
          aria-label={t('Next month', '下个月')}
          onClick={() => setMonth(addMonths(month, 1))}
        />
      </header>
      {referenceWeek.map((day) => day && <small key={day}>{formatDate(day, { weekday: 'narrow' })}</small>)}
      {listCalendarCells(month).map((day, i) =>
        day ? (
          <button
            key={day}
            aria-label={day}
            aria-pressed={day === selectedDay}
            disabled={!daysWithNotes.has(day)}
            onClick={() => onSelect(day)}
          >
            {Number(day.slice(-2))}
          </button>
        ) : (
          <span key={i} />
        ),
      )}
    </div>
  );
}
