import { t } from '../../i18n';
import { useDraft } from '../../store';
import { Page, RadioGroup } from '../../ui';
import './checklist.css';
import { ChecklistEditor } from './ChecklistEditor';
import { Forecast } from './Forecast';
import { ParsedChecklist } from './ParsedChecklist';

export function ChecklistPage() {
  const [draft] = useDraft('checklist');
  const [tab = 'parsed', setTab] = useDraft<string>('checklist tab');
  const tabs = {
    parsed: t('Parsed', '解析结果'),
    edit: t('Edit', '编辑') + (draft ? ' •' : ''),
    forecast: t('Next 7 days', '未来 7 天'),
  };
  return (
    <Page
      title={t('Checklist', '清单')}
      actions={<RadioGroup aria-label={t('View', '视图')} options={tabs} value={tab} onChange={setTab} />}
    >
      {tab === 'parsed' && <ParsedChecklist onEdit={() => setTab('edit')} />}
      {tab === 'edit' && <ChecklistEditor />}
      {tab === 'forecast' && <Forecast />}
    </Page>
  );
}
