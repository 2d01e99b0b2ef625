package reflection

import (
	"errors"
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/parser/checklistfile"
	"systole/backend/store"
)

// A checklist item is evidence if its alerts were dismissed minDismissals times within dismissalWindow.
const (
	minDismissals   = 3
	dismissalWindow = 30 * 24 * time.Hour
)

// dismissalRecords contains, by checklist item ID, the times at which the user dismissed its alerts.
const dismissalRecords store.RecordKind[[]instant.Time] = "dismissals"

// dismissedItem is a checklist item whose alerts the user dismissed repeatedly.
type dismissedItem struct {
	checklistfile.Item
	dismissalCount int
}

// RecordDismissal counts action if it acknowledges or resolves an open alert of one checklist item.
// alert must have the state that it had before action.
func RecordDismissal(tx *store.Store, alert heartbeat.Alert, action string, now instant.Time) error {
	isSingleItemAlert := alert.Source == heartbeat.SourceChecklist && len(alert.Scope) == 1
	isDismissal := alert.State == heartbeat.AlertOpen && (action == "ack" || action == "resolve")
	if !isSingleItemAlert || !isDismissal {
		return nil
	}
	return dismissalRecords.Update(tx, alert.AgentID, alert.Scope[0], func(timestamps *[]instant.Time) {
		*timestamps = append(removeExpiredDismissals(*timestamps, now), now)
	})
}

func removeExpiredDismissals(timestamps []instant.Time, now instant.Time) []instant.Time {
	return slices.DeleteFunc(timestamps, func(dismissedAt instant.Time) bool { return now.Sub(dismissedAt) > dismissalWindow })
}

// listDismissedItems returns up to maxProposals items, and deletes expired records. It omits reports,
// which the user acknowledges after reading them.
func (r Reflector) listDismissedItems() ([]dismissedItem, error) {
	timestampsByItem, err := dismissalRecords.GetAll(r.Store, r.AgentID)
	countsByItem := map[string]int{}
	for itemID, timestamps := range timestampsByItem {
		countsByItem[itemID] = len(removeExpiredDismissals(timestamps, r.Now()))
		if countsByItem[itemID] == 0 {
			err = errors.Join(err, dismissalRecords.Delete(r.Store, r.AgentID, itemID))
		}
	}
	var items []dismissedItem
	for _, item := range r.ChecklistItems {
		count := countsByItem[item.ID]
		if count >= minDismissals && item.Kind != checklistfile.KindReport && len(items) < maxProposals {
			items = append(items, dismissedItem{Item: item, dismissalCount: count})
		}
	}
	return items, err
}
