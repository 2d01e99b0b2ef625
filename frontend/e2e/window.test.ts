import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startMockModel } from './mockServers.ts';
import { createHarness } from './harness.ts';

// First run and daily use. The tests run in order and share state.

const {
  desktop,
  openWindow,
  getWorkspacePath,
  getButton,
  getField,
  getCard,
  waitForText,
  openPage,
  selectRadio,
  runManualBeat,
} = createHarness();
let page: Page;
let model: Awaited<ReturnType<typeof startMockModel>>;

function createReply(prompt: string) {
  if (!prompt.includes('搬家')) return prompt.includes('exit 23') ? 'The backup failed.' : 'HEARTBEAT_OK';
  const summary = '决定把网站搬家到新服务器。<img src=x onerror=alert(1)>';
  const fact = { kind: 'decision', text: '网站要搬家到新服务器。', note: prompt.match(/\d{4}-\d\d-\d\d/)?.[0] };
  return JSON.stringify(prompt.includes('replaces') ? { add: [fact] } : { title: '网站搬家', summary });
}

/** Writes a Claude Code transcript with one user message to the sandbox's home directory. */
async function writeTranscript(text: string) {
  const project = join(desktop.home, '.claude', 'projects', '-site');
  const timestamp = new Date(Date.now() - 3_600_000).toISOString();
  const record = { type: 'user', uuid: 'u1', sessionId: 's1', timestamp, message: { role: 'user', content: text } };
  await mkdir(project, { recursive: true });
  await writeFile(join(project, 's1.jsonl'), `${JSON.stringify(record)}\n`);
}

beforeAll(async () => {
  model = await startMockModel(createReply);
  page = await openWindow();
  await writeFile(getWorkspacePath('HEARTBEAT.md'), '- Tell me if `backup.log` shows a failure\n');
  await writeFile(getWorkspacePath('backup.log'), 'rsync: exit 23\n');
});

afterAll(() => model?.stop());

test('first run finds the model and starts the heartbeat', async () => {
  await getField('Workspace directory').fill('notes');
  await getButton('Start the heartbeat').click();
  await waitForText(/full path/);
  await getField('Workspace directory').fill('~/notes');
  expect(await getField('Workspace directory').inputValue()).toBe(join(desktop.home, 'notes'));
  expect(await page.getByText(/full path/).count()).toBe(0);
  await getField('Workspace directory').fill(desktop.workspace);
  await selectRadio('Custom');
  await getField('Base URL').fill(model.url);
  await getField('API key').fill('key-for-the-test');
  await getButton('Test connection').click();
  await getButton('small-model').click();
  await getField('Start at login').uncheck();
  await getButton('Start the heartbeat').click();
  await waitForText('The backup failed.', getCard('Needs attention')); // The first beat runs immediately.
  await page.getByRole('timer').waitFor();
  expect(await desktop.runCLI('status')).toMatchObject({ running: true, workspace: desktop.workspace, key: 'file' });
  expect(await desktop.runCLI('autostart')).toMatchObject({ on: false });
});

test('Stop and Start change the engine status', async () => {
  await getButton('Stop').click();
  await waitForText('Stopped');
  expect(await desktop.runCLI('status')).toMatchObject({ running: false });
  await getButton('Start').click();
  await page.getByRole('timer').waitFor();
  expect(await desktop.runCLI('status')).toMatchObject({ running: true });
});

test("a beat shows the model's alert in the inbox, and an unchanged beat does not call the model", async () => {
  await runManualBeat();
  await waitForText('The backup failed.', getCard('Needs attention'));
  expect(model.calls.at(-1)?.authorization).toBe('Bearer key-for-the-test');
  const callCount = model.calls.length;
  await runManualBeat();
  expect(model.calls).toHaveLength(callCount);
  await getButton('Acknowledge').click();
  await waitForText('Nothing needs attention');
});

test('history filters beats and shows their details', async () => {
  await openPage('History');
  await selectRadio('Alerted');
  await page
    .getByRole('main')
    .getByRole('button', { name: /backup/ })
    .click();
  await waitForText('Model reply');
  await waitForText('Within budget'); // From the beat's gate_results.
  await getField('Search').fill('no such words');
  await waitForText('No matching beats');
});

test('settings mark an invalid field, and a save preserves a concurrent change', async () => {
  await openPage('Settings');
  await getField('Beat interval').fill('0');
  await waitForText(/must be a whole number/i);
  await getField('Beat interval').fill('45');
  await desktop.runCLI('config', 'set', 'max_alerts_per_tick=9');
  await getButton('Save').click();
  await getButton('Save').waitFor({ state: 'detached' });
  expect(await desktop.runCLI('config', 'get')).toMatchObject({ interval_minutes: 45, max_alerts_per_tick: 9 });
  await selectRadio('Notifications');
  await expect.poll(() => getField('Alert limit').inputValue()).toBe('9');
});

