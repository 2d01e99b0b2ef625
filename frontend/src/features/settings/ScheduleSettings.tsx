import { getEnumLabel, t } from '../../i18n';
import { usePresets } from '../../store';
import { Field, Input, RadioGroupField } from '../../ui';
import { toInputText } from '../shared/changes';
import { NumberSetting, SwitchSetting, useSetting } from '../shared/SettingFields';
import { useSettingsForm } from '../shared/SettingsForm';
import { SchedulePreview } from './SchedulePreview';

export const ScheduleSettings = () => (
  <>
    <PresetField />
    <SwitchSetting
      name="enabled"
      label={t('Enabled', '启用')}
      hint={t('When off, there are no beats and no reminders.', '关闭后既没有心跳，也没有提醒。')}
    />
    <NumberSetting name="interval_minutes" label={t('Beat interval', '心跳间隔')} unit={t('minutes', '分钟')} />
    <AdaptiveIntervalFields />
    <QuietHoursField />
    <SchedulePreview />
  </>
);

function AdaptiveIntervalFields() {
  const form = useSettingsForm();
  const shouldShowBounds =
    form.getText('adaptive_interval') === 'true' ||
    form.getFieldError('adaptive_min_minutes') ||
    form.getFieldError('adaptive_max_minutes');
  return (
    <>
      <SwitchSetting
        name="adaptive_interval"
        label={t('Adaptive interval', '自适应间隔')}
        hint={t('Shorter during activity, longer when idle.', '有活动时缩短，空闲时延长。')}
      />
      {shouldShowBounds && (
        <>
          <NumberSetting
            name="adaptive_min_minutes"
            label={t('Minimum interval', '最短间隔')}
            unit={t('minutes', '分钟')}
          />
          <NumberSetting
            name="adaptive_max_minutes"
            label={t('Maximum interval', '最长间隔')}
            unit={t('minutes', '分钟')}
          />
        </>
      )}
    </>
  );
}

function PresetField() {
  const form = useSettingsForm();
  const presets = usePresets().data ?? [];
  const matchingPreset = presets.find(({ config }) =>
    Object.entries(config).every(([key, value]) => form.getText(key) === toInputText(value)),
  );
  return (
    <RadioGroupField
      label={t('Preset', '预设')}
      hint={t('Fills in the schedule and notification settings.', '一并填好调度和通知设置。')}
      options={Object.fromEntries(presets.map(({ name }) => [name, getEnumLabel('Preset', name)]))}
      value={matchingPreset?.name ?? ''}
      onChange={(name) => form.applyPatch(presets.find((preset) => preset.name === name)?.config ?? {})}
    />
  );
}

function QuietHoursField() {
  const { error: startError, ...start } = useSetting('quiet_hours_start');
  const { error: endError, ...end } = useSetting('quiet_hours_end');
  return (
    <Field
      label={t('Quiet hours', '免打扰时段')}
      hint={t(
        'Alerts wait until they end. Leave both empty for none.',
        '期间的提醒会留到结束后再发。两项都留空即不启用。',
      )}
      error={startError ?? endError}
    >
      {(controlProps) => (
        <>
          <Input {...controlProps} {...start} inputMode="numeric" placeholder="HH:MM" aria-invalid={!!startError} />
          <span className="hint">{t('to', '至')}</span>
          <Input
            {...end}
            inputMode="numeric"
            placeholder="HH:MM"
            aria-label={t('End of quiet hours', '免打扰结束时间')}
            aria-describedby={controlProps['aria-describedby']}
            aria-invalid={!!endError}
          />
        </>
      )}
    </Field>
  );
}
