import { expect, test } from 'vitest';
import { setLocale } from '../../i18n';
import type { heartbeat } from '../../store';
import { buildTimelineRows } from './rows';

const createBeat = (id: number, time: string, overrides: object = {}) =>
  ({
    id,
    timestamp: `2027-01-04T${time}:00Z`,
    outcome: 'completed',
    alerts: [],
    suppressed: [],
    checks: [],
    ...overrides,
  }) as unknown as heartbeat.Result;

const listRowKeys = (beats: heartbeat.Result[], ...expandedKeys: string[]) =>
  buildTimelineRows(beats, true, new Set(expandedKeys)).map((row) => row.key);

setLocale({ language: 'en', timezone: 'Asia/Shanghai' });

test("routine beats collapse, but not across an alert or midnight in the agent's time zone", () => {
  const alerted = createBeat(4, '17:00', { alerts: [{ state: 'open' }] });
  const beats = [
    createBeat(6, '18:00'),
    createBeat(5, '17:30'),
    alerted,
    createBeat(3, '16:00'),
    createBeat(2, '15:30'),
    createBeat(1, '15:00'),
  ];
  expect(listRowKeys(beats)).toEqual(['day6', 'group6', 'beat4', 'beat3', 'day2', 'group2']);
});

test('a failed or waiting beat is not collapsed with healthy beats', () => {
  const waiting = createBeat(3, '02:00', { checks: [{ state: 'waiting' }] });
  const beats = [
    createBeat(4, '03:00'),
    waiting,
    createBeat(2, '01:00', { outcome: 'failed' }),
    createBeat(1, '00:00'),
  ];
  expect(listRowKeys(beats)).toEqual(['day4', 'beat4', 'beat3', 'beat2', 'beat1']);
});

test('an expanded group stays expanded when a new beat is added', () => {
  const beats = [createBeat(3, '02:00'), createBeat(2, '01:00'), createBeat(1, '00:00')];
  expect(listRowKeys(beats, 'group2')).toEqual(['day3', 'group2', 'beat3', 'beat2', 'beat1']);
});
