import type { ComponentProps } from 'react';
import { RadioGroupField, SwitchField, TextField, type FieldLabelProps, type Options } from '../../ui';
import { useSettingsForm } from './SettingsForm';

/** Returns the props that bind a field to the setting called name in the enclosing SettingsForm. */
export function useSetting(name: string) {
  const form = useSettingsForm();
  return {
    value: form.getText(name),
    error: form.getFieldError(name),
    onChange: (value: string) => form.applyPatch({ [name]: value }),
  };
}

type SettingProps = FieldLabelProps & { name: string };

export const TextSetting = ({ name, ...rest }: SettingProps & Partial<ComponentProps<typeof TextField>>) => (
  <TextField {...rest} {...useSetting(name)} />
);

export const NumberSetting = ({ unit, ...rest }: SettingProps & { unit: string }) => (
  <TextSetting {...rest} inputMode="numeric" suffix={<span className="hint">{unit}</span>} />
);

export const ChoiceSetting = ({ name, ...rest }: SettingProps & { options: Options }) => (
  <RadioGroupField {...rest} {...useSetting(name)} />
);

export function SwitchSetting({ name, ...rest }: SettingProps) {
  const form = useSettingsForm();
  return (
    <SwitchField
      {...rest}
      error={form.getFieldError(name)}
      value={form.getText(name) === 'true'}
      onChange={(isChecked) => form.applyPatch({ [name]: isChecked })}
    />
  );
}
