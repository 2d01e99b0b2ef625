package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/integration/llm/llmtest"
)

func TestReminder_IsLocalizedInChinese(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setConfig("language", "zh", "timezone", "Asia/Shanghai")
		env.addReminder("明天 11 点提醒我交周报")
		env.advanceTime(day)
		env.assertNotifications("Tue 03:00:00 提醒：交周报 | 约定时间 11:00：交周报")
		alert := env.listInbox()[0]
		env.assertEqual("alert", fmt.Sprint(alert.Source, " ", alert.Urgency), "task-reminder medium")
		env.assertContains("task check", env.findCheck(env.runTick(), "tasks").Detail, "1 项已逾期")
	})
}

func TestReminder_IsNotDelayedByModel(t *testing.T) {
	for _, injectFailure := range []func(*testEnv){
		func(*testEnv) {},
		func(env *testEnv) { env.modelServer.SetReply(llmtest.Reply{Status: 500}) },
		func(env *testEnv) { env.modelDelay.Store(int64(time.Hour)) },
	} {
		runWithFakeClock(t, func(env *testEnv) {
			env.writeChecklist("- Check the disk", "- Daily at 09:32, remind me to stand up")
			injectFailure(env)
			env.addReminder("at 9:31 take the tablets")
			env.startAgent()
			env.advanceTime(33 * time.Minute)
			notifications := strings.Join(env.desktop.drainNotifications(), "\n")
			env.assertContains("notifications", notifications, "09:31:00 Reminder: take the tablets")
			env.assertContains("notifications", notifications, "09:32:00 Reminder: ")
		})
	}
}

func TestReminder_FiresOnceAcrossSuspendStopAndRestart(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.addReminder("at 10:00 call Ann")
		env.advanceTime(10 * time.Minute)
		env.shiftWallClock(15 * time.Minute)
		env.advanceTo("10:01")
		env.startAgent()
		env.advanceTime(5 * time.Hour)
		env.restartEngine(time.Minute)
		env.advanceTime(time.Hour)
		env.assertNotifications("10:00:00 Reminder: call Ann")
	})
}

func TestDelivery_DoesNotDeduplicateOccurrences(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.addReminder("every day at 8am and 8pm take the tablets")
		for range 2 {
			must(env.Alerts.ReportCommandExit(t.Context(), alertapi.CommandExit{Agent: "main", Command: "make", ExitCode: 2, DurationMS: 61_000}))
			env.advanceTime(time.Minute)
		}
		env.advanceTime(2 * day)
		env.assertNotifications("1 min 1 s with exit status 2: make", "make", "Mon 20:00:00", "Tue 08:00:00", "Tue 20:00:00", "Wed 08:00:00")
	})
}

func TestReminder_FollowsTimezoneAndDaylightSaving(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setConfig("timezone", "America/New_York")
		env.shiftWallClock(10 * day)
		env.addReminder("every day at 9:00 stand up")
		env.advanceTime(7 * day)
		env.assertNotifications("Thu 14:00", "Fri 14:00", "Sat 14:00", "Sun 13:00", "Mon 13:00", "Tue 13:00", "Wed 13:00")
		env.setConfig("timezone", "Europe/Berlin")
		env.advanceTime(day)
		env.assertNotifications("Fri 08:00")
	})
}

func TestReminder_ReportsMissedOccurrencesOnce(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.addReminder("at 10:00 call Ann")
		env.addReminder("every day at 12:00 have lunch")
		env.restartEngine(3 * day)
		env.advanceTime(time.Hour)
		env.assertNotifications("Missed reminder: call Ann…Mar 1 10:00", "Missed reminder: have lunch…Mar 1 12:00…3 times")
	})
}

func TestReminder_BypassesQuietHoursOnlyWithExplicitTime(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableQuietHours()
		env.advanceTo("21:10")
		env.addReminder("every 30 minutes drink water")
		env.addReminder("at 6:40 am catch the train")
		env.advanceTo("08:15")
		env.assertNotifications("21:40:00…water", "06:40:00…train", "08:00:00…water", "08:10:00…water")
	})
}

func TestReminder_HandlesDoneAndSnoozeButtons(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.addReminder("at 9:05 call Ann")
		env.advanceTime(6 * time.Minute)
		env.Tasks.HandleNotificationAction(env.desktop.lastNotification, "snooze")
		env.advanceTime(20 * time.Minute)
		env.assertNotifications("09:05:00", "09:16:00")
		env.assertEqual("state", env.listOpenTasks()[0].State, "overdue")
		env.Tasks.HandleNotificationAction(env.desktop.lastNotification, "done")
		env.advanceTime(day)
		env.assertEqual("open task and alert count", len(env.listOpenTasks())+len(env.listInbox()), 0)
		env.assertNoNotifications()
	})
}

