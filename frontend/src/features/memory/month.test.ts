import { expect, test } from 'vitest';
import { addMonths, listCalendarCells } from './month';

test('calendar cells are padded to the first weekday, and addMonths crosses years', () => {
  const february = listCalendarCells('2028-02');
  expect([february.indexOf('2028-02-01'), february.at(-1)]).toEqual([1, '2028-02-29']);
  expect([addMonths('2027-01', -1), addMonths('2027-12', 1)]).toEqual(['2026-12', '2028-01']);
});
