package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"systole/backend/api/checklistapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/parser/checklistfile"
)

// setUpRestartJob writes a job that restarts a service if it is down. The model restarts it when
// the status says so, and then reads the status again.
func (env *testEnv) setUpRestartJob(level string) {
	env.setConfig("proactivity_level", level)
	env.writeChecklist("- Run `sh status.sh`. If it is down, restart it with `sh restart.sh`.")
	env.writeFile("status.sh", "cat state")
	env.writeFile("restart.sh", "echo restarted >> restarts; echo state=up > state")
	env.writeFile("state", "state=up\n")
	runCommand := func(command string) llmtest.Reply {
		return llmtest.Reply{Tool: "run_command", Arguments: `{"command":"` + command + `"}`}
	}
	env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
		_, last := request.GetLastMessage()
		switch {
		case strings.Contains(last, "state=down"):
			return runCommand("sh restart.sh")
		case strings.Contains(last, `command="sh restart.sh" status=`):
			return runCommand("sh status.sh")
		case strings.Contains(last, `command="sh restart.sh" unavailable=`):
			return llmtest.Reply{Text: `[{"id":1,"status":"alert","subject":"service","message":"The service is down."}]`}
		default:
			return llmtest.Reply{Text: `[{"id":1,"status":"ok","message":"The service is up."}]`}
		}
	})
}

func (env *testEnv) countRestarts() int {
	restarts, _ := os.ReadFile(filepath.Join(env.workspace, "restarts"))
	return strings.Count(string(restarts), "restarted")
}

func TestConditionalAction_RunsOnlyWhenItsConditionHolds(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setUpRestartJob("autonomous")
		env.runTick()
		env.decideAllGrants("approve")
		for range 3 {
			env.runTick()
		}
		env.assertEqual("restarts of a healthy service", env.countRestarts(), 0)

		// The second outage has the same evidence as the first, which must not match the cached verdict.
		for outageCount := 1; outageCount <= 2; outageCount++ {
			env.writeFile("state", "state=down\n")
			env.runTick()
			env.assertEqual("restarts", env.countRestarts(), outageCount)
			requests := env.modelServer.ListRequests()
			_, verification := requests[len(requests)-1].GetLastMessage()
			env.assertContains("verification", verification, "state=up")
		}
		requestCount := env.countModelRequests()
		env.runTick()
		env.assertEqual("requests after the verified restart", env.countModelRequests(), requestCount)
	})
}

func TestConditionalAction_AlertsBelowAutonomousLevel(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setUpRestartJob("standard")
		env.writeFile("state", "state=down\n")
		var titles []string
		for range 3 {
			for _, alert := range env.runTick().Alerts {
				titles = append(titles, alert.Title)
			}
			env.decideAllGrants("approve")
		}
		env.assertEqual("restarts", env.countRestarts(), 0)
		env.assertEqual("alerts", strings.Join(titles, "|"), "Approval needed (1)|The service is down.")
	})
}

func TestConditionalAction_StoredCheckGrantReturnsToPendingOnce(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setUpRestartJob("standard")
		for _, command := range []string{"sh status.sh", "sh restart.sh"} {
			must(0, env.Store.SaveGrant(&grantapi.Grant{AgentID: "main", Kind: heartbeat.RefCommand, Target: command, State: grantapi.StateApproved, Mode: grantapi.ModeCheck}))
		}
		env.runTick()
		env.runTick()
		env.assertNotifications("sh restart.sh (as an action)")
		env.assertEqual("restarts", env.countRestarts(), 0)
		env.assertEqual("state", must(env.Store.FindGrant("main", heartbeat.RefCommand, "sh restart.sh")).State, grantapi.StatePending)
	})
}

func TestActiveWindow_LimitsIntervalReminder(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Every 4 hours during work hours, remind me to stretch")
		env.startAgent()
		env.advanceTime(25 * time.Hour)
		env.assertNotifications("Mon 13:00", "Mon 17:00", "Tue 09:00")
		item := must(env.Checklists.GetChecklist(t.Context(), checklistapi.ChecklistRequest{Agent: "main"})).Items[0]
		env.assertEqual("needs review", item.NeedsReview, true)
		env.assertContains("schedule", item.ScheduleDescription, "09:00-18:00")
	})
}

func TestActiveHours_ReplaceDefaultQuietHours(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableQuietHours()
		env.writeChecklist("Active hours: 06:00-24:00", "", "- Check a.log")
		isQuietAt := func(timeOfDay string) bool {
			env.advanceTo(timeOfDay)
			return must(env.Agents.GetStatus(t.Context(), mainAgentRequest)).QuietUntil != 0
		}
		env.assertEqual("quiet at 23:00", isQuietAt("23:00"), false)
		env.assertEqual("quiet at 05:00", isQuietAt("05:00"), true)
		env.assertEqual("quiet at 07:00", isQuietAt("07:00"), false)
		env.setConfig("quiet_hours_start", "21:00")
		env.assertEqual("the user's own quiet hours at 23:00", isQuietAt("23:00"), true)
	})
}

func TestChecklist_OverJobLimitFailsAndStaysEditable(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		var lines []string
		for i := range checklistfile.MaxJobCount + 1 {
			lines = append(lines, fmt.Sprintf("- Check service%d.log", i))
		}
		env.writeChecklist(lines...)
		result := env.runTick()
		env.assertEqual("reason", result.Reason, heartbeat.ReasonChecklistError)
		env.assertEqual("alert count", len(result.Alerts), 1)
		document := must(env.Checklists.ReadChecklist(t.Context(), mainAgentRequest))
		must(env.Checklists.SaveChecklist(t.Context(), checklistapi.SaveRequest{Agent: "main", Text: lines[0], Version: document.Version}))
		env.assertEqual("checked items", env.runTick().CheckedItems, 1)
	})
}
