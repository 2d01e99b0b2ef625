import { useState } from 'react';
import { formatDateTime, formatInlineDateTime, formatNumber, getEnumLabel, t } from '../../i18n';
import { setSchedule, type checklistapi } from '../../store';
import { Button, getStatusShape, Metadata, Note, Row, StatusIcon, TextField, VerbatimText } from '../../ui';
import { FormDialog } from '../shared/FormDialog';

export function ChecklistItemRow({ item }: { item: checklistapi.Item }) {
  const [isEditingSchedule, setIsEditingSchedule] = useState(false);
  const lastTokens = formatNumber(item.last_tokens);
  const totalTokens = formatNumber(item.total_tokens);
  const stateLabel = item.state ? getEnumLabel('CheckState', item.state) : t('Not checked yet', '尚未检查');
  const scheduleControl = (
    <div className="schedule">
      <Button
        title={t('Override the schedule', '修正时间安排')}
        icon="history"
        onClick={() => setIsEditingSchedule(true)}
      >
        {item.schedule_words}
      </Button>
      <Metadata
        parts={[item.corrected && t('Set by you', '已由你修正'), item.next_run && formatDateTime(item.next_run)]}
      />
    </div>
  );
  return (
    <Row icon={<StatusIcon shape={getStatusShape(item.state)} label={stateLabel} />} actions={scheduleControl}>
      <h3>{item.title}</h3>
      {item.text.includes('\n') && <p className="prose hint">{item.text}</p>}
      {item.doubt && (
        <Note shape="problem">
          {t(
            `“${item.doubt}” could not be parsed as a time and is ignored. Reword it, or override the schedule here.`,
            `无法把“${item.doubt}”解析为时间，已忽略。请改写这一行，或在此修正时间安排。`,
          )}
        </Note>
      )}
      {item.review_note && <Note shape="problem">{item.review_note}</Note>}
      {item.actions.map((action, i) => (
        <p key={i} className="hint">
          {action.condition || t('Action', '操作')}
          {t(': ', '：')}
          <VerbatimText text={action.command} />
        </p>
      ))}
      {item.watches.length > 0 && (
        <div className="actions" role="group" aria-label={t('Monitored targets', '监控对象')}>
          {item.watches.map((ref, i) => (
            <VerbatimText key={i} text={ref.target} />
          ))}
        </div>
      )}
      <p className="prose hint">{item.verdict || stateLabel}</p>
      <Metadata
        parts={[
          getEnumLabel('ItemKind', item.kind),
          t(`Line ${item.line}`, `第 ${item.line} 行`),
          item.clock_dependent && t('Time-dependent', '与时间有关'),
          item.judged_at &&
            t(`Evaluated ${formatInlineDateTime(item.judged_at)}`, `评估于${formatInlineDateTime(item.judged_at)}`),
          item.total_tokens > 0 &&
            t(
              `${lastTokens} tokens last time, ${totalTokens} in total`,
              `上次 ${lastTokens} token，累计 ${totalTokens}`,
            ),
        ]}
      />
      {isEditingSchedule && <ScheduleDialog item={item} onClose={() => setIsEditingSchedule(false)} />}
    </Row>
  );
}

function ScheduleDialog({ item, onClose }: { item: checklistapi.Item; onClose: () => void }) {
  const [scheduleText, setScheduleText] = useState('');
  const resetAction = {
    submitLabel: t("Use the file's schedule", '恢复为文件中的安排'),
    onSubmit: () => setSchedule(item.id, ''),
  };
  return (
    <FormDialog
      title={t('Override the schedule', '修正时间安排')}
      submitLabel={t('Save', '保存')}
      canSubmit={scheduleText.trim() !== ''}
      onSubmit={() => setSchedule(item.id, scheduleText)}
      secondaryAction={item.corrected ? resetAction : undefined}
      onClose={onClose}
    >
      <p className="prose">{item.title}</p>
      <TextField
        label={t('When', '时间')}
        hint={t(
          'Such as “weekdays at 9”, “every 2 hours” or “each beat”. The file is not modified.',
          '例如“工作日 9 点”“每 2 小时”“每次心跳”。不会改动文件。',
        )}
        placeholder={item.schedule_words}
        value={scheduleText}
        onChange={setScheduleText}
      />
    </FormDialog>
  );
}
