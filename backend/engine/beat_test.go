package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/modelapi"
	"systole/backend/base/apperror"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/service/systemcheck"
)

func (env *testEnv) formatBeatTimes() string {
	var times []string
	for _, result := range env.listResults() {
		times = append(times, result.Timestamp.In(time.UTC).Format("15:04"))
	}
	return strings.Join(times, " ")
}

func TestBeat_EmptyChecklistSkipsModel(t *testing.T) {
	for name, text := range map[string]string{"template": "", "comment": "<!--\n- Check the mail\n-->", "checked item": "- [x] Renew the passport"} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				if text != "" {
					env.writeChecklist(text)
				}
				env.startAgent()
				env.advanceTime(day)
				env.assertEqual("beat count", len(env.listResults()), 48)
				env.assertEqual("reason", env.listResults()[47].Reason, heartbeat.ReasonEmptyChecklist)
				env.assertEqual("model request count", env.countModelRequests(), 0)
				env.assertNoNotifications()
			})
		})
	}
}

func TestUpdateConfig_ReportsInvalidFieldsAndKeepsSettings(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		before := fmt.Sprint(must(env.Agents.GetConfig(t.Context(), mainAgentRequest)))
		for _, testCase := range []struct {
			patch          heartbeat.Patch
			expectedFields string
		}{
			{heartbeat.Patch{"interval_minutes": 0}, "interval_minutes"}, {heartbeat.Patch{"interval_minutes": -5}, "interval_minutes"},
			{heartbeat.Patch{"interval_minutes": "soon"}, "interval_minutes"}, {heartbeat.Patch{"interval_minutes": 1e12}, "interval_minutes"},
			{heartbeat.Patch{"quiet_hours_start": "25:00", "quiet_hours_end": "08:00"}, "quiet_hours_start"},
			{heartbeat.Patch{"quiet_hours_start": "08:00", "quiet_hours_end": "08:00"}, "quiet_hours_end"},
			{heartbeat.Patch{"quiet_hours_start": "22:00"}, "quiet_hours_end"},
			{heartbeat.Patch{"intervall": 5, "notify_channel": "fax", "workspace": "/no/such", "enabled": false}, "intervall notify_channel workspace"},
		} {
			_, err := env.Agents.UpdateConfig(t.Context(), agentapi.ConfigRequest{Agent: "main", Config: testCase.patch})
			var fieldNames []string
			for _, field := range apperror.From(err).Fields {
				fieldNames = append(fieldNames, field.Field)
			}
			env.assertEqual("fields", strings.Join(fieldNames, " "), testCase.expectedFields)
			env.assertEqual("settings", fmt.Sprint(must(env.Agents.GetConfig(t.Context(), mainAgentRequest))), before)
		}
	})
}

func TestInit_PreservesFilesHistoryAndSettings(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Mine")
		env.setConfig("interval_minutes", 7)
		env.runTick()
		secondInit := must(env.Agents.Init(t.Context(), agentapi.ConfigRequest{Agent: "main", Config: heartbeat.Patch{"notify_ok": true}}))
		env.assertEqual("interval", secondInit.Config.IntervalMinutes, 7)
		env.assertEqual("file", env.readFile("HEARTBEAT.md"), "- Mine\n")
		env.assertEqual("result count", len(env.listResults()), 1)
	})
}

func TestStop_PersistsAcrossRestartAndConfigUpdate(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.startAgent()
		env.stopAgent()
		env.restartEngine(time.Minute)
		env.setConfig("interval_minutes", 5)
		env.advanceTime(10 * day)
		env.assertEqual("beat count", len(env.listResults()), 0)
	})
}

func TestBeat_KeepsScheduleAcrossRestartsAndConfigUpdates(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.startAgent()
		for range 6 {
			env.advanceTime(20*time.Minute + time.Second)
			env.restartEngine(time.Second)
			env.setConfig("notify_ok", false)
			env.startAgent()
		}
		env.assertEqual("beats", env.formatBeatTimes(), "09:30 10:00 10:30 11:00")
		env.advanceTime(10 * time.Minute)
		env.setConfig("interval_minutes", 4)
		env.advanceTime(7 * time.Minute)
		env.assertEqual("beats", env.formatBeatTimes(), "09:30 10:00 10:30 11:00 11:12 11:16")
	})
}

func TestBeat_CatchesUpOnceAfterSuspendAndRetriesDelivery(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		env.modelServer.SetReplyText("Disk is full")
		env.startAgent()
		env.advanceTime(10 * time.Minute)
		env.desktop.injectFailures(1, 0)
		env.shiftWallClock(9 * time.Hour)
		env.advanceTime(29 * time.Minute)
		env.assertEqual("beats", env.formatBeatTimes(), "18:10")
		env.assertEqual("trigger", env.listResults()[0].Trigger, heartbeat.TriggerCatchUp)
		env.assertNotifications("18:10…Disk is full")
	})
}

