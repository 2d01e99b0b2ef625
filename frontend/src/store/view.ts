import { create } from 'zustand';
import { useIntelligenceStore } from './intelligence';

/** The current page and the highlighted alert (0 for none). While isSetupOpen, the setup form fills the window. */
export const useView = create(() => ({ page: 'dashboard', isSetupOpen: false, alertId: 0 }));

export const navigateTo = (page: string) => useView.setState({ page, isSetupOpen: false, alertId: 0 });

/** Opens the inbox of agent, and highlights alertId unless it is 0. */
export async function openInbox(agent: string, alertId = 0) {
  await useIntelligenceStore.getState().selectAgent(agent);
  useView.setState({ page: 'dashboard', isSetupOpen: false, alertId });
}

export const openSetup = () => useView.setState({ isSetupOpen: true });

const useDrafts = create<Record<string, unknown>>(() => ({}));

/** Stores unsaved input per agent under name. It survives page changes, agent changes and engine restarts. */
export function useDraft<T>(name: string) {
  const agentId = useIntelligenceStore((state) => state.agentId);
  const key = `${agentId}/${name}`;
  const draft = useDrafts((drafts) => drafts[key]) as T | undefined;
  const setDraft = (value: T | undefined | ((current?: T) => T)) =>
    useDrafts.setState((drafts) => ({ [key]: value instanceof Function ? value(drafts[key] as T) : value }));
  return [draft, setDraft] as const;
}
