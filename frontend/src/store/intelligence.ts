import { create } from 'zustand';
import { engine, heartbeat } from '../api';
import type { agentapi, desktop, heartbeat as heartbeatapi } from '../api/models';

/** The maximum length of heartbeatHistory. The History page loads older beats separately. */
export const RECENT_BEAT_COUNT = 36;

export interface IntelligenceStore {
  link: desktop.ConnectionState;
  /** Null until the first refresh completes. */
  agents: agentapi.Status[] | null;
  /** The selected agent. The next three fields belong to it. */
  agentId: string;
  heartbeatConfig: heartbeatapi.Config | null;
  heartbeatHistory: heartbeatapi.Result[];
  isHeartbeatRunning: boolean;

  initHeartbeat(agentId: string, config?: object): Promise<void>;
  startHeartbeat(agentId: string): Promise<void>;
  stopHeartbeat(agentId: string): Promise<void>;
  tickHeartbeat(agentId: string): Promise<heartbeatapi.Result>;
  updateHeartbeatConfig(agentId: string, config: object): Promise<void>;
  selectAgent(agentId: string): Promise<void>;
  /** Reloads the agent list, and the config and recent beats of the selected agent. */
  refresh(): Promise<void>;
}

async function fetchAgentState(requestedAgentId: string) {
  const agents = await engine.ListAgents();
  const selected = agents.find((candidate) => candidate.agent === requestedAgentId) ?? agents[0];
  if (!selected) return { agents, agentId: '', heartbeatConfig: null, heartbeatHistory: [], isHeartbeatRunning: false };
  const [heartbeatConfig, heartbeatHistory] = await Promise.all([
    heartbeat.getConfig(selected.agent),
    heartbeat.getHistory(selected.agent, RECENT_BEAT_COUNT),
  ]);
  return { agents, agentId: selected.agent, heartbeatConfig, heartbeatHistory, isHeartbeatRunning: selected.running };
}

export const useIntelligenceStore = create<IntelligenceStore>()((set, get) => {
  let requestedAgentId = '';
  // Refreshes are serialized so that a slow earlier response cannot overwrite a later one.
  let refreshQueue: Promise<unknown> = Promise.resolve();
  const refreshAfter = async <T>(command: Promise<T>) => {
    const reply = await command;
    await get().refresh();
    return reply;
  };
  return {
    link: { phase: 'starting' },
    agents: null,
    agentId: '',
    heartbeatConfig: null,
    heartbeatHistory: [],
    isHeartbeatRunning: false,

    async initHeartbeat(agentId, config) {
      const { agent } = await heartbeat.init(agentId, config);
      await get().selectAgent(agent);
    },
    async startHeartbeat(agentId) {
      await refreshAfter(heartbeat.start(agentId));
    },
    async stopHeartbeat(agentId) {
      await refreshAfter(heartbeat.stop(agentId));
    },
    tickHeartbeat: (agentId) => refreshAfter(heartbeat.tick(agentId)),
    async updateHeartbeatConfig(agentId, config) {
      await refreshAfter(heartbeat.updateConfig(agentId, config));
    },
    selectAgent(agentId) {
      requestedAgentId = agentId;
      return get().refresh();
    },
    refresh() {
      const refreshPromise = refreshQueue.then(async () =>
        set(await fetchAgentState(requestedAgentId || get().agentId)),
      );
      refreshQueue = refreshPromise.catch(() => undefined);
      return refreshPromise;
    },
  };
});

/** Returns the selected agent's ID, for code outside React rendering. */
export const getSelectedAgentId = () => useIntelligenceStore.getState().agentId;

/** Returns the selected agent's status and config. Pages are mounted only while an agent is selected. */
export function useAgent() {
  const { agents, agentId, heartbeatConfig: config } = useIntelligenceStore();
  const status = agents?.find((candidate) => candidate.agent === agentId);
  if (!status || !config) throw new Error('useAgent requires a selected agent');
  return { status, config };
}
