import { useState } from 'react';
import { t } from '../../i18n';
import { setWebhookListener, useCommand, useWebhookListener, type systemapi } from '../../store';
import { Button, ErrorNote, Note, QueryView, SwitchField, TextField } from '../../ui';
import { CopyableSecret } from '../shared/CopyableSecret';

/** The HTTP listener is shared by all agents, so changes apply immediately instead of with the agent's settings. */
export const WebhookSettings = () => (
  <QueryView query={useWebhookListener()}>{(listener) => <WebhookForm listener={listener} />}</QueryView>
);

function WebhookForm({ listener }: { listener: systemapi.WebhookListener }) {
  const [listenInput, setListenInput] = useState<string>();
  const [token, setToken] = useState<string>();
  const saveCommand = useCommand();
  const saveListenerSettings = (patch: Partial<systemapi.WebhookListenerRequest>) =>
    saveCommand.run(async () => {
      const reply = await setWebhookListener({ enabled: listener.enabled, listen: listenInput, ...patch });
      setListenInput(undefined);
      if (reply.token) setToken(reply.token);
    });
  const isAddressChanged = listenInput !== undefined && listenInput !== listener.listen;
  return (
    <>
      <SwitchField
        label={t('Receive events over HTTP', '通过 HTTP 接收事件')}
        hint={t(
          'POST /hooks/wake, with a token. For all agents; applies immediately.',
          '凭令牌调用 POST /hooks/wake。对所有智能体立即生效。',
        )}
        value={listener.enabled}
        onChange={(enabled) => saveListenerSettings({ enabled })}
      />
      <TextField
        label={t('Listen on', '监听地址')}
        value={listenInput ?? listener.listen}
        onChange={setListenInput}
        onKeyDown={(event) => {
          if (event.key !== 'Enter') return;
          event.preventDefault();
          saveListenerSettings({});
        }}
        suffix={
          isAddressChanged ? (
            <Button onClick={() => saveListenerSettings({})}>{t('Apply', '应用')}</Button>
          ) : (
            listener.enabled && (
              <Button onClick={() => saveListenerSettings({ new_token: true })}>
                {t('Replace the token', '更换令牌')}
              </Button>
            )
          )
        }
      />
      <ErrorNote error={saveCommand.error} />
      {listener.problem && <Note shape="failed">{listener.problem}</Note>}
      {token && listener.enabled && (
        <CopyableSecret text={token}>
          {t('Copy the token now. It is shown only this once.', '请现在复制令牌，它只显示这一次。')}
        </CopyableSecret>
      )}
    </>
  );
}
