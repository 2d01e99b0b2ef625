package timeexpr

import (
	"cmp"
	"time"

	"systole/backend/base/recurrence"
)

// timeFields is the content of a time expression, before it is resolved against the current time.
type timeFields struct {
	clocks []clockTime
	// isRange is true if the two clocks are the start and the end of a range.
	isRange  bool
	dayParts []dayPart
	// minuteOfHourPlusOne encodes "at 15 past each hour" as 16, so that zero means not set.
	minuteOfHourPlusOne int
	zone                string

	year           int
	months         []time.Month
	daysOfMonth    []int
	weekdays       []time.Weekday
	weekdayOrdinal int
	// shift selects a day, week, month or year relative to the current one: "tomorrow", "下周".
	shift         timeSpan
	excludesToday bool
	// offset is a delay: "in 2 hours".
	offset timeSpan
	// isOffsetFromNamedDay is true if offset starts at the specified day: "a week from Friday".
	isOffsetFromNamedDay bool
	// leadTime moves the result earlier: "10 minutes before".
	leadTime timeSpan
	// duration limits a recurrence: "for a week".
	duration timeSpan

	// isRepeating marks a recurrence that needs no interval: "Mondays", "every morning".
	isRepeating bool
	interval    timeSpan
	// runsPerInterval is 2 in "twice a day".
	runsPerInterval int
	beatCount       int

	// startBound and endBound limit a recurrence: "from Monday", "until June".
	startBound, endBound *timeFields
	errorCause           ErrorCause
}

// fieldMask is a set of fields of timeFields.
type fieldMask int

const (
	clockField fieldMask = 1 << iota
	dayPartField
	zoneField
	yearField
	monthField
	dayOfMonthField
	weekdayField
	shiftField
	offsetField
	leadTimeField
	durationField
	intervalField
	startBoundField
	endBoundField

	timeOfDayFields = clockField | dayPartField
	dateFields      = yearField | monthField | dayOfMonthField | weekdayField | shiftField | offsetField
	boundFields     = startBoundField | endBoundField
	allFields       = ^fieldMask(0)
)

// getMask returns the fields that are set.
func (f *timeFields) getMask() fieldMask {
	var mask fieldMask
	includeField := func(field fieldMask, isSet bool) {
		if isSet {
			mask |= field
		}
	}
	includeField(clockField, len(f.clocks) > 0)
	includeField(dayPartField, len(f.dayParts) > 0)
	includeField(zoneField, f.zone != "")
	includeField(yearField, f.year != 0)
	includeField(monthField, len(f.months) > 0)
	includeField(dayOfMonthField, len(f.daysOfMonth) > 0)
	includeField(weekdayField, len(f.weekdays) > 0)
	includeField(shiftField, f.shift.unit != 0)
	includeField(offsetField, f.offset.unit != 0)
	includeField(leadTimeField, f.leadTime.unit != 0)
	includeField(durationField, f.duration.unit != 0)
	includeField(intervalField, f.interval.unit != 0 || f.beatCount != 0)
	includeField(startBoundField, f.startBound != nil)
	includeField(endBoundField, f.endBound != nil)
	return mask
}

// hasAny reports whether at least one field in mask is set.
func (f *timeFields) hasAny(mask fieldMask) bool { return f.getMask()&mask != 0 }

func (f *timeFields) isRecurring() bool { return f.isRepeating || f.hasAny(intervalField) }

// hasDayShift reports whether shift selects a single day, as "tomorrow" does.
func (f *timeFields) hasDayShift() bool { return f.shift.unit == recurrence.UnitDay }

// specifiesDay reports whether the fields determine the day or days.
func (f *timeFields) specifiesDay() bool {
	return f.isRecurring() || f.hasAny(dayOfMonthField|weekdayField|offsetField) || f.hasDayShift()
}

// specifiesTimeOfDay reports whether the fields determine the time of day, directly or through an
// exact offset or interval.
func (f *timeFields) specifiesTimeOfDay() bool {
	return f.hasAny(timeOfDayFields) || f.offset.exact != 0 || f.interval.exact != 0
}

