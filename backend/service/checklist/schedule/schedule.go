// Package schedule computes when each checklist item is due. It performs no I/O.
package schedule

import (
	"cmp"
	"slices"
	"time"

	"systole/backend/base/instant"
	"systole/backend/base/recurrence"
	"systole/backend/parser/checklistfile"
)

const (
	// maxClockSkew is how far in the future stored progress may be before it is discarded.
	maxClockSkew = 24 * time.Hour
	// earlyBeatTolerance is how long before its due time a beat may run an interval item.
	earlyBeatTolerance = 30 * time.Second
)

// Progress is the stored state of an item that has its own schedule.
type Progress struct {
	// Since is the baseline: only occurrences after it count.
	Since       instant.Time `json:"since"`
	LastRunAt   instant.Time `json:"ran_at"`
	LastRunBeat int          `json:"ran_beat,omitempty"`
	// Date is a one-time schedule as first parsed, because "tomorrow" or "March 12" resolves differently later.
	Date *recurrence.Schedule `json:"date,omitempty"`
	// Override is a schedule set by the user, which replaces the one parsed from the file.
	Override *recurrence.Schedule `json:"correction,omitempty"`
}

// Context is the clock and beat state of an agent.
type Context struct {
	Now  instant.Time
	Zone *time.Location
	// BeatNumber is the number of the running beat, or of the next one if none is running.
	BeatNumber int
	// StartedAt is when the agent was started. Occurrences from while it was stopped are skipped.
	StartedAt instant.Time
}

// Item is a checklist item with its progress. Its Schedule is the effective schedule.
type Item struct {
	checklistfile.Item
	Progress
}

// NewItem combines item with progress, whose Override or Date replaces the parsed schedule.
func NewItem(item checklistfile.Item, progress Progress) Item {
	if storedSchedule := cmp.Or(progress.Override, progress.Date); storedSchedule != nil {
		item.Schedule = *storedSchedule
	}
	return Item{Item: item, Progress: progress}
}

// InitializeStart sets the baseline to since and returns true if item is new, or if its progress is more than
// maxClockSkew after now because the clock was set back.
func (item *Item) InitializeStart(since, now instant.Time) bool {
	hasValidBaseline := item.Since != 0 && max(item.Since, item.LastRunAt) <= now.Add(maxClockSkew)
	if item.RunsEveryBeat() || hasValidBaseline {
		return false
	}
	item.Since = since
	item.LastRunAt = 0
	if item.Schedule.Kind == recurrence.KindOnce && item.Override == nil {
		item.Date = new(item.Schedule)
	}
	return true
}

// RunsEveryBeat reports whether the item has no schedule of its own.
func (item Item) RunsEveryBeat() bool { return item.Schedule.Kind == recurrence.KindEachBeat }

// IsReminder reports whether item is a scheduled reminder, which is sent verbatim without a model request.
func (item Item) IsReminder() bool {
	return item.Kind == checklistfile.KindReminder && item.isScheduledWithoutProbe()
}

// AlwaysNotifies reports whether item produces a notification each time that it is due.
func (item Item) AlwaysNotifies() bool {
	isReportOrReminder := item.Kind == checklistfile.KindReport || item.Kind == checklistfile.KindReminder
	return isReportOrReminder && item.isScheduledWithoutProbe()
}

func (item Item) isScheduledWithoutProbe() bool { return !item.RunsEveryBeat() && item.Probe == nil }

// IsPerOccurrence reports whether each run of item is an independent occurrence, as opposed to a
// re-evaluation of an ongoing condition.
func (item Item) IsPerOccurrence() bool {
	isScheduledMaintenance := item.Kind == checklistfile.KindMaintenance && !item.RunsEveryBeat()
	if item.AlwaysNotifies() || isScheduledMaintenance {
		return true
	}
	if item.Schedule.Kind == recurrence.KindCalendar {
		// "Every 30 minutes on weekdays" is stored as a calendar schedule but behaves as an interval.
		isRestrictedInterval := item.Schedule.UsesDefaultTime && len(item.Schedule.MinutesOfDay) > 1
		return !isRestrictedInterval
	}
	return item.Schedule.Kind == recurrence.KindOnce
}

// FindNextDueTime returns the next wall-clock due time of item, which may be in the past. It returns 0
// if item is scheduled by beat count or has no remaining occurrence.
func (item Item) FindNextDueTime(scheduleContext Context) instant.Time {
	now := scheduleContext.Now
	if item.RunsEveryBeat() || item.Schedule.Kind == recurrence.KindBeats {
		return 0
	}
	hasRun := item.LastRunAt != 0
	if !hasRun && item.shouldRunImmediately(now) {
		return min(item.Since, now)
	}
	after := cmp.Or(item.LastRunAt, item.Since)
	skipsWhileStopped := item.Schedule.HasExplicitTime() || item.IsReminder()
	if skipsWhileStopped && scheduleContext.StartedAt <= now {
		after = max(after, scheduleContext.StartedAt)
	}
	if hasRun && item.runsOncePerDayAtDefaultTime() {
		// A run at any hour counts as that day's run.
		after = computeEndOfDay(after, scheduleContext.Zone)
	}
	return item.FindOccurrenceAfter(after, scheduleContext)
}

