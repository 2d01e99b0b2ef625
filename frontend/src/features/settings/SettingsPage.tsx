import { flushSync } from 'react-dom';
import { t } from '../../i18n';
import { saveSettings, useAgent, useDraft, useIsPaired, useSettingsPreview } from '../../store';
import { Card, Page, RadioGroup } from '../../ui';
import { SettingsForm, useSettingsDraft } from '../shared/SettingsForm';
import { getTabLabels, listSections } from './sections';
import './settings.css';

export function SettingsPage() {
  const draft = useSettingsDraft('settings', useAgent().config);
  const preview = useSettingsPreview(draft.changes).data;
  const [selectedTab = 'schedule', setSelectedTab] = useDraft<string>('settings tab');
  const isPaired = useIsPaired();
  // With unsaved changes, every tab is mounted, because a failed save can have an invalid field on any tab.
  const mountedSections =
    Object.keys(draft.changes).length > 0 ? listSections() : listSections().filter(({ tab }) => tab === selectedTab);
  const selectTabOfField = (field: HTMLElement) =>
    flushSync(() => setSelectedTab(field.closest<HTMLElement>('[data-tab]')?.dataset.tab));
  return (
    <Page
      title={t('Settings', '设置')}
      actions={
        <RadioGroup
          aria-label={t('View', '视图')}
          options={getTabLabels()}
          value={selectedTab}
          onChange={setSelectedTab}
        />
      }
    >
      <SettingsForm
        draft={draft}
        validationErrors={preview?.problems}
        onSave={() => saveSettings(draft.changes)}
        onInvalidField={selectTabOfField}
      >
        {mountedSections
          .filter(({ isLocalOnly }) => !(isLocalOnly && isPaired))
          .map(({ tab, title, Fields }) => (
            <div key={title} data-tab={tab} hidden={tab !== selectedTab}>
              <Card title={title}>
                <div className="field-table">
                  <Fields />
                </div>
              </Card>
            </div>
          ))}
      </SettingsForm>
    </Page>
  );
}
