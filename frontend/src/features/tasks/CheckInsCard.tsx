import { useState } from 'react';
import { formatDuration, formatInlineDateTime, formatInterval, MINUTES_PER_DAY, MINUTES_PER_HOUR, t } from '../../i18n';
import { toastOnError, updateCheckIn, useCheckIns, type taskapi } from '../../store';
import {
  Button,
  Card,
  List,
  Metadata,
  QueryView,
  Row,
  Select,
  StatusIcon,
  TextField,
  VerbatimText,
  type StatusShape,
} from '../../ui';
import { FormDialog } from '../shared/FormDialog';

export function CheckInsCard() {
  const [isAdding, setIsAdding] = useState(false);
  return (
    <Card
      title={t('Check-ins', '签到')}
      description={t(
        'A job such as a nightly backup checks in regularly, and a missed check-in raises an alert.',
        '让夜间备份这类任务按时签到；超时没有消息就会提醒你。',
      )}
      actions={
        <Button icon="plus" onClick={() => setIsAdding(true)}>
          {t('Add a check-in', '添加签到')}
        </Button>
      }
    >
      <QueryView query={useCheckIns()}>
        {(checkIns) => <List items={checkIns}>{(checkIn) => <CheckInRow key={checkIn.name} checkIn={checkIn} />}</List>}
      </QueryView>
      {isAdding && <CheckInDialog onClose={() => setIsAdding(false)} />}
    </Card>
  );
}

function getCheckInShape({ late, last_seen }: taskapi.CheckIn): StatusShape {
  if (late) return 'problem';
  return last_seen ? 'ok' : 'waiting';
}

function CheckInRow({ checkIn }: { checkIn: taskapi.CheckIn }) {
  const interval = formatInterval(checkIn.every_minutes);
  const grace = formatDuration(checkIn.grace_minutes);
  const removeButton = (
    <Button variant="ghost" onClick={() => toastOnError(updateCheckIn({ name: checkIn.name, remove: true }))}>
      {t('Remove', '移除')}
    </Button>
  );
  return (
    <Row icon={<StatusIcon shape={getCheckInShape(checkIn)} />} actions={removeButton}>
      <h3>{checkIn.name}</h3>
      <Metadata
        parts={[
          checkIn.late
            ? t(
                `Late since ${formatInlineDateTime(checkIn.deadline)}`,
                `${formatInlineDateTime(checkIn.deadline)} 起超时`,
              )
            : t(
                `Due by ${formatInlineDateTime(checkIn.deadline)}`,
                `应在${formatInlineDateTime(checkIn.deadline)} 前签到`,
              ),
          checkIn.last_seen
            ? t(
                `Last check-in ${formatInlineDateTime(checkIn.last_seen)}`,
                `上次签到：${formatInlineDateTime(checkIn.last_seen)}`,
              )
            : t('No check-in yet', '尚未签到'),
          t(`Expected ${interval}, with a grace period of ${grace}`, `${interval}一次，宽限 ${grace}`),
        ]}
      />
      <VerbatimText
        text={`systole checkin ${checkIn.name}${checkIn.agent === 'main' ? '' : ` --agent ${checkIn.agent}`}`}
      />
    </Row>
  );
}

function CheckInDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState('');
  const [intervalCount, setIntervalCount] = useState('1');
  const [unit, setUnit] = useState(String(MINUTES_PER_DAY));
  const [grace, setGrace] = useState('');
  // The engine treats an interval of 0 as a check-in report, and JSON cannot encode NaN.
  const isIntegerAtLeast = (text: string, minimum: number) => /^\d{1,9}$/.test(text) && Number(text) >= minimum;
  const isGraceValid = grace === '' || isIntegerAtLeast(grace, 0);
  const canSubmit = name.trim() !== '' && isIntegerAtLeast(intervalCount, 1) && isGraceValid;
  const request = {
    name: name.trim(),
    every_minutes: Number(intervalCount) * Number(unit),
    grace_minutes: grace ? Number(grace) : undefined,
  };
  const units = { 1: t('minutes', '分钟'), [MINUTES_PER_HOUR]: t('hours', '小时'), [MINUTES_PER_DAY]: t('days', '天') };
  const withNormalizedDigits = (setText: (text: string) => void) => (text: string) =>
    setText(text.normalize('NFKC').trim());
  const notIntegerError = { message: 'Must be a whole number', message_zh: '必须是整数' };
  return (
    <FormDialog
      title={t('Add a check-in', '添加签到')}
      submitLabel={t('Save', '保存')}
      canSubmit={canSubmit}
      onSubmit={() => updateCheckIn(request)}
      onClose={onClose}
    >
      <TextField label={t('Name', '名称')} placeholder="nightly-backup" value={name} onChange={setName} />
      <TextField
        label={t('Check-in interval', '签到间隔')}
        inputMode="numeric"
        value={intervalCount}
        error={intervalCount && !isIntegerAtLeast(intervalCount, 1) ? notIntegerError : undefined}
        onChange={withNormalizedDigits(setIntervalCount)}
        suffix={
          <Select
            aria-label={t('Unit', '单位')}
            style={{ width: 110 }}
            options={units}
            value={unit}
            onChange={setUnit}
          />
        }
      />
      <TextField
        label={t('Grace period (minutes)', '宽限（分钟）')}
        inputMode="numeric"
        placeholder={t('Automatic', '自动')}
        value={grace}
        error={isGraceValid ? undefined : notIntegerError}
        onChange={withNormalizedDigits(setGrace)}
      />
    </FormDialog>
  );
}
