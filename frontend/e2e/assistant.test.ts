import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startMockModel, type ModelReply } from './mockServers.ts';
import { createHarness } from './harness.ts';

// Chat, reflection and autonomy. The tests run in order and share state.

const {
  desktop,
  openWindow,
  getWorkspacePath,
  readWorkspaceFile,
  getButton,
  getField,
  getCard,
  getRow,
  getDialog,
  waitForText,
  openPage,
  selectRadio,
  runManualBeat,
} = createHarness();
let page: Page;
let model: Awaited<ReturnType<typeof startMockModel>>;

const correction = 'No, please stop using bullet points in your answers.';
const soulContent = '# Soul\n\nBe kind.\n';
const memoryContent = '# Memory\n\n- Likes tea\n- Likes tea\n';

function createReply(prompt: string, { role, content }: { role: string; content: string }): ModelReply {
  if (prompt.includes('You reflect on')) {
    const proposal = { file: 'SOUL.md', text: 'Never use bullet points.', reason: 'You keep asking for prose.' };
    return JSON.stringify({ proposals: [{ ...proposal, quotes: [correction] }] });
  }
  if (prompt.includes('Summarise this conversation')) return 'They talked about the garden.';
  if (!JSON.parse(prompt).stream) {
    return prompt.includes('summary') ? JSON.stringify({ title: 'Talk', summary: 'They talked.' }) : 'HEARTBEAT_OK';
  }
  if (role === 'tool') return 'I have asked.';
  if (content.includes('long story')) return { firstChunk: 'Once <b>upon</b> a time' };
  if (content.includes('Watch the disk'))
    return { tool: 'propose_checklist_edit', arguments: { new_text: '- Is the disk full?' } };
  if (content.includes('Leave a mark')) return { tool: 'run_command', arguments: { command: 'touch from-chat.txt' } };
  return 'Very well.';
}

async function sendMessage(text: string) {
  await getField('Message').fill(text);
  await getButton('Send').click();
  await waitForText(text, getField('Messages'));
}

async function sendAndWaitForReply(text: string) {
  await sendMessage(text);
  await getButton('Send').waitFor();
}

async function startNewConversation() {
  await openPage('Chat');
  await getButton('New conversation').click();
  await waitForText('Ask a question or give an instruction');
}

beforeAll(async () => {
  model = await startMockModel(createReply);
  await desktop.prepare();
  await writeFile(getWorkspacePath('HEARTBEAT.md'), '# Checklist\n');
  await writeFile(getWorkspacePath('SOUL.md'), soulContent);
  await desktop.runCLI('init', '--workspace', desktop.workspace);
  await desktop.runCLI('start');
  page = await openWindow();
});

afterAll(() => model?.stop());

test('a reminder created in chat fires on time without a model', async () => {
  await openPage('Chat');
  await sendAndWaitForReply('Remind me in 8 seconds to stretch');
  const [{ due }] = await desktop.runCLI('tasks', '--all');
  await openPage('Dashboard');
  await waitForText(/stretch/i, getCard('Needs attention'));
  await expect.poll(() => desktop.runCLI('alerts')).toMatchObject([{ sent_at: expect.any(String) }]);
  // The reminder must not fire early, and must use its own timer: the next beat is 30 minutes away.
  const [{ sent_at }] = await desktop.runCLI('alerts');
  expect(Date.parse(sent_at)).toBeGreaterThanOrEqual(Date.parse(due));
  expect((await desktop.runCLI('history'))[0]).toMatchObject({ trigger: 'due', status: 'alert' });
});

test('a reply to an alert quotes the alert', async () => {
  await desktop.runCLI('config', 'set', `model.base_url=${model.url}`, 'model.name=small-model');
  await getButton('Reply').click();
  await waitForText(/Replying to/);
  await sendAndWaitForReply('Why was that?');
  await waitForText(/stretch/i, getField('Messages').getByRole('blockquote'));
  await waitForText('Very well.');
});

