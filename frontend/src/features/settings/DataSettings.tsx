import { useState } from 'react';
import { formatCount, formatInlineDateTime, formatISODate, formatNumber, formatTime, t } from '../../i18n';
import {
  chooseFile,
  chooseNewFile,
  createBackup,
  exportHistory,
  getSelectedAgentId,
  navigateTo,
  resolveHomePath,
  restoreBackup,
  showToast,
  toastOnError,
  useDraft,
  type backupapi,
} from '../../store';
import { Button, Field, Note, ScrollIntoView, VerbatimText } from '../../ui';
import { PathField } from '../shared/PathField';
import { FormDialog } from '../shared/FormDialog';
import { ImportDialog } from '../shared/ImportDialog';
import { NumberSetting } from '../shared/SettingFields';

const BYTES_PER_KIB = 1024;

const buildTimestampedFileName = (name: string, extension: string) =>
  `systole-${name}-${formatISODate(Date.now())}-${formatTime(Date.now()).replace(':', '')}.${extension}`;

export const BackupSettings = () => (
  <>
    <BackupField />
    <RestoreField />
  </>
);

function BackupField() {
  const [path, setPath] = useState<string>();
  const [backup, setBackup] = useState<backupapi.Backup>();
  const fileName = buildTimestampedFileName('backup', 'zip');
  const title = t('Back up', '备份');
  return (
    <>
      <Field
        label={t('All agents, in one file', '全部智能体存为一个文件')}
        hint={t('Keys and other secrets are excluded.', '不包含密钥等机密。')}
      >
        {() => (
          <Button onClick={() => toastOnError(resolveHomePath(fileName).then(setPath))}>
            {t('Back up…', '备份…')}
          </Button>
        )}
      </Field>
      {backup && <BackupResult {...backup} />}
      {path !== undefined && (
        <FormDialog
          title={title}
          submitLabel={title}
          onSubmit={() => createBackup(path).then(setBackup)}
          onClose={() => setPath(undefined)}
        >
          <PathField
            label={t('Backup file', '备份文件')}
            openPicker={(label) => chooseNewFile(label, fileName)}
            value={path}
            onChange={setPath}
          />
        </FormDialog>
      )}
    </>
  );
}

function BackupResult({ path, bytes, agents, outside }: backupapi.Backup) {
  const size = `${formatNumber(Math.ceil(bytes / BYTES_PER_KIB))} KiB`;
  return (
    <Note shape="ok">
      {t(
        `Backed up ${formatCount(agents.length, 'agent')}, ${size}:`,
        `已备份 ${agents.length} 个智能体，共 ${size}：`,
      )}
      <VerbatimText text={path} />
      <NameList
        description={t(
          'These workspaces are outside the data directory and are not included:',
          '以下工作区不在数据目录内，因此未包含：',
        )}
        names={outside}
      />
    </Note>
  );
}

const NameList = ({ description, names = [] }: { description: string; names?: string[] }) =>
  names.length > 0 && (
    <>
      <p>{description}</p>
      <div className="actions prose">
        {names.map((name, i) => (
          <VerbatimText key={i} text={name} />
        ))}
      </div>
    </>
  );

const RestoreResult = (result: backupapi.RestoreResult) => (
  <Note shape="ok">
    <p>
      {t(
        `Restored the backup made ${formatInlineDateTime(result.created_at)}.`,
        `已恢复${formatInlineDateTime(result.created_at)} 的备份。`,
      )}
    </p>
    <NameList
      description={t('These agents were not in the backup and were removed:', '以下智能体不在备份中，已不存在：')}
      names={result.dropped_agents}
    />
    <NameList
      description={t('These tasks were not in the backup and were removed:', '以下任务不在备份中，已不存在：')}
      names={result.dropped_tasks}
    />
    <NameList
      description={t('Enter the secrets of these channels again:', '请重新填写以下渠道的密钥：')}
      names={result.bare_channels}
    />
    <NameList
      description={t('Add these MCP servers again, with their secrets:', '请重新添加以下 MCP 服务及其密钥：')}
      names={result.bare_servers}
    />
    {!result.keys_kept && <p>{t('Set the keys, and pair the devices, again.', '请重新设置密钥并重新配对设备。')}</p>}
    <NameList
      description={t('The replaced data is in:', '被替换的数据在：')}
      names={result.kept ? [result.kept] : []}
    />
  </Note>
);

function RestoreField() {
  const [path, setPath] = useState<string>();
  // Stored as a draft because the window reconnects after a restore, which can remount this page.
  const [result, setResult] = useDraft<backupapi.RestoreResult>('restored');
  const title = t('Restore', '恢复');
  return (
    <>
      <Field
        label={t('Restore a backup', '从备份恢复')}
        hint={t('The replaced data is kept in a directory.', '被替换的数据会另存到一个目录。')}
      >
        {() => <Button onClick={() => setPath('')}>{t('Restore…', '恢复…')}</Button>}
      </Field>
      {result && (
        <ScrollIntoView key={result.kept}>
          <RestoreResult {...result} />
        </ScrollIntoView>
      )}
      {path !== undefined && (
        <FormDialog
          title={title}
          submitLabel={title}
          canSubmit={path !== ''}
          onSubmit={() => restoreBackup(path).then(setResult)}
          onClose={() => setPath(undefined)}
        >
          <PathField
            label={t('Backup file', '备份文件')}
            hint={t("It replaces every agent's settings, tasks and history.", '它会替换所有智能体的设置、任务和历史。')}
            openPicker={chooseFile}
            value={path}
            onChange={setPath}
          />
        </FormDialog>
      )}
    </>
  );
}

async function exportHistoryToFile(format: string) {
  const path = await chooseNewFile(
    t('Export the history', '导出历史'),
    buildTimestampedFileName(getSelectedAgentId(), format),
  );
  if (!path) return;
  await exportHistory(format, path);
  showToast({ kind: 'ok', title: t('History exported', '历史已导出'), body: path });
}

export const HistorySettings = () => (
  <>
    <NumberSetting
      name="retention_days"
      label={t('Retention of beats without alerts', '无提醒心跳的保留时间')}
      hint={t('0 keeps them forever.', '0 表示永久保留。')}
      unit={t('days', '天')}
    />
    <Field
      label={t('Export the history', '导出历史')}
      hint={t('Every beat of this agent.', '此智能体的全部心跳记录。')}
    >
      {() =>
        ['csv', 'json'].map((format) => (
          <Button key={format} onClick={() => toastOnError(exportHistoryToFile(format))}>
            {`${format.toUpperCase()}…`}
          </Button>
        ))
      }
    </Field>
  </>
);

export function ImportSettings() {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Field label={t('Import its agents', '导入它的智能体')} hint={t('You see a preview first.', '导入前会先预览。')}>
        {() => <Button onClick={() => setIsOpen(true)}>{t('Import…', '导入…')}</Button>}
      </Field>
      {isOpen && <ImportDialog onDone={() => navigateTo('dashboard')} onClose={() => setIsOpen(false)} />}
    </>
  );
}
