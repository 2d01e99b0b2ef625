package timeexpr

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"systole/backend/base/recurrence"
)

func TestMain(m *testing.M) {
	// These are defaults: m.Run parses the command line afterwards.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// drawTimestamp returns a time in one of several zones with unusual daylight saving rules, in most
// cases shortly before a transition.
func drawTimestamp(t *rapid.T) time.Time {
	zones := []string{"America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago", "America/Havana", "Asia/Shanghai"}
	location := mustSucceed(time.LoadLocation(rapid.SampledFrom(zones).Draw(t, "zone")))
	timestamp := time.Date(2027, 1, rapid.IntRange(1, 730).Draw(t, "day"), 0, 0, 0, 0, location)
	if _, transition := timestamp.ZoneBounds(); !transition.IsZero() && rapid.IntRange(0, 3).Draw(t, "distance") < 3 {
		timestamp = transition
	}
	return timestamp.Add(-time.Duration(rapid.IntRange(0, 3*recurrence.MinutesPerDay).Draw(t, "minutes")) * time.Minute)
}

// drawValues returns one to four values from minValue to maxValue.
func drawValues[T ~int](t *rapid.T, label string, minValue, maxValue T) []T {
	var values []T
	for _, value := range rapid.SliceOfN(rapid.IntRange(int(minValue), int(maxValue)), 1, 4).Draw(t, label) {
		values = append(values, T(value))
	}
	return values
}

func drawSchedule(t *rapid.T) recurrence.Schedule {
	schedule := recurrence.Schedule{
		Kind:         recurrence.KindCalendar,
		MinutesOfDay: drawValues(t, "times", 0, recurrence.MinutesPerDay-1),
		Step:         rapid.IntRange(0, 3).Draw(t, "step"),
	}
	variants := []string{"interval", "once", "weekly", "monthly", "last day", "ordinal weekday", "yearly", "daily"}
	switch rapid.SampledFrom(variants).Draw(t, "variant") {
	case "interval":
		count := rapid.IntRange(1, 500).Draw(t, "count")
		unit := recurrence.Unit(rapid.IntRange(int(recurrence.UnitSecond), int(recurrence.UnitDay)).Draw(t, "unit"))
		return recurrence.Schedule{Kind: recurrence.KindInterval, Interval: time.Duration(count) * unit.GetDuration()}
	case "once":
		date := recurrence.MakeDate(2027, 1, rapid.IntRange(1, 999).Draw(t, "day"))
		timestamp := recurrence.ResolveWallTime(date, schedule.MinutesOfDay[0]*60, getReferenceTime().Location())
		return recurrence.Schedule{Kind: recurrence.KindOnce, At: timestamp}
	case "weekly":
		schedule.Weekdays = drawValues(t, "weekdays", time.Sunday, time.Saturday)
	case "monthly":
		schedule.DaysOfMonth = drawValues(t, "days", 1, maxDayOfMonth)
	case "last day":
		schedule.DaysOfMonth = []int{recurrence.LastInMonth}
	case "ordinal weekday":
		schedule.Weekdays = drawValues(t, "weekdays", time.Sunday, time.Saturday)
		schedule.WeekdayOrdinal = rapid.SampledFrom([]int{1, 2, 3, 4, recurrence.LastInMonth}).Draw(t, "ordinal")
	case "yearly":
		schedule.Months = drawValues(t, "months", time.January, time.December)
		schedule.DaysOfMonth = drawValues(t, "days", 1, shortestMonthDays)
	}
	return schedule.Normalize()
}

func TestParseSchedule_RoundTripsNotation(t *testing.T) {
	now := getReferenceTime()
	rapid.Check(t, func(t *rapid.T) {
		schedule := drawSchedule(t)
		parsed, err := ParseSchedule(schedule.String(), now)
		expected := formatOccurrences(schedule, now, 5, time.RFC3339)
		actual := formatOccurrences(parsed, now, 5, time.RFC3339)
		if err != nil || parsed.String() != schedule.String() || !slices.Equal(actual, expected) {
			t.Fatalf("%q was parsed as %q (%v): actual %v, expected %v", schedule, parsed, err, actual, expected)
		}
	})
}

func TestFindNextOccurrence_IncreasesWithoutSkipping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule, after := drawSchedule(t), drawTimestamp(t)
		if schedule.Kind == recurrence.KindInterval {
			schedule.At = getReferenceTime()
		}
		for range 6 {
			next, ok := schedule.FindNextOccurrence(after, nil)
			if !ok && schedule.Kind == recurrence.KindOnce {
				return
			}
			nextFromMidpoint, _ := schedule.FindNextOccurrence(after.Add(next.Sub(after)/2), nil)
			if !next.After(after) || !nextFromMidpoint.Equal(next) {
				t.Fatalf("%q after %v: next is %v, but %v from the midpoint", schedule, after, next, nextFromMidpoint)
			}
			after = next
		}
	})
}

