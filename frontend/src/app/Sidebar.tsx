import { useEffect } from 'react';
import { t } from '../i18n';
import {
  navigateTo,
  openSetup,
  toastOnError,
  useAgent,
  useGrants,
  useIntelligenceStore,
  useProposals,
  useView,
} from '../store';
import { Button, Icon, Select } from '../ui';
import { listPages } from './pages';

const MAX_BADGE_COUNT = 99;

/** Binds Ctrl+1 to Ctrl+8 (or Cmd) to the pages, in sidebar order. */
function usePageShortcuts() {
  useEffect(() => {
    function handleKeyDown(event: KeyboardEvent) {
      const page = listPages()[Number(event.code.replace('Digit', '')) - 1];
      const hasShortcutModifier = (event.ctrlKey || event.metaKey) && !event.altKey;
      if (!page || !hasShortcutModifier) return;
      event.preventDefault();
      // Navigating would discard the input of an open dialog.
      if (!document.querySelector('dialog')) navigateTo(page.id);
    }
    addEventListener('keydown', handleKeyDown);
    return () => removeEventListener('keydown', handleKeyDown);
  }, []);
}

export function Sidebar() {
  usePageShortcuts();
  const currentPage = useView((state) => state.page);
  const reviewItems = [...(useGrants().data ?? []), ...(useProposals(false).data ?? [])];
  const badgeCounts: Record<string, number | undefined> = {
    dashboard: useAgent().status.open_alerts,
    review: reviewItems.filter(({ state }) => state === 'pending').length,
  };
  return (
    <aside className="sidebar">
      <p className="brand">
        <Icon name="pulse" />
        Systole
      </p>
      <nav aria-label={t('Pages', '页面')}>
        {listPages().map(({ id, icon, title }, i) => (
          <button
            key={id}
            title={`Ctrl+${i + 1}`}
            aria-current={id === currentPage && 'page'}
            onClick={() => navigateTo(id)}
          >
            <Icon name={icon} />
            {title}
            {!!badgeCounts[id] && <b>{badgeCounts[id] > MAX_BADGE_COUNT ? `${MAX_BADGE_COUNT}+` : badgeCounts[id]}</b>}
          </button>
        ))}
      </nav>
      <AgentSwitcher />
    </aside>
  );
}

function AgentSwitcher() {
  const { agents, agentId, selectAgent } = useIntelligenceStore();
  const options = (agents ?? []).map(({ agent, open_alerts }) => [
    agent,
    open_alerts > 0 && agent !== agentId ? `${agent} (${open_alerts})` : agent,
  ]);
  return (
    <div className="agent-switcher">
      <label className="hint" htmlFor="agent">
        {t('Agent', '智能体')}
      </label>
      <Select
        id="agent"
        value={agentId}
        options={Object.fromEntries(options)}
        onChange={(id) => toastOnError(selectAgent(id))}
      />
      <Button variant="ghost" icon="plus" onClick={openSetup}>
        {t('New agent', '新建智能体')}
      </Button>
    </div>
  );
}
