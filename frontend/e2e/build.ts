import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runProcess } from './sandbox.ts';

/** Builds both binaries once for all test files, unless SYSTOLE_E2E_BIN names a directory that contains them. */
export default async function buildBinaries() {
  if (process.env.SYSTOLE_E2E_BIN) return;
  const binDirectory = await mkdtemp(join(tmpdir(), 'systole-bin-'));
  const runGoBuild = (...args: string[]) => runProcess('go', ['build', '-buildvcs=false', ...args], { cwd: '..' });
  await runGoBuild('-o', join(binDirectory, 'systole'), './backend/cmd/systole');
  // A dev build also serves the page and its bindings to a browser. WebKit's WebDriver cannot attach to the window.
  await runGoBuild('-tags', 'dev,webkit2_41', '-o', join(binDirectory, 'systole-desktop'), '.');
  process.env.SYSTOLE_E2E_BIN = binDirectory;
  return () => rm(binDirectory, { recursive: true });
}
