import { useState } from 'react';
import { formatCount, formatDateTime, getEnumLabel, t } from '../../i18n';
import { actOnProposal, toastOnError, type reflectionapi } from '../../store';
import {
  Button,
  Diff,
  Disclosure,
  Metadata,
  Note,
  Row,
  RowActions,
  StatusIcon,
  TextAreaField,
  type StatusShape,
} from '../../ui';
import { FormDialog } from '../shared/FormDialog';

const proposalShapes: Record<string, StatusShape> = { pending: 'problem', applied: 'ok' };

export const isUndecided = ({ state }: reflectionapi.Proposal) => state === 'pending' || state === 'stale';

export function ProposalRow({ proposal }: { proposal: reflectionapi.Proposal }) {
  const { id, file, state, reason, edited, decided_at, proposed_at } = proposal;
  const rollbackButton = state === 'applied' && (
    <Button onClick={() => toastOnError(actOnProposal(id, 'rollback'))}>{t('Roll back', '回滚')}</Button>
  );
  return (
    <Row icon={<StatusIcon shape={proposalShapes[state] ?? 'off'} />} actions={rollbackButton}>
      <h3 className="prose">{reason}</h3>
      <Metadata
        parts={[
          file,
          getEnumLabel('ProposalState', state),
          edited && t('Edited by you', '你修改过'),
          formatDateTime(decided_at ?? proposed_at),
        ]}
      />
      {isUndecided(proposal) ? (
        <>
          <ProposalEvidence {...proposal} />
          <ProposalActions proposal={proposal} />
        </>
      ) : (
        <Disclosure title={t('The change and its evidence', '改动与依据')}>
          <ProposalEvidence {...proposal} />
        </Disclosure>
      )}
    </Row>
  );
}

const ProposalEvidence = ({ diff, quotes, dismissals }: reflectionapi.Proposal) => (
  <div className="proposal-evidence">
    <Diff lines={diff} />
    {quotes.map(({ text, times, said_at }, i) => (
      <blockquote key={i}>
        <p className="prose">{text}</p>
        <Metadata
          parts={[
            t(`You said it ${formatCount(times, 'time')}`, `你说过 ${times} 次`),
            said_at && formatDateTime(said_at),
          ]}
        />
      </blockquote>
    ))}
    {dismissals.map(({ item, times }, i) => (
      <blockquote key={i}>
        <p className="prose">{item}</p>
        <Metadata
          parts={[t(`You dismissed its alerts ${formatCount(times, 'time')}`, `它的提醒被你忽略过 ${times} 次`)]}
        />
      </blockquote>
    ))}
  </div>
);

function ProposalActions({ proposal: { id, state, file, text } }: { proposal: reflectionapi.Proposal }) {
  const [editedText, setEditedText] = useState<string>();
  return (
    <>
      {state === 'stale' && (
        <Note shape="waiting">
          {t(
            `${file} has changed, so this proposal can no longer be applied.`,
            `${file} 之后有过改动，此提案已无法应用。`,
          )}
        </Note>
      )}
      <RowActions>
        {state === 'pending' && (
          <>
            <Button variant="primary" onClick={() => toastOnError(actOnProposal(id, 'approve'))}>
              {t('Approve', '批准')}
            </Button>
            <Button onClick={() => setEditedText(text)}>{t('Edit', '编辑')}</Button>
          </>
        )}
        <Button
          variant="ghost"
          title={t('It will not be proposed again', '以后不会再提')}
          onClick={() => toastOnError(actOnProposal(id, 'reject'))}
        >
          {t('Reject', '拒绝')}
        </Button>
      </RowActions>
      {editedText !== undefined && (
        <FormDialog
          title={t('Edit the proposal', '编辑提案')}
          submitLabel={t('Save', '保存')}
          onSubmit={() => actOnProposal(id, 'edit', editedText)}
          onClose={() => setEditedText(undefined)}
        >
          <TextAreaField
            label={t(`Text to write to ${file}`, `要写入 ${file} 的内容`)}
            hint={t('Nothing is written until you approve it.', '批准之后才会写入。')}
            value={editedText}
            onChange={setEditedText}
          />
        </FormDialog>
      )}
    </>
  );
}
