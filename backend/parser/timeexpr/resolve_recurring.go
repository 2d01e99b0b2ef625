package timeexpr

import (
	"slices"
	"time"

	"systole/backend/base/recurrence"
)

const (
	maxRunsPerDay     = 48
	shortestMonthDays = 28
	// dayPartRadiusSeconds is how far the range of "hourly in the morning" extends on each side of
	// the day part's default time.
	dayPartRadiusSeconds = 3 * secondsPerHour
)

func (r resolver) resolveRecurring(fields timeFields) (recurrence.Schedule, ErrorCause) {
	if fields.beatCount == 1 {
		return recurrence.Schedule{Kind: recurrence.KindEachBeat}, ""
	}
	if fields.beatCount > 1 {
		return recurrence.Schedule{Kind: recurrence.KindBeats, BeatCount: fields.beatCount}, ""
	}
	fields.normalizeBounds()
	buildSchedule := r.buildCalendarSchedule
	if r.isIntervalBased(&fields) {
		buildSchedule = r.buildIntervalSchedule
	}
	schedule, cause := buildSchedule(fields)
	if cause != "" {
		return recurrence.Schedule{}, cause
	}
	schedule.Zone = fields.zone
	if cause := r.applyBounds(&schedule, fields); cause != "" {
		return recurrence.Schedule{}, cause
	}
	_, hasOccurrence := schedule.FindNextOccurrence(r.now, nil)
	switch {
	case !hasOccurrence && schedule.Until.IsZero():
		return recurrence.Schedule{}, CauseImpossible
	case !hasOccurrence && r.isReminder:
		return recurrence.Schedule{}, CausePast
	}
	return schedule, ""
}

// isIntervalBased reports whether fields repeat by elapsed time rather than by the calendar. In a
// checklist file, "daily" with no time or day is a 24-hour interval.
func (r resolver) isIntervalBased(fields *timeFields) bool {
	hasClockList := len(fields.clocks) > 1 && !fields.isRange
	if fields.interval.exact != 0 && !hasClockList {
		return true
	}
	return !r.isReminder && fields.interval.days > 0 && !fields.hasAny(timeOfDayFields|weekdayField|dayOfMonthField)
}

// buildIntervalSchedule returns a KindInterval schedule, or a KindCalendar schedule if the interval
// is limited to certain hours or days.
func (r resolver) buildIntervalSchedule(fields timeFields) (recurrence.Schedule, ErrorCause) {
	interval := fields.interval.getDuration() / time.Duration(max(fields.runsPerInterval, 1))
	if interval < time.Second {
		return recurrence.Schedule{}, CauseImpossible
	}
	if r.isReminder && fields.hasDayPartWithoutClock() {
		return recurrence.Schedule{}, CauseVague
	}
	if startSecond, endSecond, ok := r.findActiveRange(&fields, interval); ok {
		return r.expandIntervalToCalendar(&fields, interval, startSecond, endSecond)
	}
	schedule := recurrence.Schedule{Kind: recurrence.KindInterval, Interval: interval}
	if fields.hasAny(clockField) {
		firstRun, cause := r.resolveOnce(timeFields{clocks: fields.clocks[:1], dayParts: fields.dayParts, zone: fields.zone})
		schedule.At = firstRun.At
		return schedule, cause
	}
	if r.isReminder {
		schedule.At = r.now.Truncate(time.Second).Add(interval)
	}
	return schedule, ""
}

func (f *timeFields) hasDayPartWithoutClock() bool {
	return len(f.dayParts) == 1 && !f.hasAny(clockField)
}

// findActiveRange returns the seconds of each day between which interval repeats. ok is false if
// fields do not align the interval to the clock.
func (r resolver) findActiveRange(fields *timeFields, interval time.Duration) (startSecond, endSecond int, ok bool) {
	const lastSecondOfDay = secondsPerDay - 1
	if startSecond, endSecond, ok = fields.resolveClockRange(); ok {
		return startSecond, endSecond, true
	}
	switch {
	case !r.isReminder && fields.startBound != nil && fields.startBound.getMask() == clockField:
		return fields.startBound.clocks[0].getSecondOfDay(), lastSecondOfDay, true
	case fields.hasDayPartWithoutClock():
		centerSecond := fields.dayParts[0].getDefaultSecond()
		return centerSecond - dayPartRadiusSeconds, centerSecond + dayPartRadiusSeconds, true
	case fields.minuteOfHourPlusOne != 0 || fields.hasAny(weekdayField|dayOfMonthField):
		return max(fields.minuteOfHourPlusOne-1, 0) * 60, lastSecondOfDay, true
	case !r.isReminder && fields.hasAny(clockField) && recurrence.Day%interval == 0:
		startSecond = fields.clocks[0].getSecondOfDay()
		return startSecond, startSecond + lastSecondOfDay, true
	}
	return 0, 0, false
}

