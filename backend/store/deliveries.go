package store

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

// AddDeliveries enqueues deliveries. Each replaces any pending delivery of the same alert and channel.
func (s *Store) AddDeliveries(deliveries []heartbeat.Delivery) error {
	if len(deliveries) == 0 {
		return nil
	}
	return insertRows(s, deliveries)
}

// ListDueDeliveries returns the deliveries that are due at now, oldest first.
func (s *Store) ListDueDeliveries(agentID string, now instant.Time) ([]heartbeat.Delivery, error) {
	return queryRows[heartbeat.Delivery](s, "SELECT * FROM deliveries WHERE agent_id = ? AND due_at <= ? ORDER BY id", agentID, now)
}

// ListPendingDeliveries returns all queued deliveries on channel, oldest first.
func (s *Store) ListPendingDeliveries(agentID string, channel heartbeat.Channel) ([]heartbeat.Delivery, error) {
	return queryRows[heartbeat.Delivery](s, "SELECT * FROM deliveries WHERE agent_id = ? AND channel = ? ORDER BY id", agentID, channel)
}

// ListDueChannels returns the channels that have a delivery due at now.
func (s *Store) ListDueChannels(agentID string, now instant.Time) ([]heartbeat.Channel, error) {
	return queryRows[heartbeat.Channel](s, "SELECT DISTINCT channel FROM deliveries WHERE agent_id = ? AND due_at <= ?", agentID, now)
}

// ListAlertsForDeliveries returns the alert of each delivery, ordered by delivery ID.
func (s *Store) ListAlertsForDeliveries(deliveries []heartbeat.Delivery) ([]heartbeat.Alert, error) {
	return queryRows[heartbeat.Alert](s, `SELECT a.* FROM deliveries d JOIN alerts a ON a.id = d.alert_id
		WHERE d.id IN (SELECT value FROM json_each(?)) ORDER BY d.id`, encodeDeliveryIDs(deliveries))
}

// FindNextDeliveryTime returns the earliest due time of a delivery on a channel not in busyChannels, or 0.
func (s *Store) FindNextDeliveryTime(agentID string, busyChannels []string) (instant.Time, error) {
	return queryOrZero[instant.Time](s, `SELECT coalesce(min(due_at), 0) FROM deliveries
		WHERE agent_id = ? AND channel NOT IN (SELECT value FROM json_each(?) WHERE value NOT NULL)`, agentID, encodeJSONArray(busyChannels))
}

// MarkDelivered removes deliveries from the queue and sets the sent time of their alerts to now.
func (s *Store) MarkDelivered(deliveries []heartbeat.Delivery, now instant.Time) error {
	const fromSelectedDeliveries = " FROM deliveries WHERE id IN (SELECT value FROM json_each(?))"
	return s.RunInTransaction(func(tx *Store) error {
		if err := tx.execSQL("UPDATE alerts SET sent_at = ? WHERE id IN (SELECT alert_id"+fromSelectedDeliveries+")", now, encodeDeliveryIDs(deliveries)); err != nil {
			return err
		}
		return tx.execSQL("DELETE"+fromSelectedDeliveries, encodeDeliveryIDs(deliveries))
	})
}

// MarkDeliveriesDue makes every pending delivery of agentID on channel due at now.
func (s *Store) MarkDeliveriesDue(agentID string, channel heartbeat.Channel, now instant.Time) error {
	return s.execSQL("UPDATE deliveries SET due_at = ? WHERE agent_id = ? AND channel = ?", now, agentID, channel)
}

// MarkHeldWorkDue makes all pending deliveries, and all alerts held for quiet hours, due at now.
func (s *Store) MarkHeldWorkDue(agentID string, now instant.Time) error {
	return s.RunInTransaction(func(tx *Store) error {
		if err := tx.execSQL("UPDATE deliveries SET due_at = ? WHERE agent_id = ?", now, agentID); err != nil {
			return err
		}
		return tx.execSQL("UPDATE alerts SET release_at = ? WHERE agent_id = ? AND release_at > 0 AND held = ?", now, agentID, heartbeat.ReasonQuietHours)
	})
}

// PostponeDeliveries reschedules deliveries to dueAt and merges them into one notification group. A non-empty
// errorMessage is stored and counts as a failed attempt.
func (s *Store) PostponeDeliveries(deliveries []heartbeat.Delivery, dueAt instant.Time, errorMessage string) error {
	return s.execSQL(`UPDATE deliveries SET due_at = @until, bundle = 'late', attempts = attempts + (@cause <> ''),
		last_error = coalesce(nullif(@cause, ''), last_error) WHERE id IN (SELECT value FROM json_each(@ids))`,
		map[string]any{"until": dueAt, "cause": errorMessage, "ids": encodeDeliveryIDs(deliveries)})
}

// DeleteAlertDeliveries removes the pending deliveries of alertID.
func (s *Store) DeleteAlertDeliveries(alertID int64) error {
	return s.execSQL("DELETE FROM deliveries WHERE alert_id = ?", alertID)
}

// DeleteChannelDeliveries removes the pending deliveries of agentID on channel.
func (s *Store) DeleteChannelDeliveries(agentID string, channel heartbeat.Channel) error {
	return s.execSQL("DELETE FROM deliveries WHERE agent_id = ? AND channel = ?", agentID, channel)
}

// encodeDeliveryIDs returns the IDs of deliveries as a JSON array.
func encodeDeliveryIDs(deliveries []heartbeat.Delivery) string {
	ids := make([]int64, len(deliveries))
	for i, delivery := range deliveries {
		ids[i] = delivery.ID
	}
	return encodeJSONArray(ids)
}
