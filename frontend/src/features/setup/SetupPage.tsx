import { useState } from 'react';
import { getLocale, setLocale, t } from '../../i18n';
import {
  navigateTo,
  openSetup,
  setAPIKey,
  setAutostart,
  toastOnError,
  useCommand,
  useIntelligenceStore,
  useIsPaired,
} from '../../store';
import {
  Button,
  Card,
  Checkbox,
  ErrorNote,
  Form,
  RadioGroup,
  ScrollIntoView,
  TextField,
  useFocusInvalidField,
} from '../../ui';
import { DirectoryField } from '../shared/PathField';
import { languageLabels } from '../shared/languages';
import { ModelFields, type ModelInput } from '../shared/ModelFields';
import { PairButton } from '../shared/Pairing';
import { OpenClawImportPrompt } from './OpenClawImportPrompt';
import './setup.css';

/** The form that creates an agent, on the first run and for each additional agent. */
export function SetupPage() {
  const { agents, initHeartbeat, startHeartbeat, tickHeartbeat, refresh } = useIntelligenceStore();
  const [createdAgent, setCreatedAgent] = useState('');
  const existingNames = (agents ?? [])
    .filter(({ agent }) => agent !== createdAgent)
    .map(({ agent }) => agent.toLowerCase());
  const [isFirstAgent] = useState(existingNames.length === 0);
  const [startAtLogin, setStartAtLogin] = useState(true);
  const isPaired = useIsPaired();
  const [name, setName] = useState(isFirstAgent ? 'main' : '');
  const [workspace, setWorkspace] = useState('');
  const [model, setModel] = useState<ModelInput>({ baseURL: '', name: '', key: '' });
  const startCommand = useCommand();
  const agent = name.trim();
  const getFieldError = (field: string) => startCommand.error?.fields.find((fieldError) => fieldError.field === field);
  useFocusInvalidField(startCommand.error);
  // heartbeat.init would modify an existing agent with this name.
  const isDuplicateName = existingNames.includes(agent.toLowerCase());
  const isModelNameMissing = model.baseURL.trim() !== '' && model.name.trim() === '';

  // Wraps a state setter so that an edit clears the error, which refers to the previous input.
  function withErrorReset<T>(setValue: (value: T) => void) {
    return (value: T) => {
      if (startCommand.error) startCommand.reset();
      setValue(value);
    };
  }

  // The heartbeat runs without a login entry, so an autostart failure only shows a toast.
  async function finishSetup() {
    if (isFirstAgent && startAtLogin) await toastOnError(setAutostart(true));
    navigateTo('dashboard');
  }

  async function createAndStartAgent() {
    openSetup(); // Keep the form mounted through all steps, although the agent exists after the first.
    setCreatedAgent(agent);
    await initHeartbeat(agent, {
      ...(workspace.trim() && { workspace }),
      language: getLocale().language,
      model: { base_url: model.baseURL, name: model.name },
    });
    if (model.key) await setAPIKey(agent, model.key);
    await startHeartbeat(agent);
    // The first scheduled beat is a full interval away, so run one now for the dashboard to display.
    void toastOnError(tickHeartbeat(agent));
    await finishSetup();
  }

  // Refreshing the store also restores the selected agent's language.
  const cancelSetup = () => toastOnError(refresh().then(() => navigateTo('dashboard')));
  const isErrorShownOnFields = ['workspace', 'model.base_url', 'model.name'].some(getFieldError);
  const canSubmit = agent !== '' && !isDuplicateName && !isModelNameMissing;
  return (
    <main className="setup">
      <SetupHeader isFirstAgent={isFirstAgent} />
      <Form className="stack" onSubmit={() => canSubmit && startCommand.run(createAndStartAgent)}>
        {isFirstAgent && !isPaired && <OpenClawImportPrompt onDone={finishSetup} />}
        <Card title={t('Workspace', '工作区')}>
          <div className="stack compact">
            {!isFirstAgent && (
              <TextField
                label={t('Name', '名称')}
                autoFocus
                value={name}
                onChange={withErrorReset(setName)}
                error={
                  isDuplicateName
                    ? { message: 'An agent has this name already', message_zh: '已有同名的智能体' }
                    : undefined
                }
              />
            )}
            {isPaired ? (
              <p className="hint">
                {t(
                  'It gets a new directory on the machine that runs the heartbeat.',
                  '它会在负责心跳的机器上得到一个新目录。',
                )}
              </p>
            ) : (
              <DirectoryField
                label={t('Workspace directory', '工作区目录')}
                hint={t(
                  'Its HEARTBEAT.md is the checklist. If it has none, you get a template.',
                  '其中的 HEARTBEAT.md 就是清单；没有的话会生成一份模板。',
                )}
                placeholder={t('Leave empty for a new directory', '留空则新建一个目录')}
                value={workspace}
                error={getFieldError('workspace')}
                onChange={withErrorReset(setWorkspace)}
              />
            )}
          </div>
        </Card>
        <Card title={t('Evaluation model', '评估所用的模型')}>
          <div className="stack compact">
            <ModelFields
              agent={agent}
              value={model}
              onChange={withErrorReset(setModel)}
              getFieldError={getFieldError}
            />
          </div>
        </Card>
        {startCommand.error && !isErrorShownOnFields && (
          <ScrollIntoView>
            <ErrorNote error={startCommand.error} />
          </ScrollIntoView>
        )}
        <div className="actions align-end">
          {isFirstAgent && (
            <Checkbox label={t('Start at login', '登录时启动')} value={startAtLogin} onChange={setStartAtLogin} />
          )}
          {isModelNameMissing && <p className="hint">{t('Choose a model first', '请先选择模型')}</p>}
          {!isFirstAgent && (
            <Button variant="ghost" onClick={cancelSetup}>
              {t('Cancel', '取消')}
            </Button>
          )}
          {isFirstAgent && !isPaired && <PairButton onPaired={finishSetup} />}
          <Button type="submit" variant="primary" icon="play" disabled={!canSubmit} busy={startCommand.isPending}>
            {t('Start the heartbeat', '启动心跳')}
          </Button>
        </div>
      </Form>
    </main>
  );
}

const SetupHeader = ({ isFirstAgent }: { isFirstAgent: boolean }) => (
  <header>
    <svg viewBox="0 0 260 72" aria-hidden>
      <path d="M1 46h70q8-14 16 0h12l5 7 9-49 10 64 6-22h16q12-20 24 0h90" pathLength={1} />
    </svg>
    <h1>
      {isFirstAgent ? t('Give your assistant a heartbeat', '给你的助手一个心跳') : t('A new agent', '新建智能体')}
    </h1>
    <p className="hint">
      {t(
        'Systole runs on a schedule, evaluates your checklist, and notifies you only when there is something new. It keeps running after you close this window.',
        'Systole 会定时运行，逐项评估你的清单，有新情况才通知你。关掉这个窗口后，它仍会继续工作。',
      )}
    </p>
    <RadioGroup
      aria-label={t('Language', '语言')}
      options={languageLabels}
      value={getLocale().language}
      onChange={(language) => setLocale({ ...getLocale(), language })}
    />
  </header>
);
