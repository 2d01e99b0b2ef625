import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { afterAll, afterEach, expect } from 'vitest';
import { Desktop } from './desktop.ts';

/** Creates a test file's desktop and its UI helpers. An uncaught error in the page fails the test. */
export function createHarness() {
  const desktop = new Desktop();
  const pageErrors: Error[] = [];
  let page: Page;

  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(await page.locator('body').ariaSnapshot());
    expect(pageErrors).toEqual([]);
  });
  afterAll(() => desktop.close());

  async function openWindow(...args: string[]) {
    page = await desktop.open(...args);
    // Ignore the error that the Wails dev overlay throws while it loads.
    page.on('pageerror', (error) => {
      if (!error.stack?.includes('/wails/ipc.js')) pageErrors.push(error);
    });
    return page;
  }

  const getWorkspacePath = (name: string) => join(desktop.workspace, name);
  const readWorkspaceFile = (name: string) => readFile(getWorkspacePath(name), 'utf8').catch(() => '');
  const getButton = (name: string, scope: Page | Locator = page) => scope.getByRole('button', { name, exact: true });
  const getField = (name: string) => page.getByLabel(name, { exact: true });
  const getCard = (name: string) => page.getByRole('region', { name, exact: true });
  const getRow = (text: string, scope: Page | Locator = page) => scope.getByRole('listitem').filter({ hasText: text });
  const getDialog = () => page.getByRole('dialog');
  const waitForText = (text: string | RegExp, scope = page.getByRole('main')) =>
    scope.getByText(text).first().waitFor();
  const openPage = (name: string) => page.getByRole('navigation').getByRole('button', { name }).click();
  const selectRadio = (name: string) => page.getByRole('radio', { name }).click();

  async function runManualBeat() {
    const getLastManualBeatId = async () =>
      (await desktop.runCLI('history')).find((result: { trigger: string }) => result.trigger === 'manual')?.id;
    const previousId = await getLastManualBeatId();
    await openPage('Dashboard');
    await getButton('Beat now').and(page.locator('[aria-busy=false]')).click();
    await expect.poll(getLastManualBeatId).not.toBe(previousId);
  }

  return {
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
  };
}
