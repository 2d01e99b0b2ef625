package timeexpr

import (
	"slices"
	"time"

	"systole/backend/base/recurrence"
)

// resolver converts timeFields to a schedule, relative to now.
type resolver struct {
	now time.Time
	// isReminder is true for a request made at now. It is false for a line in a checklist file,
	// which must parse to the same schedule on any day.
	isReminder bool
	// hint is the day part that the task implies, such as partMorning for "wake me up".
	hint dayPart
}

func (r resolver) resolveSchedule(fields timeFields) (recurrence.Schedule, ErrorCause) {
	for _, group := range []*timeFields{&fields, fields.startBound, fields.endBound} {
		if group == nil {
			continue
		}
		if group.errorCause != "" {
			return recurrence.Schedule{}, group.errorCause
		}
		group.clocks = r.normalizeClocks(group)
	}
	if r.impliesRecurrence(&fields) {
		return r.resolveRecurring(fields)
	}
	isDateRange := fields.startBound != nil && fields.endBound != nil && fields.startBound.hasAny(dateFields)
	if isDateRange {
		return recurrence.Schedule{}, CauseConflict
	}
	// Without a recurrence, a bound is the time itself: "from tomorrow" means tomorrow.
	for _, bound := range []*timeFields{fields.startBound, fields.endBound} {
		if bound != nil && fields.findConflicts(bound) == 0 {
			fields.mergeFields(bound)
		}
	}
	return r.resolveOnce(fields)
}

// normalizeClocks returns a copy of fields.clocks with "same time" replaced by the current time.
// In a checklist file, a time such as 5:50 with no day part is on the 24-hour clock.
func (r resolver) normalizeClocks(fields *timeFields) []clockTime {
	defaultsTo24Hour := !r.isReminder && len(fields.dayParts) == 0 && !fields.isRange
	clocks := slices.Clone(fields.clocks)
	for i, clock := range clocks {
		switch {
		case clock.isCurrentTime:
			clocks[i] = clockTime{hour: r.now.Hour(), secondsPastHour: r.now.Minute() * 60, is24Hour: true}
		case defaultsTo24Hour && clock.hasColon && clock.dayPart == partNone:
			clocks[i].is24Hour = true
		}
	}
	return clocks
}

// impliesRecurrence reports whether fields repeat, explicitly or by implication: "Mon, Wed, Fri",
// "at 8 for 5 days", or a time or weekday without a date in a checklist file.
func (r resolver) impliesRecurrence(fields *timeFields) bool {
	if fields.isRecurring() {
		return true
	}
	if fields.hasAny(dateFields &^ weekdayField) {
		return false
	}
	lastsSeveralDays := fields.duration.days > 0 && fields.hasAny(timeOfDayFields)
	isChecklistTime := !r.isReminder && fields.startBound == nil && fields.hasAny(timeOfDayFields|weekdayField)
	return len(fields.weekdays) > 2 || lastsSeveralDays || isChecklistTime
}

// resolveLocation loads zone, or returns the location of now if zone is empty.
func (r resolver) resolveLocation(zone string) *time.Location {
	return recurrence.Schedule{Zone: zone}.ResolveLocation(r.now.Location())
}

// getToday returns the calendar date of now.
func (r resolver) getToday() time.Time { return recurrence.ExtractDate(r.now) }
