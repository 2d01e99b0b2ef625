import { useState } from 'react';
import { formatDateTime, t } from '../../i18n';
import { useChat, useConversations, useDraft, type chatapi } from '../../store';
import { Button, Page, QueryView, Select } from '../../ui';
import './chat.css';
import { Composer } from './Composer';
import { ContextUsage } from './ContextUsage';
import { EmptyTranscript, Transcript } from './Transcript';

/** The conversation ID that selects the live conversation. */
const LIVE_CONVERSATION_ID = 0;

export function ChatPage() {
  const [selectedId, setSelectedId] = useState(LIVE_CONVERSATION_ID);
  // The engine creates a conversation with its first message. Until then, the closed one is still the live one.
  const [closedId, setClosedId] = useDraft<number>('closed conversation');
  const chat = useChat(selectedId);
  const id = chat.data?.conversation.id ?? 0;
  const isNewConversation = selectedId === LIVE_CONVERSATION_ID && (id === 0 || id === closedId);
  const actions = (
    <>
      <ConversationSelect
        selectedId={isNewConversation ? LIVE_CONVERSATION_ID : id}
        onSelect={(selected) => {
          setClosedId(undefined);
          setSelectedId(selected?.live ? LIVE_CONVERSATION_ID : (selected?.id ?? LIVE_CONVERSATION_ID));
        }}
      />
      <Button
        icon="plus"
        disabled={isNewConversation || chat.data?.answering}
        onClick={() => {
          setClosedId(id);
          setSelectedId(LIVE_CONVERSATION_ID);
        }}
      >
        {t('New conversation', '新对话')}
      </Button>
    </>
  );
  const renderChat = (data: chatapi.Chat) => (
    <>
      {isNewConversation ? <EmptyTranscript edits={data.edits} /> : <Transcript key={id} chat={data} />}
      {selectedId === LIVE_CONVERSATION_ID ? (
        <Composer isNewConversation={isNewConversation} isReplying={data.answering} />
      ) : (
        <div className="actions ended-notice">
          <p className="hint">{t('This conversation has ended.', '这段对话已经结束。')}</p>
          <Button onClick={() => setSelectedId(LIVE_CONVERSATION_ID)}>
            {t('Back to the current conversation', '回到当前对话')}
          </Button>
        </div>
      )}
      {!isNewConversation && <ContextUsage chat={data} />}
    </>
  );
  return (
    <Page title={t('Chat', '对话')} actions={actions}>
      <section className="card chat" aria-label={t('Conversation', '对话')}>
        <QueryView query={chat}>{renderChat}</QueryView>
      </section>
    </Page>
  );
}

function ConversationSelect({
  selectedId,
  onSelect,
}: {
  selectedId: number;
  onSelect: (selected?: chatapi.Conversation) => void;
}) {
  const conversations = useConversations().data ?? [];
  if (conversations.length === 0) return null;
  // The prefix preserves the order: JavaScript sorts integer object keys in ascending order.
  const toOptionKey = (id: number) => `#${id}`;
  const options = conversations.map(({ id, title, user_at }) => [
    toOptionKey(id),
    user_at ? `${formatDateTime(user_at)} · ${title}` : title,
  ]);
  const placeholderOptions =
    selectedId === LIVE_CONVERSATION_ID
      ? [[toOptionKey(LIVE_CONVERSATION_ID), t('Earlier conversations…', '以前的对话…')]]
      : [];
  return (
    <Select
      className="conversation-select"
      aria-label={t('Conversations', '对话列表')}
      options={Object.fromEntries([...placeholderOptions, ...options])}
      value={toOptionKey(selectedId)}
      onChange={(selected) => onSelect(conversations.find(({ id }) => toOptionKey(id) === selected))}
    />
  );
}
