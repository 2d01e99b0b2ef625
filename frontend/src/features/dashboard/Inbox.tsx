import { useEffect, useRef, useState } from 'react';
import { formatNumber, t } from '../../i18n';
import { navigateTo, useAlerts, useDraft, useGrants, useIntelligenceStore, useView, type heartbeat } from '../../store';
import { Button, Card, Disclosure, EmptyState, List, LoadMoreButton, Note, QueryView } from '../../ui';
import { describeGrantModes, GrantRow, hasModeChoice } from '../shared/GrantRow';
import { AlertRow } from './AlertRow';

const INITIAL_ALERT_LIMIT = 20;
const INITIAL_GRANT_COUNT = 3;

const renderAlerts = (alerts: heartbeat.Alert[]) => (
  <ul className="list">
    {alerts.map((alert) => (
      <AlertRow key={alert.id} alert={alert} />
    ))}
  </ul>
);

export function Inbox() {
  const pendingGrants = useGrants().data?.filter((grant) => grant.state === 'pending') ?? [];
  const highlightedId = useView((state) => state.alertId);
  const [limit, setLimit] = useState(INITIAL_ALERT_LIMIT);
  function renderInbox(allAlerts: heartbeat.Alert[]) {
    // Pending grants are listed directly, so the alert that announces them is hidden.
    const alerts = allAlerts.filter((alert) => alert.source !== 'grant' || pendingGrants.length === 0);
    const otherAlerts = alerts.filter((alert) => alert.id !== highlightedId);
    const openAlerts = otherAlerts.filter((alert) => alert.state === 'open');
    const inactiveAlerts = otherAlerts.filter((alert) => alert.state !== 'open');
    const inactiveCount = formatNumber(inactiveAlerts.length) + (allAlerts.length < limit ? '' : '+');
    const isEmpty = !highlightedId && pendingGrants.length === 0 && openAlerts.length === 0;
    return (
      <div className="inbox">
        {highlightedId > 0 && (
          <HighlightedAlert key={highlightedId}>
            {renderAlerts(alerts.filter((alert) => alert.id === highlightedId))}
            {!allAlerts.some((alert) => alert.id === highlightedId) && (
              <Note shape="ok">{t('That alert has been resolved.', '那条提醒已经处理过了。')}</Note>
            )}
          </HighlightedAlert>
        )}
        <List items={pendingGrants} initialCount={INITIAL_GRANT_COUNT}>
          {(grant) => <GrantRow key={grant.id} grant={grant} />}
        </List>
        {renderAlerts(openAlerts)}
        {isEmpty && <EmptyInbox />}
        {inactiveAlerts.length > 0 && (
          <Disclosure title={t(`Snoozed and acknowledged (${inactiveCount})`, `已推迟和已知悉（${inactiveCount}）`)}>
            {renderAlerts(inactiveAlerts)}
          </Disclosure>
        )}
        <LoadMoreButton count={allAlerts.length} limit={limit} onLimitChange={setLimit} />
      </div>
    );
  }
  return (
    <Card
      title={t('Needs attention', '需要你处理')}
      description={pendingGrants.some(hasModeChoice) && describeGrantModes()}
    >
      <QueryView query={useAlerts(limit, highlightedId)}>{renderInbox}</QueryView>
    </Card>
  );
}

/** Highlights and focuses the alert whose notification was clicked. */
function HighlightedAlert({ children }: { children: React.ReactNode }) {
  const containerRef = useRef<HTMLDivElement>(null);
  useEffect(() => {
    containerRef.current?.focus();
    containerRef.current?.scrollIntoView({ block: 'center' });
  }, []);
  return (
    <div ref={containerRef} className="highlighted-alert" tabIndex={-1} aria-current>
      {children}
    </div>
  );
}

function EmptyInbox() {
  const lastBeat = useIntelligenceStore((state) => state.heartbeatHistory[0]);
  const [, setTab] = useDraft<string>('checklist tab');
  const isChecklistEmpty = !lastBeat || lastBeat.gates.includes('empty_checklist');
  return (
    <EmptyState title={t('Nothing needs attention', '没有需要处理的事')}>
      <p>{t('Systole notifies you only when there is something new.', '有新情况时，Systole 才会通知你。')}</p>
      {isChecklistEmpty && (
        <Button
          onClick={() => {
            setTab('edit');
            navigateTo('checklist');
          }}
        >
          {t('Add checklist items', '添加清单事项')}
        </Button>
      )}
    </EmptyState>
  );
}
