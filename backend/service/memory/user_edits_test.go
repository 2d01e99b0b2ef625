package memory

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"systole/backend/service/memory/notes"
)

func (env *testEnv) undoLastSync() {
	history, _ := env.ListChanges(true, 0)
	for _, change := range history {
		if change.Reason == notes.ReasonSync {
			_, err := env.UndoChange(change.ID)
			env.requireNoError(err)
			return
		}
	}
}

func TestSync_DoesNotRestoreRemovedConversation(t *testing.T) {
	for name, removeConversation := range map[string]func(*testEnv){
		"undo":        (*testEnv).undoLastSync,
		"delete file": func(env *testEnv) { env.requireNoError(os.Remove(env.Workspace.ResolvePath(todayNotePath))) },
		"delete lines": func(env *testEnv) {
			before, _, _ := strings.Cut(env.readFile(todayNotePath), "\n## regretted")
			env.writeFile(todayNotePath, before+"<!-- /systole:notes -->\n")
		},
	} {
		for _, earlierSyncCount := range []int{0, 1} {
			t.Run(fmt.Sprint(name, earlierSyncCount), func(t *testing.T) {
				env := newTestEnv(t)
				env.Model = nil
				for range earlierSyncCount {
					env.startConversation("s0", mondayNoon, "kept")
					env.runSync()
				}
				env.startConversation("s1", mondayNoon.Add(time.Hour), "regretted")
				env.runSync()
				removeConversation(env)
				env.startConversation("s2", mondayNoon.Add(2*time.Hour), "later words")
				env.runSync()
				env.assertContains(env.readFile(todayNotePath), "User: later words", "later words\n\n## ")
				env.assertNotContains(env.readFile(todayNotePath), "regretted")
				env.assertEqual(strings.Contains(env.readFile(todayNotePath), "User: kept"), earlierSyncCount == 1 && name != "delete file")
			})
		}
	}
}

func TestRefine_DoesNotRestoreFactDeletedByUser(t *testing.T) {
	env := newTestEnv(t)
	env.refineFromNote("2026-02-01", formatAddReply("Likes green tea", "2026-02-01"))
	env.refineFromNote("2026-02-02", formatAddReply("Lives in Porto", "2026-02-02"))
	env.replaceInFile(notes.MemoryFileName, "- Likes green tea ([2026-02-01](memory/daily/2026-02-01.md))\n", "")
	env.refineFromNote("2026-02-01", formatAddReply("Lin really likes green tea", "2026-02-01"))
	env.refineFromNote("2026-02-03", formatAddReply("likes green tea.", "2026-02-03"))
	env.assertNotContains(env.readFile(notes.MemoryFileName), "tea")

	// A fact that a refinement superseded can be added again.
	env.refineFromNote("2026-02-04", formatAddReply("Lives in Berlin", "2026-02-04", 1))
	env.refineFromNote("2026-02-05", formatAddReply("Lives in Porto", "2026-02-05", 1))
	env.assertContains(env.readFile(notes.MemoryFileName), "Porto")
}
