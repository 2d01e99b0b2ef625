import { InfiniteQueryObserver } from '@tanstack/react-query';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createHistoryQuery } from './history';
import { invalidateTopic, queryClient } from './queryClient';

const PAGE_SIZE = 3;

/** Loads every page of a fake history whose beats have the IDs 1 to beatCount. */
async function loadHistory(beatCount: number) {
  async function SearchHistory(_agent: string, { before, limit }: { before: number; limit: number }) {
    const newestId = before ? before - 1 : beatCount;
    return Array.from({ length: Math.min(limit, newestId) }, (_, index) => ({ id: newestId - index }));
  }
  vi.stubGlobal('window', { go: { main: { App: { SearchHistory } } } });

  const options = createHistoryQuery('main', { filter: '', search: '' }, PAGE_SIZE);
  const observer = new InfiniteQueryObserver(queryClient, options);
  onTestFinished(observer.subscribe(() => undefined));
  onTestFinished(() => queryClient.clear());
  await observer.refetch();
  while (observer.getCurrentResult().hasNextPage) await observer.fetchNextPage();

  function addBeats(count: number) {
    beatCount += count;
    invalidateTopic('beat', 'main');
  }
  function getState() {
    const { data, hasNextPage } = observer.getCurrentResult();
    return { ids: data?.map((beat) => beat.id), hasNextPage };
  }
  return { observer, addBeats, getState };
}

test('history prepends new beats to the loaded pages', async () => {
  const { observer, addBeats, getState } = await loadHistory(5);
  expect(getState()).toEqual({ ids: [5, 4, 3, 2, 1], hasNextPage: false });
  addBeats(2);
  await expect.poll(getState).toEqual({ ids: [7, 6, 5, 4, 3, 2], hasNextPage: true });
  await observer.fetchNextPage();
  expect(getState()).toEqual({ ids: [7, 6, 5, 4, 3, 2, 1], hasNextPage: false });
});

test('history has no gap after more than a page of new beats', async () => {
  const { addBeats, getState } = await loadHistory(2);
  addBeats(7);
  await expect.poll(getState).toEqual({ ids: [9, 8, 7], hasNextPage: true });
});