test('a reminder previews its due time and is saved as a task', async () => {
  await openPage('Dashboard');
  await getField('New reminder').fill('明天 11 点提醒我交周报');
  await waitForText('Tomorrow 11:00');
  await getField('New reminder').press('Enter');
  await expect.poll(() => desktop.runCLI('tasks')).toMatchObject([{ title: '交周报' }]);
  await openPage('Tasks');
  await getButton('Done').click();
  await expect.poll(() => desktop.runCLI('tasks')).toEqual([]);
});

test('a page shortcut moves focus to the page, and is ignored while a dialog is open', async () => {
  await page.keyboard.press('Control+4');
  await page.getByRole('heading', { name: 'Checklist' }).waitFor();
  await page.keyboard.press('Tab');
  await page.getByRole('radio', { name: 'Parsed' }).and(page.locator(':focus')).waitFor();
  await getButton('On each beat').press('Enter');
  await page.keyboard.type('at no time');
  await page.keyboard.press('Control+1');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await getButton('Cancel').click();
});

test('the editor does not overwrite an external edit', async () => {
  await openPage('Checklist');
  await selectRadio('Edit');
  await getField('HEARTBEAT.md').fill('- Run `sh mark.sh` and tell me if it complains\n');
  await writeFile(getWorkspacePath('HEARTBEAT.md'), '- Written elsewhere\n');
  await getField('HEARTBEAT.md').press('Control+s');
  await waitForText('The file was changed elsewhere');
  expect(await readFile(getWorkspacePath('HEARTBEAT.md'), 'utf8')).toBe('- Written elsewhere\n');
  await getButton('Overwrite with my version').click();
  await expect.poll(() => readFile(getWorkspacePath('HEARTBEAT.md'), 'utf8')).toContain('sh mark.sh');
});

test('a command runs only after its grant is approved', async () => {
  await writeFile(getWorkspacePath('mark.sh'), 'touch ran.txt');
  await runManualBeat();
  await waitForText('sh mark.sh', getCard('Needs attention'));
  expect(existsSync(getWorkspacePath('ran.txt'))).toBe(false);
  await getButton('Allow as a check').click();
  await expect.poll(() => desktop.runCLI('grants')).toMatchObject([{ state: 'approved', mode: 'check' }]);
  await runManualBeat();
  expect(existsSync(getWorkspacePath('ran.txt'))).toBe(true);
  await openPage('Review');
  await waitForText('sh mark.sh', getCard('Audit log'));
});

test('an event from the CLI appears without a reload, as plain text', async () => {
  await openPage('Dashboard');
  await desktop.runCLI('wake', 'The <b>export</b> has finished');
  await waitForText('The <b>export</b> has finished', getCard('Needs attention'));
});

test('a source is read once it is added, and its note can be found, refined and undone', async () => {
  await writeTranscript('我们决定把网站搬家到新服务器');
  await openPage('Memory');
  await getButton('Add…').click();
  await waitForText(/127\.0\.0\.1/, page.getByRole('dialog'));
  await getButton('Allow reading').click();
  await getButton('Sync now').click();
  await selectRadio('Notes');
  await waitForText('<img src=x onerror=alert(1)>', page.getByRole('article'));
  await getField('Search the notes').fill('搬家');
  await page
    .getByRole('button', { name: /决定把网站搬家/ })
    .first()
    .click();
  await getButton('Refine now').click();
  await getButton('MEMORY.md').click();
  await waitForText('网站要搬家到新服务器', page.getByRole('article'));
  await selectRadio('Changes');
  await getButton('Undo').first().click();
  await expect.poll(() => readFile(getWorkspacePath('MEMORY.md'), 'utf8').catch(() => '')).not.toContain('搬家');
});

test('a second agent starts without a model and has a separate inbox', async () => {
  await getButton('New agent').click();
  await getField('Name').fill('main');
  await waitForText('An agent has this name already');
  await getField('Name').fill('second');
  await getButton('Start the heartbeat').click();
  await waitForText('Nothing needs attention');
  expect(await desktop.runCLI('status', '--agent', 'second')).toMatchObject({ running: true });
  await getField('Agent').selectOption('main');
  await waitForText('The <b>export</b> has finished', getCard('Needs attention'));
});

test("the window uses the agent's language", async () => {
  await openPage('Dashboard');
  await desktop.runCLI('config', 'set', 'language=zh');
  await waitForText('距下次心跳');
  await desktop.runCLI('config', 'set', 'language=en');
  await waitForText('Next beat in');
});

test('the window detects that the engine exited and restarts it', async () => {
  await desktop.runCLI('quit');
  await getButton('Start the engine').click();
  await page.getByRole('timer').waitFor();
});

test('the heartbeat keeps running after the window closes', async () => {
  await desktop.closeWindow();
  expect(await desktop.runCLI('status')).toMatchObject({ running: true, engine_pid: expect.any(Number) });
});
