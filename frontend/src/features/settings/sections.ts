import type { ComponentType } from 'react';
import { t } from '../../i18n';
import { ChannelSettings } from './ChannelSettings';
import { BackupSettings, HistorySettings, ImportSettings } from './DataSettings';
import { DeviceSettings, PairingSettings } from './DeviceSettings';
import { Diagnostics } from './Diagnostics';
import { GeneralSettings } from './GeneralSettings';
import { ChatSettings } from './ChatSettings';
import { WebhookSettings } from './WebhookSettings';
import { FallbackModelSettings, ModelSettings, ProxySettings } from './ModelSettings';
import { NotificationSettings } from './NotificationSettings';
import { ScheduleSettings } from './ScheduleSettings';
import { MCPServerSettings } from './MCPServerSettings';
import { SystemCheckSettings } from './SystemCheckSettings';

export const getTabLabels = () => ({
  schedule: t('Schedule', '调度'),
  notifications: t('Notifications', '通知'),
  model: t('Model', '模型'),
  connections: t('Connections', '连接'),
  devices: t('Devices', '设备'),
  data: t('Data', '数据'),
  general: t('General', '通用'),
});

interface Section {
  tab: keyof ReturnType<typeof getTabLabels>;
  title: string;
  Fields: ComponentType;
  /** Hides the section on a paired device. */
  isLocalOnly?: boolean;
}

/**
 * Returns the sections in display order. To add one, add an entry here and a component built from
 * shared/SettingFields.tsx.
 */
export const listSections = (): Section[] => [
  { tab: 'schedule', title: t('Beats', '心跳'), Fields: ScheduleSettings },
  { tab: 'notifications', title: t('Alerts', '提醒'), Fields: NotificationSettings },
  { tab: 'notifications', title: t('Phone and email', '手机与邮件'), Fields: ChannelSettings },
  { tab: 'model', title: t('Model and budget', '模型与预算'), Fields: ModelSettings },
  { tab: 'model', title: t('Fallback model', '备用模型'), Fields: FallbackModelSettings },
  { tab: 'model', title: t('Proxy', '代理'), Fields: ProxySettings },
  { tab: 'model', title: t('Chat and reflection', '对话与反思'), Fields: ChatSettings },
  { tab: 'connections', title: t('MCP servers', 'MCP 服务'), Fields: MCPServerSettings },
  { tab: 'connections', title: t('Checks', '检查'), Fields: SystemCheckSettings },
  { tab: 'connections', title: t('HTTP listener', 'HTTP 监听'), Fields: WebhookSettings, isLocalOnly: true },
  { tab: 'devices', title: t('Share this heartbeat', '共享本机的心跳'), Fields: DeviceSettings, isLocalOnly: true },
  { tab: 'devices', title: t('Use another machine', '使用另一台机器的心跳'), Fields: PairingSettings },
  { tab: 'data', title: t('Backup', '备份'), Fields: BackupSettings, isLocalOnly: true },
  { tab: 'data', title: t('History', '历史'), Fields: HistorySettings },
  { tab: 'data', title: 'OpenClaw', Fields: ImportSettings, isLocalOnly: true },
  { tab: 'general', title: t('General', '通用'), Fields: GeneralSettings },
  { tab: 'general', title: t('Diagnostics', '诊断'), Fields: Diagnostics },
];
