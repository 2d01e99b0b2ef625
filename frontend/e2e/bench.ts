// Measures the production window externally, by sampling its display's pixels. Run `make build` first.
import { closeSync, openSync, readSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { terminateProcess, runProcess, Sandbox } from './sandbox.ts';

const PAGES = ['Dashboard', 'Chat', 'History', 'Checklist', 'Tasks', 'Memory', 'Review', 'Settings'];
/** The size of the header of Xvfb's framebuffer file. */
const FRAMEBUFFER_HEADER_BYTES = 3232;
const BYTES_PER_PIXEL = 4;
const SCREEN_WIDTH = 1280;
/** The background color of a card in BGR order. A blank window does not contain it. */
const CARD_PIXEL = Buffer.from('f9fcfd', 'hex');
/** The sampled pixel rows exclude the pointer, the countdown and the chat's caret. */
const SAMPLE_REGION = { left: 260, width: 900, top: 180, bottom: 660, rowStep: 7 };
const SIDEBAR_BUTTON = { x: 90, firstY: 92, spacing: 37 };
const SAMPLE_INTERVAL_MS = 3;
const PAINT_TIMEOUT_MS = 60_000;
const LAUNCH_STABLE_MS = 2500;
const CLICK_STABLE_MS = 700;
const RELAUNCH_DELAY_MS = 300;
const REPETITION_COUNT = 3;

/** Reads the pixel rows of SAMPLE_REGION from the open framebuffer file. */
function sampleScreen(framebuffer: number) {
  const { left, width, top, bottom, rowStep } = SAMPLE_REGION;
  const rows = [];
  for (let y = top; y < bottom; y += rowStep) {
    const row = Buffer.allocUnsafe(BYTES_PER_PIXEL * width);
    readSync(framebuffer, row, 0, row.length, FRAMEBUFFER_HEADER_BYTES + BYTES_PER_PIXEL * (y * SCREEN_WIDTH + left));
    rows.push(row);
  }
  return Buffer.concat(rows);
}

/**
 * Returns the milliseconds from the start of action to the last change of the screen.
 * The screen must contain requiredPixel and then stay unchanged for stableMs.
 */
async function measurePaintTime(
  sandbox: Sandbox,
  stableMs: number,
  action: () => unknown,
  requiredPixel = Buffer.alloc(0),
) {
  const framebuffer = openSync(join(sandbox.root, 'Xvfb_screen0'), 'r');
  let sample = sampleScreen(framebuffer);
  let changedAt = 0;
  const isStable = () => changedAt > 0 && sample.includes(requiredPixel) && performance.now() - changedAt >= stableMs;
  const startedAt = performance.now();
  const actionPromise = action();
  while (!isStable()) {
    if (performance.now() - startedAt > PAINT_TIMEOUT_MS) {
      throw new Error(`the screen did not change and stabilize within ${PAINT_TIMEOUT_MS} ms`);
    }
    await sleep(SAMPLE_INTERVAL_MS);
    const nextSample = sampleScreen(framebuffer);
    if (nextSample.equals(sample)) continue;
    sample = nextSample;
    changedAt = performance.now();
  }
  closeSync(framebuffer);
  await actionPromise;
  return changedAt - startedAt;
}

const computeMedian = (durations: number[]) =>
  durations.toSorted((a, b) => a - b)[Math.floor(durations.length / 2)] ?? NaN;

const printResultRow = (label: string, durations: number[], target: string) =>
  console.log(`| ${label} | ${computeMedian(durations).toFixed(0)} ms | ${target} |`);

async function measureLaunches(sandbox: Sandbox, datasetLabel: string) {
  const durations = [];
  for (let i = 0; i < REPETITION_COUNT; i++) {
    let window;
    durations.push(
      await measurePaintTime(sandbox, LAUNCH_STABLE_MS, () => (window = sandbox.spawnWindow()), CARD_PIXEL),
    );
    if (window) await terminateProcess(window);
    await sleep(RELAUNCH_DELAY_MS);
  }
  printResultRow(`Window: launch to usable, ${datasetLabel}`, durations, '1 s');
}

async function measureNavigation(sandbox: Sandbox, datasetLabel: string) {
  const runXdotool = (commandLine: string) => runProcess('xdotool', commandLine.split(' '), { env: sandbox.env });
  const movePointer = (y: number) =>
    runXdotool(`search --onlyvisible --name ^Systole$ mousemove --window %1 ${SIDEBAR_BUTTON.x} ${y} sleep 0.15`);
  await measurePaintTime(sandbox, LAUNCH_STABLE_MS, () => sandbox.spawnWindow(), CARD_PIXEL);
  const durations = PAGES.map((): number[] => []);
  for (let iteration = 1; iteration <= REPETITION_COUNT * PAGES.length; iteration++) {
    const page = iteration % PAGES.length;
    await movePointer(0); // Move off the previous button, whose tooltip covers the next one.
    await movePointer(SIDEBAR_BUTTON.firstY + SIDEBAR_BUTTON.spacing * page);
    await runXdotool('mousedown 1 sleep 0.1');
    durations[page]?.push(await measurePaintTime(sandbox, CLICK_STABLE_MS, () => runXdotool('mouseup 1')));
  }
  durations.forEach((pageDurations, page) =>
    printResultRow(`Window: click to painted, ${PAGES[page]}, ${datasetLabel}`, pageDurations, '100 ms'),
  );
}

/** Creates one row per table through the CLI, then duplicates it with SQLite up to counts. */
async function seedDatabase(sandbox: Sandbox, counts: Record<'results' | 'tasks' | 'alerts', number>) {
  await writeFile(
    join(sandbox.workspace, 'HEARTBEAT.md'),
    '- Tell me if `backup.log` shows a failure\n- Is the disk full?\n',
  );
  await sandbox.runCLI('init', '--workspace', sandbox.workspace);
  await sandbox.runCLI('wake', 'The photo export has finished');
  await sandbox.runCLI('chat', 'Remind me tomorrow at 11 to send the report');
  await sandbox.runCLI('tick');
  await sandbox.runCLI('quit');
  const executeSQL = async (statement: string) =>
    (
      await runProcess('sqlite3', ['-cmd', '.timeout 30000', join(sandbox.root, 'data', 'systole.db'), statement])
    ).stdout.trim();
  for (const [table, count] of Object.entries(counts)) {
    const columns = await executeSQL(`SELECT group_concat(name) FROM pragma_table_info('${table}') WHERE name <> 'id'`);
    const values = columns.replace(/\bkey\b/, 'key || value');
    await executeSQL(`INSERT INTO ${table} (${columns}) SELECT ${values}
      FROM (SELECT * FROM ${table} ORDER BY id DESC LIMIT 1), generate_series(2, ${count})`);
  }
}

async function runBenchmark(datasetLabel: string, data: string | Parameters<typeof seedDatabase>[1]) {
  const sandbox = new Sandbox(resolve(process.env.SYSTOLE_E2E_BIN ?? '../build/bin'));
  try {
    await (typeof data === 'string'
      ? sandbox.prepare(data)
      : sandbox.prepare().then(() => seedDatabase(sandbox, data)));
    await measureLaunches(sandbox, datasetLabel);
    await measureNavigation(sandbox, datasetLabel);
  } finally {
    await sandbox.close();
  }
}

const userDataDirectory = process.env.SYSTOLE_HOME;
await runBenchmark('usual data', { results: 10_000, tasks: 50, alerts: 5 });
if (userDataDirectory) await runBenchmark('the given data', resolve(userDataDirectory));
else
  await runBenchmark('1,000,000 beats, 100,000 tasks, 5,000 alerts', {
    results: 1_000_000,
    tasks: 100_000,
    alerts: 5000,
  });
