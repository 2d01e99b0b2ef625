package refine

import (
	"cmp"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/recurrence"
	"systole/backend/service/memory/config"
)

// FindNextRunTime returns the next scheduled refinement, or 0 if there is none. It counts from the
// last refinement, or else from the first sync, so a missed refinement is due immediately.
func (r Refiner) FindNextRunTime(snapshot config.Snapshot) instant.Time {
	lastRunAt := min(cmp.Or(snapshot.StateFile.LastRefineAt, snapshot.SyncState.StartedAt), r.Files.Now())
	if lastRunAt == 0 || !snapshot.Settings.Enabled || r.Model == nil {
		return 0
	}
	schedule := config.ConvertRefineSchedule(snapshot.Settings.RefineSchedule)
	if schedule.Kind == recurrence.KindInterval {
		return lastRunAt.Add(schedule.Interval)
	}
	location := r.Files.GetLocation()
	nextRunAt, _ := schedule.FindNextOccurrence(lastRunAt.In(location), location)
	return instant.FromTime(nextRunAt)
}

// isScheduledNow returns false if the settings or state cannot be loaded.
func (r Refiner) isScheduledNow() bool {
	snapshot, err := config.LoadSnapshot(r.Files)
	return err == nil && r.FindNextRunTime(snapshot).IsReached(r.Files.Now())
}

// IsDue reports whether a refinement is scheduled now and is not in backoff.
func (r Refiner) IsDue() bool {
	if !r.isScheduledNow() {
		return false
	}
	failure, err := r.loadFailure()
	return err == nil && (r.IsManual || !failure.IsInBackoff(r.Files.Now()))
}

// CheckLastRun returns the error of the last refinement if it failed and refinement is still scheduled.
func (r Refiner) CheckLastRun() error {
	failure, err := r.loadFailure()
	if err != nil || failure.RunCount == 0 || !r.isScheduledNow() {
		return err
	}
	return apperror.CodeFailed.Errorf("MEMORY.md could not be refined: %[1]s", "无法提炼 MEMORY.md：%[2]s", failure.Message, failure.MessageZh)
}
