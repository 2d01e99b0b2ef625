import * as bindings from '../../wailsjs/go/main/App';
import type { heartbeat } from './models';
import { EventsOn } from '../../wailsjs/runtime/runtime';
import { toEngineError } from './error';

type Binding = (...args: unknown[]) => Promise<unknown>;

/** All Go bindings, wrapped so that they reject with an EngineError. */
export const engine = Object.fromEntries(
  Object.entries(bindings).map(([name, binding]) => [
    name,
    (...args: unknown[]) => (binding as Binding)(...args).catch((cause) => Promise.reject(toEngineError(cause))),
  ]),
) as unknown as typeof bindings;

// Wails generates types only for bound methods, so the event types are declared here.

export type Topic =
  | 'status'
  | 'config'
  | 'beat'
  | 'alerts'
  | 'checklist'
  | 'tasks'
  | 'grants'
  | 'memory'
  | 'notice'
  | 'chat'
  | 'proposals'
  | 'channels'
  | 'mcp'
  | 'devices';

export interface NotificationEvent {
  agent: string;
  title: string;
  body: string;
  urgency: string;
  alert_id?: number;
}

export interface ChatDelta {
  ref: string;
  text: string;
}

export interface EngineEvent {
  agent: string;
  topic: Topic;
  result?: heartbeat.Result;
  notice?: NotificationEvent;
  chat?: ChatDelta;
}

export const onEngineEvent = (listener: (event: EngineEvent) => void) => EventsOn('systole:event', listener);

export const onConnectionChange = (listener: () => void) => EventsOn('systole:link', listener);

export const onSecondLaunch = (listener: () => void) => EventsOn('systole:open', listener);
