package recurrence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

var periodAdverbs = [...]string{UnitDay: "daily", UnitWeek: "weekly", UnitMonth: "monthly", UnitYear: "yearly"}

// String formats the schedule in a short notation that timeexpr.ParseSchedule accepts. It omits
// Zone, and At and Until of a recurring schedule.
func (s Schedule) String() string {
	switch s.Kind {
	case KindBeats:
		return fmt.Sprintf("every %d beats", s.BeatCount)
	case KindInterval:
		return "every " + formatShortDuration(s.Interval)
	case KindOnce:
		return "once " + s.At.Format("2006-01-02 ") + formatClockTime(s.At)
	case KindCalendar:
		return strings.TrimSpace(s.formatDateFilters() + " " + s.formatTimesOfDay())
	default:
		return "each beat"
	}
}

func (s Schedule) formatDateFilters() string {
	period := s.GetPeriod()
	frequency := periodAdverbs[period]
	switch {
	case s.Step > 1:
		frequency = fmt.Sprintf("every %d %ss", s.Step, units[period].englishName)
	case s.isWeeklyOn(ListWorkdays()):
		return "weekdays"
	case s.isWeeklyOn(ListWeekendDays()):
		return "weekends"
	}
	weekdayOrdinal := ""
	if s.WeekdayOrdinal != 0 {
		weekdayOrdinal = formatOrdinal(s.WeekdayOrdinal)
	}
	fields := []string{
		frequency,
		joinFormatted(s.Months, ",", abbreviateName),
		joinFormatted(s.DaysOfMonth, ",", formatDayOfMonth),
		weekdayOrdinal,
		joinFormatted(s.Weekdays, ",", abbreviateName),
	}
	return strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), " ")
}

func (s Schedule) formatTimesOfDay() string {
	if spacing := s.getUniformSpacing(); spacing > 0 {
		window := DailyWindow{StartMinute: s.MinutesOfDay[0], EndMinute: slices.Max(s.MinutesOfDay)}
		return "every " + formatShortDuration(spacing) + " " + window.String()
	}
	// "daily" without a time would parse as a 24-hour interval, so it always includes the time.
	isTimeImplied := s.UsesDefaultTime && slices.Equal(s.MinutesOfDay, []int{DefaultMinuteOfDay})
	if isTimeImplied && s.GetPeriod() != UnitDay {
		return ""
	}
	return joinFormatted(s.MinutesOfDay, ", ", formatMinuteOfDay)
}

// isWeeklyOn reports whether the schedule repeats by week on exactly weekdays. It ignores Step.
func (s Schedule) isWeeklyOn(weekdays []time.Weekday) bool {
	return s.GetPeriod() == UnitWeek && slices.Equal(s.Weekdays, weekdays)
}

// convertToLargestUnit expresses duration in the largest unit, up to UnitDay, that divides it.
func convertToLargestUnit(duration time.Duration) (count int, unit Unit) {
	unit = UnitDay
	for unit > UnitSecond && duration%unit.GetDuration() != 0 {
		unit--
	}
	return int(duration / unit.GetDuration()), unit
}

// formatShortDuration returns text such as "90m" or "2d".
func formatShortDuration(duration time.Duration) string {
	count, unit := convertToLargestUnit(duration)
	return strconv.Itoa(count) + units[unit].englishName[:1]
}

func formatMinuteOfDay(minute int) string { return fmt.Sprintf("%02d:%02d", minute/60, minute%60) }

// formatClockTime returns HH:MM, or HH:MM:SS if the seconds of timestamp are not zero.
func formatClockTime(timestamp time.Time) string {
	return strings.TrimSuffix(timestamp.Format(time.TimeOnly), ":00")
}

// abbreviateName returns the first three letters of a month or weekday, in lowercase.
func abbreviateName[T fmt.Stringer](name T) string { return strings.ToLower(name.String()[:3]) }

func formatDayOfMonth(dayOfMonth int) string {
	if dayOfMonth == LastInMonth {
		return "last"
	}
	return strconv.Itoa(dayOfMonth)
}

// formatOrdinal returns text such as "1st" or "12th", and "last" for LastInMonth.
func formatOrdinal(number int) string {
	if number == LastInMonth {
		return "last"
	}
	lastDigit := number % 10
	isTeen := number/10%10 == 1
	if lastDigit >= 1 && lastDigit <= 3 && !isTeen {
		return strconv.Itoa(number) + [...]string{"st", "nd", "rd"}[lastDigit-1]
	}
	return strconv.Itoa(number) + "th"
}

func joinFormatted[T any](items []T, separator string, formatItem func(T) string) string {
	formatted := make([]string, len(items))
	for i, item := range items {
		formatted[i] = formatItem(item)
	}
	return strings.Join(formatted, separator)
}