// findConflicts returns the fields that both f and other set, except an equal shift and a
// compatible interval.
func (f *timeFields) findConflicts(other *timeFields) fieldMask {
	conflicts := f.getMask() & other.getMask()
	// "Every day, every two hours" is one recurrence.
	interval, otherInterval := f.interval.getDuration(), other.interval.getDuration()
	areIntervalsCompatible := interval == otherInterval || max(interval, otherInterval) == recurrence.Day
	if areIntervalsCompatible && f.beatCount == other.beatCount {
		conflicts &^= intervalField
	}
	if f.shift == other.shift {
		conflicts &^= shiftField
	}
	return conflicts
}

// mergeFields adds other to f. Lists are concatenated and flags are combined. Any other field that
// f already sets keeps its value, except that an exact interval in other replaces that of f.
func (f *timeFields) mergeFields(other *timeFields) {
	f.clocks = append(f.clocks, other.clocks...)
	f.dayParts = append(f.dayParts, other.dayParts...)
	f.months = append(f.months, other.months...)
	f.daysOfMonth = append(f.daysOfMonth, other.daysOfMonth...)
	f.weekdays = append(f.weekdays, other.weekdays...)

	f.isRange = f.isRange || other.isRange
	f.excludesToday = f.excludesToday || other.excludesToday
	f.isRepeating = f.isRepeating || other.isRepeating
	f.isOffsetFromNamedDay = f.isOffsetFromNamedDay || other.isOffsetFromNamedDay

	if other.interval.exact != 0 {
		f.interval = other.interval
	}
	f.interval = cmp.Or(f.interval, other.interval)
	f.minuteOfHourPlusOne = cmp.Or(f.minuteOfHourPlusOne, other.minuteOfHourPlusOne)
	f.zone = cmp.Or(f.zone, other.zone)
	f.year = cmp.Or(f.year, other.year)
	f.weekdayOrdinal = cmp.Or(f.weekdayOrdinal, other.weekdayOrdinal)
	f.shift = cmp.Or(f.shift, other.shift)
	f.offset = cmp.Or(f.offset, other.offset)
	f.leadTime = cmp.Or(f.leadTime, other.leadTime)
	f.duration = cmp.Or(f.duration, other.duration)
	f.runsPerInterval = cmp.Or(f.runsPerInterval, other.runsPerInterval)
	f.beatCount = cmp.Or(f.beatCount, other.beatCount)
	f.startBound = cmp.Or(f.startBound, other.startBound)
	f.endBound = cmp.Or(f.endBound, other.endBound)
	f.errorCause = cmp.Or(f.errorCause, other.errorCause)
}

// listTimesOfDay returns the candidate seconds (see clockTime.listCandidates) of each time of day
// in f: its clocks, or else its day parts, or else the default time. A range yields only its
// start. ok is false if a clock contradicts its day part or the range is invalid.
func (f *timeFields) listTimesOfDay(hint dayPart) (timesOfDay [][]int, ok bool) {
	for _, clock := range f.clocks {
		if clock.dayPart == partNone && len(f.dayParts) > 0 {
			clock.dayPart = f.dayParts[len(f.dayParts)-1]
		}
		candidates := clock.listCandidates(hint)
		if len(candidates) == 0 {
			return nil, false
		}
		if f.isRange {
			startSecond, _, isValid := f.resolveClockRange()
			return [][]int{{startSecond}}, isValid
		}
		timesOfDay = append(timesOfDay, candidates)
	}
	if len(timesOfDay) > 0 {
		return timesOfDay, true
	}
	for _, part := range f.dayParts {
		timesOfDay = append(timesOfDay, []int{part.getDefaultSecond()})
	}
	if len(timesOfDay) == 0 {
		timesOfDay = [][]int{{defaultSecondOfDay}}
	}
	return timesOfDay, true
}

// resolveClockRange returns the range of clock times in f. ok is false if f has no valid range.
func (f *timeFields) resolveClockRange() (startSecond, endSecond int, ok bool) {
	if !f.isRange || len(f.clocks) != 2 {
		return 0, 0, false
	}
	return findShortestRange(f.clocks[0], f.clocks[1])
}
