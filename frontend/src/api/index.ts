export * from './engine';
export * from './error';
export * from './heartbeat';
