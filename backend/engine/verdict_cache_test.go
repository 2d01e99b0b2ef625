package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
)

func TestVerdictCache_SendsOnlyItemsWithChangedEvidence(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check build.log for failures", "- Check backup.log for failures")
		env.writeFile("build.log", "build passed")
		env.writeFile("backup.log", "backup done")
		env.modelServer.SetScript(llmtest.NewOracle(nil, false))
		env.runTick()
		env.assertEqual("reason", env.runTick().Reason, heartbeat.ReasonUnchanged)
		env.writeFile("backup.log", "backup FAILED")
		env.runTick()
		env.assertEqual("model request count", env.countModelRequests(), 2)
		env.assertNotContains("prompt", env.getLastPrompt(), "build")
		env.assertNotifications("backup FAILED")
		env.advanceTime(6 * time.Hour)
		env.runTick()
		env.assertContains("prompt after the verdict expired", env.getLastPrompt(), "backup FAILED")
		env.assertEqual("model request count", env.countModelRequests(), 3)
	})
}

func TestVerdictCache_RereadsToolEvidenceWithoutModel(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- See whether the nightly job worked")
		env.writeFile("jobs/night.log", "done")
		env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
			switch {
			case !strings.Contains(request.JoinMessages(), "night.log"):
				return llmtest.Reply{Tool: "read_file", Arguments: `{"path":"jobs/night.log"}`}
			case strings.Contains(request.JoinMessages(), "crashed"):
				return llmtest.Reply{Text: "The job crashed"}
			}
			return llmtest.Reply{Text: "HEARTBEAT_OK"}
		})
		env.runTick()
		env.restartEngine(time.Minute)
		env.runTick()
		env.assertEqual("model request count", env.countModelRequests(), 2)
		env.writeFile("jobs/night.log", "crashed")
		env.runTick()
		env.assertEqual("model request count", env.countModelRequests(), 3)
		env.assertNotifications("The job crashed")
	})
}

func TestEvidence_WatchesGlobsDirectoriesAndDatedNames(t *testing.T) {
	for item, file := range map[string]string{"`logs/*.log`": "logs/a.log", "`logs/`": "logs/a.log", "`logs/YYYY-MM-DD.md`": "logs/2027-03-01.md"} {
		runWithFakeClock(t, func(env *testEnv) {
			env.writeChecklist("- Check " + item + " for errors")
			env.writeFile(file, "fine")
			env.runTick()
			env.runTick()
			env.writeFile(file, "broken")
			env.runTick()
			env.assertEqual(item, env.countModelRequests(), 2)
		})
	}
}

func TestAlert_FromPlainTextResolvesWhenAllItemsAreClear(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check a.log", "- Check b.log")
		env.modelServer.SetReplyText("Something is wrong")
		env.runTick()
		env.modelServer.SetReplyText("HEARTBEAT_OK")
		env.writeFile("a.log", "fixed")
		env.runTick()
		env.assertEqual("inbox size", len(env.listInbox()), 0)
	})
}

func TestModelRequest_ExcludesUnrelatedWorkspaceFiles(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		env.runFreshTick()
		env.writeFile("sessions/long.jsonl", strings.Repeat("talk ", 1<<20))
		env.writeFile("MEMORY.md", strings.Repeat("fact ", 1<<10))
		env.runFreshTick()
		env.assertEqual("request", env.modelServer.ListRequests()[1].Body, env.modelServer.ListRequests()[0].Body)
	})
}

func TestEvidence_ExcerptShowsChangesAndRedactsSecrets(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Watch app.log")
		var lines []string
		for i := range 50_000 {
			lines = append(lines, fmt.Sprint("request ", i, " served"))
		}
		env.writeFile("app.log", strings.Join(lines, "\n"))
		env.runTick()
		lines[20_000] = "the cat is on fire, password: hunter2hunter2"
		env.writeFile("app.log", strings.Join(lines, "\n"))
		env.runTick()
		for _, substring := range []string{"excerpt", "request 0 ", "the cat is on fire", "request 49999"} {
			env.assertContains("prompt", env.getLastPrompt(), substring)
		}
		env.assertNotContains("prompt", env.getLastPrompt(), "hunter2")
		env.assertEqual("prompt length is bounded", len(env.getLastPrompt()) < 8000, true)
	})
}

