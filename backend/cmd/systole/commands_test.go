//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
)

func TestCoreCommands_CoverAgentLifecycle(t *testing.T) {
	cli := newCLIHarness(t)
	initResult := queryJSON[agentapi.InitResult](cli, "init", "--workspace", "notes", "--preset", "developer")
	cli.assertEqual([]any{initResult.Created, initResult.WroteTemplate, initResult.Config.IntervalMinutes}, []any{true, true, 5})
	cli.assertEqual(cli.runCommand("history", "--json"), "[]\n")

	cli.runCommand("config", "set", "interval_minutes=45")
	cli.assertCommandFails(2, "quiet_hours_start", "config", "set", "interval_minutes=10", "quiet_hours_start=25:00")
	cli.assertEqual(cli.runCommand("config", "get", "interval_minutes"), "45\n")

	first, second := queryJSON[heartbeat.Result](cli, "tick"), queryJSON[heartbeat.Result](cli, "tick")
	cli.assertEqual([]any{first.Status, first.Reason, first.Usage.Requests}, []any{"ok", heartbeat.ReasonEmptyChecklist, 0})
	cli.assertEqual(queryJSON[agentapi.InitResult](cli, "init").Config.IntervalMinutes, 45)
	latest := queryJSON[[]heartbeat.Result](cli, "history", "--limit", "1")
	cli.assertEqual([]any{len(latest), latest[0].ID}, []any{1, second.ID})
	cli.assertEqual(cli.getStatus().EnginePID, (*int)(nil))

	started := queryJSON[agentapi.Status](cli, "start")
	cli.assertEqual([]bool{started.Running, started.EnginePID != nil, started.NextBeat != 0}, []bool{true, true, true})
	cli.assertEqual(queryJSON[agentapi.Status](cli, "start").EnginePID, started.EnginePID)
	cli.assertCommandFails(1, "--now", "tick", "--now", "2030-01-01T00:00:00Z")
	cli.assertEqual(queryJSON[agentapi.Status](cli, "stop").Running, false)
	cli.runCommand("quit")
	statusAfterQuit := cli.getStatus()
	cli.assertEqual([]bool{statusAfterQuit.Running, statusAfterQuit.EnginePID != nil}, []bool{false, false})
}

func TestInvalidInput_IsReportedWithoutStartingEngine(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	for _, command := range []string{"start", "stop", "tick", "history", "config get", "remind tomorrow 9:00 call Ann", "checkin backup --every 1d"} {
		cli.assertCommandFails(2, "nobody", strings.Fields(command+" --agent nobody")...)
	}
	cli.assertCommandFails(2, "../outside", "init", "--agent", "../outside")
	cli.assertCommandFails(2, "missing", "init", "--agent", "second", "--workspace", "missing")
	cli.runExpectingStatus(2, "", "remind", "February 30 at 9:00 pay the rent")
	cli.runExpectingStatus(2, "", "alerts", "snooze", "99")
	cli.assertCommandFails(2, "urgency", "wake", "hello", "--urgency", "extreme")
	cli.assertEqual(len(queryJSON[[]agentapi.Status](cli, "agents")), 1)
	cli.assertEqual(cli.getStatus().EnginePID, (*int)(nil))
}

func TestChecklist_OversizedFileIsReportedAndUnchanged(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	text := strings.Repeat("- Check the disk\n", 70_000)
	path := cli.writeChecklist(text)
	cli.assertCommandFails(2, "1 MiB", "checklist", "notes/HEARTBEAT.md")
	cli.assertEqual(queryJSON[heartbeat.Result](cli, "tick").Outcome, heartbeat.OutcomeFailed)
	cli.assertContains(cli.runCommand("alerts"), "1 MiB")
	cli.assertEqual(cli.readFile(path) == text, true)
}

func TestTick_FailsWhenWorkspaceIsMissing(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.assertNoError(os.Rename(cli.workspace, filepath.Join(cli.homeDir, "moved")))
	cli.assertEqual(queryJSON[heartbeat.Result](cli, "tick").Outcome, heartbeat.OutcomeFailed)
	cli.assertContains(cli.runCommand("alerts"), cli.workspace)
}

func TestDatabase_CorruptOrNewerFileIsUnchanged(t *testing.T) {
	// Bytes 60 to 63 of an SQLite file hold its user_version.
	for expectedMessage, corrupt := range map[string]func(string) string{
		"damaged": func(db string) string { return strings.Repeat("x", 200) + db[200:] },
		"newer":   func(db string) string { return db[:60] + "\x00\x00\x10\x00" + db[64:] },
	} {
		t.Run(expectedMessage, func(t *testing.T) {
			cli := newCLIHarness(t).initAgent()
			corrupted := corrupt(cli.readFile(cli.dataDir.DatabasePath()))
			cli.writeFile(cli.dataDir.DatabasePath(), corrupted)
			for _, command := range []string{"init", "tick", "start", "serve", "doctor"} {
				cli.assertCommandFails(1, expectedMessage, command)
			}
			cli.assertEqual(cli.readFile(cli.dataDir.DatabasePath()) == corrupted, true)
		})
	}
}
