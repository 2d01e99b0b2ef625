import { engine } from '../api';
import { getSelectedAgentId } from './intelligence';
import { useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

/** Returns the inbox by priority. The alert with the ID `first` is listed first if it is still in the inbox. */
export const useAlerts = (limit: number, first: number) =>
  useEngineQuery({
    name: 'alerts',
    topics: ['alerts', 'beat', 'tasks', 'grants'],
    params: { limit, first },
    queryFn: (agent) => engine.ListAlerts({ agent, limit, first, pressing: true }),
  });

export const actOnAlert = (id: number, action: 'ack' | 'snooze' | 'resolve', minutes?: number) =>
  mutateAndInvalidate('alerts', engine.ActOnAlert({ agent: getSelectedAgentId(), id, action, minutes }));

export const useUsage = () =>
  useEngineQuery({ name: 'usage', topics: ['beat', 'memory'], queryFn: (agent) => engine.ListUsage({ agent }) });
