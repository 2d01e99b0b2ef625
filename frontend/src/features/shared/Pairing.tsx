import { useState } from 'react';
import { t } from '../../i18n';
import { pairDevice, showToast, unpairDevice, type EngineError } from '../../store';
import { Button, Checkbox, InlineCodeText, TextAreaField } from '../../ui';
import { ConfirmButton, FormDialog } from './FormDialog';

/** Opens the dialog that pairs this computer with the engine on another machine. */
export function PairButton({ onPaired }: { onPaired?: () => unknown }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button onClick={() => setIsOpen(true)}>{t('Pair with another machine…', '与另一台机器配对…')}</Button>
      {isOpen && <PairDialog onPaired={onPaired} onClose={() => setIsOpen(false)} />}
    </>
  );
}

/** Replaces the only conflict error of pairing, whose text names a CLI flag instead of the checkbox. */
const localAgentsConflictMessage = {
  message: 'This computer has beats or reminders of its own. To pair anyway, select the checkbox.',
  message_zh: '本机有自己的心跳或提醒。如仍要配对，请勾选上面的选项。',
};

function PairDialog({ onPaired, onClose }: { onPaired?: () => unknown; onClose: () => void }) {
  const [code, setCode] = useState('');
  // Undefined until the engine reports that this computer has local agents or reminders.
  const [suspendLocalAgents, setSuspendLocalAgents] = useState<boolean>();
  async function submitPairingCode() {
    let pairing;
    try {
      pairing = await pairDevice({ code, set_aside: suspendLocalAgents });
    } catch (cause) {
      const error = cause as EngineError;
      if (error.code !== 'conflict') throw error;
      setSuspendLocalAgents(false);
      throw Object.assign(error, localAgentsConflictMessage);
    }
    showToast({ kind: 'ok', title: t(`Paired with ${pairing.server}`, `已与 ${pairing.server} 配对`) });
    await onPaired?.();
  }
  return (
    <FormDialog
      title={t('Pair with another machine', '与另一台机器配对')}
      submitLabel={t('Pair', '配对')}
      canSubmit={code.trim() !== '' && suspendLocalAgents !== false}
      onSubmit={submitPairingCode}
      onClose={onClose}
    >
      <TextAreaField
        label={t('Pairing code', '配对码')}
        hint={
          <InlineCodeText
            text={t(
              'On the machine that runs the heartbeat, open Settings › Devices and invite this one, or run `systole devices invite NAME`.',
              '在负责心跳的机器上打开“设置 › 设备”邀请本机，或运行 `systole devices invite 名称`。',
            )}
          />
        }
        value={code}
        onChange={setCode}
      />
      {suspendLocalAgents !== undefined && (
        <Checkbox
          label={t(
            "Suspend this computer's own agents and reminders until it is unpaired",
            '在解除配对之前，暂停本机自己的智能体和提醒',
          )}
          value={suspendLocalAgents}
          onChange={setSuspendLocalAgents}
        />
      )}
    </FormDialog>
  );
}

async function unpairAndReport() {
  const { problem, name } = await unpairDevice();
  if (!problem) return;
  const title = t(
    `Unpaired, but the other machine could not be notified. Revoke ${name} there, in Settings › Devices.`,
    `已解除配对，但未能通知另一台机器。请在它的“设置 › 设备”中收回 ${name}。`,
  );
  showToast({ kind: 'failed', title });
}

export const UnpairButton = ({ server }: { server: string }) => (
  <ConfirmButton
    title={t(`Unpair from ${server}?`, `解除与 ${server} 的配对？`)}
    submitLabel={t('Unpair', '解除配对')}
    onSubmit={unpairAndReport}
  >
    {t(
      'This computer returns to its own agents. Pairing again requires a new code.',
      '本机将恢复使用自己的智能体。再次配对需要新的配对码。',
    )}
  </ConfirmButton>
);
