// Package recurrence defines Schedule: when something runs. It computes a schedule's occurrences
// and formats it, either in a short notation or as an English or Chinese description.
//
// Parsing text into a Schedule is the job of package timeexpr.
package recurrence

import (
	"cmp"
	"slices"
	"time"
)

// Kind selects which fields of a Schedule apply.
type Kind string

// The schedule kinds. Their values are stored.
const (
	KindEachBeat Kind = ""
	KindBeats    Kind = "beats"
	KindInterval Kind = "interval"
	KindCalendar Kind = "calendar"
	KindOnce     Kind = "once"
)

// LastInMonth means the last day of the month in Schedule.DaysOfMonth, and the last matching
// weekday of the month in Schedule.WeekdayOrdinal.
const LastInMonth = -1

// DefaultMinuteOfDay (09:00) is the time of day of a schedule whose text specifies none.
const DefaultMinuteOfDay = 9 * 60

// Schedule specifies when something runs. The zero value runs on each beat. Schedules are stored
// as JSON, so the keys must not change.
type Schedule struct {
	Kind Kind `json:"kind,omitempty"`
	// BeatCount is the number of beats between runs of a KindBeats schedule.
	BeatCount int `json:"beats,omitempty"`
	// Interval is the time between runs of a KindInterval schedule.
	Interval time.Duration `json:"every,omitempty"`
	// Zone is an IANA time zone name. It is set only if the text specifies a zone.
	Zone string `json:"zone,omitempty"`
	// At is the time of a KindOnce schedule. A recurring schedule does not run before At, and
	// counts Interval or Step from it.
	At time.Time `json:"at,omitzero"`
	// Until, if set, is the latest time at which a recurring schedule may run.
	Until time.Time `json:"until,omitzero"`

	// MinutesOfDay lists the times of a KindCalendar schedule as minutes after midnight, in
	// ascending order. They apply on each date that matches Weekdays, WeekdayOrdinal, DaysOfMonth,
	// Months and Step. An empty filter matches every date.
	MinutesOfDay []int          `json:"times,omitempty"`
	Weekdays     []time.Weekday `json:"weekdays,omitempty"`
	// WeekdayOrdinal (1 to 5, or LastInMonth) selects one occurrence of Weekdays in each month.
	WeekdayOrdinal int          `json:"nth,omitempty"`
	DaysOfMonth    []int        `json:"days,omitempty"`
	Months         []time.Month `json:"months,omitempty"`
	// Step selects every Step-th day, week, month or year. GetPeriod returns the unit.
	Step int `json:"step,omitempty"`
	// SkipShortMonths skips a month that is too short for a day in DaysOfMonth, as cron does.
	// If it is false, the schedule runs on the last day of that month instead.
	SkipShortMonths bool `json:"skip_short,omitempty"`

	// UsesDefaultTime is true if the user did not specify the time of day.
	UsesDefaultTime bool `json:"defaulted,omitempty"`
	// IsTimeOnly is true if the text specified a clock time but no days. CombineSchedules can
	// supply the days.
	IsTimeOnly bool `json:"bare,omitempty"`
}

// HasExplicitTime reports whether the user specified a clock time or an exact delay.
func (s Schedule) HasExplicitTime() bool {
	return (s.Kind == KindCalendar || s.Kind == KindOnce) && !s.UsesDefaultTime
}

// IsRecurring reports whether the schedule runs more than once.
func (s Schedule) IsRecurring() bool { return s.Kind != KindOnce }

// GetPeriod returns the unit by which the date filters of a KindCalendar schedule repeat.
func (s Schedule) GetPeriod() Unit {
	switch {
	case len(s.Months) > 0:
		return UnitYear
	case len(s.DaysOfMonth) > 0 || s.WeekdayOrdinal != 0:
		return UnitMonth
	case len(s.Weekdays) > 0:
		return UnitWeek
	}
	return UnitDay
}

