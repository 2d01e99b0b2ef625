import { lazy, type ComponentType } from 'react';
import { ChatPage } from '../features/chat/ChatPage';
import { ChecklistPage } from '../features/checklist/ChecklistPage';
import { DashboardPage } from '../features/dashboard/DashboardPage';
import { ReviewPage } from '../features/review/ReviewPage';
import { SettingsPage } from '../features/settings/SettingsPage';
import { TasksPage } from '../features/tasks/TasksPage';
import { t } from '../i18n';
import type { IconName } from '../ui';

export interface PageEntry {
  id: string;
  icon: IconName;
  title: string;
  PageComponent: ComponentType;
}

// These pages are loaded lazily because the first paint does not need them.
const History = lazy(() => import('../features/history/HistoryPage'));
const Memory = lazy(() => import('../features/memory/MemoryPage'));

/** Returns the pages in sidebar order. To add a page, add an entry here. */
export const listPages = (): PageEntry[] => [
  { id: 'dashboard', icon: 'pulse', title: t('Dashboard', '概览'), PageComponent: DashboardPage },
  { id: 'chat', icon: 'chat', title: t('Chat', '对话'), PageComponent: ChatPage },
  { id: 'history', icon: 'history', title: t('History', '历史'), PageComponent: History },
  { id: 'checklist', icon: 'list', title: t('Checklist', '清单'), PageComponent: ChecklistPage },
  { id: 'tasks', icon: 'bell', title: t('Tasks', '任务'), PageComponent: TasksPage },
  { id: 'memory', icon: 'book', title: t('Memory', '记忆'), PageComponent: Memory },
  { id: 'review', icon: 'shield', title: t('Review', '审核'), PageComponent: ReviewPage },
  { id: 'settings', icon: 'sliders', title: t('Settings', '设置'), PageComponent: SettingsPage },
];
