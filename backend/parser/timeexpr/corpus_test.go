package timeexpr

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

type corpusCase struct {
	Text, Now, TZ, Kind string
	NextOccurrences     []string `json:"next"`
	AcceptedValues      []string `json:"accept"`
	TitleSubstring      string   `json:"title_has"`
}

func readCorpus(t *testing.T, name string) (cases []corpusCase) {
	t.Helper()
	corpusDirectory := os.Getenv("SYSTOLE_CORPUS")
	if corpusDirectory == "" {
		t.Skip("SYSTOLE_CORPUS is not set")
	}
	data, err := os.ReadFile(filepath.Join(corpusDirectory, "when", name))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var testCase corpusCase
		if err := json.Unmarshal(line, &testCase); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, testCase)
	}
	return cases
}

func TestParseReminder_MatchesReminderCorpus(t *testing.T) {
	for _, testCase := range readCorpus(t, "reminders.jsonl") {
		now := mustSucceed(time.Parse(time.RFC3339, testCase.Now)).In(mustSucceed(time.LoadLocation(testCase.TZ)))
		reminder, err := ParseReminder(testCase.Text, now)
		actual := formatOccurrences(reminder.Schedule, now, 3, "2006-01-02T15:04:05-07:00")
		if !slices.Equal(actual, testCase.NextOccurrences) || err == nil && !strings.Contains(reminder.Title, testCase.TitleSubstring) {
			t.Errorf("%s: actual %q %v (%v), expected %v", testCase.Text, reminder.Title, actual, err, testCase.NextOccurrences)
		}
	}
}

func TestParseReminder_MeetsPublicCorpusAccuracy(t *testing.T) {
	cases := readCorpus(t, "public.jsonl")
	correctCount, incorrectCount := 0, 0
	for _, testCase := range cases {
		const layout = "2006-01-02T15:04:05"
		now := mustSucceed(time.Parse(layout, testCase.Now))
		reminder, err := ParseReminder(testCase.Text, now)
		switch actual := formatOccurrences(reminder.Schedule, now, 1, layout[:len(testCase.AcceptedValues[0])]); {
		case err != nil:
			t.Logf("rejected %s: %v", testCase.Text, err)
		case slices.Contains(testCase.AcceptedValues, actual[0]):
			correctCount++
		default:
			incorrectCount++
			t.Logf("incorrect %s: actual %v, expected %v", testCase.Text, actual, testCase.AcceptedValues)
		}
	}
	t.Logf("%d correct and %d incorrect of %d", correctCount, incorrectCount, len(cases))
	if correctCount*100 < 95*len(cases) || incorrectCount*100 > 2*len(cases) {
		t.Error("expected at least 95% correct and at most 2% incorrect")
	}
}