// Normalize returns the canonical form of a KindCalendar schedule: its lists are sorted (weekdays
// from Monday) and deduplicated, and a Step or Weekdays that excludes no date is cleared.
func (s Schedule) Normalize() Schedule {
	s.MinutesOfDay = sortUnique(s.MinutesOfDay)
	s.DaysOfMonth = sortUnique(s.DaysOfMonth)
	s.Months = sortUnique(s.Months)
	s.Weekdays = sortUnique(s.Weekdays)
	slices.SortFunc(s.Weekdays, func(a, b time.Weekday) int { return CountDaysSinceMonday(a) - CountDaysSinceMonday(b) })
	if s.Step < 2 {
		s.Step = 0
	}
	if len(s.Weekdays) == DaysPerWeek && s.Step == 0 && s.WeekdayOrdinal == 0 {
		s.Weekdays = nil
	}
	return s
}

func sortUnique[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// Simplify converts a KindCalendar schedule that runs around the clock, at a uniform spacing of at
// most one hour, to a KindInterval schedule with the same phase in location. It returns any other
// schedule unchanged.
func (s Schedule) Simplify(location *time.Location) Schedule {
	spacing := s.getUniformSpacing()
	coversWholeDay := spacing*time.Duration(len(s.MinutesOfDay)) == Day
	if s.GetPeriod() != UnitDay || spacing > time.Hour || !coversWholeDay {
		return s
	}
	// Any past date works as the anchor, but it is stored, so it must be constant.
	anchorDate := MakeDate(2020, time.January, 1)
	return Schedule{Kind: KindInterval, Interval: spacing, At: ResolveWallTime(anchorDate, s.MinutesOfDay[0]*60, location)}
}

// getUniformSpacing returns the gap between MinutesOfDay if they were generated from an interval
// limited to a range of hours. Otherwise it returns zero.
func (s Schedule) getUniformSpacing() time.Duration {
	if !s.UsesDefaultTime || len(s.MinutesOfDay) < 3 {
		return 0
	}
	gapMinutes := s.MinutesOfDay[1] - s.MinutesOfDay[0]
	for i, minute := range s.MinutesOfDay {
		if minute != s.MinutesOfDay[0]+i*gapMinutes {
			return 0
		}
	}
	return time.Duration(gapMinutes) * time.Minute
}

// CombineSchedules applies the days, date or zone of outer (a heading's schedule) to the clock
// times of inner (an item's schedule). It returns inner unchanged unless inner.IsTimeOnly is set.
func CombineSchedules(outer, inner Schedule) Schedule {
	if !inner.IsTimeOnly || len(inner.MinutesOfDay) == 0 {
		return inner
	}
	inner.Zone = cmp.Or(inner.Zone, outer.Zone)
	switch {
	case outer.Kind == KindCalendar:
		outer.MinutesOfDay = inner.MinutesOfDay
		outer.Zone = inner.Zone
		outer.UsesDefaultTime = inner.UsesDefaultTime
		return outer
	case outer.Kind == KindOnce:
		return inner.restrictToDate(outer.At)
	case outer.Kind == KindInterval && outer.Interval > Day && outer.Interval%Day == 0:
		inner.Step = int(outer.Interval / Day)
		inner.IsTimeOnly = false
	}
	return inner
}

// restrictToDate limits a daily schedule to the calendar date of timestamp.
func (s Schedule) restrictToDate(timestamp time.Time) Schedule {
	location := s.ResolveLocation(timestamp.Location())
	date := ExtractDate(timestamp)
	firstTime := ResolveWallTime(date, s.MinutesOfDay[0]*60, location)
	if len(s.MinutesOfDay) == 1 {
		return Schedule{Kind: KindOnce, At: firstTime, Zone: s.Zone, UsesDefaultTime: s.UsesDefaultTime}
	}
	s.At = firstTime
	s.Until = ResolveWallTime(date, slices.Max(s.MinutesOfDay)*60, location)
	s.IsTimeOnly = false
	return s
}

// DailyWindow is a range of time in each day, in minutes after midnight. It crosses midnight if
// EndMinute < StartMinute.
type DailyWindow struct {
	StartMinute int    `json:"start"`
	EndMinute   int    `json:"end"`
	Zone        string `json:"zone,omitempty"`
}

// String formats the window as "23:00-08:00", without Zone.
func (w DailyWindow) String() string {
	return formatMinuteOfDay(w.StartMinute) + "-" + formatMinuteOfDay(w.EndMinute)
}
