package recurrence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Describe returns a description of the schedule for users, in Chinese if isChinese is true and
// otherwise in English.
func (s Schedule) Describe(isChinese bool) string {
	if isChinese {
		return s.describeInChinese() + s.describeEndAndZone("，到2006年1月2日为止", "（%s）")
	}
	return s.describeInEnglish() + s.describeEndAndZone(", until 2 Jan 2006", " (%s)")
}

// describeEndAndZone formats Until with the time layout untilLayout and Zone with zoneFormat. It
// omits a field that is not set.
func (s Schedule) describeEndAndZone(untilLayout, zoneFormat string) string {
	text := ""
	if !s.Until.IsZero() {
		text += s.Until.Format(untilLayout)
	}
	if s.Zone != "" {
		text += fmt.Sprintf(zoneFormat, formatZone(s.Zone))
	}
	return text
}

// formatZone corrects the inverted sign of IANA fixed-offset zones: "Etc/GMT-8" becomes "GMT+8".
func formatZone(zone string) string {
	return strings.NewReplacer("Etc/GMT-", "GMT+", "Etc/GMT+", "GMT-").Replace(zone)
}

func (s Schedule) describeInEnglish() string {
	switch s.Kind {
	case KindBeats:
		return fmt.Sprintf("Every %d beats", s.BeatCount)
	case KindInterval:
		return "Every " + formatEnglishInterval(convertToLargestUnit(s.Interval))
	case KindOnce:
		return s.At.Format("Mon 2 Jan 2006 at ") + formatClockTime(s.At)
	case KindCalendar:
		if spacing := s.getUniformSpacing(); spacing > 0 {
			return fmt.Sprintf("%s, every %s from %s to %s", s.describeDaysInEnglish(), formatEnglishInterval(convertToLargestUnit(spacing)),
				formatMinuteOfDay(s.MinutesOfDay[0]), formatMinuteOfDay(slices.Max(s.MinutesOfDay)))
		}
		return s.describeDaysInEnglish() + " at " + joinFormatted(s.MinutesOfDay, ", ", formatMinuteOfDay)
	default:
		return "On each beat"
	}
}

func (s Schedule) describeDaysInEnglish() string {
	text := "Every " + formatEnglishInterval(max(s.Step, 1), s.GetPeriod())
	weekdayNames := joinFormatted(s.Weekdays, ", ", time.Weekday.String)
	switch {
	case s.Step < 2 && s.isWeeklyOn(ListWorkdays()):
		return "Every weekday"
	case s.Step < 2 && s.GetPeriod() == UnitWeek:
		return "Every " + weekdayNames
	case s.WeekdayOrdinal != 0:
		text += " on the " + formatOrdinal(s.WeekdayOrdinal) + " " + weekdayNames
	case weekdayNames != "":
		text += " on " + weekdayNames
	case len(s.DaysOfMonth) > 0:
		text += " on the " + strings.Replace(joinFormatted(s.DaysOfMonth, ", ", formatOrdinal), "last", "last day", 1)
	}
	if len(s.Months) > 0 {
		text += " of " + joinFormatted(s.Months, ", ", time.Month.String)
	}
	return text
}

// formatEnglishInterval returns the words that follow "every": "hour" or "2 hours".
func formatEnglishInterval(count int, unit Unit) string {
	if count == 1 {
		return units[unit].englishName
	}
	return fmt.Sprintf("%d %ss", count, units[unit].englishName)
}

func (s Schedule) describeInChinese() string {
	switch s.Kind {
	case KindBeats:
		return fmt.Sprintf("每 %d 次心跳", s.BeatCount)
	case KindInterval:
		return formatChineseInterval(convertToLargestUnit(s.Interval))
	case KindOnce:
		return s.At.Format("2006年1月2日 ") + formatChineseWeekday(s.At.Weekday()) + " " + formatClockTime(s.At)
	case KindCalendar:
		if spacing := s.getUniformSpacing(); spacing > 0 {
			return fmt.Sprintf("%s %s 至 %s，%s", s.describeDaysInChinese(), formatMinuteOfDay(s.MinutesOfDay[0]),
				formatMinuteOfDay(slices.Max(s.MinutesOfDay)), formatChineseInterval(convertToLargestUnit(spacing)))
		}
		return s.describeDaysInChinese() + " " + joinFormatted(s.MinutesOfDay, "、", formatMinuteOfDay)
	default:
		return "每次心跳"
	}
}

func (s Schedule) describeDaysInChinese() string {
	weekdayNames := joinFormatted(s.Weekdays, "、", formatChineseWeekday)
	switch {
	case s.Step < 2 && s.isWeeklyOn(ListWorkdays()):
		return "每周一至周五"
	case s.Step < 2 && s.GetPeriod() == UnitWeek:
		return "每" + weekdayNames
	case s.WeekdayOrdinal == LastInMonth:
		weekdayNames = "最后一个" + weekdayNames
	case s.WeekdayOrdinal > 0:
		weekdayNames = "第" + strconv.Itoa(s.WeekdayOrdinal) + "个" + weekdayNames
	case weekdayNames != "":
		weekdayNames = "的" + weekdayNames
	}
	return formatChineseInterval(max(s.Step, 1), s.GetPeriod()) +
		joinFormatted(s.Months, "、", formatChineseMonth) +
		joinFormatted(s.DaysOfMonth, "、", formatChineseDayOfMonth) +
		weekdayNames
}

// formatChineseInterval returns text such as "每月" or "每 2 个月".
func formatChineseInterval(count int, unit Unit) string {
	if count == 1 {
		return "每" + strings.TrimPrefix(units[unit].chineseName, "个")
	}
	return fmt.Sprintf("每 %d %s", count, units[unit].chineseName)
}

func formatChineseMonth(month time.Month) string { return strconv.Itoa(int(month)) + "月" }

func formatChineseWeekday(weekday time.Weekday) string {
	return "周" + string([]rune("日一二三四五六")[weekday])
}

func formatChineseDayOfMonth(dayOfMonth int) string {
	if dayOfMonth == LastInMonth {
		return "最后一天"
	}
	return strconv.Itoa(dayOfMonth) + "日"
}
