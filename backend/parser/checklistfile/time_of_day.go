package checklistfile

import (
	"slices"
	"strings"
	"time"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
	"systole/backend/parser/timeexpr"
)

// approximateTimes map an inexact time to minutes after midnight.
var approximateTimes = []struct {
	phrases phraseSet
	minute  int
}{
	{terms.Bedtime, 22 * 60}, {terms.EndOfWork, 17*60 + 30}, {terms.AfterLunch, 13 * 60}, {terms.Noon, 12 * 60},
	{terms.Morning, 9 * 60}, {terms.Afternoon, 15 * 60}, {terms.Evening, 20 * 60},
}

// findTimeOfDay returns a clock time or a phrase such as "after lunch" that the cadence of n does not include.
// If hasWindow is set, clock times are taken to be the bounds of that window.
func findTimeOfDay(n *node, hasWindow bool) string {
	key := buildResidualKey(n)
	if !hasWords(key) {
		return ""
	}
	if clock := clockPattern().FindString(key); clock != "" && !hasWindow {
		return strings.TrimRight(clock, ",")
	}
	key = terms.RelativeDayParts.removeAll(key)
	for _, approximation := range approximateTimes {
		if phrase := approximation.phrases.findFirst(key); phrase != "" {
			return phrase
		}
	}
	return terms.InexactTimes.findFirst(key)
}

// findApproximateMinute returns the minute after midnight for a result of findTimeOfDay, or -1.
func findApproximateMinute(timeOfDay string) int {
	for _, approximation := range approximateTimes {
		if approximation.phrases.matchesExactly(timeOfDay) {
			return approximation.minute
		}
	}
	return -1
}

// applyApproximateTime runs a job without a time at minute, instead of at the time of saving or the default time.
func applyApproximateTime(schedule recurrence.Schedule, minute int) recurrence.Schedule {
	switch {
	case minute < 0:
		return schedule
	case schedule.Kind == recurrence.KindInterval && schedule.Interval == oneDay:
		return recurrence.Schedule{Kind: recurrence.KindCalendar, MinutesOfDay: []int{minute}, UsesDefaultTime: true}
	case slices.Equal(schedule.MinutesOfDay, []int{recurrence.DefaultMinuteOfDay}):
		schedule.MinutesOfDay = []int{minute}
	}
	return schedule
}

// unpaddedClockPattern captures "3:15" and a following "am", but does not match "03:15".
var unpaddedClockPattern = textmatch.CompileLazily(`(?:^|[^\d:])((?:[1-9]|1[01]):\d\d)( ?a\.?m\b)?`)

// resolveAmbiguousHour detects a clock time in sources that was parsed as am and can mean pm.
// A reminder is for a person, so it gets the time that quick-add gives. Other jobs often run at night and keep theirs.
func resolveAmbiguousHour(item *Item, sources []*lineTiming, timeOfDay string, now time.Time) (isAmbiguous bool) {
	const halfDay = 12 * time.Hour
	schedule := &item.Schedule
	minutes := slices.Clone(schedule.MinutesOfDay)
	if schedule.Kind == recurrence.KindOnce {
		minutes = []int{schedule.At.Hour()*60 + schedule.At.Minute()}
	}
	isShifted, isVisited := false, map[int]bool{}
	for _, source := range sources {
		key := normalizeText(source.phrase + " " + source.residual)
		if earlyTimes.occursIn(key + " " + timeOfDay) {
			continue
		}
		for _, match := range unpaddedClockPattern().FindAllStringSubmatch(key, len(minutes)) {
			clock, _ := time.Parse("15:04", match[1])
			i := slices.Index(minutes, clock.Hour()*60+clock.Minute())
			isExplicit := match[2] != "" || schedule.UsesDefaultTime
			if i < 0 || isExplicit || isVisited[i] {
				continue
			}
			isVisited[i] = true
			isAmbiguous = isAmbiguous || lateTimes.matchesExactly(timeOfDay)
			quickAdd, err := timeexpr.ParseReminder("every day at "+match[1], now)
			if err == nil && !slices.Contains(quickAdd.Schedule.MinutesOfDay, minutes[i]) {
				minutes[i] += int(halfDay.Minutes())
				isShifted = true
			}
		}
	}
	if isShifted && item.Kind == KindReminder {
		if schedule.Kind == recurrence.KindOnce {
			schedule.At = schedule.At.Add(halfDay)
		} else {
			schedule.MinutesOfDay = slices.Compact(slices.Sorted(slices.Values(minutes)))
		}
	}
	return isAmbiguous || isShifted
}
