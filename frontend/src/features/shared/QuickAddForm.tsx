import { useId } from 'react';
import { formatDateTime, localizeMessage, t } from '../../i18n';
import { addTask, showToast, useCommand, useDraft, useReminderPreview, type taskapi } from '../../store';
import { Button, Form, Icon, Input, StatusIcon } from '../../ui';
import './shared.css';

/** Adds a reminder from a sentence, and previews the parsed schedule during input. */
export function QuickAddForm() {
  const [text = '', setText] = useDraft<string>('reminder');
  const preview = useReminderPreview(text);
  const addCommand = useCommand();
  const previewId = useId();
  const hasText = text.trim() !== '';
  const error = addCommand.error ?? preview.error;
  const isValid = hasText && !error;
  const addReminder = (undated: boolean) =>
    addCommand.run(async () => {
      const { title, next } = await addTask(text, undated);
      setText('');
      showToast({
        kind: 'ok',
        title,
        body: next[0] ? formatDateTime(next[0]) : t('Added without a due time', '已添加，未设时间'),
      });
    });
  return (
    <Form className="quick-add" onSubmit={() => hasText && addReminder(false)}>
      <div className="control">
        <Icon name="bell" />
        <Input
          aria-label={t('New reminder', '新提醒')}
          aria-describedby={previewId}
          placeholder={t('Remind me tomorrow at 11 to send the report', '明天 11 点提醒我交周报')}
          value={text}
          onChange={(newText) => {
            setText(newText);
            addCommand.reset();
          }}
        />
        <Button type="submit" variant={isValid ? 'primary' : 'ghost'} disabled={!hasText} busy={addCommand.isPending}>
          {t('Add', '添加')}
        </Button>
      </div>
      <div id={previewId} className="reminder-preview" role="status">
        {isValid && preview.data && <ReminderPreview reminder={preview.data} />}
        {hasText && error && (
          <>
            <StatusIcon shape="waiting" />
            <p>{localizeMessage(error)}</p>
            <Button onClick={() => addReminder(true)}>{t('Add without a due time', '不设时间添加')}</Button>
          </>
        )}
      </div>
    </Form>
  );
}

function ReminderPreview({ reminder: { title, next, schedule_words } }: { reminder: taskapi.Reminder }) {
  const nextTimes = next.map((timestamp) => formatDateTime(timestamp)).join(t('; ', '；'));
  return (
    <>
      <StatusIcon shape="ok" />
      <p>
        <strong>{next.length > 1 ? schedule_words : nextTimes}</strong> {title}
        {next.length > 1 && <span className="hint">{nextTimes} …</span>}
      </p>
    </>
  );
}
