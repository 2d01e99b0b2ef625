import { t } from '../../i18n';
import { setAutostart, toastOnError, useAutostart, useIsPaired } from '../../store';
import { RadioGroupField, setTheme, SwitchField, useTheme } from '../../ui';
import { DirectoryField } from '../shared/PathField';
import { languageLabels } from '../shared/languages';
import { ChoiceSetting, TextSetting, useSetting } from '../shared/SettingFields';

export function GeneralSettings() {
  const workspace = useSetting('workspace');
  const themes = { system: t('System', '跟随系统'), light: t('Light', '浅色'), dark: t('Dark', '深色') };
  return (
    <>
      <AutostartField />
      {!useIsPaired() && <DirectoryField label={t('Workspace directory', '工作区目录')} {...workspace} />}
      <TextSetting name="timezone" label={t('Time zone', '时区')} placeholder="Asia/Shanghai" />
      <ChoiceSetting
        name="language"
        label={t('Language', '语言')}
        hint={t('Applies to this window and to notifications.', '用于窗口和通知。')}
        options={languageLabels}
      />
      <RadioGroupField label={t('Appearance', '外观')} options={themes} value={useTheme().theme} onChange={setTheme} />
    </>
  );
}

function AutostartField() {
  const { data, error } = useAutostart();
  return (
    <SwitchField
      label={t('Start at login', '登录时启动')}
      hint={t('In the background, for all agents. Applies immediately.', '在后台运行，对所有智能体立即生效。')}
      error={error}
      value={data?.on ?? false}
      onChange={(isEnabled) => toastOnError(setAutostart(isEnabled))}
    />
  );
}