func TestBeat_ClockSetBackRepeatsNoReminder(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Daily at 09:45, remind me to stretch")
		env.addReminder("at 9:50 call Ann")
		env.startAgent()
		env.advanceTime(61 * time.Minute)
		env.assertNotifications("09:45:00…stretch", "09:50:00…call Ann")
		before := len(env.listResults())
		env.shiftWallClock(-2 * time.Hour)
		env.advanceTime(3*time.Hour + time.Minute)
		env.assertEqual("beat count", len(env.listResults())-before, 6)
		env.assertNoNotifications()
	})
}

func TestBeat_IncompleteModelReplyFailsOnlyThatBeat(t *testing.T) {
	for name, injectFailure := range map[string]func(*testEnv){
		"no response": func(env *testEnv) { env.modelDelay.Store(int64(day)) },
		"endless tool calls": func(env *testEnv) {
			env.modelServer.SetReply(llmtest.Reply{Tool: "list_dir", Arguments: `{"path":"."}`})
		},
		"error body with status 200": func(env *testEnv) {
			env.modelServer.SetReply(llmtest.Reply{Status: http.StatusOK, Text: "overloaded"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				env.writeChecklist("- Check the disk")
				injectFailure(env)
				env.startAgent()
				env.advanceTime(40 * time.Minute)
				env.assertEqual("outcome", env.listResults()[0].Outcome, heartbeat.OutcomeFailed)
				env.assertEqual("model", env.findCheck(env.listResults()[0], "model").State, heartbeat.CheckFailed)
				env.assertEqual("request count is bounded", env.countModelRequests() <= 9, true)
				env.modelDelay.Store(0)
				env.modelServer.SetReplyText("HEARTBEAT_OK")
				env.advanceTime(21 * time.Minute)
				env.assertEqual("outcome", env.listResults()[1].Outcome, heartbeat.OutcomeCompleted)
				env.assertNotifications("The model is not working", "Recovered")
			})
		})
	}
}

func TestQuietHours_DailyBeatStillEvaluatesOncePerDay(t *testing.T) {
	for _, usesExternalScheduler := range []bool{false, true} {
		runWithFakeClock(t, func(env *testEnv) {
			env.writeChecklist("- Check the disk")
			env.enableQuietHours()
			env.setConfig("interval_minutes", 1440)
			env.advanceTo("23:00")
			if !usesExternalScheduler {
				env.startAgent()
			}
			for range 6 {
				env.advanceTime(day)
				if usesExternalScheduler {
					env.runScheduledTick()
				}
			}
			env.assertEqual("model request count", env.countModelRequests(), 5)
		})
	}
}

func TestQuietHours_UseAgentTimezoneAndEndWithOneDigest(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk", "- probe: age missing.tar 1h")
		env.enableQuietHours()
		env.setConfig("timezone", "America/Los_Angeles")
		env.startAgent()
		env.advanceTime(31 * time.Minute)
		env.sendEvent("deploy finished", "now")
		first := env.listResults()[0]
		env.assertEqual("reason", first.Reason, heartbeat.ReasonQuietHours)
		env.assertEqual("suppression reason", first.Suppressed[0].Reason, heartbeat.ReasonQuietHours)
		env.advanceTo("15:59")
		env.assertEqual("model request count", env.countModelRequests(), 0)
		env.assertNoNotifications()
		env.advanceTo("16:01")
		env.assertNotifications("16:00:00 2 alerts from quiet hours…deploy finished")
		env.assertEqual("model request count", env.countModelRequests(), 1)
	})
}

func TestTick_ManualIgnoresDisabledAndQuietHours(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		env.modelServer.SetReplyText("Disk is full")
		env.setConfig("enabled", false, "quiet_hours_start", "09:00", "quiet_hours_end", "10:00")
		skipped := env.runScheduledTick()
		env.assertEqual("skipped", fmt.Sprint(skipped.Outcome, " ", skipped.Reason), "skipped disabled")
		env.assertEqual("status", env.runTick().Status, "alert")
		env.assertNotifications("Disk is full")
	})
}

func TestBeat_ReportsCheckThatHangsOrPanics(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		release := make(chan struct{})
		defer close(release)
		env.Engine.SetExtraChecks([]systemcheck.Check{
			{Name: "stuck", Run: func(context.Context) (heartbeat.Report, error) { <-release; return heartbeat.Report{}, nil }},
			{Name: "broken", Run: func(context.Context) (heartbeat.Report, error) { panic("oops") }},
		})
		env.writeChecklist("- Check the disk")
		env.modelServer.SetReplyText("Disk is full")
		env.runTick()
		env.runTick()
		env.assertNotifications("Disk is full", "stuck check", "broken check…oops")
	})
}

func TestModelError_BacksOffWithOneAlertAndOneRecovery(t *testing.T) {
	for _, testCase := range []struct {
		reply                llmtest.Reply
		expectedRequestCount int
	}{
		{llmtest.Reply{Status: 401, Text: "bad key"}, 7},
		{llmtest.Reply{Status: 429, Header: map[string]string{"Retry-After": "3000"}}, 3},
	} {
		runWithFakeClock(t, func(env *testEnv) {
			env.writeChecklist("- Check the disk")
			env.setConfig("interval_minutes", 1)
			env.modelServer.SetReply(testCase.reply)
			env.addReminder("at 10:10 call Ann")
			env.startAgent()
			env.advanceTime(2 * time.Hour)
			env.assertEqual("model request count", env.countModelRequests(), testCase.expectedRequestCount)
			env.assertEqual("reason", env.listResults()[len(env.listResults())-1].Reason, heartbeat.ReasonBackoff)
			env.modelServer.SetReplyText("HEARTBEAT_OK")
			env.advanceTime(2 * time.Hour)
			env.assertNotifications(fmt.Sprint("HTTP ", testCase.reply.Status), "10:10:00…call Ann", "Recovered")
		})
	}
}

