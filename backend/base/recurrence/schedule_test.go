package recurrence

import (
	"encoding/json"
	"testing"
	"time"
)

func TestSchedule_KeepsStoredJSONKeys(t *testing.T) {
	schedule := Schedule{
		Kind: KindCalendar, BeatCount: 2, Interval: time.Second, Zone: "UTC",
		At: MakeDate(2027, time.March, 1), Until: MakeDate(2028, time.March, 1),
		MinutesOfDay: []int{540}, Weekdays: []time.Weekday{time.Friday}, WeekdayOrdinal: LastInMonth,
		DaysOfMonth: []int{31}, Months: []time.Month{time.June}, Step: 3,
		SkipShortMonths: true, UsesDefaultTime: true, IsTimeOnly: true,
	}
	const expected = `{"kind":"calendar","beats":2,"every":1000000000,"zone":"UTC","at":"2027-03-01T00:00:00Z",` +
		`"until":"2028-03-01T00:00:00Z","times":[540],"weekdays":[5],"nth":-1,"days":[31],"months":[6],"step":3,` +
		`"skip_short":true,"defaulted":true,"bare":true}`
	actual, err := json.Marshal(schedule)
	if err != nil || string(actual) != expected {
		t.Errorf("actual %s (%v), expected %s", actual, err, expected)
	}
}

func TestFindNextOccurrence_AppliesDateFilters(t *testing.T) {
	after := MakeDate(2027, time.February, 2)
	fridays := []time.Weekday{time.Friday}
	for name, testCase := range map[string]struct {
		schedule Schedule
		// expectedDate is empty if the schedule has no further occurrence.
		expectedDate string
	}{
		"short month uses its last day": {Schedule{DaysOfMonth: []int{31}}, "2027-02-28"},
		"short month is skipped":        {Schedule{DaysOfMonth: []int{31}, SkipShortMonths: true}, "2027-03-31"},
		"second weekday":                {Schedule{Weekdays: fridays, WeekdayOrdinal: 2}, "2027-02-12"},
		"last weekday":                  {Schedule{Weekdays: fridays, WeekdayOrdinal: LastInMonth}, "2027-02-26"},
		"step counts from At":           {Schedule{Weekdays: fridays, Step: 2, At: MakeDate(2027, time.January, 29)}, "2027-02-12"},
		"next match is after Until":     {Schedule{Weekdays: fridays, Until: MakeDate(2027, time.February, 4)}, ""},
	} {
		schedule := testCase.schedule
		schedule.Kind = KindCalendar
		schedule.MinutesOfDay = []int{DefaultMinuteOfDay}
		actualDate := ""
		if next, ok := schedule.FindNextOccurrence(after, nil); ok {
			actualDate = next.Format(time.DateOnly)
		}
		if actualDate != testCase.expectedDate {
			t.Errorf("%s: actual %q, expected %q", name, actualDate, testCase.expectedDate)
		}
	}
}
