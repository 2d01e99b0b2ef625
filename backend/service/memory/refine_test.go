package memory

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"systole/backend/integration/llm/llmtest"
	"systole/backend/service/memory/config"
	"systole/backend/service/memory/notes"
)

func formatAddReply(text, day string, replaces ...int) string {
	return fmt.Sprintf(`{"add": [{"kind": "preference", "text": %q, "note": %q, "replaces": %s}]}`, text, day, strings.ReplaceAll(fmt.Sprint(replaces), " ", ","))
}

// refineFromNote writes a note for day and runs a refinement in which the model returns reply.
func (env *testEnv) refineFromNote(day, reply string) {
	env.t.Helper()
	env.writeFile(notes.GetDailyPath(day), "Lin drinks tea. "+reply)
	env.server.SetReplyText(reply)
	env.runRefinement()
}

func TestRefine_SupersedesOlderFactAndUndoRestoresIt(t *testing.T) {
	env := newTestEnv(t)
	env.writeFile(notes.MemoryFileName, "# Mine\nI am Lin.\n")
	env.refineFromNote("2026-02-01", formatAddReply("Likes tea", "2026-02-01"))
	firstVersion := env.readFile(notes.MemoryFileName)
	env.assertEqual(firstVersion, "# Mine\nI am Lin.\n\n<!-- systole:memory -->\n## Preferences\n\n- Likes tea ([2026-02-01](memory/daily/2026-02-01.md))\n<!-- /systole:memory -->\n")
	env.refineFromNote("2026-01-01", formatAddReply("Likes milk", "2026-01-01", 1))
	env.assertEqual(env.readFile(notes.MemoryFileName), firstVersion)
	env.refineFromNote("2026-03-01", formatAddReply("Likes coffee", "1999-01-01", 1))
	env.assertEqual(env.readFile(notes.MemoryFileName), strings.NewReplacer("tea", "coffee", "02-01", "03-01").Replace(firstVersion))
	history, _ := env.ListChanges(false, 0)
	env.assertContains(fmt.Sprint(len(history), history[0].Diff), "2 ", "{- - Likes tea", "{+ - Likes coffee")

	env.writeFile(notes.MemoryFileName, env.readFile(notes.MemoryFileName)+"Added since.\n")
	for _, expected := range []string{firstVersion + "Added since.\n", "# Mine\nI am Lin.\nAdded since.\n"} {
		_, err := env.UndoChange(0)
		env.requireNoError(err)
		env.assertEqual(env.readFile(notes.MemoryFileName), expected)
	}
	_, err := env.UndoChange(0)
	env.assertContains(fmt.Sprint(err), "no change to undo")
}

func TestUndoChange_RemovesCreatedFile(t *testing.T) {
	env := newTestEnv(t)
	env.refineFromNote("2026-02-01", formatAddReply("Likes tea", "2026-02-01"))
	_, err := env.UndoChange(0)
	env.requireNoError(err)
	_, err = os.Stat(env.Workspace.ResolvePath(notes.MemoryFileName))
	env.assertEqual(os.IsNotExist(err), true)
}

func TestRefine_PreservesConcurrentEdits(t *testing.T) {
	env := newTestEnv(t)
	env.refineFromNote("2026-02-01", formatAddReply("Likes tea", "2026-02-01"))
	env.writeFile(todayNotePath, "Now coffee.")
	env.server.SetScript(func(llmtest.Request) llmtest.Reply {
		env.writeFile(notes.MemoryFileName, "From OpenClaw.\n"+strings.Replace(env.readFile(notes.MemoryFileName), "Likes tea", "Likes green tea", 1))
		return llmtest.Reply{Text: formatAddReply("Likes coffee", "2026-03-02", 1)}
	})
	env.runRefinement()
	env.assertContains(env.readFile(notes.MemoryFileName), "From OpenClaw.", "Likes green tea", "Likes coffee")
}

