import { useState } from 'react';
import { enumLabels, formatDateTime, formatInlineDateTime, t } from '../../i18n';
import { actOnTask, editTask, toastOnError, type taskapi } from '../../store';
import { Button, Metadata, RadioGroupField, Row, StatusIcon, SwitchField, TextField, type StatusShape } from '../../ui';
import { FormDialog } from '../shared/FormDialog';

const taskShapes: Record<string, StatusShape> = { done: 'ok', overdue: 'problem' };

function listTaskMetadata(task: taskapi.Task) {
  if (task.done_at && task.state === 'done')
    return [t(`Done ${formatInlineDateTime(task.done_at)}`, `完成于${formatInlineDateTime(task.done_at)}`)];
  return [
    task.state === 'overdue' && t('Overdue', '已逾期'),
    task.due ? formatDateTime(task.due) : t('No due time', '未设时间'),
    task.recurring && task.schedule_words,
    task.snoozed_until &&
      t(
        `Snoozed until ${formatInlineDateTime(task.snoozed_until)}`,
        `推迟到 ${formatInlineDateTime(task.snoozed_until)}`,
      ),
    task.urgency === 'high' && t('Urgent', '紧急'),
  ];
}

export function TaskRow({ task }: { task: taskapi.Task }) {
  const [isEditing, setIsEditing] = useState(false);
  const createHandler = (action: Parameters<typeof actOnTask>[1]) => () => toastOnError(actOnTask(task.id, action));
  const isDone = task.state === 'done';
  const actions = (
    <>
      {task.state === 'overdue' && (
        <Button variant="ghost" onClick={createHandler('snooze')}>
          {t('Snooze', '稍后提醒')}
        </Button>
      )}
      <Button variant="ghost" onClick={() => setIsEditing(true)}>
        {t('Edit', '编辑')}
      </Button>
      <Button icon={isDone ? undefined : 'check'} onClick={createHandler(isDone ? 'reopen' : 'done')}>
        {isDone ? t('Reopen', '重新打开') : t('Done', '完成')}
      </Button>
    </>
  );
  return (
    <Row icon={<StatusIcon shape={taskShapes[task.state] ?? 'waiting'} />} actions={actions}>
      <h3 className="prose">{task.title}</h3>
      <Metadata parts={listTaskMetadata(task)} />
      {isEditing && <TaskEditor task={task} onClose={() => setIsEditing(false)} />}
    </Row>
  );
}

function TaskEditor({ task, onClose }: { task: taskapi.Task; onClose: () => void }) {
  const [title, setTitle] = useState(task.title);
  const [scheduleText, setScheduleText] = useState('');
  const [hasDueTime, setHasDueTime] = useState(true);
  const [urgency, setUrgency] = useState(task.urgency);
  const request = {
    id: task.id,
    urgency,
    ...(title !== task.title && { title }),
    ...(hasDueTime ? { when: scheduleText } : { undated: true }),
  };
  return (
    <FormDialog
      title={t('Edit task', '编辑任务')}
      submitLabel={t('Save', '保存')}
      canSubmit={title.trim() !== ''}
      onSubmit={() => editTask(request)}
      secondaryAction={{ submitLabel: t('Delete task', '删除任务'), onSubmit: () => actOnTask(task.id, 'rm') }}
      onClose={onClose}
    >
      <TextField label={t('Task', '内容')} value={title} onChange={setTitle} />
      {task.schedule && <SwitchField label={t('Remind me', '到时提醒')} value={hasDueTime} onChange={setHasDueTime} />}
      {hasDueTime && (
        <TextField
          label={t('When', '时间')}
          hint={t(
            'Such as “Friday 3pm” or “every day at 8”. Leave empty to keep it.',
            '例如“周五下午 3 点”“每天 8 点”。留空则不变。',
          )}
          placeholder={task.schedule_words}
          value={scheduleText}
          onChange={setScheduleText}
        />
      )}
      <RadioGroupField
        label={t('Urgency', '紧急程度')}
        options={enumLabels.Urgency()}
        value={urgency}
        onChange={setUrgency}
      />
    </FormDialog>
  );
}
