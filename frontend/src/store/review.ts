import { engine } from '../api';
import { getSelectedAgentId } from './intelligence';
import { useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

export const useGrants = () =>
  useEngineQuery({
    name: 'grants',
    topics: ['grants', 'beat'],
    queryFn: (agent) => engine.ListGrants({ agent, all: true }),
  });

export type GrantAction = 'approve' | 'approve_check' | 'approve_action' | 'revoke';

export const actOnGrant = (id: number, action: GrantAction) =>
  mutateAndInvalidate('grants', engine.ActOnGrant({ agent: getSelectedAgentId(), id, action }));

export const useAuditLog = (limit: number) =>
  useEngineQuery({
    name: 'auditLog',
    topics: ['grants', 'beat', 'memory', 'chat'],
    params: { limit },
    queryFn: (agent) => engine.ListAuditEntries({ agent, limit }),
  });

export const undoAuditEntry = (id: number) =>
  mutateAndInvalidate('grants', engine.UndoAuditEntry({ agent: getSelectedAgentId(), id }));

export const useProposals = (all: boolean) =>
  useEngineQuery({
    name: 'proposals',
    topics: ['proposals', 'checklist', 'beat'],
    params: { all },
    queryFn: (agent) => engine.ListProposals({ agent, all }),
  });

export const actOnProposal = (id: number, action: 'approve' | 'edit' | 'reject' | 'rollback', text?: string) =>
  mutateAndInvalidate('proposals', engine.ActOnProposal({ agent: getSelectedAgentId(), id, action, text }));

export const useReflectionStatus = () =>
  useEngineQuery({
    name: 'reflectionStatus',
    topics: ['proposals', 'beat', 'config'],
    queryFn: engine.GetReflectionStatus,
  });

export const runReflection = () => mutateAndInvalidate('proposals', engine.RunReflection(getSelectedAgentId()));
