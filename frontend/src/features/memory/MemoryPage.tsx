import { useState } from 'react';
import { t } from '../../i18n';
import { useMemoryStatus, type memoryapi } from '../../store';
import { Note, Page, QueryView, RadioGroup } from '../../ui';
import { OffersCard } from '../shared/OffersCard';
import { FileChanges } from './FileChanges';
import './memory.css';
import { MemorySettings } from './MemorySettings';
import { NoteBrowser } from './NoteBrowser';
import { SourcesCard } from './SourcesCard';
import { MemorySyncPanel } from './MemorySyncPanel';

const hasContent = (memory: memoryapi.Status) => memory.sources > 0 || memory.notes > 0;

export default function MemoryPage() {
  const status = useMemoryStatus();
  const [selectedTab, setSelectedTab] = useState<string>();
  const tab = selectedTab ?? (status.data && !hasContent(status.data) ? 'sources' : 'notes');
  const tabs = {
    notes: t('Notes', '笔记'),
    changes: t('Changes', '改动'),
    sources: t('Sources', '来源'),
    settings: t('Settings', '设置'),
  };
  const renderTab = (memory: memoryapi.Status) => (
    <>
      {memory.problem && <Note shape="failed">{memory.problem}</Note>}
      {tab !== 'settings' && hasContent(memory) && <MemorySyncPanel memory={memory} />}
      {tab === 'notes' && <OffersCard />}
      {tab === 'notes' && <NoteBrowser />}
      {tab === 'changes' && <FileChanges />}
      {tab === 'sources' && <SourcesCard onAdded={() => setSelectedTab('sources')} />}
      {tab === 'settings' && <MemorySettings settings={memory.settings} />}
    </>
  );
  return (
    <Page
      title={t('Memory', '记忆')}
      actions={<RadioGroup aria-label={t('View', '视图')} options={tabs} value={tab} onChange={setSelectedTab} />}
    >
      <QueryView query={status}>{renderTab}</QueryView>
    </Page>
  );
}