// expandIntervalToCalendar lists the times of day from startSecond to endSecond, interval apart.
func (r resolver) expandIntervalToCalendar(fields *timeFields, interval time.Duration, startSecond, endSecond int) (recurrence.Schedule, ErrorCause) {
	if interval%time.Minute != 0 || interval >= recurrence.Day {
		return recurrence.Schedule{}, CauseUnsupported
	}
	schedule := fields.newCalendarSchedule()
	schedule.UsesDefaultTime = true
	if endSecond <= startSecond {
		endSecond += secondsPerDay
	}
	for second := startSecond; second <= endSecond; second += int(interval.Seconds()) {
		schedule.MinutesOfDay = append(schedule.MinutesOfDay, second%secondsPerDay/60)
	}
	return schedule.Normalize().Simplify(r.resolveLocation(fields.zone)), ""
}

// newCalendarSchedule returns a KindCalendar schedule with the date filters of f and no times.
func (f *timeFields) newCalendarSchedule() recurrence.Schedule {
	return recurrence.Schedule{
		Kind:           recurrence.KindCalendar,
		Weekdays:       f.weekdays,
		WeekdayOrdinal: f.weekdayOrdinal,
		DaysOfMonth:    f.daysOfMonth,
		Months:         f.months,
	}
}

func (r resolver) buildCalendarSchedule(fields timeFields) (recurrence.Schedule, ErrorCause) {
	if fields.hasAny(intervalField) && fields.interval.getDuration() == 0 {
		return recurrence.Schedule{}, CauseImpossible
	}
	schedule := fields.newCalendarSchedule()
	schedule.UsesDefaultTime = !fields.hasAny(clockField)
	schedule.IsTimeOnly = !fields.isRecurring() && !fields.hasAny(dateFields)
	if cause := r.fillDays(&schedule, fields); cause != "" {
		return recurrence.Schedule{}, cause
	}
	if cause := r.fillTimes(&schedule, fields); cause != "" {
		return recurrence.Schedule{}, cause
	}
	return schedule.Normalize(), ""
}

// fillDays sets schedule.Step, and takes each date filter that fields omit from the start date.
func (r resolver) fillDays(schedule *recurrence.Schedule, fields timeFields) ErrorCause {
	interval := fields.interval
	hasExplicitDay := fields.hasAny(dayOfMonthField | weekdayField)
	switch {
	case fields.runsPerInterval > 1 && interval.getDuration() > recurrence.Day && !hasExplicitDay:
		return CauseVague
	case interval.months > 0:
		return fillMonthlyDays(schedule, fields, r.findStartDate(fields))
	case interval.unit == recurrence.UnitWeek && interval.days%recurrence.DaysPerWeek == 0:
		schedule.Step = interval.days / recurrence.DaysPerWeek
		if !hasExplicitDay {
			schedule.Weekdays = []time.Weekday{r.findStartDate(fields).Weekday()}
		}
	case interval.days > 1 && hasExplicitDay:
		return CauseUnsupported
	case fields.hasAny(monthField) && !hasExplicitDay && !fields.hasAny(intervalField):
		return CauseVague
	default:
		schedule.Step = interval.days
	}
	return ""
}

// findStartDate returns the date that supplies the default weekday, day and month of a recurrence.
func (r resolver) findStartDate(fields timeFields) time.Time {
	if fields.startBound != nil {
		if dates := r.listCandidateDates(*fields.startBound); len(dates) > 0 {
			return dates[0]
		}
	}
	if r.isReminder {
		return r.getToday()
	}
	// A checklist must not depend on the current date. This date is a Monday and the first day of a year.
	return recurrence.MakeDate(2001, time.January, 1)
}

// fillMonthlyDays is fillDays for an interval of months or years.
func fillMonthlyDays(schedule *recurrence.Schedule, fields timeFields, startDate time.Time) ErrorCause {
	hasWeekdayWithoutOrdinal := fields.hasAny(weekdayField) && fields.weekdayOrdinal == 0 && !fields.hasAny(dayOfMonthField)
	if fields.interval.days > 0 || hasWeekdayWithoutOrdinal {
		return CauseUnsupported
	}
	if !fields.hasAny(dayOfMonthField | weekdayField) {
		schedule.DaysOfMonth = []int{startDate.Day()}
	}
	schedule.Step = fields.interval.months
	isWholeYears := fields.interval.unit == recurrence.UnitYear && schedule.Step%monthsPerYear == 0
	if isWholeYears && len(schedule.Months) == 0 {
		schedule.Months = []time.Month{startDate.Month()}
	}
	if len(schedule.Months) > 0 {
		// With a month filter, Step counts years.
		schedule.Step /= monthsPerYear
	}
	return ""
}

