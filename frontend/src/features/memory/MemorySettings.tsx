import { formatDate, t } from '../../i18n';
import { updateMemorySettings, type memoryapi } from '../../store';
import { Card } from '../../ui';
import { ChoiceSetting, NumberSetting, SwitchSetting, TextSetting } from '../shared/SettingFields';
import { SettingsForm, useSettingsDraft } from '../shared/SettingsForm';

/** January 2024 starts on a Monday, so its first seven dates provide the weekday names. */
const getWeekdayLabels = () =>
  Object.fromEntries(
    ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'].map((name, i) => [
      name,
      formatDate(`2024-01-0${i + 1}`, { weekday: 'short' }),
    ]),
  );

export function MemorySettings({ settings }: { settings: memoryapi.Settings }) {
  const draft = useSettingsDraft('memory', settings);
  const conversationsUnit = t('conversations', '段对话');
  return (
    <SettingsForm draft={draft} onSave={() => updateMemorySettings(draft.changes)}>
      <Card title={t('Daily notes', '每日笔记')}>
        <div className="field-table">
          <SwitchSetting name="enabled" label={t('Write daily notes', '记录笔记')} />
          <TextSetting
            name="processSessionsAfter"
            label={t('Earliest conversation time', '起始时间')}
            placeholder={t('Set on the first run', '首次运行时自动确定')}
          />
          <SwitchSetting
            name="scanFileSystem"
            label={t('Read deleted and reset conversations', '读取已删除和已重置的对话')}
          />
          <NumberSetting
            name="scanFileSystemDays"
            label={t('Lookback period', '回溯范围')}
            hint={t('0 means no limit.', '0 表示不限。')}
            unit={t('days', '天')}
          />
          <NumberSetting name="maxSessionsPerRun" label={t('Maximum per run', '每轮最多')} unit={conversationsUnit} />
          <NumberSetting name="batchSize" label={t('Batch size', '每批')} unit={conversationsUnit} />
          <NumberSetting name="timeoutSeconds" label={t('Request timeout', '请求超时')} unit={t('seconds', '秒')} />
          <NumberSetting name="maxRetries" label={t('Maximum retries', '最多重试')} unit={t('times', '次')} />
          <TextSetting
            name="notifyTarget"
            label={t('Notify when a sync finishes', '完成后通知')}
            placeholder={t("The agent's default channels", '智能体的默认渠道')}
          />
        </div>
      </Card>
      <Card title={t('Refining MEMORY.md', '提炼 MEMORY.md')}>
        <div className="field-table">
          <ChoiceSetting
            name="refineSchedule.type"
            label={t('Schedule', '周期')}
            options={{ weekly: t('Weekly', '每周'), interval: t('Every few days', '每隔几天') }}
          />
          {draft.getText('refineSchedule.type') === 'interval' ? (
            <NumberSetting name="refineSchedule.days" label={t('Every', '间隔')} unit={t('days', '天')} />
          ) : (
            <>
              <ChoiceSetting name="refineSchedule.dayOfWeek" label={t('On', '星期')} options={getWeekdayLabels()} />
              <TextSetting name="refineSchedule.time" label={t('At', '时间')} inputMode="numeric" placeholder="HH:MM" />
            </>
          )}
        </div>
      </Card>
    </SettingsForm>
  );
}
