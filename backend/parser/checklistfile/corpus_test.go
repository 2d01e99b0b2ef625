package checklistfile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"systole/backend/base/recurrence"
)

var referenceTime = time.Date(2027, time.January, 4, 12, 0, 0, 0, time.FixedZone("UTC+8", 8*60*60))

// expectation is an entry of the corpus's expected.json.
type expectation struct {
	Empty    bool
	Cadences []expectedSchedule
	Kinds    []struct {
		Contains string
		Kind     Kind
	}
	NotTasks []string `json:"not_tasks"`
	Quiet    string   `json:"quiet_hours"`
}

type expectedSchedule struct{ Contains, Schedule string }

func TestParse_Corpus(t *testing.T) {
	if os.Getenv("SYSTOLE_CORPUS") == "" {
		t.Skip("SYSTOLE_CORPUS is not set")
	}
	for _, set := range []string{"checklists", "checklists-field"} {
		directory := filepath.Join(os.Getenv("SYSTOLE_CORPUS"), set)
		var expectations map[string]expectation
		if err := json.Unmarshal([]byte(readFile(t, filepath.Join(directory, "expected.json"))), &expectations); err != nil || len(expectations) == 0 {
			t.Fatalf("no expectations: %v", err)
		}
		delete(expectations, "other-language.md") // It needs a model.
		for name, expected := range expectations {
			t.Run(name, func(t *testing.T) {
				expected.assertMatches(t, Parse(readFile(t, filepath.Join(directory, name)), referenceTime))
			})
		}
	}
}

func (expected expectation) assertMatches(t *testing.T, checklist Checklist) {
	t.Helper()
	if expected.Empty != (len(checklist.Items) == 0) {
		t.Errorf("actual %d items, expected empty: %v", len(checklist.Items), expected.Empty)
	}
	for _, testCase := range expected.Cadences {
		if item, found := findItem(checklist, testCase.Contains); !found {
			t.Errorf("%q was dropped", testCase.Contains)
		} else if !matchesSchedule(item.Schedule, testCase.Schedule) {
			t.Errorf("%q runs %q, expected %q", testCase.Contains, item.Schedule, testCase.Schedule)
		}
	}
	for _, testCase := range expected.Kinds {
		if item, _ := findItem(checklist, testCase.Contains); item.Kind != testCase.Kind {
			t.Errorf("%q is a %s, expected a %s", testCase.Contains, item.Kind, testCase.Kind)
		}
	}
	for _, text := range expected.NotTasks {
		if _, found := findItem(checklist, text); found {
			t.Errorf("%q was parsed as a job", text)
		}
	}
	if actual := formatQuietHours(checklist); actual != expected.Quiet {
		t.Errorf("quiet hours are %q, expected %q", actual, expected.Quiet)
	}
	if t.Failed() {
		t.Log(formatChecklist(checklist))
	}
}

// matchesSchedule also accepts an expected value that is a range or has no time.
func matchesSchedule(actual recurrence.Schedule, expected string) bool {
	if from, to, found := strings.Cut(strings.TrimPrefix(expected, "every "), "-"); found && actual.Kind == recurrence.KindInterval {
		return actual.Interval >= parseDuration(from) && actual.Interval <= parseDuration(to)
	}
	if days, _, found := strings.Cut(expected, " ("); found {
		return !actual.HasExplicitTime() && (strings.HasPrefix(actual.String(), days) || actual.String() == "every 1d")
	}
	return expected == "*" || actual.String() == expected
}

func findItem(checklist Checklist, text string) (Item, bool) {
	i := slices.IndexFunc(checklist.Items, func(item Item) bool { return strings.Contains(item.Text, text) })
	if i < 0 {
		return Item{}, false
	}
	return checklist.Items[i], true
}

func formatQuietHours(checklist Checklist) string {
	if checklist.QuietHours == nil {
		return ""
	}
	return checklist.QuietHours.String()
}

func formatChecklist(checklist Checklist) string {
	var b strings.Builder
	for _, item := range checklist.Items {
		fmt.Fprintf(&b, "\n%s, %s (%s), %q: %q", item.Schedule, item.Kind, item.Rule, item.Section, item.Text)
	}
	fmt.Fprintf(&b, "\nguidance %q\nskipped %v", checklist.Guidance, checklist.Skipped)
	return b.String()
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