test('a reply is streamed, rendered as plain text, and can be cancelled', async () => {
  await sendMessage('Tell me a long story');
  await waitForText('Once <b>upon</b> a time');
  await getButton('Stop').click();
  await waitForText('Stopped');
  await page.reload();
  await openPage('Chat');
  await waitForText('Once <b>upon</b> a time');
});

test('a checklist edit is applied only after approval', async () => {
  await sendAndWaitForReply('Watch the disk for me');
  await waitForText('Apply this change to the checklist?');
  expect(await readWorkspaceFile('HEARTBEAT.md')).not.toContain('disk');
  await getButton('Apply').click();
  await waitForText('The checklist was changed');
  expect(await readWorkspaceFile('HEARTBEAT.md')).toContain('- Is the disk full?');
});

test('ten conversations with a repeated correction lead to a proposal, approved and rolled back', async () => {
  for (let i = 1; i <= 10; i++) {
    await startNewConversation();
    await sendAndWaitForReply(`Here is matter number ${i}. ${correction}`);
  }
  await runManualBeat();
  await openPage('Review');
  await waitForText('You keep asking for prose.', getCard('Proposals'));
  await waitForText(/stop using bullet points/, getCard('Proposals').getByRole('blockquote'));
  await getButton('Edit').click();
  await getField('Text to write to SOUL.md').fill('Write in prose.');
  await getButton('Save', getDialog()).click();
  await waitForText('+ Write in prose.');
  expect(await readWorkspaceFile('SOUL.md')).toBe(soulContent);
  await getButton('Approve').click();
  await expect.poll(() => readWorkspaceFile('SOUL.md')).toContain('Write in prose.');
  await getButton('Roll back').click();
  await waitForText('Rolled back');
  expect(await readWorkspaceFile('SOUL.md')).toBe(soulContent);
});

test('at the autonomous level, granted cleanup and compaction run and can be undone, and ungranted commands do not run', async () => {
  await startNewConversation();
  await sendAndWaitForReply('Leave a mark');
  await waitForText('Allow running this command?');
  for (let i = 1; i <= 6; i++)
    await sendAndWaitForReply(`Part ${i}: ${'the garden needs water and the hedge needs cutting. '.repeat(40).trim()}`);
  await desktop.runCLI('config', 'set', 'model.context_tokens=3500');
  await waitForText('Nearly full');
  await writeFile(getWorkspacePath('MEMORY.md'), memoryContent);
  await writeFile(getWorkspacePath('mark.sh'), 'touch from-beat.txt');
  await writeFile(getWorkspacePath('HEARTBEAT.md'), '- Run `sh mark.sh` and tell me if it complains\n');
  await openPage('Settings');
  await selectRadio('Notifications');
  await selectRadio('Autonomous');
  await getButton('Save').click();
  await getButton('Save').waitFor({ state: 'detached' });

  await runManualBeat();
  await openPage('Review');
  for (const kind of ['archive old notes', 'Compact a conversation']) {
    const request = getRow(kind, getCard('Permissions'));
    await request.waitFor();
    expect(await request.getByRole('button').allTextContents()).toEqual(['Allow', 'Deny']);
    expect(await readWorkspaceFile('MEMORY.md')).toBe(memoryContent);
    await getButton('Allow', request).click();
    await getButton('Revoke', request).waitFor();
  }

  await runManualBeat();
  await expect.poll(async () => (await readWorkspaceFile('MEMORY.md')).match(/Likes tea/g)).toHaveLength(1);
  await openPage('Chat');
  await getButton('Undo compaction').waitFor();
  await openPage('Review');
  for (const kind of ['Clean up memory', 'Compact conversations']) {
    await getButton('Undo', getRow(kind, getCard('Audit log'))).click();
    await waitForText('Undone', getRow(kind, getCard('Audit log')));
  }
  expect(await readWorkspaceFile('MEMORY.md')).toBe(memoryContent);
  await openPage('Chat');
  await waitForText('Nearly full');
  expect(await getButton('Undo compaction').count()).toBe(0);
  expect(['from-chat.txt', 'from-beat.txt'].map(getWorkspacePath).filter(existsSync)).toEqual([]);
});
