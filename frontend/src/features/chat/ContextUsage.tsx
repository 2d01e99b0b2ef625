import { formatNumber, t } from '../../i18n';
import { compactConversation, toastOnError, undoCompaction, type chatapi } from '../../store';
import { Badge, Button } from '../../ui';

/** Displays the conversation's context window usage, with the compaction buttons. */
export function ContextUsage({ chat: { conversation, compaction, answering } }: { chat: chatapi.Chat }) {
  const { id, live, tokens, context_tokens: tokenLimit, near_limit } = conversation;
  if (!live) return null;
  return (
    <footer className="actions context-usage">
      <p className="metadata">
        {t(
          `Context: about ${formatNumber(tokens)} of ${formatNumber(tokenLimit)} tokens`,
          `上下文：约 ${formatNumber(tokens)} / ${formatNumber(tokenLimit)} token`,
        )}
      </p>
      {near_limit && <Badge shape="problem">{t('Nearly full', '即将用满')}</Badge>}
      <span />
      {compaction.id > 0 && (
        <Button variant="ghost" disabled={answering} onClick={() => toastOnError(undoCompaction(compaction.id))}>
          {t('Undo compaction', '撤销压缩')}
        </Button>
      )}
      <Button
        variant={near_limit ? 'secondary' : 'ghost'}
        title={t(
          'Saves the conversation to memory, then summarizes the older messages. The original messages are kept.',
          '先保存记忆，再把较早的消息换成摘要；原文全部保留。',
        )}
        disabled={answering}
        onClick={() => toastOnError(compactConversation(id))}
      >
        {t('Compact', '压缩')}
      </Button>
    </footer>
  );
}
