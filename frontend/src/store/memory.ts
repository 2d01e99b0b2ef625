import { engine, type SettingsPatch } from '../api';
import type { memoryapi } from '../api/models';
import { getSelectedAgentId } from './intelligence';
import { useDebouncedValue, useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

export const useMemoryStatus = () =>
  useEngineQuery({ name: 'memoryStatus', topics: ['memory', 'beat', 'config'], queryFn: engine.GetMemoryStatus });

export const updateMemorySettings = (settings: SettingsPatch) =>
  mutateAndInvalidate('memory', engine.UpdateMemorySettings({ agent: getSelectedAgentId(), settings }));

export const estimateMemory = () => engine.EstimateMemorySync(getSelectedAgentId());

export const syncMemory = () => mutateAndInvalidate('memory', engine.SyncMemory({ agent: getSelectedAgentId() }));

export const cancelMemoryRun = () => mutateAndInvalidate('memory', engine.CancelMemoryRun(getSelectedAgentId()));

export const refineMemory = () => mutateAndInvalidate('memory', engine.RefineMemory(getSelectedAgentId()));

export const cleanUpMemory = () => mutateAndInvalidate('memory', engine.CleanUpMemory({ agent: getSelectedAgentId() }));

export const useSources = () =>
  useEngineQuery({ name: 'sources', topics: ['memory', 'config'], queryFn: engine.ListSources });

export const addSource = (source: Omit<memoryapi.SourceRequest, 'agent'>) =>
  mutateAndInvalidate('memory', engine.AddSource({ agent: getSelectedAgentId(), ...source }));

export const removeSource = (id: number) =>
  mutateAndInvalidate('memory', engine.RemoveSource({ agent: getSelectedAgentId(), id }));

export const useNoteDays = () => useEngineQuery({ name: 'noteDays', topics: ['memory'], queryFn: engine.ListNoteDays });

/** Returns the daily note of day, or MEMORY.md if day is empty. */
export const useNote = (day: string) =>
  useEngineQuery({
    name: 'note',
    topics: ['memory'],
    params: { day },
    queryFn: (agent) => engine.ReadNote({ agent, day }),
  });

export const useFileChanges = (all: boolean, limit: number) =>
  useEngineQuery({
    name: 'fileChanges',
    topics: ['memory'],
    params: { all, limit },
    queryFn: (agent) => engine.ListFileChanges({ agent, all, limit }),
  });

export const undoFileChange = (id: number) =>
  mutateAndInvalidate('memory', engine.UndoFileChange({ agent: getSelectedAgentId(), id }));

export function useMemorySearch(searchText: string) {
  const text = useDebouncedValue(searchText);
  return useEngineQuery({
    name: 'memorySearch',
    topics: ['memory'],
    params: { text },
    queryFn: (agent) => engine.SearchMemory({ agent, text }),
  });
}

export const useOffers = () =>
  useEngineQuery({ name: 'offers', topics: ['memory', 'tasks'], queryFn: engine.ListOffers });

export const actOnOffer = (id: number, action: 'accept' | 'dismiss') =>
  mutateAndInvalidate('tasks', engine.ActOnOffer({ agent: getSelectedAgentId(), id, action }));
