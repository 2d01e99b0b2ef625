package timeexpr

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"testing"
)

func readReminderCases() [][]string {
	return parseTable(string(mustSucceed(os.ReadFile("testdata/reminders.txt"))))
}

func TestParseReminder_RejectsTextOverSizeLimit(t *testing.T) {
	const suffix = " 明天9点"
	text := strings.Repeat("x", maxTextBytes-len(suffix)) + suffix
	if reminder, err := ParseReminder(text, getReferenceTime()); err != nil || len(reminder.Title) != maxTextBytes-len(suffix) {
		t.Errorf("at the limit: actual a title of %d bytes, %v", len(reminder.Title), err)
	}
	if reminder, err := ParseReminder("x"+text, getReferenceTime()); formatResult(reminder.Schedule, err) != string(CauseTooLong) {
		t.Errorf("over the limit: actual %v", err)
	}
}

func TestParseReminder_ReturnsErrNoTimeOnlyWithoutTime(t *testing.T) {
	for text, expected := range map[string]bool{"": true, "buy 6 eggs": true, "call Bob next week": false, "2月30日交表": false} {
		if _, err := ParseReminder(text, getReferenceTime()); err == nil || errors.Is(err, ErrNoTime) != expected {
			t.Errorf("%q: actual %v", text, err)
		}
	}
}

func TestParseReminder_HasExplicitTimeOnlyIfSpecified(t *testing.T) {
	for text, expected := range map[string]bool{"at 6:40": true, "in 5 minutes": true, "每天8点": true, "every 30 minutes": false, "tomorrow": false} {
		if actual := mustSucceed(ParseReminder(text, getReferenceTime())).Schedule.HasExplicitTime(); actual != expected {
			t.Errorf("%q: actual %v", text, actual)
		}
	}
}

// Each line of the model-labelled table has a sentence entered at getReferenceTime, then its first
// three occurrences or its error cause, and optionally its title ("-" if empty).
func TestParseReminder_MatchesLabelledCases(t *testing.T) {
	for _, row := range readReminderCases() {
		reminder, err := ParseReminder(row[0], getReferenceTime())
		actual := strings.Join(formatOccurrences(reminder.Schedule, getReferenceTime(), 3, "01-02 15:04"), ", ")
		if err != nil {
			actual = formatResult(reminder.Schedule, err)
		}
		if actual != row[1] {
			t.Errorf("%s: actual %s (%v), expected %s", row[0], actual, err, row[1])
		} else if len(row) > 2 && cmp.Or(reminder.Title, "-") != row[2] {
			t.Errorf("%s: actual title %q, expected %q", row[0], reminder.Title, row[2])
		}
	}
}
