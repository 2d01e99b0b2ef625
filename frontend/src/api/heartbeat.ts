import { engine } from './engine';

/** A partial update of the settings. Keys are nested as in the config, or dotted. */
export type SettingsPatch = Record<string, unknown>;

/** The seven public commands. Wails requires every argument, so optional ones default to their zero values. */
export const heartbeat = {
  init: (agentId: string, config: object = {}) => engine.Init(agentId, config),
  start: (agentId: string) => engine.Start(agentId),
  stop: (agentId: string) => engine.Stop(agentId),
  tick: (agentId: string) => engine.Tick(agentId),
  getConfig: (agentId: string) => engine.GetConfig(agentId),
  updateConfig: (agentId: string, config: object) => engine.UpdateConfig(agentId, config),
  getHistory: (agentId: string, limit = 0) => engine.GetHistory(agentId, limit),
};
