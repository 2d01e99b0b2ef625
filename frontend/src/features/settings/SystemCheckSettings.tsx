import { t } from '../../i18n';
import { NumberSetting, TextSetting } from '../shared/SettingFields';

export const SystemCheckSettings = () => (
  <>
    <TextSetting
      name="gateway.url"
      label={t('Gateway', '网关')}
      hint={t('Its health is checked on every beat.', '每次心跳都会检查它是否健康。')}
      placeholder={t('Not configured', '未配置')}
    />
    <TextSetting
      name="update.url"
      label={t('Updates', '版本更新')}
      hint={t(
        "A URL that responds in the format of GitHub's latest release API.",
        '返回格式与 GitHub 最新发布接口相同的地址。',
      )}
      placeholder={t('Not configured', '未配置')}
    />
    <TextSetting
      name="ping.url"
      label={t('External monitor', '外部监控')}
      hint={t(
        'Pinged after each beat, so that it can detect when beats stop.',
        '每次心跳后访问此地址，心跳停了对方就能发现。',
      )}
      placeholder={t('Not configured', '未配置')}
    />
    <NumberSetting name="command_timeout_seconds" label={t('Command timeout', '命令超时')} unit={t('seconds', '秒')} />
  </>
);
