import { useState } from 'react';
import { formatCount, formatInlineDateTime, getEnumLabel, t } from '../../i18n';
import {
  inviteDevice,
  revokeDevice,
  setDeviceListener,
  useCommand,
  useDevices,
  usePairing,
  type deviceapi,
} from '../../store';
import {
  Button,
  ErrorNote,
  Field,
  List,
  Metadata,
  QueryView,
  Row,
  StatusIcon,
  SwitchField,
  TextField,
  type StatusShape,
} from '../../ui';
import { CopyableSecret } from '../shared/CopyableSecret';
import { ConfirmButton, FormDialog } from '../shared/FormDialog';
import { PairButton, UnpairButton } from '../shared/Pairing';

export const DeviceSettings = () => (
  <QueryView query={useDevices()}>{(state) => <DeviceServerForm {...state} />}</QueryView>
);

function DeviceServerForm({ enabled, listen, problem, devices }: deviceapi.DeviceList) {
  const [listenInput, setListenInput] = useState<string>();
  const saveCommand = useCommand();
  const saveServerSettings = (isEnabled: boolean) =>
    saveCommand.run(() =>
      setDeviceListener({ enabled: isEnabled, listen: listenInput }).then(() => setListenInput(undefined)),
    );
  return (
    <>
      <SwitchField
        label={t('Let my other devices connect', '允许我的其他设备连接')}
        hint={t('Encrypted, and only by invitation. Applies immediately.', '连接经过加密，且必须先邀请。立即生效。')}
        value={enabled}
        onChange={saveServerSettings}
      />
      <TextField
        label={t('Listen on', '监听地址')}
        hint={t('A port without a host listens on all interfaces.', '只写端口表示监听所有网络。')}
        value={listenInput ?? listen}
        onChange={setListenInput}
        onKeyDown={(event) => {
          if (event.key !== 'Enter') return;
          event.preventDefault();
          saveServerSettings(enabled);
        }}
        suffix={
          listenInput !== undefined &&
          listenInput !== listen && <Button onClick={() => saveServerSettings(enabled)}>{t('Apply', '应用')}</Button>
        }
      />
      <ErrorNote error={saveCommand.error ?? problem} />
      {enabled && <InviteField devices={devices} />}
      {devices.length > 0 && <List items={devices}>{(device) => <DeviceRow key={device.name} {...device} />}</List>}
    </>
  );
}

function InviteField({ devices }: { devices: deviceapi.Device[] }) {
  const [request, setRequest] = useState<deviceapi.InviteRequest>();
  const [invitation, setInvitation] = useState<deviceapi.Invitation>();
  const isInvitationPending = devices.some(({ name, state }) => name === invitation?.name && state === 'invited');
  const closeDialog = () => setRequest(undefined);
  return (
    <>
      <Field
        label={t('Another device', '新设备')}
        hint={t('It can view all data and receives the notifications.', '它能看到全部内容，也会收到通知。')}
      >
        {() => (
          <Button icon="plus" onClick={() => setRequest({ name: '' })}>
            {t('Invite a device', '邀请设备')}
          </Button>
        )}
      </Field>
      {invitation && isInvitationPending && <PairingCode {...invitation} />}
      {request && (
        <FormDialog
          title={t('Invite a device', '邀请设备')}
          submitLabel={t('Generate a code', '生成配对码')}
          canSubmit={request.name !== ''}
          onSubmit={() => inviteDevice(request).then(setInvitation)}
          onClose={closeDialog}
        >
          <TextField
            label={t('Name', '名称')}
            value={request.name}
            onChange={(name) => setRequest({ ...request, name: name.trim() })}
          />
          <TextField
            label={t('Address of this machine', '它连接本机所用的地址')}
            placeholder={t("This machine's own IP addresses", '默认使用本机的 IP 地址')}
            value={request.address ?? ''}
            onChange={(address) => setRequest({ ...request, address: address.trim() })}
          />
        </FormDialog>
      )}
    </>
  );
}

const PairingCode = ({ name, code, expires_at }: deviceapi.Invitation) => (
  <CopyableSecret text={code}>
    {t(
      `Enter this code on ${name}. It works once, until ${formatInlineDateTime(expires_at)}.`,
      `请在 ${name} 上输入此配对码。它只能用一次，${formatInlineDateTime(expires_at)} 前有效。`,
    )}
  </CopyableSecret>
);

const deviceShapes: Record<string, StatusShape> = { online: 'ok', invited: 'waiting' };

function DeviceRow({ name, state, last_seen, waiting: pendingCount }: deviceapi.Device) {
  const revokeButton = (
    <ConfirmButton
      title={t(`Revoke ${name}?`, `收回 ${name} 的访问权限？`)}
      submitLabel={t('Revoke', '收回')}
      onSubmit={() => revokeDevice(name)}
    >
      {t(
        'It is disconnected immediately, and needs a new code to reconnect.',
        '它会立即断开，再次连接需要新的配对码。',
      )}
    </ConfirmButton>
  );
  return (
    <Row icon={<StatusIcon shape={deviceShapes[state] ?? 'off'} />} actions={revokeButton}>
      <h3>{name}</h3>
      <Metadata
        parts={[
          getEnumLabel('DeviceState', state),
          state === 'offline' &&
            last_seen &&
            t(`Last seen ${formatInlineDateTime(last_seen)}`, `上次在线：${formatInlineDateTime(last_seen)}`),
          pendingCount > 0 && t(`${formatCount(pendingCount, 'notification')} waiting`, `${pendingCount} 条通知待送达`),
        ]}
      />
    </Row>
  );
}

export const PairingSettings = () => (
  <QueryView query={usePairing()}>
    {({ paired, server, name, addresses, problem }) =>
      paired ? (
        <>
          <Field
            label={t(`Paired with ${server} as ${name}`, `已作为 ${name} 与 ${server} 配对`)}
            hint={addresses.join(' · ')}
          >
            {() => <UnpairButton server={server} />}
          </Field>
          <ErrorNote error={problem} />
        </>
      ) : (
        <Field
          label={t('Connect to a home server', '连接家里的服务器')}
          hint={t(
            'It runs the heartbeat for both machines, so each beat is paid for once.',
            '由它统一心跳，每次心跳只付一次费。',
          )}
        >
          {() => <PairButton />}
        </Field>
      )
    }
  </QueryView>
);
