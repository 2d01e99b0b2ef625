package store

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

// GetAlert returns the alert id of agentID.
func (s *Store) GetAlert(agentID string, id int64) (heartbeat.Alert, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("there is no alert %d", "没有编号为 %d 的提醒", id)
	return queryRow[heartbeat.Alert](s, notFoundErr, "SELECT * FROM alerts WHERE id = ? AND agent_id = ?", id, agentID)
}

// ListAlerts returns up to limit alerts, newest first. Resolved alerts are omitted unless includeResolved is
// set.
func (s *Store) ListAlerts(agentID string, includeResolved bool, limit int) ([]heartbeat.Alert, error) {
	filter := " AND state <> 'resolved'"
	if includeResolved {
		filter = ""
	}
	return queryRows[heartbeat.Alert](s, "SELECT * FROM alerts WHERE agent_id = ?"+filter+" ORDER BY id DESC LIMIT ?", agentID, toSQLLimit(limit))
}

// CountOpenAlerts returns the number of alerts in the open state.
func (s *Store) CountOpenAlerts(agentID string) (int, error) {
	return queryOrZero[int](s, "SELECT count(*) FROM alerts WHERE agent_id = ? AND state <> 'resolved' AND state = 'open'", agentID)
}

// ListLiveAlerts returns all active or held alerts, plus the newest alert for each of keys, oldest first.
func (s *Store) ListLiveAlerts(agentID string, keys []string) ([]heartbeat.Alert, error) {
	return queryRows[heartbeat.Alert](s, `SELECT * FROM alerts WHERE id IN (
		SELECT id FROM alerts INDEXED BY alerts_live WHERE agent_id = ? AND (active OR held NOT IN ('', 'flood'))
		UNION ALL SELECT (SELECT max(id) FROM alerts WHERE key = k.value) FROM json_each(?) k) ORDER BY id`, agentID, encodeJSONArray(keys))
}

// ListUnresolvedAlerts returns the unresolved alerts of taskID if it is positive, and otherwise those from
// source.
func (s *Store) ListUnresolvedAlerts(agentID string, source heartbeat.Source, taskID int64) ([]heartbeat.Alert, error) {
	if taskID > 0 {
		return queryRows[heartbeat.Alert](s, "SELECT * FROM alerts WHERE task_id = ? AND task_id > 0 AND state <> 'resolved'", taskID)
	}
	return queryRows[heartbeat.Alert](s, "SELECT * FROM alerts WHERE agent_id = ? AND state <> 'resolved' AND source = ?", agentID, source)
}

// CountEvents returns the number of event alerts with a timestamp between from and to, inclusive.
func (s *Store) CountEvents(agentID string, from, to instant.Time) (int, error) {
	return queryOrZero[int](s, "SELECT count(*) FROM alerts WHERE agent_id = ? AND source = 'event' AND timestamp BETWEEN ? AND ?", agentID, from, to)
}

// SaveAlert inserts or replaces alert.
func (s *Store) SaveAlert(alert *heartbeat.Alert) error { return s.saveRow(alert) }

// FindLastAlertTime returns the timestamp of the newest alert with key, or 0.
func (s *Store) FindLastAlertTime(key string) (instant.Time, error) {
	return queryOrZero[instant.Time](s, "SELECT timestamp FROM alerts WHERE key = ? ORDER BY id DESC LIMIT 1", key)
}

// ListAlertsByPriority returns up to limit unresolved alerts in priority order: firstID, then open alerts, then
// high urgency, then newest.
func (s *Store) ListAlertsByPriority(agentID string, firstID int64, limit int) ([]heartbeat.Alert, error) {
	return queryRows[heartbeat.Alert](s, `SELECT * FROM alerts WHERE agent_id = ? AND state <> 'resolved'
		ORDER BY id = ? DESC, state = 'open' DESC, urgency = 'high' DESC, id DESC LIMIT ?`, agentID, firstID, toSQLLimit(limit))
}

// ListOpenAlerts returns up to limit open alerts, newest first.
func (s *Store) ListOpenAlerts(agentID string, limit int) ([]heartbeat.Alert, error) {
	return queryRows[heartbeat.Alert](s, "SELECT * FROM alerts WHERE agent_id = ? AND state <> 'resolved' AND state = 'open' ORDER BY id DESC LIMIT ?", agentID, toSQLLimit(limit))
}

// FilterOpenAlerts returns the alerts among ids that are still open, oldest first.
func (s *Store) FilterOpenAlerts(agentID string, ids []int64) ([]heartbeat.Alert, error) {
	return queryRows[heartbeat.Alert](s, `SELECT * FROM alerts WHERE id IN (SELECT value FROM json_each(?))
		AND +agent_id = ? AND state = 'open' ORDER BY id`, encodeJSONArray(ids), agentID)
}

// ListRequestAlerts returns the unresolved alerts that request a grant, a proposal review or a compaction,
// oldest first.
func (s *Store) ListRequestAlerts(agentID string) ([]heartbeat.Alert, error) {
	return queryRows[heartbeat.Alert](s, "SELECT * FROM alerts WHERE agent_id = ? AND state <> 'resolved' AND source IN (?, ?, ?) ORDER BY id",
		agentID, heartbeat.SourceGrant, heartbeat.SourceProposal, heartbeat.SourceContext)
}
