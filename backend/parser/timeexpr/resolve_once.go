package timeexpr

import (
	"slices"
	"time"

	"systole/backend/base/recurrence"
)

const (
	// maxYearsBetweenLeapDays limits the search for a matching date.
	maxYearsBetweenLeapDays = 8
	// checklistLookbackMonths keeps a date without a year in a checklist file from moving to the
	// next year as soon as it has passed.
	checklistLookbackMonths = 6
)

// resolveOnce resolves fields that do not repeat. If they list several times, the result is a
// KindCalendar schedule with exactly those occurrences.
func (r resolver) resolveOnce(fields timeFields) (recurrence.Schedule, ErrorCause) {
	timestamps, cause := r.listTimestamps(fields)
	if cause != "" {
		return recurrence.Schedule{}, cause
	}
	for i, timestamp := range timestamps {
		timestamps[i] = fields.leadTime.subtractFromTime(timestamp)
	}
	slices.SortFunc(timestamps, time.Time.Compare)
	timestamps = slices.CompactFunc(timestamps, time.Time.Equal)
	schedule := recurrence.Schedule{
		Kind:            recurrence.KindOnce,
		At:              timestamps[0],
		Zone:            fields.zone,
		UsesDefaultTime: !fields.hasAny(clockField) && fields.offset.exact == 0,
	}
	if r.isReminder && !schedule.At.After(r.now) {
		if schedule.UsesDefaultTime && recurrence.ExtractDate(schedule.At).Equal(r.getToday()) {
			return recurrence.Schedule{}, CauseNeedsTime
		}
		return recurrence.Schedule{}, CausePast
	}
	if len(timestamps) > 1 {
		return convertToFiniteCalendar(schedule, timestamps)
	}
	return schedule, ""
}

// convertToFiniteCalendar extends schedule, which runs at timestamps[0], to run at each of the
// sorted timestamps. It returns CauseConflict if no calendar has exactly those occurrences.
func convertToFiniteCalendar(schedule recurrence.Schedule, timestamps []time.Time) (recurrence.Schedule, ErrorCause) {
	schedule.Kind = recurrence.KindCalendar
	schedule.Until = timestamps[len(timestamps)-1]
	isWithinOneWeek := schedule.Until.Sub(schedule.At) < recurrence.Week
	for _, timestamp := range timestamps {
		schedule.MinutesOfDay = append(schedule.MinutesOfDay, timestamp.Hour()*60+timestamp.Minute())
		if isWithinOneWeek {
			schedule.Weekdays = append(schedule.Weekdays, timestamp.Weekday())
		} else {
			schedule.DaysOfMonth = append(schedule.DaysOfMonth, timestamp.Day())
		}
	}
	schedule = schedule.Normalize()
	if len(schedule.Weekdays) == 1 {
		// At and Until already select that one day.
		schedule.Weekdays = nil
	}
	occurrence := schedule.At.Add(-time.Second)
	for _, expected := range timestamps {
		occurrence, _ = schedule.FindNextOccurrence(occurrence, expected.Location())
		if !occurrence.Equal(expected) {
			return recurrence.Schedule{}, CauseConflict
		}
	}
	return schedule, ""
}

// listTimestamps returns one timestamp for each combination of a day and a time of day in fields.
func (r resolver) listTimestamps(fields timeFields) ([]time.Time, ErrorCause) {
	isOnlyDelay := fields.offset.exact != 0 && !fields.hasAny(timeOfDayFields|dateFields&^offsetField)
	if isOnlyDelay {
		return []time.Time{fields.offset.addToTime(r.now).Truncate(time.Second)}, ""
	}
	timesOfDay, ok := fields.listTimesOfDay(r.hint)
	if !ok || fields.hasConflictingDates() {
		return nil, CauseConflict
	}
	if fields.hasVagueDate() {
		return nil, CauseVague
	}
	var timestamps []time.Time
	for _, dayFields := range fields.splitByDay() {
		for _, candidateSeconds := range timesOfDay {
			timestamp, cause := r.resolveTimestamp(dayFields, candidateSeconds)
			if cause != "" {
				return nil, cause
			}
			timestamps = append(timestamps, timestamp.Add(fields.offset.exact))
		}
	}
	return timestamps, ""
}

