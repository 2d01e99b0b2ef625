import { engine } from '../api';
import type { taskapi } from '../api/models';
import { getLocale } from '../i18n';
import { getSelectedAgentId } from './intelligence';
import { useDebouncedValue, useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

const sendReminderRequest = (text: string, options: Partial<taskapi.RemindRequest>) =>
  engine.Remind({ agent: getSelectedAgentId(), text, locale: getLocale(), ...options });

export const useTasks = (done: boolean, limit: number) =>
  useEngineQuery({
    name: 'tasks',
    topics: ['tasks', 'beat', 'alerts', 'config'],
    params: { done, limit },
    queryFn: (agent) => engine.ListTasks({ agent, done, limit }),
  });

/** Parses inputText as a reminder without saving it. The data is null if inputText is blank. */
export function useReminderPreview(inputText: string) {
  const text = useDebouncedValue(inputText);
  return useEngineQuery({
    name: 'reminderPreview',
    topics: [],
    params: { text },
    queryFn: async () => (text.trim() ? sendReminderRequest(text, { dry_run: true }) : null),
  });
}

export const addTask = (text: string, undated: boolean) =>
  mutateAndInvalidate('tasks', sendReminderRequest(text, { undated }));

export const actOnTask = (id: number, action: 'done' | 'reopen' | 'snooze' | 'rm', minutes?: number) =>
  mutateAndInvalidate('tasks', engine.ActOnTask({ agent: getSelectedAgentId(), id, action, minutes }));

export const editTask = (change: Omit<taskapi.EditTaskRequest, 'agent'>) =>
  mutateAndInvalidate('tasks', engine.EditTask({ agent: getSelectedAgentId(), ...change }));

export const useCheckIns = () =>
  useEngineQuery({ name: 'checkIns', topics: ['tasks', 'beat', 'alerts'], queryFn: engine.ListCheckIns });

export const updateCheckIn = (request: Omit<taskapi.CheckInRequest, 'agent'>) =>
  mutateAndInvalidate('tasks', engine.RecordCheckIn({ agent: getSelectedAgentId(), ...request }));
