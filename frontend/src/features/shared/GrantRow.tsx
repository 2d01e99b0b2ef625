import { capitalizeSentence, formatDateTime, getEnumLabel, t } from '../../i18n';
import { actOnGrant, toastOnError, type GrantAction, type grantapi } from '../../store';
import { Button, Metadata, Row, StatusIcon, VerbatimText, type StatusShape } from '../../ui';

export const describeGrantModes = () =>
  t(
    'A check is read-only and can run on any beat. An action has side effects and runs only when due, at the autonomous level.',
    '“检查”是只读的，任意一次心跳都可以重复执行；“操作”会改变状态，只在自主级别且事项到期时执行。',
  );

const isReadOnlyKind = (kind: string) => kind === 'file' || kind === 'dir';

const isActionOnlyKind = (kind: string) => kind === 'autonomy' || kind === 'task';

/** Reports whether the grant can be approved in either check or action mode. */
export const hasModeChoice = ({ kind }: grantapi.Grant) => !isReadOnlyKind(kind) && !isActionOnlyKind(kind);

function formatGrantQuestion(kind: string) {
  if (isReadOnlyKind(kind))
    return t('Allow reading this path outside the workspace?', '允许读取工作区之外的这个路径吗？');
  if (kind === 'command' || kind === 'task') return t('Allow running this command?', '允许运行这条命令吗？');
  if (kind === 'url') return t('Allow fetching this URL?', '允许访问这个网址吗？');
  if (kind === 'mcp') return t('Allow using this tool?', '允许使用这个工具吗？');
  return t('Allow this action to run automatically from now on?', '允许以后自动执行此操作吗？');
}

const grantShapes: Record<string, StatusShape> = { pending: 'problem', approved: 'ok' };

export function GrantRow({ grant }: { grant: grantapi.Grant }) {
  const isPending = grant.state === 'pending';
  const isApproved = grant.state === 'approved';
  const isAutonomy = grant.kind === 'autonomy';
  const metadata = [
    !isPending && getEnumLabel('RefKind', grant.kind),
    isApproved && hasModeChoice(grant) && getEnumLabel('GrantMode', grant.mode),
    !isAutonomy && grant.item && t(`For “${grant.item}”`, `用于“${grant.item}”`),
    formatDateTime(grant.decided_at ?? grant.requested_at),
  ];
  return (
    <Row icon={<StatusIcon shape={grantShapes[grant.state] ?? 'off'} />} actions={<GrantActions grant={grant} />}>
      {isPending && <h3>{formatGrantQuestion(grant.kind)}</h3>}
      {isAutonomy ? (
        <p>{capitalizeSentence(grant.item) || getEnumLabel('Autonomy', grant.target)}</p>
      ) : (
        <VerbatimText text={grant.target} />
      )}
      <Metadata parts={metadata} />
    </Row>
  );
}

function GrantActions({ grant }: { grant: grantapi.Grant }) {
  const createHandler = (action: GrantAction) => () => toastOnError(actOnGrant(grant.id, action));
  if (grant.state === 'approved') return <Button onClick={createHandler('revoke')}>{t('Revoke', '收回')}</Button>;
  const isPending = grant.state === 'pending';
  const getVariant = (isRequestedMode: boolean) => (isPending && isRequestedMode ? 'primary' : 'secondary');
  return (
    <>
      {hasModeChoice(grant) ? (
        <>
          <Button variant={getVariant(grant.mode !== 'action')} onClick={createHandler('approve_check')}>
            {t('Allow as a check', '允许作为检查')}
          </Button>
          <Button variant={getVariant(grant.mode === 'action')} onClick={createHandler('approve_action')}>
            {t('Allow as an action', '允许作为操作')}
          </Button>
        </>
      ) : (
        <Button variant={getVariant(true)} onClick={createHandler('approve')}>
          {t('Allow', '允许')}
        </Button>
      )}
      {isPending && (
        <Button variant="ghost" onClick={createHandler('revoke')}>
          {t('Deny', '拒绝')}
        </Button>
      )}
    </>
  );
}
