import { engine } from '../api';
import { getSelectedAgentId } from './intelligence';
import { useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

export const useChecklist = () =>
  useEngineQuery({
    name: 'checklist',
    topics: ['checklist', 'beat', 'config', 'status'],
    queryFn: engine.GetChecklist,
  });

export const useChecklistFile = () =>
  useEngineQuery({ name: 'checklistFile', topics: ['checklist', 'beat', 'config'], queryFn: engine.ReadChecklist });

export const useForecast = () =>
  useEngineQuery({
    name: 'forecast',
    topics: ['checklist', 'beat', 'config', 'tasks', 'status'],
    queryFn: engine.GetForecast,
  });

/** Overrides the schedule of item. An empty schedule restores the one in HEARTBEAT.md. */
export const setSchedule = (item: string, schedule: string) =>
  mutateAndInvalidate('checklist', engine.SetSchedule({ agent: getSelectedAgentId(), item, schedule }));

export const saveChecklist = (text: string, version: string) =>
  mutateAndInvalidate('checklist', engine.SaveChecklist({ agent: getSelectedAgentId(), text, version }));
