package engine_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"systole/backend/api/checklistapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/integration/llm/llmtest"
)

func (env *testEnv) getParsedChecklist() checklistapi.Checklist {
	return must(env.Checklists.GetChecklist(env.t.Context(), checklistapi.ChecklistRequest{Agent: "main"}))
}

func TestTimedItem_RunsOnScheduleDuringQuietHours(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableQuietHours()
		env.startAgent()
		env.advanceTime(time.Minute)
		env.writeChecklist("- Daily at 09:07, send me a summary of notes.md", "- Daily at 06:40, send me the weather", "- Daily at 03:00, tidy up the old notes")
		env.modelServer.SetReplyText("Here it is")
		env.advanceTime(day)
		env.assertNotifications("Mon 09:07:00…Here it is", "Tue 06:40:00…Here it is", "Tue 08:00:00")
		env.assertEqual("model request count", env.countModelRequests(), 3)
	})
}

func TestTimedItem_FallsBackToItemTextWithoutModel(t *testing.T) {
	for _, injectFailure := range []func(*testEnv){(*testEnv).unsetModel, func(*testEnv) {}, func(env *testEnv) { env.setConfig("daily_token_budget", 0) }} {
		runWithFakeClock(t, func(env *testEnv) {
			injectFailure(env)
			env.writeChecklist("- Daily at 09:07, send me a summary of the news")
			env.startAgent()
			env.advanceTime(8 * time.Minute)
			env.assertContains("notifications", strings.Join(env.desktop.drainNotifications(), "\n"), "summary of the news")
		})
	}
}

func TestTimedItem_CheckWithoutModelWaitsForQuietHoursEnd(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.unsetModel()
		env.enableQuietHours()
		env.writeChecklist("- Daily at 3:00 check b.log and notify me on failure")
		env.startAgent()
		env.advanceTime(day)
		env.assertNotifications("Tue 08:00…b.log")
	})
}

func TestIntervalItem_WithTimeWindowReusesVerdict(t *testing.T) {
	for _, cadence := range []string{"every 30 minutes on weekdays", "every hour from 9am to 5pm"} {
		runWithFakeClock(t, func(env *testEnv) {
			env.writeFile("app.log", "ERROR disk")
			env.writeChecklist("- Check app.log " + cadence)
			env.modelServer.SetReply(llmtest.Reply{Text: `[{"id": 1, "status": "alert", "subject": "disk", "message": "The disk failed"}]`})
			env.startAgent()
			env.advanceTime(5 * time.Hour)
			env.assertEqual("model request count", env.countModelRequests(), 1)
			env.assertNotifications("The disk failed")
			env.writeFile("app.log", "fine")
			env.modelServer.SetReply(llmtest.Reply{Text: "HEARTBEAT_OK"})
			env.advanceTime(90 * time.Minute)
			env.assertEqual("inbox size", len(env.listInbox()), 0)
		})
	}
}

func TestChecklist_ItemsAreWaitingWithoutModel(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.unsetModel()
		env.writeChecklist("- Check my mail")
		result := env.runTick()
		env.assertEqual("reason", result.Reason, heartbeat.ReasonNoModel)
		env.assertEqual("check", env.findCheck(result, "checklist").State, heartbeat.CheckWaiting)
		env.assertEqual("item", env.getParsedChecklist().Items[0].State, heartbeat.CheckWaiting)
	})
}

func TestIntervalItem_FollowsScheduleAndOverride(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setConfig("max_verdict_age_minutes", 0)
		env.writeChecklist("- Check the mail (every 2 hours)", "- Check the calendar (every 3 beats)", "", "Quiet hours: 21:00-09:00")
		countEvaluations := func(word string) (count int) {
			for _, request := range env.modelServer.ListRequests() {
				count += strings.Count(request.JoinMessages(), "Check the "+word)
			}
			return count
		}
		env.startAgent()
		env.advanceTo("08:55")
		env.assertEqual("command runs", fmt.Sprint(countEvaluations("mail"), countEvaluations("calendar")), "6 8")
		must(env.Checklists.SetSchedule(t.Context(), checklistapi.ScheduleRequest{Agent: "main", Item: "1", Schedule: "daily 12:10"}))
		env.assertEqual("next run", env.getParsedChecklist().Items[0].NextRun.In(testStartTime.Location()).Format("15:04"), "12:10")
		env.advanceTime(day)
		env.assertEqual("command runs", countEvaluations("mail"), 7)
	})
}

func TestChecklistCommand_RequiresApproval(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		t.Setenv("SOME_TOKEN", "private")
		env.setConfig("proactivity_level", "autonomous")
		env.startAgent()
		env.writeFile("count.sh", "echo seen $SOME_TOKEN >> runs; cat state")
		env.writeChecklist("- Run `sh count.sh` and tell me if it looks wrong")
		env.advanceTime(day)
		env.assertEqual("command runs", env.readFile("runs"), "")
		env.assertEqual("state", env.getParsedChecklist().Items[0].State, heartbeat.CheckWaiting)
		env.assertNotifications("Approval needed")
		env.decideAllGrants("approve")
		env.assertEqual("inbox size", len(env.listInbox()), 0)
		env.runTick()
		before := env.countModelRequests()
		env.runTick()
		env.assertEqual("model request count", env.countModelRequests(), before)
		env.writeFile("state", "changed")
		env.runTick()
		env.assertContains("prompt", env.getLastPrompt(), "changed")
		env.decideAllGrants("revoke")
		env.runTick()
		env.assertEqual("command runs", env.readFile("runs"), "seen\nseen\nseen\n")
		env.assertEqual("audit entry count", len(must(env.Grants.ListAuditEntries(t.Context(), heartbeat.ListRequest{Agent: "main"}))), 3)
		env.assertNoNotifications()
	})
}

