package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
)

// formatAlertReply builds a structured model reply for item 1. fields holds one triple of subject,
// urgency and message per alert.
func formatAlertReply(fields ...string) string {
	var entries []string
	for i := 0; i < len(fields); i += 3 {
		entries = append(entries, fmt.Sprintf(`{"id":1,"status":"alert","subject":%q,"urgency":%q,"message":%q}`, fields[i], fields[i+1], fields[i+2]))
	}
	return `{"items":[` + strings.Join(entries, ",") + `]}`
}

func (env *testEnv) runTickWithReply(reply string) heartbeat.Result {
	env.modelServer.SetReplyText(reply)
	return env.runFreshTick()
}

func (env *testEnv) applyAlertAction(id int64, action string) {
	must(env.Alerts.ActOnAlert(env.t.Context(), heartbeat.ActionRequest{Agent: "main", ID: id, Action: action}))
}

func TestBeat_AllClearResultKeepsRawReply(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		for _, reply := range []string{"**HEARTBEAT_OK**", "```\nNO_REPLY\n```", "一切正常 HEARTBEAT_OK。", "All clear.", "<think>the disk failed?</think>HEARTBEAT_OK"} {
			result := env.runTickWithReply(reply)
			env.assertEqual(reply, result.Reason, heartbeat.ReasonNothingToReport)
			env.assertEqual("reply", result.Replies[0], reply)
		}
		env.assertEqual("content", env.runTickWithReply("Disk is 98% full. HEARTBEAT_OK").Alerts[0].Content, "Disk is 98% full.")
		env.assertEqual("reworded", env.runTickWithReply("disk is 98 % FULL").Reason, heartbeat.ReasonDuplicate)
		env.runTickWithReply("HEARTBEAT_OK")
		env.assertEqual("inbox size", len(env.listInbox()), 0)
		env.assertNotifications("Disk is 98% full.")
	})
}

func TestAlert_IsDeduplicatedBySubject(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the server")
		env.runTickWithReply(formatAlertReply("disk", "medium", "Disk at 91%"))
		env.runTickWithReply(formatAlertReply("Disk", "medium", "Disk at 92%"))
		env.assertContains("prompt", env.getLastPrompt(), "open subject: disk")
		env.runTickWithReply(formatAlertReply("mail", "low", "Mail is slow"))
		env.runTickWithReply(formatAlertReply("disk", "medium", "Disk at 92%"))
		env.runTickWithReply(formatAlertReply("disk", "high", "Disk is critical"))
		env.runTickWithReply(formatAlertReply("invoice 101", "medium", "Invoice 101 is overdue"))
		env.runTickWithReply(formatAlertReply("invoice 102", "medium", "Invoice 102 is overdue"))
		env.assertNotifications("91%", "Mail", "critical", "101", "102")
	})
}

func TestAlert_NotifiesOncePerFailureAndRecovery(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- probe: age backup.tar 2h")
		env.startAgent()
		env.advanceTime(5 * time.Hour)
		env.restartEngine(time.Minute)
		env.advanceTime(5 * time.Hour)
		env.writeFile("backup.tar", "")
		env.advanceTime(3 * time.Hour)
		env.assertNotifications("backup.tar", "Recovered", "2 h 29 min ago")
	})
}

func TestAlert_SuppressesFlappingButReportsPersistentFailure(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- probe: age up 1h")
		for range 10 {
			env.runTick()
			env.writeFile("up", "")
			env.runTick()
			env.advanceTime(time.Minute)
			_ = os.Remove(filepath.Join(env.workspace, "up"))
		}
		env.assertEqual("notification count", len(env.desktop.drainNotifications()), 6)
		env.assertEqual("suppression reason", env.runTick().Suppressed[0].Reason, heartbeat.ReasonFlapping)
		env.advanceTime(time.Hour)
		env.assertNotifications("up")
	})
}

func TestAlert_OverPerBeatLimitStaysPending(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the invoices")
		var fields []string
		for i := range 8 {
			urgency := "low"
			if i == 7 {
				urgency = "high"
			}
			fields = append(fields, fmt.Sprint(i), urgency, fmt.Sprint("Invoice ", i))
		}
		result := env.runTickWithReply(formatAlertReply(fields...))
		env.assertEqual("counts", fmt.Sprint(len(result.Alerts), len(result.Suppressed), len(env.listInbox())), "5 3 8")
		env.assertNotifications("Invoice 7", "Invoice 0", "Invoice 1", "Invoice 2", "Invoice 3…3 more")
		env.runTick()
		env.assertNotifications("Invoice 4", "Invoice 5", "Invoice 6")
	})
}

func TestAlert_SupportsAcknowledgeSnoozeAndResolve(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		id := env.runTickWithReply(formatAlertReply("disk", "low", "Disk at 80%")).Alerts[0].ID
		env.startAgent()
		env.advanceTime(25 * time.Hour)
		env.assertNotifications("Mon 09:00", "Tue 09:00")
		env.applyAlertAction(id, "snooze")
		env.advanceTime(2 * time.Hour)
		env.assertNotifications("Tue 11:00")
		env.applyAlertAction(id, "ack")
		env.advanceTime(3 * day)
		env.assertNoNotifications()
		env.runTickWithReply(formatAlertReply("disk", "high", "Disk at 99%"))
		env.assertNotifications("99%")
		env.applyAlertAction(id, "resolve")
		env.advanceTime(23 * time.Hour)
		env.assertEqual("inbox size", len(env.listInbox()), 0)
		env.assertNoNotifications()
	})
}

func TestDelivery_SurvivesRestartAndRespectsQuietHours(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableQuietHours()
		env.desktop.injectFailures(1000, 0)
		env.sendEvent("first", "now")
		env.advanceTime(time.Hour)
		env.sendEvent("second", "now")
		env.advanceTo("23:00")
		env.desktop.injectFailures(0, 0)
		env.restartEngine(time.Minute)
		env.advanceTo("08:01")
		env.assertNotifications("08:00:00…first…second")
	})
}

func TestDelivery_ReminderRetryDoesNotReleaseBacklogInQuietHours(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableQuietHours()
		env.addReminder("tomorrow at 6:30 stretch")
		env.desktop.injectFailures(1000, 0)
		env.sendEvent("first", "now")
		env.advanceTo("23:00")
		env.desktop.injectFailures(2, 0)
		env.advanceTime(10 * time.Hour)
		env.assertNotifications("Tue 06:30:45…stretch", "Tue 08:00:00…first")
	})
}
