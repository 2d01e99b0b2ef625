import { Suspense, useEffect } from 'react';
import { SetupPage } from '../features/setup/SetupPage';
import { getLanguageTag, useLocale } from '../i18n';
import { useIntelligenceStore, useView } from '../store';
import './app.css';
import { ErrorBoundary } from './ErrorBoundary';
import { EngineStatusScreen } from './EngineStatusScreen';
import { listPages } from './pages';
import { Sidebar } from './Sidebar';
import { Toasts } from './Toasts';

export function App() {
  const { language } = useLocale();
  useEffect(() => {
    document.documentElement.lang = getLanguageTag();
  }, [language]);
  return (
    <>
      <AppContent />
      <Toasts />
    </>
  );
}

/** Focuses a newly mounted page so that Tab and Page Down work in it. The agent selector keeps its focus. */
function focusPage(main: HTMLElement | null) {
  if (!document.activeElement?.closest('main, select')) main?.focus();
}

function AppContent() {
  const phase = useIntelligenceStore((state) => state.link.phase);
  const agentId = useIntelligenceStore((state) => state.agentId);
  const { page, isSetupOpen: settingUp } = useView();
  if (phase !== 'up') return <EngineStatusScreen />;
  if (settingUp || !agentId) return <SetupPage />;
  const PageComponent = listPages().find(({ id }) => id === page)?.PageComponent;
  return (
    <div className="shell">
      <Sidebar />
      <main key={`${agentId}/${page}`} ref={focusPage} tabIndex={-1}>
        <ErrorBoundary>
          <Suspense>{PageComponent && <PageComponent />}</Suspense>
        </ErrorBoundary>
      </main>
    </div>
  );
}