func TestBeat_IsSerialPerAgentAndConcurrentAcrossAgents(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		env.modelServer.SetReplyText("Disk is full")
		env.modelDelay.Store(int64(time.Minute))
		must(env.Agents.Init(t.Context(), agentapi.ConfigRequest{Agent: "other"}))
		var ticks sync.WaitGroup
		for range 2 {
			ticks.Go(func() { must(env.Engine.Tick(t.Context(), agentapi.TickRequest{Agent: "main"})) })
		}
		env.advanceTime(time.Second)
		env.assertEqual("other agent's beat duration", must(env.Engine.Tick(t.Context(), agentapi.TickRequest{Agent: "other"})).DurationMS, int64(0))
		ticks.Wait()
		env.advanceTime(time.Second)
		env.assertEqual("beats", env.formatBeatTimes(), "09:00 09:01")
		env.assertNotifications("Disk is full")
	})
}

func TestStop_InterruptsBeatWithoutModelAlert(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		env.modelDelay.Store(int64(time.Hour))
		env.startAgent()
		env.advanceTime(31 * time.Minute)
		env.stopAgent()
		env.advanceTime(time.Second)
		env.assertEqual("reason", env.listResults()[0].Reason, heartbeat.ReasonInterrupted)
		env.assertNoNotifications()
	})
}

func TestDelivery_FollowsProactivityLevelAndChannel(t *testing.T) {
	for setting, expected := range map[string]string{
		"silent all": "0 0", "light desktop": "1 0", "light all": "1 0", "standard ui": "1 0",
		"standard desktop": "0 1", "standard all": "1 1", "autonomous desktop": "0 1",
	} {
		runWithFakeClock(t, func(env *testEnv) {
			level, channel, _ := strings.Cut(setting, " ")
			env.setConfig("proactivity_level", level, "notify_channel", channel)
			env.sendEvent("done", "next-heartbeat")
			env.assertEqual("alert count", len(env.runTick().Alerts), 1)
			env.assertEqual(setting, fmt.Sprint(env.uiNotificationCount.Load(), len(env.desktop.drainNotifications())), expected)
		})
	}
}

func TestNotifyOK_SendsAllClearNotification(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setConfig("notify_ok", true)
		env.assertEqual("status", env.runTick().Status, "ok")
		env.assertNotifications("All is well")
	})
}

func TestBeat_UnreadableChecklistAlertsOnceAndContinues(t *testing.T) {
	for cause, injectFailure := range map[string]func(*testEnv){
		"limit of 1 MiB": func(env *testEnv) { env.writeChecklist(strings.Repeat("- x\n", 300_000)) },
		"not UTF-8":      func(env *testEnv) { env.writeChecklist("- \xbc\xec\xb2\xe9\xb4\xc5\xc5\xcc") },
		"does not exist": func(env *testEnv) { _ = os.RemoveAll(env.workspace) },
		"outside the workspace": func(env *testEnv) {
			_ = os.Remove(filepath.Join(env.workspace, "HEARTBEAT.md"))
			_ = os.Symlink(env.dataDir.DatabasePath(), filepath.Join(env.workspace, "HEARTBEAT.md"))
		},
	} {
		runWithFakeClock(t, func(env *testEnv) {
			injectFailure(env)
			env.assertEqual("reason", env.runTick().Reason, heartbeat.ReasonChecklistError)
			env.sendEvent("done", "next-heartbeat")
			env.runTick()
			env.assertNotifications(cause, "done")
		})
	}
}

func TestAPIKey_IsSentOnlyToItsServerAndNeverRecorded(t *testing.T) {
	otherServer := llmtest.New()
	defer otherServer.Close()
	runWithFakeClock(t, func(env *testEnv) {
		const key = "an odd shape 0451"
		env.writeChecklist("- Check notes.md")
		env.writeFile("notes.md", "it is "+key)
		must(env.Models.SetKey(t.Context(), modelapi.KeyRequest{Agent: "main", Key: key}))
		env.modelServer.SetReply(llmtest.Reply{Status: 401, Text: "wrong key " + key})
		env.assertNotContains("result", fmt.Sprint(env.runTick()), key)
		env.assertEqual("header", env.modelServer.ListRequests()[0].Header.Get("Authorization"), "Bearer "+key)
		env.assertNotContains("prompt", env.getLastPrompt(), key)
		env.setConfig("model.base_url", otherServer.BaseURL())
		env.runTick()
		env.assertEqual("header", otherServer.ListRequests()[0].Header.Get("Authorization"), "")
	})
}
