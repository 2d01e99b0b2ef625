import { useState } from 'react';
import { capitalizeSentence, enumLabels, formatCount, t } from '../../i18n';
import { grantTool, refreshMCPServer, removeMCPServer, toastOnError, useMCPServers, type mcpapi } from '../../store';
import {
  Button,
  Disclosure,
  Field,
  List,
  Metadata,
  Note,
  QueryView,
  RadioGroup,
  Row,
  StatusIcon,
  VerbatimText,
} from '../../ui';
import { ConfirmButton } from '../shared/FormDialog';
import { describeGrantModes } from '../shared/GrantRow';
import { MCPServerDialog } from './MCPServerDialog';

export function MCPServerSettings() {
  const [isAdding, setIsAdding] = useState(false);
  return (
    <>
      <Field
        label={t('Mail, calendar and other tools', '邮件、日历等工具')}
        hint={t('The model is offered only the tools that you allow.', '只有你允许的工具才会提供给模型。')}
      >
        {() => (
          <Button icon="plus" onClick={() => setIsAdding(true)}>
            {t('Add a server', '添加服务')}
          </Button>
        )}
      </Field>
      <QueryView query={useMCPServers()}>
        {(servers) =>
          servers.length > 0 && (
            <List items={servers}>{(server) => <MCPServerRow key={server.name} {...server} />}</List>
          )
        }
      </QueryView>
      {isAdding && <MCPServerDialog onClose={() => setIsAdding(false)} />}
    </>
  );
}

function MCPServerRow({ name, target, tools, secrets, problem }: mcpapi.Server) {
  const allowedCount = tools.filter(({ granted }) => granted).length;
  return (
    <Row icon={<StatusIcon shape={problem ? 'failed' : 'ok'} />}>
      <div className="row-main">
        <div className="row-body">
          <h3>{name}</h3>
          <VerbatimText text={target} />
          <Metadata parts={secrets} />
        </div>
        <div className="actions">
          <Button onClick={() => toastOnError(refreshMCPServer(name))}>{t('Refresh', '刷新')}</Button>
          <ConfirmButton
            title={t(`Remove ${name}?`, `移除 ${name}？`)}
            submitLabel={t('Remove', '移除')}
            onSubmit={() => removeMCPServer(name)}
          >
            {t('Its secrets are deleted, and its tools are no longer allowed.', '它的密钥会被删除，工具授权也会收回。')}
          </ConfirmButton>
        </div>
      </div>
      {problem && <Note shape="failed">{capitalizeSentence(problem)}</Note>}
      <Disclosure
        title={t(
          `${allowedCount} of ${formatCount(tools.length, 'tool')} allowed`,
          `已允许 ${allowedCount} / ${tools.length} 个工具`,
        )}
      >
        <p className="hint server-description">{describeGrantModes()}</p>
        <List items={tools}>{(tool) => <MCPToolRow key={tool.name} server={name} tool={tool} />}</List>
      </Disclosure>
    </Row>
  );
}

const grantActionsByMode: Record<string, string> = { check: 'approve', action: 'approve_action' };

function MCPToolRow({
  server,
  tool: { name, description, read_only, granted },
}: {
  server: string;
  tool: mcpapi.Tool;
}) {
  const modeSelector = (
    <RadioGroup
      aria-label={name}
      options={{ '': t('Not allowed', '不允许'), ...enumLabels.GrantMode() }}
      value={granted}
      onChange={(mode) => toastOnError(grantTool(server, name, grantActionsByMode[mode] ?? 'revoke'))}
    />
  );
  return (
    <Row actions={modeSelector}>
      <VerbatimText text={name} />
      {description && <p className="prose hint">{description}</p>}
      <Metadata
        parts={[
          read_only
            ? t('Read-only, according to its server', '服务声称它是只读的')
            : t('May modify data', '可能会改变数据'),
        ]}
      />
    </Row>
  );
}
