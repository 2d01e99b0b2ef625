import { t } from '../../i18n';
import { NumberSetting } from '../shared/SettingFields';

export const ChatSettings = () => (
  <>
    <NumberSetting
      name="chat_idle_minutes"
      label={t('Conversation idle timeout', '对话闲置多久结束')}
      hint={t('Counted from your last message.', '从你的最后一条消息算起。')}
      unit={t('minutes', '分钟')}
    />
    <NumberSetting
      name="reflect_after_conversations"
      label={t('Reflect after', '积累多少对话后反思')}
      hint={t('With 0, reflection runs only on request.', '0 表示只在你要求时反思。')}
      unit={t('conversations', '段对话')}
    />
    <NumberSetting
      name="reflect_gap_minutes"
      label={t('Minimum reflection interval', '两次反思至少间隔')}
      unit={t('minutes', '分钟')}
    />
  </>
);
