package checklist

import (
	"errors"
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/parser/checklistfile"
	"systole/backend/platform/workspace"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/notification"
	"systole/backend/store"
)

// minAnchorWindow and the interval limit how far in the past the schedule of a new item can start.
const minAnchorWindow = time.Hour

// progressRecords holds each item's schedule state by item ID.
const progressRecords store.RecordKind[schedule.Progress] = "progress"

// Snapshot is an agent's checklist at one time.
type Snapshot struct {
	File   workspace.File
	Parsed checklistfile.Checklist
	// Items are Parsed.Items with their stored progress.
	Items []schedule.Item
	// ReadErr is why the file could not be read or parsed. Items is then empty.
	ReadErr error
	// QuietHours combines the windows from the settings, from the file and from a pause.
	QuietHours heartbeat.QuietHours
}

// LoadSnapshot reads the agent's checklist, and stores the schedule start of items that are new.
// The error is from the database; see Snapshot.ReadErr for the file.
func (s *Service) LoadSnapshot(agent store.Agent) (snapshot Snapshot, err error) {
	now := s.Now()
	cache := s.caches.GetOrCreate(agent.ID)
	snapshot.File, snapshot.Parsed, snapshot.ReadErr = cache.readAndParse(s.OpenWorkspace(agent.Config), now.In(agent.Config.GetLocation()))
	snapshot.QuietHours, err = s.combineQuietHours(agent.Config, snapshot.Parsed, now)
	if err != nil || len(snapshot.Parsed.Items) == 0 {
		return snapshot, err
	}
	since := estimateEditTime(agent, snapshot.File, now)
	var newItems []schedule.Item
	snapshot.Items, newItems, err = attachProgress(s.Store, agent.ID, snapshot.Parsed.Items, since, now)
	if err != nil || len(newItems) == 0 {
		return snapshot, err
	}
	// Progress is read again in the transaction, so that a concurrent writer's records are not overwritten.
	err = s.Store.RunInTransaction(func(tx *store.Store) (err error) {
		snapshot.Items, newItems, err = attachProgress(tx, agent.ID, snapshot.Parsed.Items, since, now)
		for i := 0; i < len(newItems) && err == nil; i++ {
			err = progressRecords.Put(tx, agent.ID, newItems[i].ID, newItems[i].Progress)
		}
		return err
	})
	return snapshot, err
}

// LoadQuietHours returns the QuietHours of the agent's snapshot.
func (s *Service) LoadQuietHours(agent store.Agent) (heartbeat.QuietHours, error) {
	snapshot, err := s.LoadSnapshot(agent)
	return snapshot.QuietHours, err
}

func (s *Service) combineQuietHours(config heartbeat.Config, parsed checklistfile.Checklist, now instant.Time) (heartbeat.QuietHours, error) {
	quietHours := config.GetQuietHours()
	if parsed.ActiveHours != nil && hasDefaultQuietHours(config) {
		quietHours = nil // The file's active hours replace the default, but not hours that the user chose.
	}
	if window := parsed.QuietHours; window != nil {
		zone := config.GetLocation()
		if window.Zone != "" {
			zone = instant.LoadZone(window.Zone)
		}
		quietHours = append(quietHours, heartbeat.QuietWindow{Start: window.StartMinute, End: window.EndMinute, Zone: zone})
	}
	pause, err := notification.GetPause(s.Store)
	if pause.Until > now {
		quietHours = append(quietHours, heartbeat.QuietWindow{PausedUntil: pause.Until})
	}
	return quietHours, err
}

func hasDefaultQuietHours(config heartbeat.Config) bool {
	defaults := heartbeat.NewDefaultConfig(locale.Locale{})
	defaults.Timezone = config.Timezone
	return slices.Equal(config.GetQuietHours(), defaults.GetQuietHours())
}

// estimateEditTime returns the best estimate of when a new item was written, from which its schedule counts.
func estimateEditTime(agent store.Agent, file workspace.File, now instant.Time) instant.Time {
	estimate := now.Add(-max(agent.Config.GetInterval(), minAnchorWindow))
	for _, lowerBound := range []instant.Time{agent.TimedItemsCheckedAt, instant.FromTime(file.ModifiedAt)} {
		if lowerBound <= now {
			estimate = max(estimate, lowerBound)
		}
	}
	return estimate
}

// attachProgress joins parsedItems with their stored progress. newItems are those whose progress was initialized and must be stored.
func attachProgress(db *store.Store, agentID string, parsedItems []checklistfile.Item, since, now instant.Time) (items, newItems []schedule.Item, err error) {
	progressByID, err := progressRecords.GetAll(db, agentID)
	items = make([]schedule.Item, len(parsedItems))
	for i, parsed := range parsedItems {
		items[i] = schedule.NewItem(parsed, progressByID[parsed.ID])
		if items[i].InitializeStart(since, now) {
			newItems = append(newItems, items[i])
		}
	}
	return items, newItems, err
}

// ReloadProgress returns a copy of the snapshot's items with their progress as it is in tx.
func (s Snapshot) ReloadProgress(tx *store.Store, agentID string) ([]schedule.Item, error) {
	progressByID, err := progressRecords.GetAll(tx, agentID)
	items := make([]schedule.Item, len(s.Items))
	for i, item := range s.Items {
		item.Progress = progressByID[item.ID]
		items[i] = item
	}
	return items, err
}

// NewScheduleContext returns the time, zone and beat number against which agent's items are scheduled.
func NewScheduleContext(agent store.Agent, now instant.Time) schedule.Context {
	return schedule.Context{Now: now, Zone: agent.Config.GetLocation(), BeatNumber: agent.BeatCount + 1, StartedAt: agent.StartedAt}
}

// HasOwnTimer reports whether item runs at its own time instead of on the next beat after it is due.
func HasOwnTimer(item schedule.Item) bool {
	return item.Schedule.HasExplicitTime() || item.IsReminder()
}

// FindNextTimedRun returns when an item with a clock time next needs a beat. An occurrence that a
// beat has already attempted is left to the regular beats, so a failing model cannot make the timer spin.
func (s Snapshot) FindNextTimedRun(agent store.Agent, now instant.Time) (earliest instant.Time) {
	scheduleContext := NewScheduleContext(agent, now)
	for _, item := range s.Items {
		if !item.Schedule.HasExplicitTime() || item.IsReminder() {
			continue
		}
		dueAt := item.FindNextDueTime(scheduleContext)
		if dueAt.IsReached(agent.TimedItemsCheckedAt) {
			dueAt = item.FindOccurrenceAfter(agent.TimedItemsCheckedAt, scheduleContext)
		}
		earliest = instant.FindEarliest(earliest, dueAt)
	}
	return earliest
}

// FindNextReminder returns when the checklist's next reminder is due.
func (s Snapshot) FindNextReminder(agent store.Agent, now instant.Time) (earliest instant.Time) {
	for _, item := range s.Items {
		if item.IsReminder() {
			earliest = instant.FindEarliest(earliest, item.FindNextDueTime(NewScheduleContext(agent, now)))
		}
	}
	return earliest
}

// RescheduleAfterPause restores the reminders that were skipped beyond newEnd, for a pause that now ends then.
func RescheduleAfterPause(tx *store.Store, agentID string, newEnd instant.Time) error {
	progressByID, err := progressRecords.GetAll(tx, agentID)
	for itemID, progress := range progressByID {
		if progress.LastRunAt > newEnd {
			progress.LastRunAt = newEnd
			err = errors.Join(err, progressRecords.Put(tx, agentID, itemID, progress))
		}
	}
	return err
}
