import { t } from '../../i18n';
import { useAgent } from '../../store';
import { Card } from '../../ui';
import { CheckResults } from '../shared/CheckResults';
import { QuickAddForm } from '../shared/QuickAddForm';
import './dashboard.css';
import { Inbox } from './Inbox';
import { StatusCard } from './StatusCard';
import { TokenUsageCard } from './TokenUsageCard';

/** Shows whether the heartbeat is running, when the next beat is due, and what needs attention. */
export function DashboardPage() {
  const { checks } = useAgent().status;
  return (
    <div className="page">
      <StatusCard />
      <div className="columns">
        <div className="stack">
          <QuickAddForm />
          <Inbox />
        </div>
        <div className="stack">
          <Card title={t('System checks', '系统检查')}>
            {checks.length > 0 ? (
              <CheckResults checks={checks} />
            ) : (
              <p className="hint">{t('They run with the first beat.', '第一次心跳时开始检查。')}</p>
            )}
          </Card>
          <TokenUsageCard />
        </div>
      </div>
    </div>
  );
}
