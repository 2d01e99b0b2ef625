import { t } from '../../i18n';
import { useGrants, type grantapi } from '../../store';
import { Card, Disclosure, List, Page, QueryView } from '../../ui';
import { describeGrantModes, GrantRow } from '../shared/GrantRow';
import { AuditLog } from './AuditLog';
import { ProposalsCard } from './ProposalsCard';
import './review.css';

export const ReviewPage = () => (
  <Page
    title={t('Review', '审核')}
    description={t(
      'No command runs, and your assistant does not change, unless you allowed it.',
      '未经你允许，不会运行任何命令，也不会改变助手的设定。',
    )}
  >
    <ProposalsCard />
    <Card title={t('Permissions', '授权')} description={describeGrantModes()}>
      <QueryView query={useGrants()}>{(grants) => <GrantList grants={grants} />}</QueryView>
    </Card>
    <AuditLog />
  </Page>
);

function GrantList({ grants }: { grants: grantapi.Grant[] }) {
  const filterByState = (state: string) => grants.filter((grant) => grant.state === state);
  const renderRows = (items: grantapi.Grant[]) => (
    <List items={items}>{(grant) => <GrantRow key={grant.id} grant={grant} />}</List>
  );
  const revoked = filterByState('revoked');
  if (grants.length === 0) {
    return (
      <p className="hint">
        {t(
          'No permission requests yet. When an item needs to run a command or fetch a URL, the request appears here.',
          '还没有授权请求。当某个事项需要运行命令或访问网址时，请求会出现在这里。',
        )}
      </p>
    );
  }
  return (
    <>
      {renderRows([...filterByState('pending'), ...filterByState('approved')])}
      {revoked.length > 0 && (
        <Disclosure title={t(`Denied or revoked (${revoked.length})`, `已拒绝或收回（${revoked.length}）`)}>
          {renderRows(revoked)}
        </Disclosure>
      )}
    </>
  );
}
