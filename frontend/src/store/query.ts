import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { toEngineError, type EngineError, type Topic } from '../api';
import { useIntelligenceStore } from './intelligence';
import { invalidateTopic, type EngineQueryKey } from './queryClient';

const TYPING_DEBOUNCE_MS = 150;
const CLOCK_POLL_INTERVAL_MS = 1000;

/** At most one field is set. Both are undefined until the first response. */
export interface QueryResult<T> {
  data?: T;
  error?: EngineError;
}

interface EngineQueryOptions<T> {
  /** Identifies the query in the cache. It must be unique. */
  name: string;
  /** The engine event topics that invalidate the query. */
  topics: Topic[];
  /** Every value other than the agent that queryFn depends on. */
  params?: unknown;
  queryFn: (agent: string) => Promise<T>;
}

/** Queries the engine for the selected agent. After params change, the previous result stays until the next arrives. */
export function useEngineQuery<T>({ name, topics, params, queryFn }: EngineQueryOptions<T>): QueryResult<T> {
  const agent = useIntelligenceStore((state) => state.agentId);
  const { data, error, isPending, isPlaceholderData } = useQuery({
    queryKey: [{ agent, topics }, name, params] satisfies EngineQueryKey,
    queryFn: () => queryFn(agent),
    placeholderData: keepPreviousData,
  });

  // keepPreviousData does not keep errors. Without this, an error message would flicker on every refetch.
  const [settledError, setSettledError] = useState<EngineError | null>(null);
  const isSettled = !isPending && !isPlaceholderData;
  if (isSettled && error !== settledError) setSettledError(error);

  return settledError ? { error: settledError } : { data };
}

/** Returns value once it has been unchanged for TYPING_DEBOUNCE_MS. Values are compared by their JSON encoding. */
export function useDebouncedValue<T>(value: T, { isImmediate = false } = {}): T {
  const encoded = JSON.stringify(value);
  const [debounced, setDebounced] = useState(encoded);
  if (isImmediate && debounced !== encoded) setDebounced(encoded);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(encoded), TYPING_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [encoded]);
  return JSON.parse(debounced);
}

/** Tracks a form's commands as one mutation, so that its buttons share a pending state, a result and an error. */
export function useCommand<T = unknown>() {
  const { data, error, isPending, mutateAsync, reset } = useMutation({
    mutationFn: async (command: () => Promise<T>) => {
      try {
        return await command();
      } catch (cause) {
        throw toEngineError(cause);
      }
    },
  });

  /** Runs command unless one is pending. It never rejects: a failure is reported through error. */
  async function run(command: () => Promise<T>) {
    if (!isPending) await Promise.allSettled([mutateAsync(command)]);
  }

  return { data, error: error ?? undefined, isPending, run, reset };
}

/** Refreshes the status after timestamp, for a change that emits no event, such as the end of a pause. */
export function useRefreshStatusAfter(timestamp?: string | null) {
  useEffect(() => {
    if (!timestamp) return;
    // Poll the wall clock, because a timeout does not advance while the computer sleeps.
    const timer = setInterval(() => {
      if (Date.now() > Date.parse(timestamp)) invalidateTopic('status');
    }, CLOCK_POLL_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [timestamp]);
}
