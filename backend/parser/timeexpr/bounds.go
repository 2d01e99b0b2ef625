package timeexpr

import (
	"time"

	"systole/backend/base/recurrence"
)

// normalizeBounds moves fields between a recurrence and its bounds, where word order assigned them
// incorrectly.
func (f *timeFields) normalizeBounds() {
	// "From 9am until 5pm" is a range of hours.
	if isClockOnlyBound(f.startBound) && isClockOnlyBound(f.endBound) {
		f.clocks = []clockTime{f.startBound.clocks[0], f.endBound.clocks[0]}
		f.isRange = true
		f.startBound, f.endBound = nil, nil
	}
	if f.startBound != nil && f.startBound.isRange {
		f.clocks = f.startBound.clocks
		f.isRange = true
		f.startBound = nil
	}
	f.startBound = f.takeTimeOfDay(f.startBound)
	f.endBound = f.takeTimeOfDay(f.endBound)
	if f.startBound == nil && f.hasAny(shiftField|offsetField|yearField) {
		f.convertDateToBounds()
	}
}

func isClockOnlyBound(bound *timeFields) bool {
	return bound != nil && bound.getMask()&^dayPartField == clockField
}

// takeTimeOfDay moves the time of day from bound to f if f needs one, as in "daily from tomorrow
// at 8". It returns the remaining bound, which is nil if that has no date. It does not modify bound.
func (f *timeFields) takeTimeOfDay(bound *timeFields) *timeFields {
	if bound == nil || f.interval.exact != 0 || f.hasAny(timeOfDayFields) {
		return bound
	}
	f.clocks, f.dayParts = bound.clocks, bound.dayParts
	if !bound.hasAny(dateFields) {
		return nil
	}
	remaining := *bound
	remaining.clocks, remaining.dayParts = nil, nil
	return &remaining
}

// convertDateToBounds makes the date in a recurrence its start. In "tomorrow every hour" and "daily
// next week", the date is also its end.
func (f *timeFields) convertDateToBounds() {
	f.startBound = &timeFields{shift: f.shift, offset: f.offset}
	if f.year != 0 {
		f.startBound.year = f.year
		f.startBound.months = f.months
		f.startBound.daysOfMonth = f.daysOfMonth
		if f.interval.months == 0 {
			f.months, f.daysOfMonth = nil, nil
		}
	}
	repeatsWithinDay := f.hasDayShift() && f.interval.exact != 0
	if f.endBound == nil && (f.shift.unit > recurrence.UnitDay || repeatsWithinDay) {
		f.endBound = f.startBound
	}
}

// applyBounds sets schedule.At and schedule.Until.
func (r resolver) applyBounds(schedule *recurrence.Schedule, fields timeFields) ErrorCause {
	location := r.resolveLocation(fields.zone)
	startTime := r.now
	if bound := fields.startBound; bound != nil && (r.isReminder || bound.hasAny(dateFields)) {
		var cause ErrorCause
		startTime, _, cause = r.resolveBound(*bound, fields.zone)
		if cause != "" {
			return cause
		}
		if schedule.Kind == recurrence.KindInterval && !bound.hasAny(timeOfDayFields) && bound.offset.exact == 0 {
			startTime = recurrence.ResolveWallTime(recurrence.ExtractDate(startTime), defaultSecondOfDay, location)
		}
		schedule.At = startTime
	}
	hasStep := schedule.Kind == recurrence.KindCalendar && schedule.Step > 1
	if hasStep && (r.isReminder || fields.startBound != nil) {
		schedule.At = r.findStepAnchor(*schedule, fields, startTime, location)
	}
	if fields.endBound != nil {
		_, endTime, cause := r.resolveBound(*fields.endBound, fields.zone)
		schedule.Until = endTime
		return cause
	}
	if r.isReminder {
		r.applyDuration(schedule, fields.duration, startTime, location)
	}
	return ""
}

// findStepAnchor returns the time that schedule.Step counts from: the first occurrence, ignoring
// Step, from startTime on. If fields specify no start, day or time ("every 3 days"), it is today.
func (r resolver) findStepAnchor(schedule recurrence.Schedule, fields timeFields, startTime time.Time, location *time.Location) time.Time {
	if !fields.hasAny(startBoundField | timeOfDayFields | dayOfMonthField | weekdayField) {
		return recurrence.ResolveWallTime(r.getToday(), schedule.MinutesOfDay[0]*60, location)
	}
	schedule.Step = 0
	anchor, _ := schedule.FindNextOccurrence(startTime.Add(-time.Nanosecond), location)
	return anchor
}

// applyDuration sets schedule.Until from a duration such as "for 2 hours" or "for 7 days". A
// duration of days counts from the first occurrence and excludes its own end.
func (r resolver) applyDuration(schedule *recurrence.Schedule, duration timeSpan, startTime time.Time, location *time.Location) {
	if duration.exact != 0 && schedule.Kind == recurrence.KindInterval {
		schedule.Until = duration.addToTime(startTime)
		return
	}
	if duration.getDuration() < recurrence.Day {
		return
	}
	if firstOccurrence, ok := schedule.FindNextOccurrence(r.now, location); ok {
		schedule.Until = duration.addToTime(firstOccurrence).Add(-time.Second)
	}
}

// resolveBound returns the first and the last instant of bound, which is an instant, a day or a longer period.
func (r resolver) resolveBound(bound timeFields, zone string) (startTime, endTime time.Time, cause ErrorCause) {
	bound.zone = zone
	if bound.hasAny(timeOfDayFields) || bound.offset.exact != 0 {
		timestamps, cause := r.listTimestamps(bound)
		if cause != "" {
			return time.Time{}, time.Time{}, cause
		}
		return timestamps[0], timestamps[0], ""
	}
	dates := r.listCandidateDates(bound)
	if len(dates) == 0 {
		return time.Time{}, time.Time{}, CauseImpossible
	}
	firstDate := dates[0]
	var lastDate time.Time
	switch {
	case bound.specifiesDay():
		lastDate = firstDate
	case bound.hasAny(monthField):
		lastDate = recurrence.MakeDate(firstDate.Year(), firstDate.Month()+1, 0)
	default:
		_, lastDate = bound.computeDateRange(r.getToday())
	}
	location := r.resolveLocation(zone)
	return recurrence.ResolveWallTime(firstDate, 0, location), recurrence.ResolveWallTime(lastDate, secondsPerDay-1, location), ""
}
