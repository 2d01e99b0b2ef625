/** Wraps operation so that runs never overlap. All calls during a run are merged into one additional run. */
export function coalesceCalls(operation: () => Promise<unknown>) {
  let isRunning = false;
  let isRerunRequested = false;
  return async function runCoalesced(): Promise<void> {
    if (isRunning) {
      isRerunRequested = true;
      return;
    }
    isRunning = true;
    isRerunRequested = false;
    try {
      await operation();
    } finally {
      isRunning = false;
    }
    if (isRerunRequested) await runCoalesced();
  };
}
