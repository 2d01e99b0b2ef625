import { expect, test } from 'vitest';
import { filterChanges } from './changes';

test('filterChanges keeps only values that differ from the saved settings', () => {
  const saved = { enabled: true, interval_minutes: 30, quiet_hours_start: null, model: { name: 'a', base_url: '' } };
  const draft = {
    enabled: true,
    interval_minutes: '30',
    quiet_hours_start: '',
    'model.name': 'b',
    'model.base_url': '',
  };
  expect(filterChanges(draft, saved)).toEqual({ 'model.name': 'b' });
  expect(filterChanges({ enabled: false, interval_minutes: '' }, saved)).toEqual({
    enabled: false,
    interval_minutes: '',
  });
});
