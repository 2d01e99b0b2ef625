import { useState, type ReactNode } from 'react';
import { localizeMessage, t, type LocalizedMessage } from '../../i18n';
import { testModel, useCommand, useModelProviders, type heartbeat, type modelapi } from '../../store';
import { Button, Note, RadioGroup, TextField, useFocusInvalidField } from '../../ui';
import './shared.css';
import { TestResultNote } from './TestResultNote';

const localizePresetName = ({ name, name_zh }: { name: string; name_zh: string }) =>
  localizeMessage({ message: name, message_zh: name_zh });

export interface ModelInput {
  baseURL: string;
  name: string;
  key: string;
}

interface Props {
  agent: string;
  value: ModelInput;
  onChange: (value: ModelInput) => void;
  getFieldError: (field: string) => LocalizedMessage | undefined;
  /** Selects the fallback model's settings and key. */
  isFallback?: boolean;
  /** The form's other values that the connection test uses, saved or not. */
  testSettings?: Partial<heartbeat.ModelConfig>;
  /** The unsaved value of proxy.url. */
  proxyURL?: string;
  keyHint?: ReactNode;
}

/** Returns the provider option for baseURL: the ID of a preset, "custom" or "none". */
function detectProvider(presets: modelapi.Provider[], baseURL: string) {
  if (!baseURL) return 'none';
  return presets.find((preset) => preset.base_url === baseURL)?.id ?? 'custom';
}

/** The provider, base URL, API key and model fields, with buttons that list the models and test one. */
export function ModelFields(props: Props) {
  const { agent, value, onChange, getFieldError, isFallback = false, testSettings, proxyURL, keyHint } = props;
  const [isCustom, setIsCustom] = useState(false);
  const [models, setModels] = useState<string[]>([]);
  const presets = useModelProviders().data ?? [];
  const testCommand = useCommand<modelapi.ModelTestResult>();
  const provider = isCustom ? 'custom' : detectProvider(presets, value.baseURL);
  const exampleModel = presets.find((preset) => preset.id === provider)?.example_model;
  const settingGroup = isFallback ? 'model.fallback' : 'model';
  const updateValue = (patch: Partial<ModelInput>) => {
    testCommand.reset();
    onChange({ ...value, ...patch });
  };

  function selectProvider(option: string) {
    setIsCustom(option === 'custom');
    setModels([]);
    // Clear the API key so that it is never sent to a different provider.
    updateValue({ baseURL: presets.find((preset) => preset.id === option)?.base_url ?? '', name: '', key: '' });
  }

  /** Tests the model called name, or only lists the models if name is empty. */
  async function testConnection(name: string) {
    const model = { ...testSettings, base_url: value.baseURL.trim(), name: name.trim() };
    const reply = await testModel(model, { agent, key: value.key, fallback: isFallback, proxy_url: proxyURL });
    setModels(reply.models);
    return reply;
  }

  // A base URL validation error from the connection test is displayed beside that field.
  const baseURLError = testCommand.error?.fields.find(({ field }) => field === `${settingGroup}.base_url`);
  useFocusInvalidField(baseURLError);
  const options = {
    none: isFallback ? t('None', '不使用') : t('None yet', '暂不设置'),
    ...Object.fromEntries(presets.map((preset) => [preset.id, localizePresetName(preset)])),
    custom: t('Custom', '自定义'),
  };
  return (
    <>
      <div>
        <RadioGroup
          aria-label={isFallback ? t('Fallback provider', '备用服务商') : t('Provider', '服务商')}
          value={provider}
          options={options}
          onChange={selectProvider}
        />
      </div>
      {provider === 'none' ? (
        <p className="hint">
          {isFallback
            ? t('A fallback model is used while the first model is failing.', '主模型出错期间会改用备用模型。')
            : t(
                'Reminders, probes and system checks work without a model. Items that need evaluation wait until one is configured.',
                '没有模型也能使用提醒、探测和系统检查；需要判断的事项会等到设置模型之后。',
              )}
        </p>
      ) : (
        <>
          <TextField
            label={t('Base URL', '服务地址')}
            placeholder="https://example.com/v1"
            value={value.baseURL}
            error={getFieldError(`${settingGroup}.base_url`) ?? baseURLError}
            onChange={(baseURL) => {
              setIsCustom(true);
              updateValue({ baseURL });
            }}
          />
          <TextField
            label={t('API key', 'API 密钥')}
            hint={keyHint}
            type="password"
            placeholder={t('Sent only to this server', '只会发给此服务器')}
            value={value.key}
            onChange={(key) => updateValue({ key })}
          />
          <TextField
            label={t('Model', '模型')}
            placeholder={exampleModel && t(`For example, ${exampleModel}`, `例如 ${exampleModel}`)}
            value={value.name}
            error={getFieldError(`${settingGroup}.name`)}
            onChange={(name) => updateValue({ name })}
            suffix={
              <>
                <Button onClick={() => testCommand.run(() => testConnection(''))}>
                  {t('List models', '列出模型')}
                </Button>
                <Button onClick={() => testCommand.run(() => testConnection(value.name))}>
                  {t('Test connection', '测试连接')}
                </Button>
              </>
            }
          />
          <TestResultNote result={baseURLError ? {} : testCommand}>
            <TestParts parts={testCommand.data?.parts ?? []} />
            <ModelSuggestions
              models={models}
              filterText={testCommand.data?.parts.length === 0 ? '' : value.name}
              onSelect={(name) => updateValue({ name })}
            />
          </TestResultNote>
        </>
      )}
    </>
  );
}

const shapeByPartStatus: Record<string, 'ok' | 'problem'> = { passed: 'ok', limited: 'problem' };

/** Lists the features that passed or are limited. The test's summary already shows a failed one. */
function TestParts({ parts }: { parts: modelapi.TestPart[] }) {
  return parts.map(({ name, status, detail }) => {
    const shape = shapeByPartStatus[status];
    return (
      shape && (
        <Note key={name} shape={shape}>
          {detail}
        </Note>
      )
    );
  });
}

function ModelSuggestions({
  models,
  filterText,
  onSelect,
}: {
  models: string[];
  filterText: string;
  onSelect: (name: string) => void;
}) {
  const matches = models.filter((name) => name.toLowerCase().includes(filterText.trim().toLowerCase()));
  if (matches.length === 0 || models.includes(filterText)) return null;
  return (
    <div className="actions suggestions" role="group" aria-label={t('Models on this server', '此服务器上的模型')}>
      {matches.map((name) => (
        <Button key={name} onClick={() => onSelect(name)}>
          {name}
        </Button>
      ))}
    </div>
  );
}
