import { t } from '../../i18n';
import { API_KEY_FIELD, FALLBACK_API_KEY_FIELD, setAPIKey, toastOnError, useAgent } from '../../store';
import { ModelFields, type ModelInput } from '../shared/ModelFields';
import { toInputText } from '../shared/changes';
import { ChoiceSetting, NumberSetting, TextSetting } from '../shared/SettingFields';
import { useSettingsForm } from '../shared/SettingsForm';

/** The server, key and context size of the primary model or of the fallback. */
function ModelServerSettings({ isFallback }: { isFallback: boolean }) {
  const { status } = useAgent();
  const form = useSettingsForm();
  const group = isFallback ? 'model.fallback' : 'model';
  const keyField = isFallback ? FALLBACK_API_KEY_FIELD : API_KEY_FIELD;
  const value = {
    baseURL: form.getText(`${group}.base_url`),
    name: form.getText(`${group}.name`),
    key: form.getText(keyField),
  };
  const handleChange = ({ baseURL, name, key }: ModelInput) =>
    form.applyPatch({ [`${group}.base_url`]: baseURL, [`${group}.name`]: name, [keyField]: key });
  return (
    <>
      <ModelFields
        agent={status.agent}
        value={value}
        onChange={handleChange}
        getFieldError={form.getFieldError}
        isFallback={isFallback}
        testSettings={{
          api_key_env: form.getText(`${group}.api_key_env`),
          context_tokens: Math.trunc(Number(form.getText(`${group}.context_tokens`))) || 0,
          api: form.getText('model.api'),
        }}
        proxyURL={toInputText(form.changes['proxy.url'])}
        keyHint={!(`${group}.base_url` in form.changes) && <APIKeyStatus isFallback={isFallback} />}
      />
      {(!isFallback || value.baseURL !== '') && (
        <>
          <TextSetting
            name={`${group}.api_key_env`}
            label={t('API key environment variable', '从环境变量读取密钥')}
            hint={t("The name of a variable in the engine's environment.", '填写引擎所在环境中的变量名。')}
          />
          <NumberSetting
            name={`${group}.context_tokens`}
            label={t('Context window', '上下文窗口')}
            hint={t(
              "An upper limit. The server's own size applies if it is smaller.",
              '这是上限；服务器的实际值更小时以其为准。',
            )}
            unit={t('tokens', '个 token')}
          />
        </>
      )}
    </>
  );
}

export const FallbackModelSettings = () => <ModelServerSettings isFallback />;

export const ProxySettings = () => (
  <TextSetting
    name="proxy.url"
    label={t('Proxy address', '代理地址')}
    hint={t(
      "HTTP or SOCKS5, for the model, pages, channels and MCP servers. If empty, the environment's or the system's proxy is used. Enter direct to use none.",
      'HTTP 或 SOCKS5，用于模型、网页、通知渠道和 MCP 服务。留空则使用环境变量或系统的代理；填 direct 表示不使用代理。',
    )}
    placeholder={t('For example, http://127.0.0.1:7890', '例如 http://127.0.0.1:7890')}
  />
);

export function ModelSettings() {
  return (
    <>
      <ModelServerSettings isFallback={false} />
      <ChoiceSetting
        name="model.api"
        label={t('Protocol', '接口协议')}
        options={{ auto: t('Automatic', '自动'), chat: 'Chat Completions', responses: 'Responses' }}
      />
      <NumberSetting name="model.timeout_seconds" label={t('Request timeout', '请求超时')} unit={t('seconds', '秒')} />
      <NumberSetting
        name="daily_token_budget"
        label={t('Daily budget', '每日预算')}
        hint={t('A hard limit for all automatic model calls.', '所有自动调用合计的硬性上限。')}
        unit={t('tokens', '个 token')}
      />
      <NumberSetting
        name="max_verdict_age_minutes"
        label={t('Maximum verdict age', '结论有效期')}
        hint={t(
          'After this, an item is evaluated again even if nothing changed. 0 evaluates on every beat.',
          '过期后即使没有变化也会重新评估；0 表示每次心跳都评估。',
        )}
        unit={t('minutes', '分钟')}
      />
    </>
  );
}

function APIKeyStatus({ isFallback }: { isFallback: boolean }) {
  const { agent, key, fallback_key } = useAgent().status;
  const keyBackend = isFallback ? fallback_key : key;
  if (keyBackend === '') return t('None is stored.', '尚未保存。');
  if (keyBackend === 'env') return t('Read from the environment variable below.', '取自下方的环境变量。');
  return (
    <>
      {keyBackend === 'keyring'
        ? t('Stored in the system keyring.', '已存入系统钥匙串。')
        : t('Stored in a file only you can read.', '已存入只有你能读取的文件。')}{' '}
      <button type="button" className="link" onClick={() => toastOnError(setAPIKey(agent, '', isFallback))}>
        {t('Remove', '移除')}
      </button>
    </>
  );
}
