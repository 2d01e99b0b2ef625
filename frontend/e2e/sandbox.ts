import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const EXIT_TIMEOUT_MS = 10_000;
const NOON_HOUR = 12;

export const runProcess = promisify(execFile);

export async function findFreeAddress() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return `127.0.0.1:${port}`;
}

/** Returns a time zone in which it is about noon, so that no test run crosses quiet hours or midnight. */
function findTimeZoneAtNoon() {
  const hoursWestOfUTC = new Date().getUTCHours() - NOON_HOUR;
  return `Etc/GMT${hoursWestOfUTC < 0 ? '' : '+'}${hoursWestOfUTC}`;
}

export const isRunning = (child: ChildProcess) => child.exitCode === null && child.signalCode === null;

export async function terminateProcess(child: ChildProcess) {
  if (isRunning(child) && child.kill())
    await Promise.race([once(child, 'exit'), sleep(EXIT_TIMEOUT_MS, 0, { ref: false })]);
  child.kill('SIGKILL');
}

// This D-Bus configuration activates no services, so the user's keyring and notifications are not affected.
const buildDBusConfig = (socket: string) => `<busconfig><type>session</type><listen>unix:path=${socket}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`;

/** An isolated home directory, data directory, X display and session bus. Login entries are written to that home. */
export class Sandbox {
  protected readonly cleanupSteps: (() => unknown)[] = [];
  env: NodeJS.ProcessEnv = {};
  root = '';
  readonly binDirectory: string;

  constructor(binDirectory = String(process.env.SYSTOLE_E2E_BIN)) {
    this.binDirectory = binDirectory;
  }

  get workspace() {
    return join(this.root, 'workspace');
  }

  get home() {
    return join(this.root, 'home');
  }

  /** Creates the sandbox. If an engine is already running in dataDirectory, close leaves it running. */
  async prepare(dataDirectory?: string) {
    this.root = await mkdtemp(join(tmpdir(), 'systole-e2e-'));
    this.cleanupSteps.push(() => rm(this.root, { recursive: true, force: true, maxRetries: 5 }));
    const dbusConfigPath = join(this.root, 'bus.conf');
    await Promise.all([
      mkdir(this.workspace),
      mkdir(this.home),
      writeFile(dbusConfigPath, buildDBusConfig(join(this.root, 'bus'))),
    ]);
    const xvfbArgs = ['-nolisten', 'tcp', '-noreset', '-screen', '0', '1280x900x24', '-fbdir', this.root];
    this.env = {
      PATH: process.env.PATH,
      HOME: this.home,
      SYSTOLE_HOME: dataDirectory ?? join(this.root, 'data'),
      DBUS_SESSION_BUS_ADDRESS: await this.startServer(
        'dbus-daemon',
        '--config-file',
        dbusConfigPath,
        '--print-address',
      ),
      DISPLAY: `:${await this.startServer('Xvfb', '-displayfd', '1', ...xvfbArgs)}`,
      NO_AT_BRIDGE: '1',
      LANG: 'C.UTF-8',
      TZ: findTimeZoneAtNoon(),
    };
    const isEngineAlreadyRunning = dataDirectory && (await this.runCLI('agents'))[0]?.engine_pid;
    if (!isEngineAlreadyRunning) this.cleanupSteps.push(() => this.runCLI('quit'));
  }

  /** Runs the CLI against the sandbox's data directory and returns its parsed JSON output. */
  async runCLI(...args: string[]) {
    const { stdout } = await runProcess(join(this.binDirectory, 'systole'), [...args, '--json'], { env: this.env });
    return JSON.parse(stdout || 'null');
  }

  spawnWindow(args: string[] = [], env: NodeJS.ProcessEnv = {}) {
    const program = join(this.binDirectory, 'systole-desktop');
    const window = spawn(program, args, { env: { ...this.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
    this.cleanupSteps.push(() => terminateProcess(window));
    window.stderr.resume();
    return window;
  }

  async close() {
    for (const step of this.cleanupSteps.splice(0).reverse()) await Promise.resolve(step()).catch(console.error);
  }

  /** Starts program and returns the address that it prints on stdout. */
  private async startServer(program: string, ...args: string[]) {
    const server = spawn(program, args, { stdio: ['ignore', 'pipe', 'ignore'] });
    this.cleanupSteps.push(() => terminateProcess(server));
    await once(server, 'spawn');
    return String((await once(server.stdout, 'data'))[0]).trim();
  }
}
