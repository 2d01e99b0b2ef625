import { expect, test } from 'vitest';
import { escapeInvisibleCharacters } from './VerbatimText';

test('escapeInvisibleCharacters escapes control and format characters', () => {
  expect(escapeInvisibleCharacters('ls\u202e\u200b\r 日志\nrm x')).toBe('ls\\u{202e}\\u{200b}\\u{d} 日志\nrm x');
});