func (f *timeFields) hasConflictingDates() bool {
	hasDelayWithoutClock := f.offset.exact != 0 && !f.hasAny(clockField)
	hasWeekdayWithSeveralDays := len(f.daysOfMonth) > 1 && len(f.weekdays) > 0
	hasSeveralMonthsWithoutDay := len(f.months) > 1 && len(f.daysOfMonth) == 0
	return hasDelayWithoutClock || hasWeekdayWithSeveralDays || hasSeveralMonthsWithoutDay
}

// hasVagueDate reports whether f selects no single day, as in "next week" and "on the weekend". A
// time of day alone is not vague: it means its next occurrence.
func (f *timeFields) hasVagueDate() bool {
	if f.specifiesDay() {
		return slices.Equal(f.weekdays, recurrence.ListWeekendDays()) && !f.hasAny(clockField)
	}
	return f.hasAny(dateFields) || !f.hasAny(timeOfDayFields)
}

// splitByDay returns a copy of f for each day in "the 1st and 15th" or "Monday and Thursday".
func (f *timeFields) splitByDay() []timeFields {
	var copies []timeFields
	dayFields := *f
	switch {
	case len(f.daysOfMonth) > 0:
		for _, dayOfMonth := range slices.Compact(slices.Sorted(slices.Values(f.daysOfMonth))) {
			dayFields.daysOfMonth = []int{dayOfMonth}
			copies = append(copies, dayFields)
		}
	case len(f.weekdays) > 0:
		for _, weekday := range slices.Compact(slices.Sorted(slices.Values(f.weekdays))) {
			dayFields.weekdays = []time.Weekday{weekday}
			copies = append(copies, dayFields)
		}
	default:
		copies = append(copies, dayFields)
	}
	return copies
}

// resolveTimestamp returns the time on the first matching date. A reminder skips a date on which
// the time has passed, unless no later date matches.
func (r resolver) resolveTimestamp(fields timeFields, candidateSeconds []int) (time.Time, ErrorCause) {
	location := r.resolveLocation(fields.zone)
	if !fields.hasAny(dateFields) {
		return r.findNextClockTime(candidateSeconds, location), ""
	}
	dates := r.listCandidateDates(fields)
	if len(dates) == 0 {
		return time.Time{}, CauseImpossible
	}
	// Shortly after midnight, "tonight at 2" is in the night that began on the previous date.
	if fields.shift == newDaySpan(0) && candidateSeconds[0] > secondsPerDay {
		previousDate := dates[0].Add(-recurrence.Day)
		if recurrence.ResolveWallTime(previousDate, candidateSeconds[0], location).After(r.now) {
			dates[0] = previousDate
		}
	}
	// At noon, "today at 8" means 20:00.
	latestSecond := slices.Max(candidateSeconds)
	canUseLatestSecond := len(dates) == 1 && latestSecond < secondsPerDay
	isExpired := func(timestamp time.Time) bool { return r.isReminder && !timestamp.After(r.now) }

	var timestamp time.Time
	for _, date := range dates {
		timestamp = recurrence.ResolveWallTime(date, candidateSeconds[0], location)
		if isExpired(timestamp) && canUseLatestSecond {
			timestamp = recurrence.ResolveWallTime(date, latestSecond, location)
		}
		if isExpired(timestamp) {
			continue
		}
		contradictsWeekday := len(fields.weekdays) > 0 && !slices.Contains(fields.weekdays, date.Weekday())
		if contradictsWeekday && !fields.hasAny(offsetField) {
			return timestamp, CauseConflict
		}
		break
	}
	return timestamp, ""
}

