package timeexpr

import (
	"slices"
	"testing"
	"time"

	"systole/backend/base/recurrence"
)

func TestParseSchedule_ResultIsDescribedInBothLanguages(t *testing.T) {
	for _, row := range parseTable(`
each beat => On each beat => 每次心跳
every 90m => Every 90 minutes => 每 90 分钟
weekdays 08:30 => Every weekday at 08:30 => 每周一至周五 08:30
monthly last fri 16:00 => Every month on the last Friday at 16:00 => 每月最后一个周五 16:00
yearly jun 12 => Every year on the 12th of June at 09:00 => 每年6月12日 09:00
daily 13:00 GMT+1 => Every day at 13:00 (GMT+1) => 每天 13:00（GMT+1）
once 2027-03-12 14:20 => Fri 12 Mar 2027 at 14:20 => 2027年3月12日 周五 14:20
`) {
		schedule := mustSucceed(ParseSchedule(row[0], getReferenceTime()))
		if actual := []string{schedule.Describe(false), schedule.Describe(true)}; !slices.Equal(actual, row[1:]) {
			t.Errorf("%s: actual %q", row[0], actual)
		}
	}
}

func TestParseSchedule_HeadingCombinesWithItem(t *testing.T) {
	for _, row := range parseTable(`
Weekdays (Mon - Fri) => 6:10 AM => weekdays 06:10
2027-03-12 周五 => 14:20 => once 2027-03-12 14:20
every 2 days => 22:00 => every 2 days 22:00
weekdays => every 2h => every 2h
weekdays => daily 07:00 => daily 07:00
`) {
		outer := mustSucceed(ParseSchedule(row[0], getReferenceTime()))
		inner := mustSucceed(ParseSchedule(row[1], getReferenceTime()))
		if actual := recurrence.CombineSchedules(outer, inner).String(); actual != row[2] {
			t.Errorf("%s over %s: actual %s", row[0], row[1], actual)
		}
	}
}

func TestParseSchedule_SkippedAndRepeatedTimesRunOnce(t *testing.T) {
	location := getReferenceTime().Location()
	for _, testCase := range []struct {
		text     string
		after    time.Time
		expected []string
	}{
		{"daily 02:30", time.Date(2027, 3, 13, 12, 0, 0, 0, location), []string{"14 03:30 EDT", "15 02:30 EDT"}},
		{"daily 01:30", time.Date(2027, 11, 6, 12, 0, 0, 0, location), []string{"07 01:30 EDT", "08 01:30 EST"}},
	} {
		if actual := formatOccurrences(mustSucceed(ParseSchedule(testCase.text, testCase.after)), testCase.after, 2, "02 15:04 MST"); !slices.Equal(actual, testCase.expected) {
			t.Errorf("%s: actual %v", testCase.text, actual)
		}
	}
}
