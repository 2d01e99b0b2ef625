package memory

import (
	"os"
	"testing"

	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
	"systole/backend/service/memory/notes"
)

func TestUpgrade_SummarizesDeletedConversation(t *testing.T) {
	env, codexDirectory := newTestEnv(t), t.TempDir()
	env.Model = nil
	session, removedSourceSession := env.startConversation("s1", mondayNoon, "Plan a trip", "Take the train"), &transcripttest.Session{Kind: transcript.Codex, ID: "s2"}
	env.requireNoError(removedSourceSession.AppendRecords(codexDirectory, removedSourceSession.FormatUserMessage(mondayNoon.AddDate(0, 0, -1), "private")))
	env.addSource(transcript.Codex, codexDirectory)
	env.runSync()
	env.requireNoError(os.Remove(session.GetPath(env.sourceDirectory)))
	env.Model, env.Sources = env, env.Sources[:1]
	env.runSync()
	env.runSync()
	env.assertRequestCount(1)
	env.assertContains(env.joinRequestsFrom(0), "Plan a trip", "Take the train")
	env.assertContains(env.readFile(todayNotePath), "Planned a trip.", "State: deleted")
	env.assertNotContains(env.readFile(todayNotePath), "Excerpts")
}

func TestUpgrade_KeepsExcerptsOnEmptyReply(t *testing.T) {
	for _, reply := range []string{"HEARTBEAT_OK", "{}", "Nothing to keep."} {
		env := newTestEnv(t)
		configuredModel := env.Model
		env.Model = nil
		env.startConversation("s1", mondayNoon, "We chose SQLite")
		env.runSync()
		env.Model = configuredModel
		env.server.SetReplyText(reply)
		env.runSync()
		env.runSync()
		env.assertRequestCount(1)
		env.assertContains(env.readFile(todayNotePath), "User: We chose SQLite")
	}
}

func TestUpgrade_OmitsExcerptsDeletedByUser(t *testing.T) {
	env := newTestEnv(t)
	env.Model = nil
	env.startConversation("s1", mondayNoon, "Plan a trip", "Take the train", "My diagnosis is private", "An echo of it", "And a hotel")
	env.startConversation("s2", mondayNoon.AddDate(0, 0, -1), "A whole day to forget")
	env.runSync()
	env.replaceInFile(todayNotePath, "- 12:00 User: My diagnosis is private\n", "")
	env.requireNoError(os.Remove(env.Workspace.ResolvePath(notes.GetDailyPath("2026-03-01"))))
	env.Model, env.Config.Timezone = env, "Europe/Berlin"
	env.assertEqual(env.runSync().Conversations, 1)
	env.runSync()
	env.assertRequestCount(1)
	env.assertContains(env.joinRequestsFrom(0), "Plan a trip", "Take the train", "And a hotel")
	env.assertNotContains(env.joinRequestsFrom(0)+env.dumpWorkspace(), "diagnosis", "echo", "to forget")
}

func TestUpgrade_RespectsCutoff(t *testing.T) {
	env := newTestEnv(t)
	env.Model = nil
	env.startConversation("s1", mondayNoon, "recent words")
	env.startConversation("s2", mondayNoon.AddDate(0, -1, 0), "older words")
	env.runSync()
	env.requireNoError(env.UpdateSettings(map[string]any{"processSessionsAfter": "2026-03-01"}))
	env.Model = env
	env.assertEqual(env.runSync().Remaining, 0)
	env.assertNotContains(env.joinRequestsFrom(0), "older")
	env.assertContains(env.joinRequestsFrom(0)+env.readFile(notes.GetDailyPath("2026-02-02")), "recent words", "older words")
}