// fillTimes sets schedule.MinutesOfDay. It shifts the date filters if the times are on another date.
func (r resolver) fillTimes(schedule *recurrence.Schedule, fields timeFields) ErrorCause {
	timesOfDay, cause := r.listDailyTimes(fields)
	if cause != "" {
		return cause
	}
	leadSeconds := int(fields.leadTime.getDuration().Seconds())
	dayShift := 0
	for i, candidates := range timesOfDay {
		second := candidates[0] - leadSeconds
		// A list such as "8 and 8" or "9, 1 and 7" is in chronological order.
		isOutOfOrder := i > 0 && second <= schedule.MinutesOfDay[i-1]*60
		if isOutOfOrder && len(candidates) > 1 && candidates[1] < secondsPerDay {
			second = slices.Max(candidates) - leadSeconds
		}
		minuteOfDay := wrapSecondOfDay(second) / 60
		timeDayShift := (second - minuteOfDay*60) / secondsPerDay
		if i > 0 && timeDayShift != dayShift && schedule.GetPeriod() != recurrence.UnitDay {
			return CauseUnsupported
		}
		schedule.MinutesOfDay = append(schedule.MinutesOfDay, minuteOfDay)
		dayShift = timeDayShift
	}
	return shiftDateFilters(schedule, dayShift)
}

// listDailyTimes is like timeFields.listTimesOfDay, but also applies a frequency such as "3 times a day".
func (r resolver) listDailyTimes(fields timeFields) ([][]int, ErrorCause) {
	timesOfDay, ok := fields.listTimesOfDay(r.hint)
	if !ok {
		return nil, CauseConflict
	}
	runCount := fields.runsPerInterval
	if runCount <= 1 || fields.interval.getDuration() != recurrence.Day {
		return timesOfDay, ""
	}
	if runCount > maxRunsPerDay {
		return nil, CauseConflict
	}
	if hasExplicitTimes := fields.hasAny(timeOfDayFields) && !fields.isRange; hasExplicitTimes {
		if r.isReminder && len(timesOfDay) != runCount {
			return nil, CauseConflict
		}
		return timesOfDay, ""
	}
	startSecond, endSecond, hasRange := fields.resolveClockRange()
	if !hasRange || endSecond < startSecond {
		startSecond, endSecond = partMorning.getDefaultSecond(), partNight.getDefaultSecond()
	}
	evenlySpacedTimes := make([][]int, runCount)
	for i := range runCount {
		evenlySpacedTimes[i] = []int{startSecond + (endSecond-startSecond)*i/(runCount-1)}
	}
	return evenlySpacedTimes, ""
}

// shiftDateFilters moves the date filters by dayShift days: "Friday at midnight" runs on Saturday.
// It returns CauseUnsupported if a Schedule cannot represent the result.
func shiftDateFilters(schedule *recurrence.Schedule, dayShift int) ErrorCause {
	if dayShift == 0 {
		return ""
	}
	if schedule.WeekdayOrdinal != 0 {
		return CauseUnsupported
	}
	const daysPerWeek = recurrence.DaysPerWeek
	schedule.Weekdays = slices.Clone(schedule.Weekdays)
	for i, weekday := range schedule.Weekdays {
		schedule.Weekdays[i] = time.Weekday((int(weekday) + dayShift%daysPerWeek + daysPerWeek) % daysPerWeek)
	}
	canCrossMonths := len(schedule.Months) == 0
	schedule.DaysOfMonth = slices.Clone(schedule.DaysOfMonth)
	for i, dayOfMonth := range schedule.DaysOfMonth {
		shiftedDay := dayOfMonth + dayShift
		switch {
		case canCrossMonths && dayOfMonth == recurrence.LastInMonth && dayShift == 1:
			shiftedDay = 1
		case canCrossMonths && dayOfMonth > 0 && shiftedDay == 0:
			shiftedDay = recurrence.LastInMonth
		case dayOfMonth < 0, shiftedDay < 1, dayShift > 0 && shiftedDay > shortestMonthDays:
			return CauseUnsupported
		}
		schedule.DaysOfMonth[i] = shiftedDay
	}
	return ""
}