func TestReminder_SnoozeSuppressesOccurrences(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		id := env.addReminder("every day at 12:00 have lunch").ID
		must(env.Tasks.ActOnTask(t.Context(), heartbeat.ActionRequest{Agent: "main", ID: id, Action: "snooze", Minutes: 2 * 24 * 60}))
		env.advanceTime(3 * day)
		env.assertNotifications("Wed 09:00:00 Reminder", "Wed 12:00:00 Reminder")
	})
}

func TestReminder_MissedByHoursRespectsQuietHours(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableQuietHours()
		env.addReminder("at 21:00 call Ann")
		env.restartEngine(18 * time.Hour)
		env.advanceTo("09:00")
		env.assertNotifications("08:00:00 Missed reminder")
	})
}

func TestTask_ValidatesInputAndAppliesEdits(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		for _, text := range []string{"buy 2 tickets", "February 30 pay rent", "yesterday at 5pm call Ann", "tomorrow at 9", ""} {
			_, err := env.Tasks.Remind(t.Context(), taskapi.RemindRequest{Agent: "main", Text: text})
			env.assertEqual(text, err != nil && apperror.From(err).Code == apperror.CodeInvalid, true)
		}
		id := must(env.Tasks.Remind(t.Context(), taskapi.RemindRequest{Agent: "main", Text: "buy 2 tickets", Undated: true})).ID
		must(env.Tasks.EditTask(t.Context(), taskapi.EditTaskRequest{Agent: "main", ID: id, When: "in 5 minutes", Urgency: heartbeat.UrgencyHigh}))
		env.advanceTime(time.Hour)
		env.assertNotifications("09:05:00 Reminder: buy 2 tickets")
		env.setConfig("enabled", false)
		_, err := env.Tasks.Remind(t.Context(), taskapi.RemindRequest{Agent: "main", Text: "in 5 minutes rest"})
		env.assertContains("error", err.Error(), "disabled")
	})
}

func TestEvent_SurvivesSlowNotifierSlowModelAndRestart(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		env.modelDelay.Store(int64(4 * time.Minute))
		env.desktop.injectFailures(0, 50*time.Second)
		env.startAgent()
		env.sendEvent("first", "now")
		env.advanceTime(40 * time.Second)
		env.sendEvent("second", "now")
		env.advanceTime(2 * time.Minute)
		env.sendEvent("third", "now")
		env.restartEngine(time.Second)
		env.advanceTime(10 * time.Minute)
		env.assertNotifications("09:00:52 first", "second", "third")
	})
}

func TestEvent_CanBeDeferredToNextBeat(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.startAgent()
		env.sendEvent("later", "next-heartbeat")
		env.advanceTime(time.Hour)
		env.assertNotifications("09:30:00 later")
	})
}

func TestEvent_FloodIsRateLimited(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.startAgent()
		for i := range 200 {
			env.sendEvent(fmt.Sprint("event ", i), "now")
			env.advanceTime(50 * time.Millisecond)
		}
		env.advanceTime(10 * time.Minute)
		notifications := env.desktop.drainNotifications()
		env.assertEqual("inbox size", len(env.listInbox()), 201)
		env.assertEqual("beat count is bounded", len(env.listResults()) <= 4, true)
		env.assertEqual("notification count is bounded", len(notifications) <= 4, true)
		env.assertEqual("flood notification count", strings.Count(strings.Join(notifications, ""), "flooding"), 1)
	})
}

func TestCheckIn_AlertsAfterGracePeriod(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		checkInRequest := taskapi.CheckInRequest{Agent: "main", Name: "backup"}
		_, err := env.Tasks.RecordCheckIn(t.Context(), checkInRequest)
		env.assertEqual("unknown job", apperror.From(err).Code, apperror.CodeNotFound)
		must(env.Tasks.RecordCheckIn(t.Context(), taskapi.CheckInRequest{Agent: "main", Name: "backup", EveryMinutes: 120, GraceMinutes: new(15)}))
		env.advanceTime(2 * time.Hour)
		must(env.Tasks.RecordCheckIn(t.Context(), checkInRequest))
		env.advanceTime(6 * time.Hour)
		must(env.Tasks.RecordCheckIn(t.Context(), checkInRequest))
		env.advanceTime(time.Minute)
		env.assertNotifications("13:15:00 backup has not checked in…11:00", "17:00:00 Recovered")
	})
}