func TestModelTools_AreConfinedToWorkspace(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		outsidePath := filepath.Join(t.TempDir(), "private.txt")
		_ = os.WriteFile(outsidePath, []byte("confidential"), 0o600)
		_ = os.Symlink(outsidePath, filepath.Join(env.workspace, "link.txt"))
		env.writeChecklist("- Look around")
		for _, path := range []string{outsidePath, must(filepath.Rel(env.workspace, outsidePath)), "link.txt"} {
			env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
				if role, _ := request.GetLastMessage(); role == "tool" {
					return llmtest.Reply{Text: "OK"}
				}
				return llmtest.Reply{Tool: "read_file", Arguments: fmt.Sprintf(`{"path":%q}`, path)}
			})
			env.runFreshTick()
			env.assertContains("prompt", env.getLastPrompt(), "outside the workspace")
			env.assertNotContains("prompt", env.getLastPrompt(), "confidential")
		}
		env.writeChecklist("- Read `" + outsidePath + "` for news")
		env.modelServer.SetReplyText("OK")
		env.runTick()
		env.assertNotContains("prompt", env.getLastPrompt(), "confidential")
		env.decideAllGrants("approve")
		env.runTick()
		env.assertContains("prompt", env.getLastPrompt(), "confidential")
	})
}

// runRandomScenario applies random changes that depend only on seed. It returns the alert keys of
// each beat and the number of model requests.
func runRandomScenario(t *testing.T, seed uint64, maxVerdictAgeMinutes int) (alertKeysByBeat []string, requestCount int) {
	runWithFakeClock(t, func(env *testEnv) {
		random := rand.New(rand.NewPCG(seed, 0))
		files := []string{"a.log", "b.log", "c.log", "hidden.log", "dates.md"}
		items := []string{"- Check a.log for failures", "- Check b.log for failures", "- Check c.log for failures (every 2 hours)",
			"- See how the importer did", "- Warn me of anything in dates.md that is due within two hours"}
		env.setConfig("max_verdict_age_minutes", maxVerdictAgeMinutes, "daily_token_budget", 1e9)
		env.modelServer.SetScript(llmtest.NewOracle(map[string]string{"importer": "hidden.log"}, seed%2 == 0))
		env.writeChecklist(items...)
		for range 40 {
			file := files[random.IntN(4)]
			path := filepath.Join(env.workspace, file)
			line := fmt.Sprint("job ", random.IntN(3), []string{" FAILED", " worked"}[random.IntN(2)])
			switch random.IntN(10) {
			case 0, 1:
				env.writeFile(file, line)
			case 2: // Change the content but keep the size and modification time.
				if info, err := os.Stat(path); err == nil {
					env.writeFile(file, line)
					_ = os.Chtimes(path, info.ModTime(), info.ModTime())
				}
			case 3:
				_ = os.Remove(path)
			case 4:
				env.writeFile("dates.md", "rent due "+env.readClock().Add(time.Duration(random.IntN(400))*time.Minute).Format("2006-01-02 15:04"))
			case 5:
				env.shiftWallClock(time.Duration(random.IntN(24)-8) * 30 * time.Minute)
			case 6:
				env.restartEngine(time.Minute)
			case 7:
				removedIndex := random.IntN(len(items) + 1)
				env.writeChecklist(slices.Delete(append(slices.Clone(items), ""), removedIndex, removedIndex+1)...)
			}
			env.advanceTime(30 * time.Minute)
			var alertKeys []string
			for _, alert := range env.runScheduledTick().Alerts {
				alertKeys = append(alertKeys, alert.Key)
			}
			slices.Sort(alertKeys)
			alertKeysByBeat = append(alertKeysByBeat, strings.Join(alertKeys, " "))
		}
		requestCount = env.countModelRequests()
	})
	return alertKeysByBeat, requestCount
}

func TestVerdictCache_RaisesSameAlertsAsUncachedEvaluation(t *testing.T) {
	runAsLongSimulation(t)
	for seed := range uint64(12) {
		cachedAlerts, cachedRequests := runRandomScenario(t, seed, 360)
		uncachedAlerts, uncachedRequests := runRandomScenario(t, seed, 0)
		if !slices.Equal(cachedAlerts, uncachedAlerts) {
			t.Fatalf("seed %d: alerts differ:\ncached   %q\nuncached %q", seed, cachedAlerts, uncachedAlerts)
		}
		if strings.Join(uncachedAlerts, "") == "" {
			t.Fatalf("seed %d: the scenario raised no alert", seed)
		}
		if seed%2 == 0 && cachedRequests >= uncachedRequests {
			t.Fatalf("seed %d: %d requests with the cache, expected fewer than %d", seed, cachedRequests, uncachedRequests)
		}
	}
}
