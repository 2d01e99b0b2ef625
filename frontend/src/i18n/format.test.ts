import { expect, test } from 'vitest';
import { formatCountdown, formatDateTime, formatDayName, formatDuration } from './format';
import { setLocale } from './locale';

const now = Date.parse('2027-03-13T23:30:00-08:00');

test("dates and times use the agent's time zone", () => {
  setLocale({ language: 'en', timezone: 'America/Los_Angeles' });
  expect(formatDateTime('2027-03-14T08:05:00Z', now)).toBe('Tomorrow 00:05');
  // March 14 has 23 hours because daylight saving time starts.
  expect(formatDateTime('2027-03-15T07:10:00Z', now)).toBe('Mon, Mar 15 00:10');
  setLocale({ language: 'zh', timezone: 'Asia/Shanghai' });
  expect(formatDateTime('2027-03-14T08:05:00Z', now)).toBe('今天 16:05');
  expect(formatDayName('2026-12-31', now)).toContain('2026年12月31日');
});

test('an unsupported time zone does not throw', () => {
  setLocale({ language: 'en', timezone: 'right/Nowhere' });
  expect(formatDateTime(now, now)).toMatch(/^Today \d\d:\d\d$/);
});

test('countdowns and durations are formatted with units', () => {
  setLocale({ language: 'en', timezone: 'UTC' });
  expect([-5, 1, 59_500, 3_600_000, 90_000_000].map(formatCountdown)).toEqual([
    '0 min 00 s',
    '0 min 01 s',
    '1 min 00 s',
    '1 h 00 min',
    '1 d 1 h',
  ]);
  expect([0, 1, 90, 120, 1440].map(formatDuration)).toEqual([
    '0 minutes',
    '1 minute',
    '90 minutes',
    '2 hours',
    '1 day',
  ]);
});
