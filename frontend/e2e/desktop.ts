import type { ChildProcess } from 'node:child_process';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { isRunning, terminateProcess, findFreeAddress, Sandbox } from './sandbox.ts';

const ACTION_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 100;

async function isReachable(url: string) {
  const response = await fetch(url).catch(() => undefined);
  return response?.ok ?? false;
}

/** Runs the desktop application in a sandbox, and opens its page in a browser that Playwright controls. */
export class Desktop extends Sandbox {
  private window?: ChildProcess;

  async open(...args: string[]) {
    if (!this.root) await this.prepare();
    const address = await this.launchWindow(args);
    const browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
      env: this.env,
    });
    this.cleanupSteps.push(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1180, height: 800 }, reducedMotion: 'reduce' });
    page.setDefaultTimeout(ACTION_TIMEOUT_MS);
    await page.goto(address);
    return page;
  }

  /** Starts a second instance, as a click on a notification does. */
  launchSecondInstance = async (...args: string[]) => this.spawnWindow(args, await this.createDevServerEnv());

  closeWindow = () => this.window && terminateProcess(this.window);

  private createDevServerEnv = async () => ({
    devserver: await findFreeAddress(),
    assetdir: resolve('dist'),
    loglevel: 'Error',
  });

  private async launchWindow(args: string[]) {
    const env = await this.createDevServerEnv();
    const window = this.spawnWindow(args, env);
    this.window = window;
    let stderr = '';
    window.stderr.on('data', (data) => (stderr += data));
    while (!(await isReachable(`http://${env.devserver}`))) {
      if (!isRunning(window)) throw new Error(`systole-desktop exited before serving the page: ${stderr}`);
      await sleep(POLL_INTERVAL_MS);
    }
    return `http://${env.devserver}`;
  }
}
