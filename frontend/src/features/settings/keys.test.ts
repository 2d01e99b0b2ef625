import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test('each engine setting has a form field', () => {
  const patchSource = readFileSync('../backend/api/heartbeat/patch.go', 'utf8');
  const keys = [...patchSource.matchAll(/^\t\t"([\w.]+)": +[\w.]+\(&c\./gm)].map((match) => String(match[1]));
  const formSource = readdirSync(import.meta.dirname)
    .filter((name) => name.endsWith('.tsx'))
    .map((name) => readFileSync(`${import.meta.dirname}/${name}`, 'utf8'))
    .join();
  expect(keys).toContain('interval_minutes');
  const hasField = (key: string) => {
    // One component renders the fields of both models, with the prefix in the variable `group`.
    const groupedKey = key.replace(/^model(\.fallback)?\./, '${group}.');
    return [`name="${key}"`, `('${key}')`, `\`${groupedKey}\``].some((usage) => formSource.includes(usage));
  };
  expect(keys.filter((key) => !hasField(key))).toEqual([]);
});
