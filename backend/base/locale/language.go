package locale

import (
	"fmt"
	"time"
)

// Language is the language of user-facing text.
type Language string

// Supported languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Sprintf formats args with the format string en or zh, depending on l. Requiring both at each call site prevents
// missing translations. Errors in args are translated. Without args, the format string is returned verbatim.
func (l Language) Sprintf(en, zh string, args ...any) string {
	format := en
	if l == Chinese {
		format = zh
	}
	if len(args) == 0 {
		return format
	}
	return fmt.Sprintf(format, l.localizeErrorArguments(args)...)
}

// FormatDuration formats duration in its two largest units, such as "2 h 5 min".
func (l Language) FormatDuration(duration time.Duration) string {
	const day = 24 * time.Hour
	dayUnit := durationUnit{day, l.Sprintf("d", "天")}
	hourUnit := durationUnit{time.Hour, l.Sprintf("h", "小时")}
	minuteUnit := durationUnit{time.Minute, l.Sprintf("min", "分钟")}
	secondUnit := durationUnit{time.Second, l.Sprintf("s", "秒")}
	duration = duration.Round(time.Second)
	switch {
	case duration >= day:
		return formatInUnits(duration, dayUnit, hourUnit)
	case duration >= time.Hour:
		return formatInUnits(duration, hourUnit, minuteUnit)
	case duration >= time.Minute:
		return formatInUnits(duration, minuteUnit, secondUnit)
	}
	return fmt.Sprintf("%d %s", duration/time.Second, secondUnit.label)
}

type durationUnit struct {
	length time.Duration
	label  string
}

// formatInUnits formats duration as a count of major and, unless it is zero, a count of minor.
func formatInUnits(duration time.Duration, major, minor durationUnit) string {
	majorCount := duration / major.length
	minorCount := duration % major.length / minor.length
	if minorCount == 0 {
		return fmt.Sprintf("%d %s", majorCount, major.label)
	}
	return fmt.Sprintf("%d %s %d %s", majorCount, major.label, minorCount, minor.label)
}

// FormatTime formats timestamp, omitting the year or the whole date where it equals that of now.
func (l Language) FormatTime(timestamp, now time.Time) string {
	switch {
	case timestamp.Format(time.DateOnly) == now.Format(time.DateOnly):
		return timestamp.Format("15:04")
	case timestamp.Year() == now.Year():
		return timestamp.Format(l.Sprintf("Jan 2 15:04", "1月2日 15:04"))
	}
	return timestamp.Format(l.Sprintf("Jan 2 2006 15:04", "2006年1月2日 15:04"))
}
