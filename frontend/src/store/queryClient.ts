import { notifyManager, QueryClient, type Query } from '@tanstack/react-query';
import type { EngineError, Topic } from '../api';

/** The first element of every query key: the agent that the query reads, and the event topics that invalidate it. */
export interface QueryScope {
  agent: string;
  topics: Topic[];
}

export type EngineQueryKey = readonly [scope: QueryScope, name: string, params?: unknown];

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: EngineError;
  }
}

// The default scheduler, setTimeout, lets the browser paint an empty page before a result that has already arrived.
notifyManager.setScheduler(queueMicrotask);

/** Short, because a mutation result can contain a secret. With 0, a pending mutation would poll its timer in a loop. */
const MUTATION_GC_TIME_MS = 1000;

/**
 * The engine is reached over IPC and emits an event for every change, so network state, retries and refetch on focus
 * do not apply. Queries have a gcTime of 0 so that a page never opens with stale data.
 */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, refetchOnWindowFocus: false, gcTime: 0 },
    mutations: { networkMode: 'always', gcTime: MUTATION_GC_TIME_MS },
  },
});

const queriesAwaitingInvalidation = new WeakSet<Query>();

/**
 * Invalidates query once its current fetch has settled, because that fetch may have read the previous state.
 * invalidateQueries alone would reuse an initial fetch, and would restart a refetch for every event of a burst.
 */
async function invalidateAfterFetch(query: Query) {
  if (queriesAwaitingInvalidation.has(query)) return;
  if (query.state.fetchStatus === 'fetching') {
    queriesAwaitingInvalidation.add(query);
    await Promise.allSettled([query.promise]);
    queriesAwaitingInvalidation.delete(query);
  }
  await queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true });
}

function invalidateMatching(isMatch: (scope: QueryScope) => boolean) {
  const queries = queryClient
    .getQueryCache()
    .findAll({ predicate: (query) => isMatch(query.queryKey[0] as QueryScope) });
  for (const query of queries) void invalidateAfterFetch(query);
}

export const invalidateAllQueries = () => invalidateMatching(() => true);

const topicListeners = new Set<() => void>();

/** Calls listener after every invalidateTopic. It is for state that is stored outside the query cache. */
export function onTopicInvalidated(listener: () => void) {
  topicListeners.add(listener);
}

/** Refetches the queries of agent that depend on topic. An empty agent matches every agent. */
export function invalidateTopic(topic: Topic, agent = '') {
  invalidateMatching((scope) => scope.topics.includes(topic) && (!agent || scope.agent === agent));
  for (const listener of topicListeners) listener();
}

/** Invalidates topic when mutation settles. A failure also invalidates it, since stale data may have caused it. */
export const mutateAndInvalidate = <T>(topic: Topic, mutation: Promise<T>) =>
  mutation.finally(() => invalidateTopic(topic));
