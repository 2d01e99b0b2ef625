import { infiniteQueryOptions, keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { engine } from '../api';
import { useIntelligenceStore } from './intelligence';
import { useDebouncedValue } from './query';
import type { EngineQueryKey } from './queryClient';

const PAGE_SIZE = 100;

/** The value of `before` that selects the newest page. */
const FIRST_PAGE_CURSOR = 0;

/**
 * Pages through the matching beats, newest first. A refetch recomputes each cursor from the preceding page,
 * so new beats cannot leave a gap between pages.
 */
export const createHistoryQuery = (agent: string, params: { filter: string; search: string }, pageSize = PAGE_SIZE) =>
  infiniteQueryOptions({
    queryKey: [{ agent, topics: ['beat'] }, 'history', params] satisfies EngineQueryKey,
    queryFn: ({ pageParam }) => engine.SearchHistory(agent, { ...params, limit: pageSize, before: pageParam }),
    initialPageParam: FIRST_PAGE_CURSOR,
    getNextPageParam: (lastPage) => (lastPage.length < pageSize ? undefined : lastPage.at(-1)?.id),
    select: selectBeats,
    placeholderData: keepPreviousData,
  });

// Defined at module level so that the result is memoized across renders.
const selectBeats = <T>({ pages }: { pages: T[][] }) => pages.flat();

/** Returns the beats that match filter and search. loadNextPage is undefined once the oldest beat is loaded. */
export function useHistory(filter: string, search: string) {
  const agent = useIntelligenceStore((state) => state.agentId);
  const params = useDebouncedValue({ filter, search }, { isImmediate: search === '' });
  const { data, error, hasNextPage, isRefetching, refetch, fetchNextPage } = useInfiniteQuery(
    createHistoryQuery(agent, params),
  );

  // An infinite query runs one fetch at a time. Wait for a running refetch instead of cancelling it.
  async function loadNextPage() {
    if (isRefetching) await refetch({ cancelRefetch: false });
    await fetchNextPage({ cancelRefetch: false });
  }

  return { beats: data, error: error ?? undefined, loadNextPage: hasNextPage ? loadNextPage : undefined };
}
