import { useState } from 'react';
import { formatInterval, t } from '../../i18n';
import { importAgents, useImportPreview, useIntelligenceStore, type importapi } from '../../store';
import { Checkbox, InlineCodeText, List, Metadata, Note, QueryView, Row, VerbatimText } from '../../ui';
import { DirectoryField } from './PathField';
import { FormDialog } from './FormDialog';

const shouldStart = ({ action, beats }: importapi.ImportedAgent) => action === 'create' && beats;

/** Previews the agents that an OpenClaw import would create, and runs the import. */
export function ImportDialog({ onDone, onClose }: { onDone: () => unknown; onClose: () => void }) {
  const { selectAgent, startHeartbeat } = useIntelligenceStore();
  const [sourceDirectory, setSourceDirectory] = useState('');
  const [copyKeys, setCopyKeys] = useState(false);
  // Off by default, because OpenClaw may still be running its own heartbeat.
  const [startAfterImport, setStartAfterImport] = useState(false);
  const importOptions = { from: sourceDirectory.trim(), copy_keys: copyKeys };
  const preview = useImportPreview(importOptions);
  const plannedAgents = preview.data?.agents ?? [];

  async function runImport() {
    const { agents } = await importAgents(importOptions);
    if (startAfterImport) for (const { agent } of agents.filter(shouldStart)) await startHeartbeat(agent);
    await selectAgent(agents[0]?.agent ?? '');
    await onDone();
  }

  return (
    <FormDialog
      title={t('Import from OpenClaw', '从 OpenClaw 导入')}
      submitLabel={t('Import', '导入')}
      canSubmit={plannedAgents.length > 0}
      onSubmit={runImport}
      onClose={onClose}
    >
      <DirectoryField
        label={t('OpenClaw directory', 'OpenClaw 的目录')}
        hint={t("The import does not modify OpenClaw's files.", '导入不会改动 OpenClaw 的任何内容。')}
        placeholder={preview.data?.from || '~/.openclaw'}
        value={sourceDirectory}
        onChange={setSourceDirectory}
      />
      <QueryView query={preview}>
        {({ found }) =>
          found ? (
            <List items={plannedAgents}>{(agent) => <ImportedAgentRow key={agent.agent} importedAgent={agent} />}</List>
          ) : (
            <Note shape="waiting">
              {t(
                'OpenClaw was not found in its default location. Choose its directory.',
                '默认位置没有 OpenClaw，请选择它的目录。',
              )}
            </Note>
          )
        }
      </QueryView>
      {plannedAgents.some(({ key }) => key === 'found' || key === 'copied') && (
        <Checkbox label={t('Copy the API keys too', '同时复制 API 密钥')} value={copyKeys} onChange={setCopyKeys} />
      )}
      {plannedAgents.some(shouldStart) && (
        <Checkbox
          label={t('Start the agents that have a heartbeat in OpenClaw', '启动在 OpenClaw 中设有心跳的智能体')}
          value={startAfterImport}
          onChange={setStartAfterImport}
        />
      )}
    </FormDialog>
  );
}

function ImportedAgentRow({
  importedAgent: { agent, action, config, disclosure, notes },
}: {
  importedAgent: importapi.ImportedAgent;
}) {
  const actionLabels: Record<string, string> = {
    create: t('New agent', '新建'),
    link: t('Already exists; its conversations will be added', '已存在，将加入其对话'),
    keep: t('Already imported', '此前已导入'),
  };
  const quietHours = config.quiet_hours_start && `${config.quiet_hours_start}–${config.quiet_hours_end}`;
  return (
    <Row>
      <h3>{agent}</h3>
      <Metadata
        parts={[
          actionLabels[action],
          formatInterval(config.interval_minutes),
          quietHours && t(`quiet hours ${quietHours}`, `免打扰 ${quietHours}`),
          config.model.name || t('No model', '未设置模型'),
        ]}
      />
      <VerbatimText text={config.workspace} />
      {[disclosure, ...notes].filter(Boolean).map((note) => (
        <p key={note} className="hint">
          <InlineCodeText text={note} />
        </p>
      ))}
    </Row>
  );
}
