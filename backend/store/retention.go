package store

import "systole/backend/base/instant"

// PruneRule selects the routine rows of one table that retention may delete.
type PruneRule struct{ table, condition string }

// NewIdleBeatsRule selects the results of beats that sent or suppressed no alert, did not fail, and
// made no model request.
func NewIdleBeatsRule() PruneRule {
	return PruneRule{table: "results", condition: "NOT alerted AND NOT failed AND NOT asked AND words = ''"}
}

// NewPassedChecksRule selects the audit entries of successful read-only checks.
func NewPassedChecksRule() PruneRule {
	return PruneRule{table: "audit_entries", condition: "mode = 'check' AND (outcome = 'exit status 0' OR outcome GLOB 'ok *' OR outcome GLOB 'HTTP 2??')"}
}

const pruneBatchSize = 200

// PruneRows deletes one batch of rows that match rule, are older than cutoff and have an ID above afterID.
// It returns the last deleted ID, or 0 if no row matches. The search does not block writers.
func (s *Store) PruneRows(rule PruneRule, agentID string, cutoff instant.Time, afterID int64) (lastID int64, err error) {
	query := "SELECT id FROM " + rule.table + " WHERE agent_id = ? AND id > ? AND timestamp < ? AND " + rule.condition + " ORDER BY id LIMIT ?"
	ids, err := queryRows[int64](s, query, agentID, afterID, cutoff, pruneBatchSize)
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	err = s.execSQL("DELETE FROM "+rule.table+" WHERE id IN (SELECT value FROM json_each(?))", encodeJSONArray(ids))
	return ids[len(ids)-1], err
}
