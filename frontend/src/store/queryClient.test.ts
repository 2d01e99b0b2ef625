import { onlineManager, QueryObserver } from '@tanstack/react-query';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import {
  invalidateAllQueries,
  invalidateTopic,
  mutateAndInvalidate,
  queryClient,
  type QueryScope,
} from './queryClient';

afterEach(() => queryClient.clear());

/** Subscribes to a query whose data is the number of times that it has been fetched. */
function observeFetchCount(scope: QueryScope) {
  const queryFn = vi.fn(async (): Promise<number> => queryFn.mock.calls.length);
  const observer = new QueryObserver(queryClient, { queryKey: [scope, 'test'], queryFn });
  onTestFinished(observer.subscribe(() => undefined));
  return () => observer.getCurrentResult().data;
}

// A macrotask runs after all the promise callbacks of the fake fetches.
const waitForFetches = () => new Promise((resolve) => setTimeout(resolve));

test('invalidation refetches only the queries that match the topic and agent', async () => {
  const getters = [
    observeFetchCount({ agent: 'main', topics: ['tasks', 'beat'] }),
    observeFetchCount({ agent: 'work', topics: ['beat'] }),
    observeFetchCount({ agent: 'main', topics: [] }),
  ];
  async function getFetchCounts() {
    await waitForFetches();
    return getters.map((getFetchCount) => getFetchCount());
  }
  expect(await getFetchCounts()).toEqual([1, 1, 1]);
  invalidateTopic('beat', 'main');
  expect(await getFetchCounts()).toEqual([2, 1, 1]);
  invalidateTopic('beat');
  expect(await getFetchCounts()).toEqual([3, 2, 1]);
  invalidateAllQueries();
  expect(await getFetchCounts()).toEqual([4, 3, 2]);
});

test('a burst of events during the initial fetch causes exactly one refetch', async () => {
  const getFetchCount = observeFetchCount({ agent: 'main', topics: ['beat'] });
  for (let i = 0; i < 200; i++) invalidateTopic('beat');
  await waitForFetches();
  expect(getFetchCount()).toBe(2);
});

test('a failed mutation invalidates its topic', async () => {
  const getFetchCount = observeFetchCount({ agent: 'main', topics: ['tasks'] });
  await expect(mutateAndInvalidate('tasks', Promise.reject(new Error('conflict')))).rejects.toThrow('conflict');
  await waitForFetches();
  expect(getFetchCount()).toBe(2);
});

test('queries run while the computer is offline', async () => {
  onlineManager.setOnline(false);
  onTestFinished(() => onlineManager.setOnline(true));
  const getFetchCount = observeFetchCount({ agent: 'main', topics: [] });
  await waitForFetches();
  expect(getFetchCount()).toBe(1);
});
