import { defineConfig } from 'vitest/config';

// The timeouts only guard against hangs: a cold Go build on two busy cores takes minutes.
export default defineConfig({
  test: {
    include: ['e2e/*.test.ts'],
    globalSetup: 'e2e/build.ts',
    fileParallelism: false,
    bail: 1,
    hookTimeout: 1_200_000,
    testTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
