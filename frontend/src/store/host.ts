import { engine } from '../api';
import type { deviceapi } from '../api/models';
import { useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

export const useAutostart = () =>
  useEngineQuery({ name: 'autostart', topics: ['config'], queryFn: engine.GetAutostart });

export const setAutostart = (isEnabled: boolean) =>
  mutateAndInvalidate('config', engine.SetAutostart({ on: isEnabled }));

export const pauseAgents = (minutes: number) => mutateAndInvalidate('status', engine.PauseAgents({ minutes }));

export const resumeAgents = () => mutateAndInvalidate('status', engine.ResumeAgents());

export const useDevices = () => useEngineQuery({ name: 'devices', topics: ['devices'], queryFn: engine.ListDevices });

export const setDeviceListener = (request: deviceapi.ListenerRequest) =>
  mutateAndInvalidate('devices', engine.SetDeviceListener(request));

export const inviteDevice = (request: deviceapi.InviteRequest) =>
  mutateAndInvalidate('devices', engine.InviteDevice(request));

export const revokeDevice = (name: string) => mutateAndInvalidate('devices', engine.RevokeDevice({ name }));

export const usePairing = () => useEngineQuery({ name: 'pairing', topics: ['devices'], queryFn: engine.GetPairing });

/** Reports whether the engine runs on another machine, whose files and programs this window cannot access. */
export const useIsPaired = () => usePairing().data?.paired ?? false;

// Both commands close the connection. Reconnecting invalidates every query.
export const pairDevice = engine.Pair;
export const unpairDevice = engine.Unpair;

export const copyToClipboard = engine.CopyText;
