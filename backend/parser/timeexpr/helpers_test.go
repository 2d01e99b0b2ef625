package timeexpr

import (
	"errors"
	"strings"
	"time"

	"systole/backend/base/recurrence"
)

// getReferenceTime returns 10:20 on Wednesday 10 March 2027 in New York, four days before daylight
// saving time starts there.
func getReferenceTime() time.Time {
	return time.Date(2027, 3, 10, 10, 20, 0, 0, mustSucceed(time.LoadLocation("America/New_York")))
}

func mustSucceed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// parseTable splits a table that has one case per line and " => " between its columns.
func parseTable(table string) [][]string {
	var rows [][]string
	for line := range strings.Lines(strings.TrimSpace(table)) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), " => "))
	}
	return rows
}

// formatResult returns the cause of err, or else the notation and the zone of schedule.
func formatResult(schedule recurrence.Schedule, err error) string {
	if parseErr, ok := errors.AsType[*Error](err); ok {
		return string(parseErr.Cause)
	}
	return strings.TrimSpace(schedule.String() + " " + schedule.Zone)
}

// formatOccurrences formats, with layout, at most limit occurrences of schedule that are later than after.
func formatOccurrences(schedule recurrence.Schedule, after time.Time, limit int, layout string) []string {
	var occurrences []string
	for range limit {
		next, ok := schedule.FindNextOccurrence(after, nil)
		if !ok {
			break
		}
		occurrences = append(occurrences, next.Format(layout))
		after = next
	}
	return occurrences
}
