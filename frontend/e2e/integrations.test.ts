import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startHTTPServer } from './mockServers.ts';
import { findFreeAddress, Sandbox } from './sandbox.ts';
import { createHarness } from './harness.ts';

// OpenClaw import, channels, MCP, backup and devices. The tests run in order and share state.

const { desktop, openWindow, getButton, getField, getCard, getRow, getDialog, waitForText, openPage, selectRadio } =
  createHarness();
let page: Page;

async function openSettingsTab(tab: string) {
  await openPage('Settings');
  await selectRadio(tab);
}

async function submitDialog(buttonName: string) {
  await getButton(buttonName, getDialog()).click();
  await getDialog().waitFor({ state: 'detached' });
}

beforeAll(async () => {
  await desktop.prepare();
  const openClawDirectory = join(desktop.home, '.openclaw');
  const defaults = { workspace: desktop.workspace, heartbeat: { every: '45m' } };
  await mkdir(openClawDirectory);
  await writeFile(join(openClawDirectory, 'openclaw.json'), JSON.stringify({ agents: { defaults } }));
  page = await openWindow();
});

test('first run previews OpenClaw, imports it, and starts at login', async () => {
  expect(await getField('Start at login').isChecked()).toBe(true);
  await getButton('Preview the import…').click();
  await waitForText('every 45 minutes', getDialog());
  expect(await desktop.runCLI('agents')).toEqual([]);
  await getDialog().getByRole('checkbox').check();
  await submitDialog('Import');
  await page.getByRole('timer').waitFor();
  expect(await desktop.runCLI('status')).toMatchObject({ interval_minutes: 45, workspace: desktop.workspace });
  expect(await desktop.runCLI('autostart')).toMatchObject({ on: true, path: expect.stringContaining(desktop.home) });
  await openSettingsTab('General');
  await getField('Start at login').and(page.locator(':checked')).click();
  await expect.poll(() => desktop.runCLI('autostart')).toMatchObject({ on: false });
});

test('the dashboard pauses and resumes', async () => {
  await openPage('Dashboard');
  await getButton('Pause 1 h').click();
  await waitForText(/Paused until/);
  await getButton('Resume').click();
  await expect.poll(() => desktop.runCLI('status')).toMatchObject({ paused_until: null });
});

test('a failed save switches to the tab with the invalid field', async () => {
  await openSettingsTab('Data');
  await getField('Retention of beats without alerts').fill('soon');
  await selectRadio('Schedule');
  await getButton('Save').click();
  await waitForText(/must be a whole number/i);
  await getButton('Discard').click();
});

test('a channel marks an invalid field, shows an HTTP error, and sends a test notification', async () => {
  const requestBodies: string[] = [];
  let status = 403;
  const webhookServer = await startHTTPServer(async (request, response) => {
    requestBodies.push(await text(request));
    response.writeHead(status).end();
  });
  onTestFinished(() => void webhookServer.stop());
  await openSettingsTab('Notifications');
  await getButton('Add a channel').click();
  await getField('Service').selectOption('webhook');
  const urlInput = getDialog().locator('input').nth(1);
  const secretInput = getDialog().locator('input').nth(2);
  await urlInput.fill('not an address');
  await secretInput.fill('a secret that only this test knows');
  await getButton('Save', getDialog()).click();
  await urlInput.and(page.locator('[aria-invalid=true]')).waitFor();
  await urlInput.fill(webhookServer.url);
  await submitDialog('Save');
  await getButton('Test', getRow('webhook')).click();
  await waitForText(/403/, getRow('webhook'));
  status = 204;
  await getButton('Test', getRow('webhook')).click();
  await waitForText(/Last sent/, getRow('webhook'));
  expect(JSON.parse(requestBodies.at(-1) ?? '')).toMatchObject({ type: 'systole.notice' });
  await getButton('Edit', getRow('webhook')).click();
  expect(await getButton('Save', getDialog()).isDisabled()).toBe(true);
  await submitDialog('Cancel');
  await getButton('Remove', getRow('webhook')).click();
  await submitDialog('Remove');
});

