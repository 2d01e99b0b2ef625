package timeexpr

import (
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"systole/backend/base/recurrence"
)

const cronFields = `[\d*][\d*/,-]* +[\d*][\d*/,-]* +[\d*?][\d*/,-]* +(?:[\d*/,-]|(?i:{month}))+ +(?:[\d*?/,-]|(?i:{weekday}))+`

var (
	cronExpressionPattern = compileGrammarPattern(`^(?:` + cronFields + `|@(?:hourly|daily|midnight|weekly|monthly|yearly|annually))$`)
	embeddedCronPattern   = compileGrammarPattern(`(?:^|[\s"'(:=：（` + "`" + `])(` + cronFields + `)(?:$|[\s"'),）` + "`" + `])`)
)

func parseCron(expression string, location *time.Location) (recurrence.Schedule, ErrorCause) {
	fields := strings.Fields(expression)
	// Cron accepts 7 for Sunday, but the library does not.
	weekdayIndex := len(fields) - 1
	fields[weekdayIndex] = strings.NewReplacer("-7", "-6,0", "7", "0").Replace(fields[weekdayIndex])
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	spec, ok := parsed.(*cron.SpecSchedule)
	if err != nil || !ok {
		return recurrence.Schedule{}, CauseImpossible
	}
	schedule := recurrence.Schedule{
		Kind:        recurrence.KindCalendar,
		DaysOfMonth: listCronValues[int](spec.Dom, 1, maxDayOfMonth),
		Months:      listCronValues(spec.Month, time.January, time.December),
		Weekdays:    listCronValues(spec.Dow, time.Sunday, time.Saturday),
	}
	// Cron runs on a date that matches either list, but a Schedule requires both to match.
	if len(schedule.DaysOfMonth) > 0 && len(schedule.Weekdays) > 0 {
		return recurrence.Schedule{}, CauseUnsupported
	}
	for minute := range recurrence.MinutesPerDay {
		if isBitSet(spec.Hour, minute/60) && isBitSet(spec.Minute, minute%60) {
			schedule.MinutesOfDay = append(schedule.MinutesOfDay, minute)
		}
	}
	schedule.SkipShortMonths = len(schedule.DaysOfMonth) > 0 && slices.Max(schedule.DaysOfMonth) > shortestMonthDays
	minuteAndHourFields := strings.Join(fields[:min(2, len(fields))], "")
	schedule.UsesDefaultTime = strings.ContainsAny(minuteAndHourFields, "*/") || expression == "@hourly"
	schedule = schedule.Normalize()
	// Reject a date that never occurs, such as 30 February.
	if _, ok := schedule.FindNextOccurrence(recurrence.MakeDate(2000, time.January, 1), location); !ok {
		return recurrence.Schedule{}, CauseImpossible
	}
	return schedule.Simplify(location), ""
}

// listCronValues returns the values from minValue to maxValue that are set in bits, or nil if all are set.
func listCronValues[T ~int](bits uint64, minValue, maxValue T) []T {
	var values []T
	for value := minValue; value <= maxValue; value++ {
		if isBitSet(bits, int(value)) {
			values = append(values, value)
		}
	}
	if len(values) > int(maxValue-minValue) {
		return nil
	}
	return values
}

func isBitSet(bits uint64, index int) bool { return bits>>index&1 == 1 }
