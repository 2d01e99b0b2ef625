import { useState } from 'react';
import { t } from '../../i18n';
import { useHistory } from '../../store';
import { EmptyState, ErrorNote, Input, LoadingIndicator, Page, RadioGroup } from '../../ui';
import './history.css';
import { Timeline } from './Timeline';

export default function HistoryPage() {
  const [filter, setFilter] = useState('');
  const [search, setSearch] = useState('');
  const { beats, error, loadNextPage } = useHistory(filter, search.trim());
  const isFiltered = filter !== '' || search.trim() !== '';
  const filters = {
    '': t('All', '全部'),
    alerts: t('Alerted', '有提醒'),
    failed: t('Failed', '失败'),
    model: t('Called the model', '调用了模型'),
  };
  const actions = (
    <>
      <RadioGroup aria-label={t('Filter', '筛选')} options={filters} value={filter} onChange={setFilter} />
      <Input
        type="search"
        aria-label={t('Search', '搜索')}
        placeholder={t('Search', '搜索')}
        value={search}
        onChange={setSearch}
      />
    </>
  );
  return (
    <div className="history">
      <Page title={t('History', '历史')} actions={actions}>
        <ErrorNote error={error} />
        {!beats && !error && <LoadingIndicator />}
        {beats?.length === 0 && (
          <EmptyState
            title={isFiltered ? t('No matching beats', '没有符合条件的心跳') : t('No beats yet', '还没有心跳')}
          >
            <p>
              {t(
                'Every beat is recorded here, with the reason that it did or did not send a notification.',
                '每次心跳都会记录在这里，并说明发送或未发送通知的原因。',
              )}
            </p>
          </EmptyState>
        )}
        {!!beats?.length && (
          <Timeline
            key={`${filter}/${search}`}
            beats={beats}
            shouldCollapse={!isFiltered}
            loadNextPage={loadNextPage}
          />
        )}
      </Page>
    </div>
  );
}
