import type { KeyboardEvent } from 'react';
import { t } from '../../i18n';
import {
  cancelReply,
  sendMessage,
  toastOnError,
  useCommand,
  useDraft,
  useStreamingReply,
  type heartbeat,
} from '../../store';
import { Button, ErrorNote, Form } from '../../ui';

/** WebKit ends an IME composition before the Enter key that selects a candidate, and gives that key this keyCode. */
const IME_KEY_CODE = 229;
const MIN_ROW_COUNT = 2;
const MAX_ROW_COUNT = 6;

function isSendKey({ key, shiftKey, keyCode, nativeEvent }: KeyboardEvent) {
  const isComposing = nativeEvent.isComposing || keyCode === IME_KEY_CODE;
  return key === 'Enter' && !shiftKey && !isComposing;
}

export function Composer({ isNewConversation, isReplying }: { isNewConversation: boolean; isReplying: boolean }) {
  const [text = '', setText] = useDraft<string>('message');
  const [replyTarget, setReplyTarget] = useDraft<heartbeat.Alert>('reply to');
  const sendCommand = useCommand();
  const isBusy = useStreamingReply() !== undefined || isReplying;
  const canSend = !isBusy && text.trim() !== '';

  async function sendDraft() {
    setText('');
    setReplyTarget(undefined);
    await sendMessage({ text, alert_id: replyTarget?.id, new: isNewConversation }).catch((error) => {
      setText((newText) => (newText ? `${text}\n${newText}` : text));
      setReplyTarget(replyTarget);
      throw error;
    });
  }

  const handleSubmit = () => canSend && sendCommand.run(sendDraft);
  return (
    <Form className="composer" onSubmit={handleSubmit}>
      <ErrorNote error={sendCommand.error} />
      {replyTarget && (
        <blockquote className="control">
          <p>{t(`Replying to: ${replyTarget.title}`, `回复：${replyTarget.title}`)}</p>
          <Button
            variant="ghost"
            icon="close"
            aria-label={t('Cancel the reply', '取消回复')}
            onClick={() => setReplyTarget(undefined)}
          />
        </blockquote>
      )}
      <div className="control">
        <textarea
          autoFocus
          rows={Math.min(MAX_ROW_COUNT, Math.max(MIN_ROW_COUNT, text.split('\n').length))}
          aria-label={t('Message', '消息内容')}
          placeholder={t('Enter sends; Shift+Enter starts a new line', '按 Enter 发送，Shift+Enter 换行')}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (!isSendKey(event)) return;
            event.preventDefault();
            handleSubmit();
          }}
        />
        {isBusy ? (
          <Button key="stop" icon="stop" onClick={() => toastOnError(cancelReply())}>
            {t('Stop', '停止')}
          </Button>
        ) : (
          <Button type="submit" variant="primary" disabled={!canSend}>
            {t('Send', '发送')}
          </Button>
        )}
      </div>
    </Form>
  );
}