func TestParseReminder_DailyRunsOncePerDayAcrossTransitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		now := drawTimestamp(t)
		minute := rapid.IntRange(0, recurrence.MinutesPerDay-1).Draw(t, "minute")
		clockText := fmt.Sprintf("%02d:%02d", minute/60, minute%60)
		text := fmt.Sprintf(rapid.SampledFrom([]string{"every day at %s take pills", "每天%s吃药"}).Draw(t, "text"), clockText)
		schedule := mustSucceed(ParseReminder(text, now)).Schedule
		previous, _ := schedule.FindNextOccurrence(now, nil)
		for range 7 {
			next, _ := schedule.FindNextOccurrence(previous, nil)
			if gap := next.Sub(previous); gap < 23*time.Hour || gap > 25*time.Hour {
				t.Fatalf("%s: %v is %v after %v", text, next, gap, previous)
			}
			_, earlierOffset := next.Add(-2 * time.Hour).Zone()
			_, offset := next.Zone()
			if offset == earlierOffset && next.Format(time.TimeOnly) != clockText+":00" {
				t.Fatalf("%s: %v is not at %s", text, next, clockText)
			}
			previous = next
		}
	})
}

func TestParseReminder_DelayIsElapsedTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		now, minuteCount := drawTimestamp(t), rapid.IntRange(1, 5000).Draw(t, "minutes")
		text := fmt.Sprintf(rapid.SampledFrom([]string{"in %d minutes stir", "%d分鐘後關火"}).Draw(t, "text"), minuteCount)
		if actual := mustSucceed(ParseReminder(text, now)).Schedule.At.Sub(now); actual != time.Duration(minuteCount)*time.Minute {
			t.Fatalf("%s: actual delay %v", text, actual)
		}
	})
}

// assertInvariants checks the properties that hold for any text: nothing panics, errors are
// bilingual, a reminder has a future occurrence, and offsets and minutes are in range.
func assertInvariants(t rapid.TB, text string, now time.Time) {
	reminder, err := ParseReminder(text, now)
	if parseErr, ok := errors.AsType[*Error](err); ok {
		if parseErr.GetChineseMessage() == parseErr.Error() {
			t.Fatalf("%q: no Chinese message for %v", text, err)
		}
	} else {
		_, hasOccurrence := reminder.Schedule.FindNextOccurrence(now, nil)
		if !hasOccurrence || (utf8.ValidString(text) && !utf8.ValidString(reminder.Title)) {
			t.Fatalf("%q: invalid reminder %+v, %v", text, reminder, err)
		}
	}
	_, _ = reminder.Schedule.Describe(true), reminder.Schedule.Describe(false)
	if schedule, err := ParseSchedule(text, now); err == nil && schedule.Kind == recurrence.KindCalendar && len(schedule.MinutesOfDay) == 0 {
		t.Fatalf("%q: calendar schedule has no MinutesOfDay", text)
	}
	if match, ok := FindSchedule(text, now); ok && (match.Start >= match.End || match.End > len(text)) {
		t.Fatalf("%q: invalid offsets %d-%d", text, match.Start, match.End)
	}
	window, ok := FindDailyWindow(text)
	if ok && (min(window.StartMinute, window.EndMinute) < 0 || max(window.StartMinute, window.EndMinute) >= recurrence.MinutesPerDay) {
		t.Fatalf("%q: invalid window %v", text, window)
	}
}

func TestParsers_KeepInvariantsOnConcatenatedFragments(t *testing.T) {
	cases := readReminderCases()
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for _, row := range rapid.SliceOfN(rapid.SampledFrom(cases), 1, 4).Draw(t, "rows") {
			words := strings.SplitAfter(row[0], " ")
			if containsHan(row[0]) {
				words = strings.Split(row[0], "")
			}
			start := rapid.IntRange(0, len(words)-1).Draw(t, "start")
			end := rapid.IntRange(start+1, len(words)).Draw(t, "end")
			text.WriteString(strings.Join(words[start:end], "") + " ")
		}
		assertInvariants(t, text.String(), drawTimestamp(t))
	})
}

func FuzzText(f *testing.F) {
	for _, row := range readReminderCases() {
		f.Add(row[0])
	}
	now := getReferenceTime()
	f.Fuzz(func(t *testing.T, text string) { assertInvariants(t, text, now) })
}

// BenchmarkLongText measures throughput at two input sizes. The results are equal if parsing is linear.
func BenchmarkLongText(b *testing.B) {
	for _, fragment := range []string{"please look at the draft and send it back ", "请把材料整理一下再发给同事，", "1 ", "at 9am, ", "一", "明天的", "every ", "“a.md+"} {
		for _, size := range []int{maxTextBytes / 8, maxTextBytes} {
			text := strings.Repeat(fragment, size/len(fragment))
			b.Run(fmt.Sprintf("%.8s/%d", fragment, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					_, _ = ParseReminder(text, getReferenceTime())
				}
			})
		}
	}
}
