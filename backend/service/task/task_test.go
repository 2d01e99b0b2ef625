package task

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/store"
)

// TestMain makes the property tests deterministic. Pass -rapid.seed to generate other cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var (
	testStartTime = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	testConfig    = heartbeat.Config{Language: locale.English, Timezone: "UTC"}
)

func parseTestTask(t rapid.TB, text string, now time.Time) store.Task {
	t.Helper()
	task, err := Parse(text, false, now)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	task.AgentID = "main"
	return task
}

func openTestStore(t *testing.T) *store.Store {
	t.Helper()
	db, err := store.Open(filepath.Join(t.TempDir(), "systole.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// drawRecurringTask returns a recurring task created at a random time of year, so that some cases cross
// a daylight saving transition.
func drawRecurringTask(t *rapid.T) (store.Task, heartbeat.Config) {
	config := testConfig
	config.Timezone = rapid.SampledFrom([]string{"UTC", "America/New_York", "Asia/Shanghai", "Australia/Lord_Howe"}).Draw(t, "zone")
	text := rapid.SampledFrom([]string{"every 90 minutes stretch", "every day at 2:30am back up", "every Friday at 17:30 report", "每月31号上午9点交房租"}).Draw(t, "text")
	createdAt := testStartTime.AddDate(0, 0, rapid.IntRange(0, 365).Draw(t, "dayOffset"))
	return parseTestTask(t, text, createdAt.In(config.GetLocation())), config
}

func TestFireReminder_AdvancesToFirstFutureOccurrence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		task, config := drawRecurringTask(t)
		var subjects []string
		for range 5 {
			now := task.FireAt.Add(time.Duration(rapid.IntRange(0, 5000).Draw(t, "minutesLate")) * time.Minute)
			elapsed := ListOccurrences(task, config.GetLocation(), func(_ int, occurrence instant.Time) bool { return occurrence <= now })
			lastElapsed := instant.FromTime(elapsed[len(elapsed)-1])
			expectedDue := findOccurrenceAfter(task.Schedule, lastElapsed, config.GetLocation())

			finding := FireReminder(&task, config, now, 0)
			if task.Due != expectedDue || task.FireAt != expectedDue {
				t.Fatalf("actual due time %d and fire time %d, expected %d", task.Due, task.FireAt, expectedDue)
			}
			if finding.BypassesQuietHours && now.Sub(lastElapsed) >= quietHoursBypassWindow {
				t.Fatalf("a reminder that is %s late bypasses quiet hours", now.Sub(lastElapsed))
			}
			if slices.Contains(subjects, finding.Subject) {
				t.Fatalf("subject %q is reused, so the reminder would be deduplicated", finding.Subject)
			}
			subjects = append(subjects, finding.Subject)
		}
	})
}

func TestApplyAction_NeverSkipsOrStopsRecurringTask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		task, config := drawRecurringTask(t)
		now := task.CreatedAt
		for _, action := range rapid.SliceOfN(rapid.SampledFrom([]string{"fire", "done", "snooze", "reopen"}), 1, 15).Draw(t, "actions") {
			dueBefore := task.Due
			if action == "fire" {
				now = max(now, task.FireAt)
				FireReminder(&task, config, now, 0)
			} else if err := ApplyAction(&task, action, rapid.IntRange(0, 3000).Draw(t, "minutes"), now.In(config.GetLocation())); err != nil {
				t.Fatal(err)
			} else if task.Due != dueBefore {
				t.Fatalf("%s moved the due time from %d to %d", action, dueBefore, task.Due)
			}
			if task.DoneAt != 0 || task.FireAt <= now {
				t.Fatalf("no future reminder after %s: %+v", action, task)
			}
		}
	})
}

func TestApplyAction_OneTimeTaskLifecycle(t *testing.T) {
	task := parseTestTask(t, "in 1 hour call the bank", testStartTime)
	due := task.Due
	for _, step := range []struct {
		action         string
		expectedFireAt instant.Time
		expectedState  string
	}{
		{"snooze", due.Add(defaultTaskSnoozeMinutes * time.Minute), "pending"},
		{"done", 0, "done"},
		{"reopen", due, "pending"},
		{"done", 0, "done"},
	} {
		if err := ApplyAction(&task, step.action, 0, testStartTime); err != nil {
			t.Fatal(err)
		}
		state := ToAPITask(task, locale.English, task.CreatedAt).State
		if task.FireAt != step.expectedFireAt || state != step.expectedState {
			t.Fatalf("actual fire time %d and state %s, expected %+v", task.FireAt, state, step)
		}
	}
	before := task
	for _, action := range []string{"snooze", "postpone"} {
		err := ApplyAction(&task, action, 0, testStartTime)
		if apperror.From(err).Code != apperror.CodeInvalid || !reflect.DeepEqual(task, before) {
			t.Errorf("%s: actual error %v and task %+v, expected CodeInvalid and no change", action, err, task)
		}
	}
}

func TestParseTime_RejectsTextThatIsNotOnlyATime(t *testing.T) {
	for _, text := range []string{"", "buy milk", "tomorrow at 9am buy milk"} {
		if _, err := ParseTime(text, false, testStartTime); apperror.From(err).Code != apperror.CodeInvalid {
			t.Errorf("%q: actual error %v, expected CodeInvalid", text, err)
		}
	}
}

func TestFireDueReminders_FiresOneTimeTaskOnce(t *testing.T) {
	db := openTestStore(t)
	task := parseTestTask(t, "in 1 hour call the bank", testStartTime)
	if err := db.SaveTask(&task); err != nil {
		t.Fatal(err)
	}
	for offset, expectedCount := range []int{0, 1, 0} {
		now := task.Due.Add(time.Duration(offset-1) * time.Second)
		report, err := FireDueReminders(db, task.AgentID, testConfig, now, 0)
		if err != nil || len(report.Findings) != expectedCount {
			t.Fatalf("call %d: actual findings %+v and error %v, expected %d findings", offset, report.Findings, err, expectedCount)
		}
	}
	check, err := SummarizeTasks(db, task.AgentID, 0, locale.English, task.Due)
	if expected := "1 pending, 1 overdue (oldest: call the bank)"; err != nil || check.Detail != expected {
		t.Errorf("actual detail %q and error %v, expected %q", check.Detail, err, expected)
	}
}

func TestReportLateCheckIns_ReportsAndMarksOnlyLateCheckIns(t *testing.T) {
	db := openTestStore(t)
	now := instant.FromTime(testStartTime)
	err := errors.Join(
		db.SaveCheckIn(taskapi.CheckIn{AgentID: "main", Name: "backup", EveryMinutes: 60, Deadline: now}),
		db.SaveCheckIn(taskapi.CheckIn{AgentID: "main", Name: "sync", EveryMinutes: 60, Deadline: now.Add(time.Second)}))
	if err != nil {
		t.Fatal(err)
	}
	report, err := ReportLateCheckIns(db, "main", testConfig, now)
	if err != nil || len(report.Findings) != 1 {
		t.Fatalf("actual findings %+v and error %v, expected one finding", report.Findings, err)
	}
	if report.Detail != "late: backup" || !slices.Equal(report.Cleared, []string{BuildCheckInScope("sync")}) {
		t.Errorf("actual report %+v", report)
	}
	if checkIn, err := db.GetCheckIn("main", "backup"); err != nil || !checkIn.IsLate {
		t.Errorf("actual check-in %+v and error %v, expected IsLate", checkIn, err)
	}
}
