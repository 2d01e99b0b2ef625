import { engine, type SettingsPatch } from '../api';
import type { heartbeat, modelapi, systemapi } from '../api/models';
import { getLocale } from '../i18n';
import { useIntelligenceStore } from './intelligence';
import { useDebouncedValue, useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

export const usePresets = () => useEngineQuery({ name: 'presets', topics: [], queryFn: engine.ListPresets });

/** The draft key of a new API key. The API key goes to the secret store, and is never sent as a setting. */
export const API_KEY_FIELD = 'new key';

/** The draft key of a new API key for the fallback model. */
export const FALLBACK_API_KEY_FIELD = 'new fallback key';

const omitAPIKey = (changes: SettingsPatch) =>
  Object.fromEntries(
    Object.entries(changes).filter(([key]) => key !== API_KEY_FIELD && key !== FALLBACK_API_KEY_FIELD),
  );

/** Returns the validation errors and the upcoming beats that the unsaved changes would produce. */
export function useSettingsPreview(changes: SettingsPatch) {
  const changedSettings = omitAPIKey(changes);
  const settings = useDebouncedValue(changedSettings, { isImmediate: Object.keys(changedSettings).length === 0 });
  return useEngineQuery({
    name: 'settingsPreview',
    topics: ['config', 'status', 'beat'],
    params: settings,
    queryFn: (agent) => engine.PreviewConfig(agent, settings),
  });
}

export async function saveSettings(changes: SettingsPatch) {
  const { agentId, updateHeartbeatConfig } = useIntelligenceStore.getState();
  const settings = omitAPIKey(changes);
  // Save the settings first: the engine binds an API key to the base URL that is configured when the key is stored.
  if (Object.keys(settings).length > 0) await updateHeartbeatConfig(agentId, settings);
  if (changes[API_KEY_FIELD]) await setAPIKey(agentId, String(changes[API_KEY_FIELD]));
  if (changes[FALLBACK_API_KEY_FIELD]) await setAPIKey(agentId, String(changes[FALLBACK_API_KEY_FIELD]), true);
}

export const setAPIKey = (agent: string, key: string, isFallback = false) =>
  mutateAndInvalidate('status', engine.SetKey({ agent, key, fallback: isFallback }));

export const useModelProviders = () =>
  useEngineQuery({ name: 'modelProviders', topics: [], queryFn: engine.ListProviders });

/** Fields omitted from model arrive in Go as zero values, which the engine replaces with defaults. */
export const testModel = (
  model: Partial<heartbeat.ModelConfig>,
  options: Pick<modelapi.TestRequest, 'agent' | 'key' | 'fallback' | 'proxy_url'>,
) => engine.TestModel({ ...options, model: model as heartbeat.ModelConfig, language: getLocale().language });

export const sendTestNotification = engine.TestNotification;

export const runDiagnostics = engine.RunDiagnostics;

export const chooseDirectory = engine.ChooseDirectory;

export const useWebhookListener = () =>
  useEngineQuery({ name: 'webhookListener', topics: ['config'], queryFn: engine.GetWebhookListener });

export const setWebhookListener = (request: systemapi.WebhookListenerRequest) =>
  mutateAndInvalidate('config', engine.SetWebhookListener(request));
