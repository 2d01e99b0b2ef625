import type { KeyboardEvent } from 'react';
import { t } from '../../i18n';
import { saveChecklist, showToast, useChecklistFile, useCommand, useDraft, type checklistapi } from '../../store';
import { Button, Disclosure, ErrorNote, Form, Note, QueryView } from '../../ui';

/** The edited text, and the file version that it is based on. */
interface Draft {
  text: string;
  version: string;
}

export const ChecklistEditor = () => (
  <QueryView query={useChecklistFile()}>{(file) => <FileEditor file={file} />}</QueryView>
);

/** Focuses textarea unless another control has focus, with the caret at the end, below the template's comment. */
function focusAtEnd(textarea: HTMLTextAreaElement | null) {
  if (!textarea || !document.activeElement?.matches('body, main')) return;
  textarea.focus();
  textarea.setSelectionRange(textarea.textLength, textarea.textLength);
  textarea.scrollTop = textarea.scrollHeight;
}

function FileEditor({ file }: { file: checklistapi.Document }) {
  const [draft, setDraft] = useDraft<Draft>('checklist');
  const saveCommand = useCommand();
  const hasConflict = !!draft && draft.version !== file.version && !saveCommand.isPending;
  const saveDraft = (version: string) =>
    draft &&
    saveCommand.run(async () => {
      await saveChecklist(draft.text, version);
      setDraft(undefined);
      showToast({ kind: 'ok', title: t('HEARTBEAT.md saved', 'HEARTBEAT.md 已保存') });
    });
  const handleSubmit = () => draft && saveDraft(draft.version);
  const discardDraft = () => {
    setDraft(undefined);
    saveCommand.reset();
  };
  function handleKeyDown(event: KeyboardEvent) {
    const isSaveShortcut = event.key === 's' && (event.ctrlKey || event.metaKey);
    if (!isSaveShortcut) return;
    event.preventDefault();
    void handleSubmit();
  }
  return (
    <Form className="editor stack compact" onSubmit={handleSubmit}>
      {hasConflict ? (
        <ConflictNote currentText={file.text} onDiscard={discardDraft} onOverwrite={() => saveDraft(file.version)} />
      ) : (
        <ErrorNote error={saveCommand.error} />
      )}
      <textarea
        ref={focusAtEnd}
        aria-label="HEARTBEAT.md"
        spellCheck={false}
        readOnly={saveCommand.isPending}
        value={draft?.text ?? file.text}
        onChange={(event) => setDraft({ text: event.target.value, version: draft?.version ?? file.version })}
        onKeyDown={handleKeyDown}
      />
      <div className="control">
        <p className="hint">{file.path}</p>
        <Button variant="ghost" disabled={!draft} onClick={discardDraft}>
          {t('Discard', '放弃修改')}
        </Button>
        <Button type="submit" variant="primary" disabled={!draft || hasConflict} busy={saveCommand.isPending}>
          {t('Save', '保存')}
        </Button>
      </div>
    </Form>
  );
}

const ConflictNote = ({
  currentText,
  onDiscard,
  onOverwrite,
}: {
  currentText: string;
  onDiscard: () => void;
  onOverwrite: () => unknown;
}) => (
  <Note shape="problem">
    <strong>
      {t(
        'The file was changed elsewhere while you were editing. Nothing has been overwritten.',
        '你编辑期间，文件在别处被修改了。目前没有覆盖任何内容。',
      )}
    </strong>
    <Disclosure title={t('Show the current file', '查看文件现在的内容')}>
      <pre>{currentText}</pre>
    </Disclosure>
    <div className="actions">
      <Button onClick={onDiscard}>{t('Discard my changes', '放弃我的修改')}</Button>
      <Button onClick={onOverwrite}>{t('Overwrite with my version', '用我的版本覆盖')}</Button>
    </div>
  </Note>
);
