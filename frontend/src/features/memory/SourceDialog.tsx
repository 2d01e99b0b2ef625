import { useState } from 'react';
import { t } from '../../i18n';
import { addSource, type memoryapi } from '../../store';
import { Button, Note, RadioGroupField, TextAreaField, TextField, VerbatimText } from '../../ui';
import { DirectoryField } from '../shared/PathField';
import { FormDialog } from '../shared/FormDialog';

export const sourceKindLabels: Record<string, string> = {
  openclaw: 'OpenClaw',
  'claude-code': 'Claude Code',
  codex: 'Codex',
};

const defaultDirectories: Record<string, string> = {
  openclaw: '~/.openclaw/agents/main',
  'claude-code': '~/.claude/projects',
  codex: '~/.codex/sessions',
};

export type SourceDraft = Pick<
  memoryapi.ConversationSource,
  'kind' | 'path' | 'projects' | 'choices' | 'context_tokens'
>;

/** Adds a source or changes its project filter and context size, and discloses where its text will be sent. */
export function SourceDialog({
  initialSource,
  disclosure,
  onClose,
}: {
  initialSource: SourceDraft;
  disclosure: string;
  onClose: () => void;
}) {
  const [kind, setKind] = useState(initialSource.kind);
  const [path, setPath] = useState(initialSource.path);
  const [projectsText, setProjectsText] = useState(initialSource.projects.join('\n'));
  const projects = projectsText
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const [contextTokensText, setContextTokensText] = useState(String(initialSource.context_tokens ?? ''));
  const contextTokens = Number(contextTokensText); // An empty field is 0, which means no override.
  const isContextTokensValid = Number.isSafeInteger(contextTokens);
  return (
    <FormDialog
      title={t('Read these conversations', '读取这些对话')}
      submitLabel={t('Allow reading', '允许读取')}
      canSubmit={path.trim() !== '' && isContextTokensValid}
      onSubmit={() => addSource({ kind, path, projects, context_tokens: contextTokens })}
      onClose={onClose}
    >
      {initialSource.path ? (
        <VerbatimText text={path} />
      ) : (
        <>
          <RadioGroupField
            label={t('Application', '应用')}
            options={sourceKindLabels}
            value={kind}
            onChange={setKind}
          />
          <DirectoryField
            label={t('Directory', '目录')}
            placeholder={defaultDirectories[kind]}
            value={path}
            onChange={setPath}
          />
        </>
      )}
      <TextAreaField
        label={t('Only these projects', '仅限这些项目')}
        hint={t('One directory per line. Leave empty for all projects.', '每行一个目录；留空表示全部。')}
        value={projectsText}
        onChange={setProjectsText}
      />
      {initialSource.choices.length > 0 && (
        <div className="actions suggestions">
          {initialSource.choices.map((project) => (
            <Button
              key={project}
              icon="plus"
              disabled={projects.includes(project)}
              onClick={() => setProjectsText([...projects, project].join('\n'))}
            >
              {project}
            </Button>
          ))}
        </div>
      )}
      <TextField
        label={t('Context size (tokens)', '上下文大小（token）')}
        hint={t(
          'Used for advice on compacting. Leave empty to detect it from each conversation.',
          '用于给出压缩建议；留空则根据每段对话自动检测。',
        )}
        error={isContextTokensValid ? undefined : { message: 'Enter a whole number.', message_zh: '请输入整数。' }}
        value={contextTokensText}
        onChange={setContextTokensText}
      />
      <Note shape="problem">{disclosure}</Note>
    </FormDialog>
  );
}
