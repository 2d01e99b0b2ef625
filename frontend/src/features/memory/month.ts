export const DAYS_PER_WEEK = 7;

/** Returns the YYYY-MM prefix of a YYYY-MM-DD date. */
export const getMonth = (day: string) => day.slice(0, 'YYYY-MM'.length);

/** Returns the UTC date of dayOfMonth in the month that is monthOffset months after month (YYYY-MM). */
function createUTCDate(month: string, monthOffset: number, dayOfMonth: number) {
  const [year = NaN, monthNumber = NaN] = month.split('-').map(Number);
  return new Date(Date.UTC(year, monthNumber - 1 + monthOffset, dayOfMonth));
}

/** Returns the YYYY-MM that is monthCount months after month. */
export const addMonths = (month: string, monthCount: number) =>
  getMonth(createUTCDate(month, monthCount, 1).toISOString());

/** Returns the dates of month as YYYY-MM-DD, padded with leading nulls so that the week starts on Monday. */
export function listCalendarCells(month: string) {
  const daysSinceSunday = createUTCDate(month, 0, 1).getUTCDay();
  const daysSinceMonday = (daysSinceSunday + DAYS_PER_WEEK - 1) % DAYS_PER_WEEK;
  const padding = Array<null>(daysSinceMonday).fill(null);
  const dayCount = createUTCDate(month, 1, 0).getUTCDate();
  return [...padding, ...Array.from({ length: dayCount }, (_, i) => `${month}-${String(i + 1).padStart(2, '0')}`)];
}
