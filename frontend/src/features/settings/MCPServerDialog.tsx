import { useState } from 'react';
import { t } from '../../i18n';
import { addMCPServer, useIsPaired } from '../../store';
import { Button, Input, RadioGroup, TextAreaField, TextField } from '../../ui';
import { FormDialog } from '../shared/FormDialog';

type Secret = [name: string, value: string];

export function MCPServerDialog({ onClose }: { onClose: () => void }) {
  const isPaired = useIsPaired();
  const [transport, setTransport] = useState('program');
  const [name, setName] = useState('');
  const [target, setTarget] = useState('');
  const [args, setArgs] = useState('');
  const [secrets, setSecrets] = useState<Secret[]>([]);
  const isLocalProgram = transport === 'program' && !isPaired;
  const secretsByName = Object.fromEntries(
    secrets.map(([key, value]) => [key.trim(), value]).filter(([key, value]) => key || value),
  );
  const command = [target, ...args.split('\n')].map((argument) => argument.trim()).filter(Boolean);
  const server = isLocalProgram ? { command, env: secretsByName } : { url: target.trim(), headers: secretsByName };
  return (
    <FormDialog
      title={t('Add an MCP server', '添加 MCP 服务')}
      submitLabel={t('Connect', '连接')}
      canSubmit={name.trim() !== '' && target.trim() !== ''}
      onSubmit={() => addMCPServer({ name: name.trim(), ...server })}
      onClose={onClose}
    >
      <TextField label={t('Name', '名称')} value={name} onChange={setName} />
      {!isPaired && (
        <div>
          <RadioGroup
            aria-label={t('Server type', '服务类型')}
            options={{ program: t('A program on this computer', '本机上的程序'), url: t('A URL', '网络地址') }}
            value={transport}
            onChange={(selectedTransport) => {
              setTransport(selectedTransport);
              setTarget('');
              setSecrets([]);
            }}
          />
        </div>
      )}
      {isLocalProgram ? (
        <>
          <TextField
            label={t('Program', '程序')}
            hint={t('Such as npx. It runs now, to list its tools.', '例如 npx。会立即运行一次以列出工具。')}
            value={target}
            onChange={setTarget}
          />
          <TextAreaField label={t('Arguments, one per line', '参数，每行一个')} value={args} onChange={setArgs} />
        </>
      ) : (
        <TextField label={t('URL', '网址')} placeholder="https://example.com/mcp" value={target} onChange={setTarget} />
      )}
      <SecretFields
        label={isLocalProgram ? t('Variable', '环境变量') : t('Header', '请求头')}
        secrets={secrets}
        onChange={setSecrets}
      />
    </FormDialog>
  );
}

const SecretFields = ({
  label,
  secrets,
  onChange,
}: {
  label: string;
  secrets: Secret[];
  onChange: (secrets: Secret[]) => void;
}) => (
  <div className="stack compact">
    {secrets.map(([name, value], i) => (
      <div key={i} className="field-pair">
        <Input
          aria-label={label}
          placeholder={label}
          value={name}
          onChange={(text) => onChange(secrets.with(i, [text, value]))}
        />
        <Input
          type="password"
          aria-label={t('Value', '值')}
          placeholder={t('Stored like the API key', '像 API 密钥一样保存')}
          value={value}
          onChange={(text) => onChange(secrets.with(i, [name, text]))}
        />
      </div>
    ))}
    <div>
      <Button variant="ghost" icon="plus" onClick={() => onChange([...secrets, ['', '']])}>
        {label}
      </Button>
    </div>
  </div>
);
