import { useState } from 'react';
import { t } from '../../i18n';
import { useTasks } from '../../store';
import { Card, EmptyState, LoadMoreButton, Page, QueryView, RadioGroup } from '../../ui';
import { OffersCard } from '../shared/OffersCard';
import { QuickAddForm } from '../shared/QuickAddForm';
import { CheckInsCard } from './CheckInsCard';
import { TaskRow } from './TaskRow';

const INITIAL_TASK_LIMIT = 30;

export function TasksPage() {
  const [view, setView] = useState('open');
  const views = { open: t('Open', '待办'), done: t('Done', '已完成') };
  const [limit, setLimit] = useState(INITIAL_TASK_LIMIT);
  return (
    <Page title={t('Tasks', '任务')}>
      <QuickAddForm />
      <OffersCard />
      <Card
        title={t('Reminders and tasks', '提醒与任务')}
        actions={<RadioGroup aria-label={t('View', '视图')} options={views} value={view} onChange={setView} />}
      >
        <QueryView query={useTasks(view === 'done', limit)}>
          {(tasks) =>
            tasks.length > 0 ? (
              <>
                <ul>
                  {tasks.map((task) => (
                    <TaskRow key={task.id} task={task} />
                  ))}
                </ul>
                <LoadMoreButton
                  count={tasks.length}
                  limit={limit}
                  onLimitChange={setLimit}
                  label={t('Show more', '显示更多')}
                />
              </>
            ) : (
              <EmptyState
                title={view === 'done' ? t('Nothing finished yet', '还没有完成的任务') : t('Nothing to do', '没有待办')}
              >
                <p>
                  {t(
                    'Reminders are delivered on time with your original text, and need no model.',
                    '提醒会用你的原话准时送达，不需要模型。',
                  )}
                </p>
              </EmptyState>
            )
          }
        </QueryView>
      </Card>
      <CheckInsCard />
    </Page>
  );
}
