import { expect, test } from 'vitest';
import { splitTitleAndBody } from './splitTitleAndBody';

test.each([
  ['Disk full', 'Disk full', ['Disk full', '']],
  ['Disk full', 'Disk full\r\n\r\n2 GB left', ['Disk full', '2 GB left']],
  ['The backup fa…', 'The backup failed\nExit 23', ['The backup failed', 'Exit 23']],
  ['Disk', 'Disk is full', ['Disk', 'Disk is full']],
  ['Reminder: stretch', '', ['Reminder: stretch', '']],
])('splitTitleAndBody(%j, %j) returns no duplicate text', (title, text, expected) =>
  expect(splitTitleAndBody(title, text)).toEqual(expected),
);
