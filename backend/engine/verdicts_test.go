package engine_test

import (
	"strings"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
)

func TestVerdict_WithoutSubjectIsKeyedByEvidenceLine(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check jobs.log for errors")
		env.writeFile("jobs.log", "backup: disk full\n")
		env.runTickWithReply(formatAlertReply("", "medium", "The backup found the disk full"))
		env.runTickWithReply(formatAlertReply("", "medium", "Backup trouble"))
		env.runTickWithReply(formatAlertReply("", "medium", "There are errors in jobs.log"))
		env.assertNotContains("prompt", env.getLastPrompt(), "open subject")
		env.writeFile("jobs.log", "backup: disk full\nmailer: login refused\n")
		env.runTickWithReply(formatAlertReply("", "medium", "The mailer cannot log in"))
		env.assertNotifications("disk full", "mailer")
	})
}

func TestVerdict_DroppedSubjectDoesNotCreateNewAlert(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check jobs.log for errors")
		env.writeFile("jobs.log", "backup: disk full\n")
		env.runTickWithReply(formatAlertReply("nightly job", "medium", "The backup found the disk full"))
		env.runTickWithReply(formatAlertReply("", "medium", "The disk is full"))
		env.runTickWithReply(formatAlertReply("", "medium", "There are errors in jobs.log"))
		env.writeFile("jobs.log", "backup: disk full\nmailer: login refused\n")
		env.runTickWithReply(formatAlertReply("", "medium", "The mailer cannot log in"))
		env.assertNotifications("disk full", "mailer")
	})
}

func TestVerdict_WithoutDetailsIncludesShortEvidence(t *testing.T) {
	for content, expected := range map[string]string{
		"/var 97%\npassword: Zq81tulip\n": "A disk is too full\n\n/var 97%\npassword: [masked]",
		strings.Repeat("/var 97%\n", 40):  "A disk is too full",
	} {
		runWithFakeClock(t, func(env *testEnv) {
			env.writeChecklist("- Tell me if a disk in df.txt is too full")
			env.writeFile("df.txt", content)
			env.runTickWithReply(formatAlertReply("", "medium", "A disk is too full"))
			env.assertEqual("alert", env.listInbox()[0].Content, expected)
		})
	}
}

func TestModelRequest_IncludesPreviousAlerts(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the server")
		env.runTickWithReply(formatAlertReply("errors", "medium", "Disk at 91%"))
		env.runTickWithReply("HEARTBEAT_OK")
		env.assertContains("prompt", env.getLastPrompt(), `told as "Disk at 91%"`)
		_, input := env.modelServer.ListRequests()[0].GetLastMessage()
		env.assertEqual("input's start", input[:len(heartbeat.PromptMarker)], heartbeat.PromptMarker)
	})
}

func TestVerdict_UnreadableEvidenceIsNotReportedAsOK(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check gone.log for errors", "- Compare here.log with gone.log")
		env.writeFile("here.log", "fine")
		env.runTickWithReply("Something broke")
		env.runTickWithReply("HEARTBEAT_OK")
		items := env.getParsedChecklist().Items
		env.assertEqual("with nothing read", items[0].State, heartbeat.CheckWaiting)
		env.assertEqual("with a part read", items[1].State, heartbeat.CheckOK)
		env.assertContains("verdict", items[1].Verdict, "gone.log could not be read")
		env.assertEqual("inbox size", len(env.listInbox()), 0)
	})
}

func TestTimedItem_AlertResolvesOnNextAllClear(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Every day at 10:00 check the backup for errors", "- Every day at 11:00 check the mail for errors")
		env.modelServer.SetReplyText("The backup failed")
		env.startAgent()
		env.restartEngine(4 * time.Hour)
		env.advanceTime(time.Hour)
		env.assertNotifications("The backup failed")
		env.modelServer.SetReplyText("HEARTBEAT_OK")
		env.advanceTime(day)
		env.assertEqual("inbox size", len(env.listInbox()), 0)
	})
}