// shouldRunImmediately reports whether a new item runs without waiting for its first occurrence. Users
// expect this of "every 4 hours" and of "daily" checks.
func (item Item) shouldRunImmediately(now instant.Time) bool {
	if item.IsReminder() || !item.isWithinDateRange(now) {
		return false
	}
	schedule := item.Schedule
	hasDayFilter := len(schedule.Weekdays)+len(schedule.DaysOfMonth)+len(schedule.Months) > 0
	isDaily := item.runsOncePerDayAtDefaultTime() && !hasDayFilter
	isDailyCheck := isDaily && item.Kind == checklistfile.KindCheck
	return schedule.Kind == recurrence.KindInterval || isDailyCheck
}

func (item Item) isWithinDateRange(now instant.Time) bool {
	hasStarted := instant.FromTime(item.Schedule.At) <= now
	hasEnded := !item.Schedule.Until.IsZero() && now > instant.FromTime(item.Schedule.Until)
	return hasStarted && !hasEnded
}

// runsOncePerDayAtDefaultTime reports whether the schedule names days but no time, as "daily" does.
func (item Item) runsOncePerDayAtDefaultTime() bool {
	schedule := item.Schedule
	return schedule.Kind == recurrence.KindCalendar && schedule.UsesDefaultTime && len(schedule.MinutesOfDay) == 1
}

// computeEndOfDay returns the last millisecond of the day in zone that contains timestamp.
func computeEndOfDay(timestamp instant.Time, zone *time.Location) instant.Time {
	year, month, day := timestamp.In(zone).Date()
	nextMidnight := time.Date(year, month, day+1, 0, 0, 0, 0, zone)
	return instant.FromTime(nextMidnight).Add(-time.Millisecond)
}

// FindOccurrenceAfter returns the first occurrence of item strictly after the given time, or 0.
func (item Item) FindOccurrenceAfter(after instant.Time, scheduleContext Context) instant.Time {
	occurrence, _ := item.Schedule.FindNextOccurrence(after.In(scheduleContext.Zone), scheduleContext.Zone)
	return item.moveIntoActiveWindow(instant.FromTime(occurrence), scheduleContext.Zone)
}

// FindDueTime returns the occurrence of item that is due, or 0 if none is. If several were missed, it
// returns the latest.
func (item Item) FindDueTime(scheduleContext Context) instant.Time {
	now := scheduleContext.Now
	if !item.IsReminder() && item.findInactiveEnd(now, scheduleContext.Zone) != 0 {
		return 0
	}
	if item.RunsEveryBeat() || item.isDueByBeatCount(scheduleContext.BeatNumber) {
		return now
	}
	if item.Schedule.Kind == recurrence.KindInterval && !item.IsReminder() {
		// Interval items run only on beats. Without a tolerance, a slightly early beat would delay the
		// item until the following beat.
		tolerance := min(earlyBeatTolerance, item.Schedule.Interval/2)
		if item.FindNextDueTime(scheduleContext).IsReached(now.Add(tolerance)) {
			return now
		}
		return 0
	}
	occurrences := item.ListElapsedOccurrences(scheduleContext)
	if len(occurrences) == 0 {
		return 0
	}
	return slices.Max(occurrences)
}

func (item Item) isDueByBeatCount(beatNumber int) bool {
	if item.Schedule.Kind != recurrence.KindBeats {
		return false
	}
	return item.LastRunAt == 0 || beatNumber-item.LastRunBeat >= item.Schedule.BeatCount
}

// ListElapsedOccurrences returns the occurrences of item since its last run, oldest first.
func (item Item) ListElapsedOccurrences(scheduleContext Context) []instant.Time {
	var occurrences []instant.Time
	occurrence := item.FindNextDueTime(scheduleContext)
	for occurrence.IsReached(scheduleContext.Now) {
		occurrences = append(occurrences, occurrence)
		occurrence = item.FindOccurrenceAfter(occurrence, scheduleContext)
	}
	return occurrences
}

// RecordRun records that the item ran at the time and beat number of scheduleContext.
func (p *Progress) RecordRun(scheduleContext Context) {
	p.LastRunAt = scheduleContext.Now
	p.LastRunBeat = scheduleContext.BeatNumber
}
