package store

import (
	"systole/backend/api/reflectionapi"
	"systole/backend/base/apperror"
)

// proposalQuery derives a proposal's state from the file change history. An applied proposal becomes
// rolled_back when any command undoes its file change. If a later undo restores the proposal's text,
// the state is applied again and change_id refers to that undo, so that a rollback reverts it.
const proposalQuery = `SELECT id, agent_id, workspace, file, version, edited, coalesce(redo_id, change_id) AS change_id, proposed_at, decided_at, reason, text, replaces, diff, quotes, dismissals,
	iif(redo_id, 'applied', iif(undone, 'rolled_back', state)) AS state
	FROM (SELECT p.*, original.undone, (SELECT max(c.id) FROM file_changes c
		WHERE original.undone AND c.workspace = original.workspace AND c.reason = 'undo' AND c.path = original.path AND c.id > original.id AND NOT c.undone AND (
			instr(replace(c.new_text, char(13), ''), p.text) AND NOT instr(replace(c.old_text, char(13), ''), p.text) OR
			instr(c.old_text, p.replaces) AND NOT instr(c.new_text, p.replaces))) AS redo_id
		FROM proposals p LEFT JOIN file_changes original ON original.id = p.change_id) WHERE agent_id = ?`

// GetProposal returns the proposal id of agentID.
func (s *Store) GetProposal(agentID string, id int64) (reflectionapi.Proposal, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("there is no proposal %d", "没有编号为 %d 的提案", id)
	return queryRow[reflectionapi.Proposal](s, notFoundErr, proposalQuery+" AND id = ?", agentID, id)
}

// ListProposals returns up to limit proposals, newest first. Only pending ones are returned unless
// includeDecided is set.
func (s *Store) ListProposals(agentID string, includeDecided bool, limit int) ([]reflectionapi.Proposal, error) {
	return queryRows[reflectionapi.Proposal](s, proposalQuery+" AND (? OR state = 'pending') ORDER BY id DESC LIMIT ?", agentID, includeDecided, toSQLLimit(limit))
}

// SaveProposal inserts or replaces proposal.
func (s *Store) SaveProposal(proposal *reflectionapi.Proposal) error { return s.saveRow(proposal) }
