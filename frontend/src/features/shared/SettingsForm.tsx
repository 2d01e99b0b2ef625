import { createContext, use, type ReactNode } from 'react';
import { formatCount, localizeMessage, t, type LocalizedMessage } from '../../i18n';
import { showToast, useCommand, useDraft, type apperror, type SettingsPatch } from '../../store';
import { Button, Form } from '../../ui';
import { filterChanges, getValueByKey, toInputText } from './changes';
import './shared.css';

/** Tracks unsaved changes to savedSettings by dotted key, in the draft called name. */
export function useSettingsDraft(name: string, savedSettings: object) {
  const [draft = {}, setDraft] = useDraft<SettingsPatch>(name);
  const changes = filterChanges(draft, savedSettings);
  return {
    changes,
    /** Returns the unsaved value of key if there is one, otherwise the saved value. */
    getText: (key: string) => toInputText(key in changes ? changes[key] : getValueByKey(savedSettings, key)),
    applyPatch: (patch: SettingsPatch) => setDraft(filterChanges({ ...changes, ...patch }, savedSettings)),
    discard: () => setDraft(undefined),
  };
}

type SettingsDraft = ReturnType<typeof useSettingsDraft>;

const SettingsFormContext = createContext<
  (SettingsDraft & { getFieldError(key: string): LocalizedMessage | undefined }) | null
>(null);

export function useSettingsForm() {
  const form = use(SettingsFormContext);
  if (!form) throw new Error('useSettingsForm must be called inside a SettingsForm');
  return form;
}

interface Props {
  draft: SettingsDraft;
  /** Validation errors that are known before saving. */
  validationErrors?: apperror.FieldError[];
  onSave: () => Promise<unknown>;
  /** Called after a failed save to make the first invalid field visible. */
  onInvalidField?: (field: HTMLElement) => void;
  children: ReactNode;
}

/** Provides form state to the fields in SettingFields.tsx, and shows a save bar while there are unsaved changes. */
export function SettingsForm({ draft, validationErrors = [], onSave, onInvalidField, children }: Props) {
  const saveCommand = useCommand();
  const fieldErrors = saveCommand.error?.fields.length ? saveCommand.error.fields : validationErrors;
  const changeCount = Object.keys(draft.changes).length;
  const form = {
    ...draft,
    applyPatch: (patch: SettingsPatch) => {
      draft.applyPatch(patch);
      saveCommand.reset();
    },
    getFieldError: (key: string) => fieldErrors.find((fieldError) => fieldError.field === key),
  };
  async function saveChanges() {
    await saveCommand.run(async () => {
      await onSave();
      draft.discard();
      showToast({ kind: 'ok', title: t('Settings saved', '设置已保存') });
    });
    setTimeout(() => {
      const field = document.querySelector<HTMLElement>('[aria-invalid=true]');
      if (field) onInvalidField?.(field);
      field?.focus();
    });
  }
  const errorMessage =
    fieldErrors.length > 0
      ? t(`${formatCount(fieldErrors.length, 'setting')} to fix`, `有 ${fieldErrors.length} 项设置需要更正`)
      : saveCommand.error && localizeMessage(saveCommand.error);
  return (
    <Form className="stack" onSubmit={() => changeCount > 0 && saveChanges()}>
      <SettingsFormContext value={form}>{children}</SettingsFormContext>
      {changeCount > 0 && (
        <div className="save-bar">
          <p role="status" className={errorMessage && 'field-error'}>
            {errorMessage ?? t(`${formatCount(changeCount, 'change')} not saved`, `${changeCount} 项修改尚未保存`)}
          </p>
          <Button
            variant="ghost"
            onClick={() => {
              draft.discard();
              saveCommand.reset();
            }}
          >
            {t('Discard', '放弃修改')}
          </Button>
          <Button type="submit" variant="primary" busy={saveCommand.isPending}>
            {t('Save', '保存')}
          </Button>
        </div>
      )}
    </Form>
  );
}
