import { enumLabels, t } from '../../i18n';
import { getSelectedAgentId, sendTestNotification, useCommand, type heartbeat } from '../../store';
import { Button, Field } from '../../ui';
import { TestResultNote } from '../shared/TestResultNote';
import { ChoiceSetting, NumberSetting, SwitchSetting } from '../shared/SettingFields';
import { useSettingsForm } from '../shared/SettingsForm';

const describeProactivityLevel = (level: string) =>
  ({
    silent: t('Findings are only recorded in the history.', '发现的情况只记入历史。'),
    light: t('It notifies you in this window only.', '只在这个窗口里提醒。'),
    standard: t('It notifies you, and never acts by itself.', '会通知你，但不会自行操作。'),
    autonomous: t('It notifies you, and runs the actions you allowed.', '会通知你，并执行你允许过的操作。'),
  })[level];

export function NotificationSettings() {
  const level = useSettingsForm().getText('proactivity_level');
  const testCommand = useCommand<heartbeat.TestResult>();
  return (
    <>
      <ChoiceSetting
        name="proactivity_level"
        label={t('Proactivity', '主动程度')}
        hint={describeProactivityLevel(level)}
        options={enumLabels.Level()}
      />
      <ChoiceSetting
        name="notify_channel"
        label={t('Notification channel', '通知渠道')}
        hint={t('Limited by the proactivity level.', '以主动程度为上限。')}
        options={enumLabels.Channel()}
      />
      <NumberSetting
        name="max_alerts_per_tick"
        label={t('Alert limit', '单次提醒上限')}
        hint={t('The rest wait in the inbox.', '其余的留在收件箱。')}
        unit={t('alerts per beat', '条')}
      />
      <SwitchSetting name="notify_ok" label={t('Also notify when everything is OK', '一切正常时也通知')} />
      <Field label={t('Test', '测试')} hint={t('Uses the saved settings.', '使用已保存的设置。')}>
        {() => (
          <Button onClick={() => testCommand.run(() => sendTestNotification(getSelectedAgentId()))}>
            {t('Send a test notification', '发送测试通知')}
          </Button>
        )}
      </Field>
      <TestResultNote result={testCommand} />
    </>
  );
}
