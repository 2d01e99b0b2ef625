package recurrence

import "time"

// Calendar lengths, ignoring daylight saving transitions.
const (
	DaysPerWeek   = 7
	MinutesPerDay = 24 * 60
	Day           = 24 * time.Hour
	Week          = DaysPerWeek * Day
)

// MakeDate returns a calendar date. A date is represented as midnight UTC, where every day has 24
// hours, so adding Day always gives the next date.
func MakeDate(year int, month time.Month, dayOfMonth int) time.Time {
	return time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC)
}

// ExtractDate returns the calendar date of timestamp in its own location.
func ExtractDate(timestamp time.Time) time.Time { return MakeDate(timestamp.Date()) }

// CountDaysInMonth returns the length of month in year.
func CountDaysInMonth(year int, month time.Month) int { return MakeDate(year, month+1, 0).Day() }

// CountDaysSinceMonday returns the index of weekday in a week that starts on Monday.
func CountDaysSinceMonday(weekday time.Weekday) int { return (int(weekday) + 6) % DaysPerWeek }

// ListWorkdays returns Monday to Friday in a new slice.
func ListWorkdays() []time.Weekday {
	return []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}
}

// ListWeekendDays returns Saturday and Sunday in a new slice.
func ListWeekendDays() []time.Weekday { return []time.Weekday{time.Saturday, time.Sunday} }

// ResolveWallTime returns the instant at which the wall clock in location shows secondOfDay on
// date. At a daylight saving transition, a repeated time resolves to its first occurrence and a
// skipped time moves forward by the length of the gap. time.Date guarantees neither.
func ResolveWallTime(date time.Time, secondOfDay int, location *time.Location) time.Time {
	wallTime := date.Add(time.Duration(secondOfDay) * time.Second)
	getOffset := func(timestamp time.Time) time.Duration {
		_, offsetSeconds := timestamp.In(location).Zone()
		return time.Duration(offsetSeconds) * time.Second
	}
	isValidOffset := func(offset time.Duration) bool { return getOffset(wallTime.Add(-offset)) == offset }

	earlierOffset := getOffset(wallTime.Add(-Day))
	laterOffset := getOffset(wallTime.Add(Day))
	if !isValidOffset(earlierOffset) && isValidOffset(laterOffset) {
		return wallTime.Add(-laterOffset).In(location)
	}
	return wallTime.Add(-earlierOffset).In(location)
}

// Unit is a unit of time. The zero value means no unit.
type Unit int

// The units, in ascending order of length.
const (
	UnitSecond Unit = iota + 1
	UnitMinute
	UnitHour
	UnitDay
	UnitWeek
	UnitMonth
	UnitYear
)

var units = [...]struct {
	duration    time.Duration
	englishName string
	chineseName string
}{
	UnitSecond: {time.Second, "second", "秒"},
	UnitMinute: {time.Minute, "minute", "分钟"},
	UnitHour:   {time.Hour, "hour", "小时"},
	UnitDay:    {Day, "day", "天"},
	UnitWeek:   {Week, "week", "周"},
	UnitMonth:  {30 * Day, "month", "个月"},
	UnitYear:   {365 * Day, "year", "年"},
}

// GetDuration returns the length of the unit. A month counts as 30 days and a year as 365.
func (u Unit) GetDuration() time.Duration { return units[u].duration }

// getPeriodIndex returns the sequence number of the day, week, month or year that contains date.
func (u Unit) getPeriodIndex(date time.Time) int {
	elapsedDays := int((date.Unix() - time.Time{}.Unix()) / int64(Day/time.Second))
	switch u {
	case UnitYear:
		return date.Year()
	case UnitMonth:
		return date.Year()*12 + int(date.Month())
	case UnitWeek:
		// The zero time is a Monday, so weeks start on Monday.
		return elapsedDays / DaysPerWeek
	default:
		return elapsedDays
	}
}
