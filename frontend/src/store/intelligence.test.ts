import { beforeEach, expect, test, vi } from 'vitest';
import { EngineError, heartbeat } from '../api';
import { coalesceCalls } from './coalesce';
import { useIntelligenceStore as store } from './intelligence';

/** Creates an in-memory fake of the Go bindings that Wails installs on window. */
function createFakeBindings() {
  const agents = new Map<string, { running: boolean; config: object; history: object[] }>();
  const getAgent = (id: string) => {
    const agent = agents.get(id);
    if (!agent) throw new Error(JSON.stringify({ code: 'not_found', message: 'no agent', message_zh: '没有智能体' }));
    return agent;
  };
  return {
    ListAgents: async () => [...agents].map(([agent, { running }]) => ({ agent, running })),
    Init: vi.fn(async (agent: string, config: object) => {
      agents.set(agent, { running: false, config, history: [] });
      return { agent };
    }),
    Start: async (id: string) => void (getAgent(id).running = true),
    Stop: async (id: string) => void (getAgent(id).running = false),
    Tick: async (id: string) => ({ id: getAgent(id).history.unshift({ agent: id }) }),
    GetConfig: async (id: string) => getAgent(id).config,
    GetHistory: vi.fn(async (id: string) => [...getAgent(id).history]),
  };
}

let bindings = createFakeBindings();

beforeEach(() => {
  bindings = createFakeBindings();
  vi.stubGlobal('window', { go: { main: { App: bindings } } });
  store.setState(store.getInitialState());
});

test('store actions update the state', async () => {
  const { initHeartbeat, startHeartbeat, tickHeartbeat, stopHeartbeat } = store.getState();
  expect(store.getState().heartbeatConfig).toBeNull();
  await initHeartbeat('main', { interval_minutes: 5 });
  await startHeartbeat('main');
  expect(await tickHeartbeat('main')).toEqual({ id: 1 });
  expect(store.getState()).toMatchObject({
    heartbeatConfig: { interval_minutes: 5 },
    heartbeatHistory: [{ agent: 'main' }],
    isHeartbeatRunning: true,
  });
  await stopHeartbeat('main');
  expect(store.getState().isHeartbeatRunning).toBe(false);
});

test("a slow response for one agent does not overwrite the next agent's state", async () => {
  const { initHeartbeat, selectAgent } = store.getState();
  await initHeartbeat('a');
  await initHeartbeat('b');
  bindings.GetHistory.mockImplementationOnce(() => new Promise((resolve) => setTimeout(resolve, 20, [{ agent: 'a' }])));
  const slowSelection = selectAgent('a');
  await new Promise((resolve) => setTimeout(resolve));
  await Promise.all([slowSelection, selectAgent('b')]);
  expect(store.getState()).toMatchObject({ agentId: 'b', heartbeatHistory: [] });
});

test('heartbeat passes zero values for omitted arguments', async () => {
  await heartbeat.init('main');
  await heartbeat.getHistory('main');
  expect(bindings.Init).toHaveBeenCalledWith('main', {});
  expect(bindings.GetHistory).toHaveBeenCalledWith('main', 0);
});

test('an engine error keeps its code and both messages', async () => {
  const error = await store
    .getState()
    .startHeartbeat('nobody')
    .catch((cause) => cause);
  expect(error).toBeInstanceOf(EngineError);
  expect(error).toMatchObject({ code: 'not_found', message: 'no agent', message_zh: '没有智能体' });
});

test('coalesceCalls merges a burst of calls into two runs', async () => {
  const operation = vi.fn(async () => undefined);
  const runCoalesced = coalesceCalls(operation);
  await Promise.all(Array.from({ length: 200 }, () => runCoalesced()));
  expect(operation).toHaveBeenCalledTimes(2);
});
