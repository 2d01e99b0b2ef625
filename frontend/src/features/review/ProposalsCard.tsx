import { formatInlineDateTime, t } from '../../i18n';
import { runReflection, useCommand, useProposals, useReflectionStatus, type reflectionapi } from '../../store';
import { Button, Card, Disclosure, ErrorNote, List, Metadata, Note, QueryView } from '../../ui';
import { isUndecided, ProposalRow } from './ProposalRow';

const INITIAL_PROPOSAL_COUNT = 10;

export function ProposalsCard() {
  const status = useReflectionStatus().data;
  const reflectCommand = useCommand<reflectionapi.Report>();
  return (
    <Card
      title={t('Proposals', '提案')}
      description={t(
        "Requests that you repeat become proposed changes to the assistant's instructions, with your messages as the evidence.",
        '你反复说过的话会变成修改助手设定的提案，并附上你的原话作为依据。',
      )}
      actions={
        <Button busy={reflectCommand.isPending || status?.running} onClick={() => reflectCommand.run(runReflection)}>
          {t('Reflect now', '立即反思')}
        </Button>
      }
    >
      <div className="stack compact">
        <ErrorNote error={reflectCommand.error} />
        {reflectCommand.data?.proposals.length === 0 && <Note shape="ok">{reflectCommand.data.summary}</Note>}
        {!reflectCommand.error && status?.problem && <Note shape="failed">{status.problem}</Note>}
        <QueryView query={useProposals(true)}>{(proposals) => <ProposalList proposals={proposals} />}</QueryView>
        {status && <ReflectionProgress {...status} />}
      </div>
    </Card>
  );
}

/** The latest decided proposal stays visible so that a mistake can be rolled back immediately. */
function ProposalList({ proposals }: { proposals: reflectionapi.Proposal[] }) {
  const getSortTime = (proposal: reflectionapi.Proposal) => Date.parse(proposal.decided_at ?? proposal.proposed_at);
  const decidedProposals = proposals
    .filter((proposal) => !isUndecided(proposal))
    .sort((a, b) => getSortTime(b) - getSortTime(a));
  const earlierProposals = decidedProposals.slice(1);
  const renderRows = (items: reflectionapi.Proposal[]) => (
    <List items={items} initialCount={INITIAL_PROPOSAL_COUNT}>
      {(proposal) => <ProposalRow key={proposal.id} proposal={proposal} />}
    </List>
  );
  if (proposals.length === 0) return null;
  return (
    <div>
      {renderRows([...proposals.filter(isUndecided), ...decidedProposals.slice(0, 1)])}
      {earlierProposals.length > 0 && (
        <Disclosure
          title={t(`Decided earlier (${earlierProposals.length})`, `更早的决定（${earlierProposals.length}）`)}
        >
          {renderRows(earlierProposals)}
        </Disclosure>
      )}
    </div>
  );
}

const ReflectionProgress = ({ last: lastReflection, conversations, after: threshold }: reflectionapi.Status) => (
  <Metadata
    parts={[
      lastReflection
        ? t(
            `Last reflected ${formatInlineDateTime(lastReflection)}`,
            `上次反思：${formatInlineDateTime(lastReflection)}`,
          )
        : t('Has not reflected yet', '还没有反思过'),
      threshold > 0
        ? t(
            `${conversations} of ${threshold} conversations toward the next reflection`,
            `已积累 ${conversations} 段对话，满 ${threshold} 段时反思`,
          )
        : t('Reflection runs only on request', '只在你要求时反思'),
    ]}
  />
);
