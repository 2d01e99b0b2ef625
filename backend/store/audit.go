package store

import (
	"systole/backend/api/grantapi"
	"systole/backend/base/apperror"
)

// SaveAuditEntry inserts or replaces entry in the audit log.
func (s *Store) SaveAuditEntry(entry *grantapi.AuditEntry) error { return s.saveRow(entry) }

// auditEntryQuery derives the undoable and undone columns. An entry is in effect while any of its parts
// (archived notes, file change, compaction) is, regardless of which command undid the other parts.
const auditEntryQuery = `SELECT *, NOT was_undone AND in_effect AS undoable, was_undone OR (NOT in_effect AND reverted) AS undone FROM (
	SELECT a.id, a.agent_id, a.timestamp, a.kind, a.target, a.mode, a.outcome, a.change_id, a.archived, a.compaction_id, a.undone AS was_undone,
		coalesce(a.archived LIKE '["%', 0) OR coalesce(NOT f.undone, NOT c.undone, 0) AS in_effect, coalesce(f.undone, c.undone, 0) AS reverted
	FROM audit_entries a LEFT JOIN file_changes f ON f.id = a.change_id LEFT JOIN compactions c ON c.id = a.compaction_id) WHERE agent_id = ?`

// ListAuditEntries returns up to limit audit entries, newest first.
func (s *Store) ListAuditEntries(agentID string, limit int) ([]grantapi.AuditEntry, error) {
	return queryRows[grantapi.AuditEntry](s, auditEntryQuery+" ORDER BY id DESC LIMIT ?", agentID, toSQLLimit(limit))
}

// GetAuditEntry returns the audit entry id of agentID.
func (s *Store) GetAuditEntry(agentID string, id int64) (grantapi.AuditEntry, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("the audit log has no entry %d", "审计日志中没有编号为 %d 的记录", id)
	return queryRow[grantapi.AuditEntry](s, notFoundErr, auditEntryQuery+" AND id = ?", agentID, id)
}

// ListUnfinishedAuditEntries returns the audit entries of agentID that have no recorded outcome.
func (s *Store) ListUnfinishedAuditEntries(agentID string) ([]grantapi.AuditEntry, error) {
	return queryRows[grantapi.AuditEntry](s, "SELECT * FROM audit_entries WHERE agent_id = ? AND outcome = 'unknown'", agentID)
}