test('an MCP tool can be granted in check mode', async () => {
  const results: Record<string, object> = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'mail', version: '1' },
    },
    'tools/list': {
      tools: [{ name: 'unread', description: 'Lists <i>unread</i> mail', inputSchema: { type: 'object' } }],
    },
  };
  const server = await startHTTPServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = (await json(request)) as { id?: number; method: string };
    if (id === undefined) return response.writeHead(202).end();
    const payload = results[method]
      ? { result: results[method] }
      : { error: { code: -32601, message: 'no such method' } };
    response.setHeader('Content-Type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, ...payload }));
  });
  onTestFinished(() => void server.stop());
  await openSettingsTab('Connections');
  await getButton('Add a server').click();
  await getField('Name').fill('mail');
  await selectRadio('A URL');
  await getField('URL').fill(server.url);
  await submitDialog('Connect');
  await page.getByText('0 of 1 tool allowed').click();
  await waitForText('Lists <i>unread</i> mail');
  await selectRadio('As a check');
  await waitForText('1 of 1 tool allowed');
  expect(await desktop.runCLI('grants')).toMatchObject([{ kind: 'mcp', state: 'approved', mode: 'check' }]);
});

test('a backup restores the data, and a corrupt backup changes nothing', async () => {
  const backupPath = join(desktop.root, 'backup.zip');
  const corruptBackupPath = join(desktop.root, 'broken.zip');
  await desktop.runCLI('remind', 'tomorrow at 9 water the plants');
  await openSettingsTab('Data');
  await getButton('Back up…').click();
  await getField('Backup file').fill(backupPath);
  await submitDialog('Back up');
  expect(existsSync(backupPath)).toBe(true);
  await desktop.runCLI('remind', 'tomorrow at 10 sell the plants');
  await writeFile(corruptBackupPath, 'PK');
  await getButton('Restore…').click();
  await getField('Backup file').fill(corruptBackupPath);
  await getButton('Restore', getDialog()).click();
  await getDialog().getByRole('alert').waitFor();
  expect(await desktop.runCLI('tasks')).toHaveLength(2);
  await getField('Backup file').fill(backupPath);
  await submitDialog('Restore');
  await waitForText(/Restored the backup/);
  await waitForText('sell the plants');
  await openPage('Tasks');
  await waitForText('water the plants');
  expect(await desktop.runCLI('tasks')).toHaveLength(1);
});

test('a second instance opens its alert in the existing window and exits', async () => {
  await desktop.runCLI('init', '--agent', 'work');
  const { id } = await desktop.runCLI('wake', '--agent', 'work', 'The oldest news');
  for (let i = 0; i < 22; i++) await desktop.runCLI('wake', '--agent', 'work', `Later news ${i}`);
  await once(await desktop.launchSecondInstance('--agent', 'work', '--alert', String(id)), 'exit');
  await waitForText('The oldest news', getCard('Needs attention').locator('[aria-current]'));
  await getButton('Resolve', getRow('The oldest news')).click();
  await waitForText('That alert has been resolved.');
});

test('another machine is invited, and revoked', async () => {
  const laptop = new Sandbox();
  onTestFinished(() => laptop.close());
  await laptop.prepare();
  await openSettingsTab('Devices');
  await getField('Listen on').fill(await findFreeAddress());
  await getField('Let my other devices connect').click();
  await getButton('Invite a device').click();
  await getField('Name').fill('laptop');
  await getField('Address of this machine').fill('127.0.0.1');
  await submitDialog('Generate a code');
  await laptop.runCLI('pair', await page.getByRole('code').innerText());
  expect(await laptop.runCLI('tasks')).toMatchObject([{ title: 'water the plants' }]);
  await getButton('Revoke', getRow('laptop')).click();
  await submitDialog('Revoke');
  await expect(laptop.runCLI('tasks')).rejects.toThrow();
  await getField('Let my other devices connect').click();
  await expect.poll(() => desktop.runCLI('devices')).toMatchObject({ enabled: false });
});

test('this machine pairs with another, reconnects after a disconnect, and unpairs', async () => {
  const server = new Sandbox();
  onTestFinished(() => server.close());
  await server.prepare();
  await server.runCLI('init', '--agent', 'home-server');
  await server.runCLI('start', '--agent', 'home-server');
  await server.runCLI('devices', 'on', '--listen', await findFreeAddress());
  const { code } = await server.runCLI('devices', 'invite', 'desk', '--address', '127.0.0.1');
  await getButton('Pair with another machine…').click();
  await getField('Pairing code').fill(code);
  await getButton('Pair', getDialog()).click();
  await waitForText(/select the checkbox/, getDialog());
  await getDialog().getByRole('checkbox').check();
  await submitDialog('Pair');
  await expect.poll(() => getField('Agent').inputValue()).toBe('home-server');
  await server.runCLI('quit');
  await waitForText(/cannot be reached/);
  await server.runCLI('start', '--agent', 'home-server');
  await selectRadio('Devices');
  await getButton('Unpair', getCard('Use another machine')).click();
  await submitDialog('Unpair');
  await expect.poll(() => getField('Agent').inputValue()).toBe('main');
});
