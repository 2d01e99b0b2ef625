import { formatCount, formatDateTime, formatInlineDateTime, formatNumber, formatTokenCount, t } from '../../i18n';
import {
  cancelMemoryRun,
  cleanUpMemory,
  estimateMemory,
  refineMemory,
  syncMemory,
  toastOnError,
  useCommand,
  type memoryapi,
} from '../../store';
import { Button, Disclosure, ErrorNote, Metadata } from '../../ui';

async function estimateSyncCost() {
  const { conversations, tokens: tokenCount, days } = await estimateMemory();
  const tokenLabel = formatTokenCount(tokenCount);
  const summary = t(
    `About ${tokenLabel} for ${formatCount(conversations, 'conversation')}.`,
    `${conversations} 段对话约需 ${tokenLabel}。`,
  );
  return {
    summary: days > 1 ? summary + t(` That is ${days} days of the budget.`, `相当于 ${days} 天的预算。`) : summary,
  };
}

/** Displays the memory sync status, or the progress of the current run. */
export function MemorySyncPanel({ memory }: { memory: memoryapi.Status }) {
  const { pending, progress, last_sync: lastSync, next_refine: nextRefinement } = memory;
  const command = useCommand<{ summary: string }>();
  const statusText = command.data?.summary ?? (lastSync.at && `${formatDateTime(lastSync.at)} · ${lastSync.summary}`);
  return (
    <section className="card stack compact" aria-label={t('Progress', '进度')}>
      {progress.phase ? (
        <RunProgress {...progress} />
      ) : (
        <div className="row-main">
          <div className="row-body">
            <h3>
              {pending > 0
                ? t(`${formatCount(pending, 'conversation')} to sync`, `${formatNumber(pending)} 段对话待同步`)
                : t('Up to date', '已是最新')}
            </h3>
            {statusText && (
              <p className="hint" role="status">
                {statusText}
              </p>
            )}
            <Metadata
              parts={[
                !memory.model && t('With no model, notes are excerpts', '未设置模型，笔记仅为摘录'),
                memory.model &&
                  nextRefinement &&
                  t(
                    `Next refinement: ${formatInlineDateTime(nextRefinement)}`,
                    `下次提炼：${formatInlineDateTime(nextRefinement)}`,
                  ),
              ]}
            />
          </div>
          <div className="actions">
            {pending > 0 && memory.model && (
              <Button variant="ghost" onClick={() => command.run(estimateSyncCost)}>
                {t('Estimate the cost', '估算开销')}
              </Button>
            )}
            <Button
              variant="ghost"
              title={t(
                'Merges duplicate lines and archives old notes. You can undo it on the Review page.',
                '合并重复的行并归档旧笔记，可在“审核”中撤销。',
              )}
              disabled={command.isPending}
              onClick={() => command.run(cleanUpMemory)}
            >
              {t('Clean up', '整理')}
            </Button>
            <Button disabled={memory.notes === 0 || command.isPending} onClick={() => command.run(refineMemory)}>
              {t('Refine now', '立即提炼')}
            </Button>
            <Button
              variant="primary"
              disabled={memory.sources === 0 || command.isPending}
              onClick={() => command.run(syncMemory)}
            >
              {t('Sync now', '立即同步')}
            </Button>
          </div>
        </div>
      )}
      <ErrorNote error={command.error} />
      {lastSync.problems.length > 0 && (
        <Disclosure title={t('Read errors', '未能读取的内容')}>
          <pre>{lastSync.problems.join('\n')}</pre>
        </Disclosure>
      )}
    </section>
  );
}

function RunProgress({ phase, done, total, tokens: usedTokens }: memoryapi.Progress) {
  const phaseLabel =
    phase === 'refine' ? t('Refining MEMORY.md', '正在提炼 MEMORY.md') : t('Reading conversations', '正在整理对话');
  return (
    <div className="row-main">
      <div className="row-body">
        <h3>{phaseLabel}</h3>
        <progress aria-label={phaseLabel} max={Math.max(total, 1)} value={done} />
        <Metadata parts={[total > 0 && `${done} / ${total}`, formatTokenCount(usedTokens)]} />
      </div>
      <Button onClick={() => toastOnError(cancelMemoryRun())}>{t('Cancel', '取消')}</Button>
    </div>
  );
}
