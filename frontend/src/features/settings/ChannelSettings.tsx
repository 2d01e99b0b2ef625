import { useState } from 'react';
import { capitalizeSentence, formatCount, formatInlineDateTime, t } from '../../i18n';
import {
  removeChannel,
  testChannel,
  useChannelKinds,
  useChannels,
  useCommand,
  type channelapi,
  type heartbeat,
} from '../../store';
import { Button, Field, List, Metadata, Note, QueryView, Row, StatusIcon, type StatusShape } from '../../ui';
import { ConfirmButton } from '../shared/FormDialog';
import { TestResultNote } from '../shared/TestResultNote';
import { ChannelDialog, getMinUrgencyLabels, localizeLabel } from './ChannelDialog';

export function ChannelSettings() {
  const kinds = useChannelKinds().data ?? [];
  const [isAdding, setIsAdding] = useState(false);
  return (
    <>
      <Field label={t('Remote notifications', '远程通知')} hint={kinds.map(localizeLabel).join(t(', ', '、'))}>
        {() => (
          <Button icon="plus" onClick={() => setIsAdding(true)}>
            {t('Add a channel', '添加渠道')}
          </Button>
        )}
      </Field>
      <QueryView query={useChannels()}>
        {({ channels, unused }) =>
          channels.length > 0 && (
            <>
              {unused && <Note shape="problem">{capitalizeSentence(unused)}</Note>}
              <List items={channels}>
                {(channel) => <ChannelRow key={channel.name} channel={channel} kinds={kinds} />}
              </List>
            </>
          )
        }
      </QueryView>
      {isAdding && <ChannelDialog kinds={kinds} onClose={() => setIsAdding(false)} />}
    </>
  );
}

function getChannelShape({ last_error, last_sent }: channelapi.RemoteChannel): StatusShape {
  if (last_error) return 'failed';
  return last_sent ? 'ok' : 'waiting';
}

function ChannelRow({ channel, kinds }: { channel: channelapi.RemoteChannel; kinds: channelapi.ChannelKind[] }) {
  const { name, target, waiting: pendingCount, last_sent, last_error, last_error_at, retry_at } = channel;
  const [isEditing, setIsEditing] = useState(false);
  const testCommand = useCommand<heartbeat.TestResult>();
  const kind = kinds.find(({ kind }) => kind === channel.kind);
  const actions = (
    <>
      <Button onClick={() => testCommand.run(() => testChannel(name))}>{t('Test', '测试')}</Button>
      <Button
        variant="ghost"
        onClick={() => {
          testCommand.reset();
          setIsEditing(true);
        }}
      >
        {t('Edit', '编辑')}
      </Button>
      <ConfirmButton
        title={t(`Remove ${name}?`, `移除 ${name}？`)}
        submitLabel={t('Remove', '移除')}
        onSubmit={() => removeChannel(name)}
      >
        {t(
          'Its secrets are deleted. Undelivered alerts stay in the inbox.',
          '它的密钥会被删除；尚未送出的提醒仍留在收件箱。',
        )}
      </ConfirmButton>
    </>
  );
  return (
    <Row icon={<StatusIcon shape={getChannelShape(channel)} />} actions={actions}>
      <h3>{name}</h3>
      <Metadata
        parts={[
          kind && localizeLabel(kind),
          target,
          getMinUrgencyLabels()[channel.min_urgency],
          last_sent
            ? t(`Last sent ${formatInlineDateTime(last_sent)}`, `上次发送：${formatInlineDateTime(last_sent)}`)
            : t('Nothing sent yet', '尚未发送过'),
          pendingCount > 0 && t(`${formatCount(pendingCount, 'alert')} waiting`, `${pendingCount} 条待发送`),
          pendingCount > 0 &&
            retry_at &&
            t(`Next retry ${formatInlineDateTime(retry_at)}`, `下次重试：${formatInlineDateTime(retry_at)}`),
        ]}
      />
      <TestResultNote result={testCommand} />
      {last_error && testCommand.data?.ok !== false && (
        <Note shape="failed">
          {capitalizeSentence(last_error)}
          {last_error_at && <Metadata parts={[capitalizeSentence(formatInlineDateTime(last_error_at))]} />}
        </Note>
      )}
      {isEditing && <ChannelDialog kinds={kinds} channel={channel} onClose={() => setIsEditing(false)} />}
    </Row>
  );
}