func TestChecklistAction_RunsOnlyWhenAutonomousAndDue(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Daily at 12:00, run `echo ran >> runs`")
		env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
			if role, _ := request.GetLastMessage(); role == "tool" {
				return llmtest.Reply{Text: "HEARTBEAT_OK"}
			}
			return llmtest.Reply{Tool: "run_command", Arguments: `{"command":"echo ran >> runs"}`}
		})
		env.startAgent()
		env.advanceTime(day)
		env.decideAllGrants("approve_action")
		env.advanceTime(day)
		env.assertEqual("runs at standard", env.readFile("runs"), "")
		env.setConfig("proactivity_level", "autonomous")
		env.runFreshTick()
		env.advanceTime(2 * day)
		env.assertEqual("command runs", env.readFile("runs"), "ran\nran\n")
	})
}

func TestProbe_ReportsObservedValueWithoutModel(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		var requestedHosts []string
		env.setNetworkHandler(func(w http.ResponseWriter, r *http.Request) {
			requestedHosts = append(requestedHosts, r.URL.Host)
			http.Redirect(w, r, "https://elsewhere.test/", http.StatusFound)
		})
		env.writeChecklist("- probe: url https://site.test/health", "- probe: run echo broken; exit 3", "- probe: disk . 99999999GB")
		env.runTick()
		env.assertNotifications("GB free", "Approval needed")
		env.decideAllGrants("approve")
		env.runTick()
		env.assertNotifications("HTTP 302, a redirect to elsewhere.test", "exit status 3\nbroken")
		env.assertEqual("hosts", fmt.Sprint(requestedHosts), "[site.test]")
		env.assertEqual("model request count", env.countModelRequests(), 0)
		env.writeChecklist("")
		env.runTick()
		env.assertEqual("inbox size", len(env.listInbox()), 0)
		env.assertNoNotifications()
	})
}

func TestProbe_RequestsGrantBeforeDueTime(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the lock (daily at 12:00)", "  probe: run test -e lock")
		env.startAgent()
		env.advanceTime(time.Hour)
		env.decideAllGrants("approve")
		env.advanceTo("12:01")
		env.assertNotifications("09:30:00 Approval needed", "12:00:00…exit status 1")
	})
}

func TestSaveChecklist_PreservesExternalEdit(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeFile("HEARTBEAT.md", "\uFEFF- One\r\n")
		opened := must(env.Checklists.ReadChecklist(t.Context(), mainAgentRequest))
		saved := must(env.Checklists.SaveChecklist(t.Context(), checklistapi.SaveRequest{Agent: "main", Text: opened.Text + "- Two\n", Version: opened.Version}))
		env.assertEqual("file", env.readFile("HEARTBEAT.md"), "\uFEFF- One\r\n- Two\r\n")
		_ = os.WriteFile(filepath.Join(env.workspace, "HEARTBEAT.md"), []byte("- Theirs"), 0o644)
		_, err := env.Checklists.SaveChecklist(t.Context(), checklistapi.SaveRequest{Agent: "main", Text: "- Mine", Version: saved.Version})
		env.assertEqual("code", apperror.From(err).Code, apperror.CodeConflict)
		env.assertEqual("file", env.readFile("HEARTBEAT.md"), "- Theirs")
	})
}

func TestForecast_MatchesFollowingWeek(t *testing.T) {
	runAsLongSimulation(t)
	runWithFakeClock(t, func(env *testEnv) {
		env.enableQuietHours()
		env.writeChecklist("- Check a.log", "- Check b.log (every 4 hours)", "- Weekdays at 07:10, send me the weather", "- Daily at 20:00, remind me to stretch")
		env.writeFile("a.log", strings.Repeat("all well\n", 50))
		env.startAgent()
		env.advanceTime(31 * time.Minute)
		forecast, calls := must(env.Checklists.GetForecast(t.Context(), mainAgentRequest)), env.countModelRequests()
		before := must(env.Store.GetDayUsage("main", "2027-03-01")).CountTokens()
		env.advanceTime(7 * day)
		tokens := -before
		for _, dayUsage := range must(env.Models.ListUsage(t.Context(), heartbeat.ListRequest{Agent: "main"})) {
			tokens += dayUsage.CountTokens()
		}
		env.assertEqual("beats", forecast.Beats, 336)
		env.assertEqual("model request count", forecast.Calls, env.countModelRequests()-calls)
		env.assertEqual("notification count", len(forecast.Notifications), len(env.desktop.drainNotifications()))
		forecastError := max(forecast.Tokens-tokens, tokens-forecast.Tokens)
		env.assertEqual(fmt.Sprint("forecast of ", forecast.Tokens, " tokens is within 20% of ", tokens), forecastError < tokens/5, true)
	})
}