// findNextClockTime returns the earliest future time at one of candidateSeconds. "At 3" means 03:00
// only if that is later today.
func (r resolver) findNextClockTime(candidateSeconds []int, location *time.Location) time.Time {
	today := recurrence.ExtractDate(r.now.In(location))
	var next time.Time
	for i, second := range candidateSeconds {
		for dayOffset := -1; dayOffset <= 2; dayOffset++ {
			isUpcomingEarlyHour := dayOffset > 0 && second < firstWakingHour*secondsPerHour
			if i > 0 && (dayOffset < 0 || isUpcomingEarlyHour) {
				continue
			}
			timestamp := recurrence.ResolveWallTime(today.AddDate(0, 0, dayOffset), second, location)
			if timestamp.After(r.now) && (next.IsZero() || timestamp.Before(next)) {
				next = timestamp
			}
		}
	}
	return next
}

// listCandidateDates returns the first dates, at most two, that match fields. fields must describe one day.
func (r resolver) listCandidateDates(fields timeFields) []time.Time {
	const maxCandidateDates = 2
	hasWeekdayAfterOffset := fields.hasAny(weekdayField) && !fields.isOffsetFromNamedDay
	if hasWeekdayAfterOffset && fields.offset.unit >= recurrence.UnitWeek && !fields.hasAny(shiftField|dayOfMonthField) {
		// "In two weeks on Friday" selects a week, unlike "two weeks from Friday".
		fields.shift = timeSpan{days: fields.offset.days, months: fields.offset.months, unit: recurrence.UnitWeek}
		fields.offset = timeSpan{}
	}
	firstDate, lastDate := fields.computeDateRange(r.getToday())
	if !r.isReminder && fields.hasAny(monthField) && !fields.hasAny(yearField|shiftField) {
		firstDate = addMonths(firstDate, -checklistLookbackMonths)
	}
	filter := recurrence.Schedule{Months: fields.months, DaysOfMonth: fields.daysOfMonth, WeekdayOrdinal: fields.weekdayOrdinal, SkipShortMonths: true}
	if len(fields.daysOfMonth) == 0 && !fields.hasDayShift() {
		filter.Weekdays = fields.weekdays
	}
	var dates []time.Time
	for date := firstDate; !date.After(lastDate) && len(dates) < maxCandidateDates; date = date.Add(recurrence.Day) {
		if filter.MatchesDate(date) {
			dates = append(dates, fields.offset.addToDate(date))
		}
	}
	if !fields.hasAny(offsetField) || len(dates) == 0 {
		return dates
	}
	if hasWeekdayAfterOffset {
		return nil
	}
	return dates[:1]
}

// computeDateRange returns the first and the last date that f can refer to.
func (f *timeFields) computeDateRange(today time.Time) (firstDate, lastDate time.Time) {
	shiftedDate := f.shift.addToDate(today)
	year, month, _ := shiftedDate.Date()
	switch {
	case f.shift.unit == recurrence.UnitDay:
		return shiftedDate, shiftedDate
	case f.shift.unit == recurrence.UnitWeek:
		monday := shiftedDate.AddDate(0, 0, -recurrence.CountDaysSinceMonday(shiftedDate.Weekday()))
		return monday, monday.AddDate(0, 0, recurrence.DaysPerWeek-1)
	case f.shift.unit == recurrence.UnitMonth:
		return recurrence.MakeDate(year, month, 1), recurrence.MakeDate(year, month+1, 0)
	case f.shift.unit == recurrence.UnitYear:
		return recurrence.MakeDate(year, time.January, 1), recurrence.MakeDate(year, time.December, 31)
	case f.year != 0:
		return recurrence.MakeDate(f.year, time.January, 1), recurrence.MakeDate(f.year, time.December, 31)
	case f.excludesToday:
		today = today.Add(recurrence.Day)
	}
	return today, today.AddDate(maxYearsBetweenLeapDays, 0, 0)
}
