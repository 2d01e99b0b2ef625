package memory

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/service/memory/config"
)

func TestSync_ReportsInvalidSettingsWithoutWriting(t *testing.T) {
	for text, expected := range map[string]string{
		`{"memorySave": {"batchSize": 0}}`:                       "batchSize",
		`{"memorySave": {"enabled": "maybe"}}`:                   "enabled",
		`{"memorySave": {"processSessionsAfter": "01/02/2026"}}`: "processSessionsAfter",
		`{"refineSchedule": {"time": "25:00"}}`:                  "refineSchedule.time",
		`{"memorySave": {"refineSchedule": "weekly"}}`:           "refineSchedule",
		`{"memorySave": {"enabled": true, "enabled": false}}`:    "twice",
		"{\n\"memorySave\": {":                                   "line ",
		`[]`:                                                     "JSON object",
	} {
		env := newTestEnv(t)
		env.startConversation("s1", mondayNoon, "hello")
		env.writeFile(config.SettingsFileName, text)
		before := env.dumpWorkspace()
		_, err := env.Sync(t.Context())
		status, _ := env.GetStatus()
		env.assertContains(fmt.Sprint(err), expected, "heartbeat-memory-config.json")
		env.assertContains(status.Problem, expected)
		env.assertEqual(env.dumpWorkspace(), before)
	}
}

func TestSettings_AcceptCommentsAndLooseValues(t *testing.T) {
	env := newTestEnv(t)
	env.Config.Timezone = "Asia/Shanghai"
	env.writeFile(config.SettingsFileName, "\ufeff{ // mine\r\n\"memorySave\": {\"BatchSize\": \"７\", \"largeTaskThreshold\": 10, \"processSessionsAfter\": \"2026/3/1\",},\r\n"+
		"\"refineSchedule\": {\"dayOfWeek\": \"周五\", \"time\": \"9：30\"}}\r\n")
	env.requireNoError(env.UpdateSettings(heartbeat.Patch{"maxRetries": "1", "refineSchedule": heartbeat.Patch{"time": "21:00"}}))
	settings, err := env.LoadSettings()
	env.assertEqual([]any{settings.BatchSize, settings.MaxRetries, settings.RefineSchedule, settings.ProcessSessionsAfter.In(time.UTC), err}, "[7 1 {weekly friday 21:00 7} 2026-02-28 16:00:00 +0000 UTC <nil>]")
	env.assertContains(env.readFile(config.SettingsFileName), "\ufeff{ // mine\r\n", "largeTaskThreshold")
	env.assertContains(fmt.Sprint(env.UpdateSettings(heartbeat.Patch{"batch": 1})), "batch: is not a memory setting")
}

func TestSettingsSection_ChangesOnlyWithSettingsHash(t *testing.T) {
	env := newTestEnv(t)
	const userText = "# Checks\r\n- Check the backup\r\n"
	env.writeFile("HEARTBEAT.md", userText)
	env.startConversation("s1", mondayNoon, "hello")
	env.runSync()
	env.assertContains(env.readFile("HEARTBEAT.md"), userText+"\r\n<!-- systole:memory -->\r\n", "per run: 50")
	env.writeFile("HEARTBEAT.md", env.readFile("HEARTBEAT.md")+"- And the disk")
	before := env.readFile("HEARTBEAT.md")
	env.replaceInFile(config.SettingsFileName, `"maxSessionsPerRun": 50`, `"maxSessionsPerRun": 20`)
	env.runSync()
	env.assertEqual(env.readFile("HEARTBEAT.md"), strings.Replace(before, "per run: 50", "per run: 20", 1))

	env.writeFile("HEARTBEAT.md", userText)
	env.runSync()
	env.assertEqual(env.readFile("HEARTBEAT.md"), userText)
	env.replaceInFile(config.StateFileName, "configHash", "other")
	env.runSync()
	env.assertContains(env.readFile("HEARTBEAT.md"), "per run: 20")
}

func TestSync_DetectsCutoffUnlessUserSetIt(t *testing.T) {
	env := newTestEnv(t)
	loadCutoff := func() time.Time {
		settings, _ := env.LoadSettings()
		return settings.ProcessSessionsAfter.In(time.UTC)
	}
	env.startConversation("s1", mondayNoon, "one")
	env.runSync()
	env.assertEqual(loadCutoff(), mondayNoon)
	env.startConversation("s2", mondayNoon.AddDate(0, -1, 0), "copied in later")
	env.assertEqual([]any{env.runSync().Conversations, loadCutoff()}, []any{1, mondayNoon.AddDate(0, -1, 0)})

	env.requireNoError(env.UpdateSettings(map[string]any{"processSessionsAfter": "2026-01-15"}))
	env.startConversation("s3", mondayNoon.AddDate(0, -2, 0), "too old")
	env.assertEqual(env.runSync().Conversations, 0)
	env.requireNoError(env.UpdateSettings(map[string]any{"processSessionsAfter": "2025-01-01"}))
	env.assertEqual(env.runSync().Conversations, 1)
}

func TestSync_SkipsArchivesOlderThanScanLimit(t *testing.T) {
	env := newTestEnv(t)
	session := env.startConversation("s1", mondayNoon.AddDate(0, -2, 0), "archived")
	env.requireNoError(os.Rename(session.GetPath(env.sourceDirectory), session.GetPath(env.sourceDirectory)+".deleted.2026-01-03T00-00-00Z"))
	env.assertEqual(env.runSync().Conversations, 0)
	env.requireNoError(env.UpdateSettings(map[string]any{"scanFileSystemDays": 0}))
	env.assertEqual(env.runSync().Conversations, 1)
}

func TestSync_ImportsSkillProgress(t *testing.T) {
	for _, sessions := range []string{`{"s1": {"lastMessageTime": "2026-03-02T12:00:00Z", "status": "active"}}`, `{"s1": {"lastMessageTime": 1772452800000}}`, `["s1"]`} {
		env := newTestEnv(t)
		env.writeFile(config.StateFileName, `{"lastChecks": {"email": 17e8}, "lastCheck": "2026-03-02T12:30:00Z", "processedSessions": `+sessions+`}`)
		env.appendMessages(env.startConversation("s1", mondayNoon, "old words"), mondayNoon.Add(time.Hour), "new words")
		env.runSync()
		env.assertContains(env.joinRequestsFrom(0), "new words")
		env.assertNotContains(env.joinRequestsFrom(0), "old words")
		env.assertContains(env.readFile(config.StateFileName), `"email": 17e8`, `"lastMessageCount": 1`)

		env.openNewStore() // Simulates moving the workspace to another machine.
		env.runSync()
		env.assertRequestCount(1)
	}
}