func TestRefine_DoesNotWriteWithoutNewFacts(t *testing.T) {
	env := newTestEnv(t)
	env.writeFile(notes.MemoryFileName, "- I am Lin.\n")
	env.refineFromNote("2026-02-01", "Here they are:\n- Lin drinks tea")
	before := env.readFile(notes.MemoryFileName)
	env.assertContains(before, "- Lin drinks tea ([2026-02-01]")
	for i, reply := range []string{before, "Nothing to keep.", `{"add": []}`, formatAddReply("lin drinks  TEA.", "2026-02-01", 1)} {
		env.refineFromNote(fmt.Sprint("2026-02-1", i), reply)
		env.runRefinement()
		env.assertRequestCount(i + 2)
		env.assertEqual(env.readFile(notes.MemoryFileName), before)
	}
	env.assertContains(env.readFile(config.StateFileName), "lastRefine")
}

func TestRefine_RejectsApologyAndEntersBackoff(t *testing.T) {
	env := newTestEnv(t)
	env.writeFile(config.SettingsFileName, `{"memorySave": {"maxRetries": 0}}`)
	env.writeFile(todayNotePath, "Lin drinks tea.")
	env.server.SetReplyText("Sorry, I cannot help with that request.")
	env.writeFile(config.StateFileName, `{"lastRefine": "2026-01-01"}`)
	before := env.dumpWorkspace()
	for range 3 {
		env.assertEqual(env.IsRefinementDue(), true)
		_, err := env.Refine(t.Context())
		env.assertEqual([]any{err != nil, env.dumpWorkspace()}, []any{true, before})
	}
	env.assertEqual(env.IsRefinementDue(), false)
	env.now = env.now.AddDate(0, 0, 1)
	env.assertEqual(env.IsRefinementDue(), true)
}

func TestRefine_EnforcesSizeLimit(t *testing.T) {
	const maxSectionBytes = 12 << 10
	env := newTestEnv(t)
	env.refineFromNote("2026-01-01", formatAddReply("Likes tea", "2026-01-01"))
	for day := 10; day < 20; day++ {
		var reply string
		for i := range 40 {
			reply += fmt.Sprintf("- Fact %d of day %d %s\n", i, day, strings.Repeat("x", 60))
		}
		env.refineFromNote(fmt.Sprint("2026-01-", day), reply)
	}
	text := env.readFile(notes.MemoryFileName)
	env.assertEqual(len(text) < maxSectionBytes+200, true)
	env.assertContains(text, "Likes tea", "Fact 0 of day 19")
	env.assertNotContains(text, "of day 10")
}

func TestRefineSchedule_RunsMissedRefinement(t *testing.T) {
	env := newTestEnv(t)
	env.startConversation("s1", mondayNoon, "hello")
	env.runSync()
	getNextRunTime := func() time.Time {
		status, _ := env.GetStatus()
		return status.NextRefine.In(time.UTC)
	}
	env.assertEqual([]any{getNextRunTime(), env.IsRefinementDue()}, "[2026-03-08 20:00:00 +0000 UTC false]")
	env.now = env.now.AddDate(0, 0, 16)
	env.assertEqual(env.IsRefinementDue(), true)
	env.server.SetReplyText(`{"add": []}`)
	env.runRefinement()
	env.assertEqual(getNextRunTime(), "2026-03-22 20:00:00 +0000 UTC")
	env.writeFile(config.SettingsFileName, `{"refineSchedule": {"type": "interval", "days": 2}}`)
	env.assertEqual(getNextRunTime(), env.now.AddDate(0, 0, 2))
}

func TestGetStatus_HasNoNextRefinementWithoutSource(t *testing.T) {
	env := newTestEnv(t)
	env.Sources = nil
	env.refineFromNote("2026-02-01", formatAddReply("Likes tea", "2026-02-01"))
	status, err := env.GetStatus()
	env.assertEqual([]any{status.LastRefine != 0, status.NextRefine == 0, err}, "[true true <nil>]")
}
