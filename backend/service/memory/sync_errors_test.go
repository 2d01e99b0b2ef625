package memory

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"systole/backend/integration/llm/llmtest"
	"systole/backend/service/memory/config"
	"systole/backend/store"
)

func TestSync_MakesNoProgressOnModelError(t *testing.T) {
	for name, reply := range map[string]llmtest.Reply{
		"down": {Status: 500, Text: "down"}, "empty": {Text: " "}, "cut off": {Text: summaryReply, FinishReason: "length"},
		"broken": {Text: `{"title": "Tr`}, "other shape": {Text: `{"verdicts": []}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := newTestEnv(t)
			env.writeFile(config.SettingsFileName, `{"memorySave": {"maxRetries": 1}}`)
			env.startConversation("s1", mondayNoon, "Plan a trip")
			env.server.SetReply(reply)
			report := env.runSync()
			env.assertEqual([]any{report.StopReason, report.Remaining, len(report.Problems), env.readFile(todayNotePath)}, []any{StopModelError, 1, 1, ""})
			env.assertNotContains(env.readFile(config.StateFileName), "processedSessions")
			env.assertRequestCount(2)
			env.server.SetReplyText(summaryReply)
			env.assertEqual(env.runSync().Conversations, 1)
		})
	}
}

func TestSync_ContinuesAfterRejectedConversation(t *testing.T) {
	env := newTestEnv(t)
	env.startConversation("s1", mondayNoon, "fine")
	env.startConversation("s2", mondayNoon.Add(time.Hour), "filtered")
	env.server.SetScript(func(request llmtest.Request) llmtest.Reply {
		if strings.Contains(request.JoinMessages(), "filtered") {
			return llmtest.Reply{Status: 400, Text: "content filter"}
		}
		return llmtest.Reply{Text: summaryReply}
	})
	env.assertEqual(env.runSync().Conversations, 1)
	for range 5 {
		env.assertEqual(env.runSync().Remaining, 1)
	}
	env.assertRequestCount(4)
}

func TestSync_CountsEmptyResultAsProcessed(t *testing.T) {
	for _, reply := range []string{"Nothing to keep.", "{}", "```json\n{}\n```", "没有值得记录的内容。", `{"summary": ""}`} {
		env := newTestEnv(t)
		env.server.SetReplyText(reply)
		env.startConversation("s1", mondayNoon, "hi")
		env.runSync()
		env.runSync()
		env.assertRequestCount(1)
		env.assertEqual(env.readFile(todayNotePath), "")
		env.assertContains(env.readFile(config.StateFileName), `"s1"`)
	}
}

func TestSync_FallsBackToExcerptsOnNonAnswer(t *testing.T) {
	for _, reply := range []string{"HEARTBEAT_OK", "NO_REPLY", "All clear.", "I am sorry, I cannot help with that.", "抱歉，我无法处理。"} {
		env := newTestEnv(t)
		env.server.SetReplyText(reply)
		env.startConversation("s1", mondayNoon, "We chose SQLite")
		env.runSync()
		env.runSync()
		env.assertRequestCount(1)
		env.assertContains(env.readFile(todayNotePath), "User: We chose SQLite")
		env.assertNotContains(env.readFile(todayNotePath), reply)
	}
}

func TestSync_RetriesNoteWriteWithoutModelCall(t *testing.T) {
	env := newTestEnv(t)
	env.writeFile(todayNotePath, "<!-- systole:notes -->\nmine\n")
	env.startConversation("s1", mondayNoon, "Plan a trip")
	_, err := env.Sync(t.Context())
	env.assertContains(fmt.Sprint(err), "line 1 opens")
	env.assertNotContains(env.readFile(config.StateFileName), "s1")
	env.writeFile(todayNotePath, "mine\n")
	env.runSync()
	env.assertContains(env.readFile(todayNotePath), "mine\n", "Planned a trip.")
	env.assertContains(env.readFile(config.StateFileName), "s1")
	env.assertRequestCount(1)
}

func TestSync_DoesNotRepeatEntryAfterCrash(t *testing.T) {
	env := newTestEnv(t)
	env.startConversation("s1", mondayNoon, "Plan a trip")
	env.runSync()
	entries, _ := env.Store.ListNoteEntries(env.GetOwnerKey(), "2026-03-02")
	entries[0].IsDirty = true
	env.requireNoError(env.Store.SaveNoteEntry(&entries[0]))
	const renderedBodyRecords store.RecordKind[string] = "memory-written"
	env.requireNoError(renderedBodyRecords.Delete(env.Store, env.GetOwnerKey(), "2026-03-02"))
	env.replaceInFile(todayNotePath, "<!-- /systole", "mine\n<!-- /systole")
	before := env.readFile(todayNotePath)
	env.runSync()
	env.assertEqual(env.readFile(todayNotePath), before)
}
