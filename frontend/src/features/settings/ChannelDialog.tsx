import { useState } from 'react';
import { t, type LocalizedMessage } from '../../i18n';
import { saveChannel, type channelapi } from '../../store';
import { RadioGroupField, SelectField, TextField } from '../../ui';
import { filterChanges } from '../shared/changes';
import { FormDialog } from '../shared/FormDialog';

export const localizeLabel = ({ label, label_zh }: { label: string; label_zh: string }) => t(label, label_zh);

export const getMinUrgencyLabels = (): Record<string, string> => ({
  low: t('Every alert', '全部提醒'),
  medium: t('Medium and urgent', '中等及紧急'),
  high: t('Only urgent', '仅紧急'),
});

interface Props {
  kinds: channelapi.ChannelKind[];
  /** The channel to edit. Undefined when adding a channel. */
  channel?: channelapi.RemoteChannel;
  onClose: () => void;
}

/** Adds or edits a channel. The engine defines the fields of each kind, and only changed values are sent. */
export function ChannelDialog({ kinds, channel, onClose }: Props) {
  const [kind, setKind] = useState(channel?.kind ?? kinds[0]?.kind ?? '');
  const [name, setName] = useState(channel?.name ?? '');
  const [urgency, setUrgency] = useState(channel?.min_urgency ?? 'low');
  const [values, setValues] = useState<Record<string, string>>({});
  const { fields = [], help = '', help_zh = '' } = kinds.find((candidate) => candidate.kind === kind) ?? {};
  const changedValues = filterChanges(values, channel?.values ?? {});
  const isUnchanged = urgency === channel?.min_urgency && Object.keys(changedValues).length === 0;
  return (
    <FormDialog
      title={channel?.name ?? t('Add a channel', '添加渠道')}
      submitLabel={t('Save', '保存')}
      canSubmit={!isUnchanged}
      onSubmit={() => saveChannel({ name, kind, min_urgency: urgency, values: changedValues, replace: !!channel })}
      onClose={onClose}
    >
      {(getFieldError) => (
        <>
          {!channel && (
            <div className="field-pair">
              <SelectField
                label={t('Service', '服务')}
                options={Object.fromEntries(kinds.map((candidate) => [candidate.kind, localizeLabel(candidate)]))}
                value={kind}
                onChange={(selectedKind) => {
                  setKind(selectedKind);
                  setValues({});
                }}
              />
              <TextField
                label={t('Name', '名称')}
                placeholder={kind}
                error={getFieldError('name')}
                value={name}
                onChange={setName}
              />
            </div>
          )}
          <p className="hint">{t(help, help_zh)}</p>
          {fields.map((field) => (
            <ChannelFieldInput
              key={kind + field.key}
              field={field}
              isStored={channel?.secrets.includes(field.key)}
              error={getFieldError(field.key)}
              value={values[field.key] ?? channel?.values[field.key] ?? ''}
              onChange={(value) => setValues({ ...values, [field.key]: value })}
            />
          ))}
          <RadioGroupField
            label={t('Minimum urgency', '最低紧急程度')}
            options={getMinUrgencyLabels()}
            value={urgency}
            onChange={setUrgency}
          />
        </>
      )}
    </FormDialog>
  );
}

interface ChannelFieldInputProps {
  field: channelapi.ChannelField;
  isStored?: boolean;
  error?: LocalizedMessage;
  value: string;
  onChange: (value: string) => void;
}

function ChannelFieldInput({ field, isStored, ...control }: ChannelFieldInputProps) {
  const label = localizeLabel(field) + (field.required || field.default ? '' : t(' (optional)', '（选填）'));
  if (field.choices.length > 0) {
    const options = Object.fromEntries(field.choices.map((choice) => [choice, choice]));
    return <RadioGroupField label={label} options={options} {...control} value={control.value || field.default} />;
  }
  const placeholder = isStored
    ? t('Stored. Type to replace it', '已保存，输入即可替换')
    : field.default || field.example;
  return <TextField label={label} type={field.secret ? 'password' : 'text'} placeholder={placeholder} {...control} />;
}
