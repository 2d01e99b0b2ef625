import { Fragment, useState } from 'react';
import { t } from '../../i18n';
import { navigateTo, useAgent, useDraft, useGrants, useStreamingReply, type chatapi } from '../../store';
import { Button, Disclosure, EmptyState, LoadMoreButton, Note } from '../../ui';
import { GrantRow } from '../shared/GrantRow';
import { ChecklistEditCard } from './ChecklistEditCard';
import { Message } from './Message';

const INITIAL_MESSAGE_LIMIT = 40;

const listActionIds = (kind: string, messages: chatapi.Message[]) =>
  messages.flatMap(({ deeds: actions }) => actions.filter((action) => action.kind === kind).map((action) => action.id));

export function Transcript({ chat: { messages, edits, compaction, answering, draft } }: { chat: chatapi.Chat }) {
  const [limit, setLimit] = useState(INITIAL_MESSAGE_LIMIT);
  const visibleMessages = messages.slice(-limit);
  const visibleEditIds = listActionIds('edit', visibleMessages);
  const grantIds = listActionIds('grant', messages);
  const pendingGrants = useGrants().data?.filter(({ id, state }) => state === 'pending' && grantIds.includes(id)) ?? [];
  return (
    <div className="transcript">
      <div role="log" aria-label={t('Messages', '消息')}>
        <LoadMoreButton count={messages.length - 1} limit={limit} onLimitChange={setLimit} />
        {visibleMessages.map((message) => (
          <Fragment key={message.id}>
            <Message message={message} />
            <ChecklistEditList edits={edits.filter(({ id }) => listActionIds('edit', [message]).includes(id))} />
            {message.id === compaction.through && <CompactionMarker {...compaction} />}
          </Fragment>
        ))}
        {answering && <StreamingMessage storedDraft={draft} />}
        <ChecklistEditList
          edits={edits.filter(({ id, state }) => state === 'pending' && !visibleEditIds.includes(id))}
        />
        {pendingGrants.map((grant) => (
          <ul key={grant.id} className="approval-card">
            <GrantRow grant={grant} />
          </ul>
        ))}
      </div>
    </div>
  );
}

const ChecklistEditList = ({ edits }: { edits: chatapi.ChecklistEdit[] }) =>
  edits.map((edit) => <ChecklistEditCard key={edit.id} edit={edit} />);

const StreamingMessage = ({ storedDraft }: { storedDraft: string }) => (
  <div className="message assistant" aria-busy>
    <p>{useStreamingReply() ?? storedDraft}</p>
  </div>
);

const CompactionMarker = ({ summary }: chatapi.Compaction) => (
  <div className="compaction-marker">
    <Disclosure
      title={t('The model sees a summary in place of the messages above', '以上消息已压缩，模型看到的是摘要')}
    >
      <pre>{summary}</pre>
    </Disclosure>
  </div>
);

/** The empty state of a new conversation, with example messages. */
export function EmptyTranscript({ edits }: { edits: chatapi.ChecklistEdit[] }) {
  const [, setText] = useDraft<string>('message');
  const [, setTab] = useDraft<string>('settings tab');
  const { model } = useAgent().config;
  const examples = [
    t('Remind me in 20 minutes to stretch', '20 分钟后提醒我起来活动'),
    t('Remind me every Friday at 5pm to back up', '每周五下午 5 点提醒我备份'),
  ];
  return (
    <div className="transcript empty-transcript">
      <div>
        <EmptyState title={t('Ask a question or give an instruction', '提出问题或下达指令')}>
          <p>
            {t(
              'It can set reminders, search its memory and, if you agree, edit the checklist.',
              '它可以设置提醒、查找记忆，并在你同意后修改清单。',
            )}
          </p>
          <div className="actions">
            {examples.map((example) => (
              <Button key={example} onClick={() => setText(example)}>
                {example}
              </Button>
            ))}
          </div>
        </EmptyState>
        {!model.name && (
          <Note shape="waiting">
            <p>
              {t('With no model, it only sets reminders and syncs memory.', '未设置模型时，它只能设置提醒和同步记忆。')}{' '}
              <button
                className="link"
                onClick={() => {
                  setTab('model');
                  navigateTo('settings');
                }}
              >
                {t('Choose a model', '设置模型')}
              </button>
            </p>
          </Note>
        )}
        <ChecklistEditList edits={edits.filter(({ state }) => state === 'pending')} />
      </div>
    </div>
  );
}
