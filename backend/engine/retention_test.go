package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
)

// runDailyTicks shifts the wall clock by one day and runs a tick, count times.
func (env *testEnv) runDailyTicks(count int) {
	for range count {
		env.shiftWallClock(24 * time.Hour)
		env.runTick()
	}
}

func TestRetention_PrunesOnlyIdleBeatsAndPassedChecks(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.unsetModel()
		env.writeChecklist("")
		env.setConfig("retention_days", 3)
		retainedResults := []heartbeat.Result{
			{Alerts: []heartbeat.Alert{{}}}, {Outcome: heartbeat.OutcomeFailed}, {Checks: []heartbeat.Check{{State: heartbeat.CheckFailed}}},
			{Usage: heartbeat.Usage{Requests: 1}}, {Suppressed: []heartbeat.Suppressed{{Title: "held"}}},
		}
		for _, result := range slices.Concat(retainedResults, make([]heartbeat.Result, 450)) {
			result.AgentID, result.Timestamp = "main", env.Now()
			must(0, env.Store.AddResults(&result))
		}
		for mode, outcomes := range map[grantapi.Mode][]string{grantapi.ModeCheck: {"HTTP 200", "exit status 0", "ok {}", "HTTP 500", "unknown (cut off)"}, grantapi.ModeAction: {"exit status 0"}} {
			for _, outcome := range outcomes {
				must(0, env.Store.SaveAuditEntry(&grantapi.AuditEntry{AgentID: "main", Timestamp: env.Now(), Mode: mode, Outcome: outcome}))
			}
		}
		env.runTick()
		env.runDailyTicks(3)
		env.assertEqual("beats after three days", len(env.listResults()), 455+4)
		env.runDailyTicks(1)
		env.assertEqual("beats after four", len(env.listResults()), len(retainedResults)+4)
		var remainingEntries []string
		for _, entry := range must(env.Store.ListAuditEntries("main", 0)) {
			remainingEntries = append(remainingEntries, string(entry.Mode)+" "+entry.Outcome)
		}
		slices.Sort(remainingEntries)
		env.assertEqual("audit", fmt.Sprint(remainingEntries), "[action exit status 0 check HTTP 500 check unknown (cut off)]")
	})
}

func TestRetention_RunsOncePerDayAndIsDisabledAtZero(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.unsetModel()
		env.writeChecklist("")
		env.setConfig("retention_days", 0)
		env.runDailyTicks(5)
		env.assertEqual("beats with retention off", len(env.listResults()), 5)
		env.setConfig("retention_days", 3)
		env.runTick()
		env.assertEqual("beats of four days", len(env.listResults()), 5)
		env.setConfig("retention_days", 1)
		env.runTick()
		env.assertEqual("beats later that day", len(env.listResults()), 6)
	})
}

func TestRetention_CountsClockJumpAsOneDay(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.unsetModel()
		env.writeChecklist("")
		env.setConfig("retention_days", 30)
		env.runDailyTicks(10)
		const tenYears = 10 * 365 * 24 * time.Hour
		env.shiftWallClock(tenYears)
		env.runDailyTicks(2)
		env.assertEqual("beat count with the clock ahead", len(env.listResults()), 12)
		env.shiftWallClock(-tenYears)
		env.runDailyTicks(22)
		env.assertEqual("beats once the clock is right, of which one has expired", len(env.listResults()), 33)
	})
}
