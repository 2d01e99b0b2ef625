package recurrence

import (
	"slices"
	"time"
	_ "time/tzdata" // Windows has no IANA time zone database.
)

// maxSearchDays limits the search for a matching date. The rarest schedules match once in 40 years.
const maxSearchDays = 41 * 366

// FindNextOccurrence returns the first occurrence strictly later than after, in location. A nil
// location means that of after. Zone, if set, overrides location in the computation. The result
// is false for KindEachBeat, KindBeats and a schedule that has no further occurrence.
func (s Schedule) FindNextOccurrence(after time.Time, location *time.Location) (time.Time, bool) {
	if location == nil {
		location = after.Location()
	}
	var next time.Time
	switch {
	case s.Kind == KindOnce:
		next = s.At
	case s.Kind == KindInterval && s.Interval > 0:
		next = s.findNextIntervalTime(after)
	case s.Kind == KindCalendar:
		next = s.findNextCalendarTime(after, s.ResolveLocation(location))
	}
	isPastEnd := !s.Until.IsZero() && next.After(s.Until)
	if next.IsZero() || !next.After(after) || isPastEnd {
		return time.Time{}, false
	}
	return next.In(location), true
}

// ResolveLocation loads Zone. It returns fallback if Zone is empty or unknown.
func (s Schedule) ResolveLocation(fallback *time.Location) *time.Location {
	if s.Zone == "" {
		return fallback
	}
	location, err := time.LoadLocation(s.Zone)
	if err != nil {
		return fallback
	}
	return location
}

func (s Schedule) findNextIntervalTime(after time.Time) time.Time {
	if s.At.IsZero() {
		return after.Add(s.Interval)
	}
	if s.At.After(after) {
		return s.At
	}
	// Truncate measures from year 1, so unlike after.Sub(s.At) it cannot overflow.
	phase := s.At.Sub(s.At.Truncate(s.Interval))
	return after.Add(-phase).Truncate(s.Interval).Add(s.Interval).Add(phase)
}

// findNextCalendarTime returns the zero time if no date within maxSearchDays matches.
func (s Schedule) findNextCalendarTime(after time.Time, location *time.Location) time.Time {
	if s.At.After(after) {
		after = s.At.Add(-time.Nanosecond)
	}
	// Start one day early: a daylight saving transition at midnight can move a time to the next date.
	date := ExtractDate(after.In(location)).Add(-Day)
	for range maxSearchDays {
		if s.MatchesDate(date) {
			if next := s.findEarliestTimeOnDate(after, date, location); !next.IsZero() {
				return next
			}
		}
		date = date.Add(Day)
	}
	return time.Time{}
}

// findEarliestTimeOnDate returns the earliest time on date that is later than after, or the zero
// time. It compares all of MinutesOfDay, because a skipped hour can change their order.
func (s Schedule) findEarliestTimeOnDate(after, date time.Time, location *time.Location) time.Time {
	var earliest time.Time
	for _, minute := range s.MinutesOfDay {
		candidate := ResolveWallTime(date, minute*60, location)
		if candidate.After(after) && (earliest.IsZero() || candidate.Before(earliest)) {
			earliest = candidate
		}
	}
	return earliest
}

// MatchesDate reports whether date (see MakeDate) passes the schedule's date filters. It does not
// compare date with At or Until.
func (s Schedule) MatchesDate(date time.Time) bool {
	if len(s.Weekdays) > 0 && !slices.Contains(s.Weekdays, date.Weekday()) {
		return false
	}
	if len(s.Months) > 0 && !slices.Contains(s.Months, date.Month()) {
		return false
	}
	return s.matchesDayOfMonth(date) && s.matchesWeekdayOrdinal(date) && s.matchesStep(date)
}

func (s Schedule) matchesDayOfMonth(date time.Time) bool {
	dayOfMonth := date.Day()
	if len(s.DaysOfMonth) == 0 || slices.Contains(s.DaysOfMonth, dayOfMonth) {
		return true
	}
	if dayOfMonth != CountDaysInMonth(date.Year(), date.Month()) {
		return false
	}
	replacesMissingDay := !s.SkipShortMonths && slices.Max(s.DaysOfMonth) > dayOfMonth
	return replacesMissingDay || slices.Contains(s.DaysOfMonth, LastInMonth)
}

func (s Schedule) matchesWeekdayOrdinal(date time.Time) bool {
	switch {
	case s.WeekdayOrdinal == LastInMonth:
		return date.Day()+DaysPerWeek > CountDaysInMonth(date.Year(), date.Month())
	case s.WeekdayOrdinal > 0:
		return (date.Day()-1)/DaysPerWeek+1 == s.WeekdayOrdinal
	}
	return true
}

func (s Schedule) matchesStep(date time.Time) bool {
	if s.Step < 2 {
		return true
	}
	period := s.GetPeriod()
	elapsedPeriods := period.getPeriodIndex(date) - period.getPeriodIndex(ExtractDate(s.At))
	return elapsedPeriods%s.Step == 0
}
