package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/systemapi"
	"systole/backend/base/instant"
)

func (cli *cliHarness) readEngineLog() string {
	text, _ := os.ReadFile(filepath.Join(cli.dataDir.LogDirectory(), "engine.log"))
	return string(text)
}

// listDaemonPIDs returns the processes whose working directory is the data directory. These are the
// background engine and its supervisor.
func (cli *cliHarness) listDaemonPIDs() (pids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		var pid int
		if target, _ := os.Readlink(link); target == string(cli.dataDir) {
			_, _ = fmt.Sscanf(link, "/proc/%d/cwd", &pid)
			pids = append(pids, pid)
		}
	}
	return pids
}

func (cli *cliHarness) startAndKillEngine(signal syscall.Signal) agentapi.Status {
	status := queryJSON[agentapi.Status](cli, "start")
	cli.waitUntil("the startup log entry", func() bool { return strings.Contains(cli.readEngineLog(), "engine started") })
	cli.assertNoError(syscall.Kill(*status.EnginePID, signal))
	cli.waitUntil("only the supervisor to remain", func() bool { return len(cli.listDaemonPIDs()) == 1 })
	return status
}

func TestDaemon_RestartsAfterCrashButNotAfterQuit(t *testing.T) {
	for signal, expectedLogText := range map[syscall.Signal]string{syscall.SIGKILL: "after a crash", syscall.SIGABRT: "SIGABRT"} {
		t.Run(signal.String(), func(t *testing.T) {
			cli := newCLIHarness(t).initAgent()
			before := cli.startAndKillEngine(signal)
			cli.waitUntil("a second engine", func() bool { return strings.Count(cli.readEngineLog(), "engine started") == 2 })
			after := cli.getStatus()
			cli.assertEqual([]any{after.NextBeat, *after.EnginePID != *before.EnginePID, len(cli.listDaemonPIDs())}, []any{before.NextBeat, true, 2})
			cli.assertContains(cli.readEngineLog(), expectedLogText)
			cli.runCommand("quit")
			cli.waitUntil("the supervisor to exit", func() bool { return len(cli.listDaemonPIDs()) == 0 })
		})
	}
}

func TestDaemon_QuitCancelsPendingRestart(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.startAndKillEngine(syscall.SIGKILL)
	cli.runCommand("quit")
	cli.waitUntil("the supervisor to exit", func() bool { return len(cli.listDaemonPIDs()) == 0 })
	cli.assertEqual(strings.Count(cli.readEngineLog(), "engine started"), 1)
}

func TestDaemon_DoesNotRestartWhileAnotherEngineRuns(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.startAndKillEngine(syscall.SIGKILL)
	pid := queryJSON[agentapi.Status](cli, "start").EnginePID
	for _, flag := range []string{"--service", "--background", "--detach"} {
		cli.runCommand("serve", flag)
	}
	cli.assertCommandFails(1, "already running", "serve")
	cli.waitUntil("the first supervisor to exit", func() bool { return len(cli.listDaemonPIDs()) == 2 })
	cli.assertEqual(cli.getStatus().EnginePID, pid)
}

func TestDaemon_DoesNotRestartAfterStartupFailure(t *testing.T) {
	cli := newCLIHarness(t)
	cli.assertNoError(cli.dataDir.CreateDirectory())
	cli.writeFile(cli.dataDir.DatabasePath(), strings.Repeat("not a database ", 100))
	cli.assertCommandFails(1, "did not start", "serve", "--detach")
	cli.assertEqual(len(cli.listDaemonPIDs()), 0)
}

func TestAutostart_StartsEngineForCurrentDataDirectory(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.assertCommandFails(2, "maybe", "autostart", "maybe")
	cli.assertContains(cli.runCommand("autostart"), "does not start")
	entry := queryJSON[systemapi.Autostart](cli, "autostart", "on")
	cli.assertEqual([]any{entry.Enabled, strings.HasPrefix(entry.Path, cli.homeDir), queryJSON[systemapi.Autostart](cli, "autostart")}, []any{true, true, entry})

	_, line, _ := strings.Cut(strings.Replace(cli.readFile(entry.Path), "ExecStart=", "Exec=", 1), "\nExec=")
	line, _, _ = strings.Cut(line, "\n")
	cli.startBackgroundProcess(exec.Command("env", "-u", "SYSTOLE_HOME", "sh", "-c", "exec "+line))
	cli.waitUntil("the engine", func() bool { return cli.getStatus().EnginePID != nil })

	cli.assertEqual(queryJSON[systemapi.Autostart](cli, "autostart", "off").Enabled, false)
	_, err := os.Stat(entry.Path)
	cli.assertEqual(os.IsNotExist(err), true)
}

func TestPause_HoldsAlertsUntilResume(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	for _, duration := range []string{"0m", "soon", "90s"} {
		cli.assertCommandFails(2, "45m", "pause", duration)
	}
	cli.assertCommandFails(2, "30 days", "pause", "31d")
	cli.assertContains(cli.runCommand("pause", "2h", "--now", "2030-03-01T09:00:00Z"), "11:00")
	cli.assertContains(cli.runCommand("status", "--now", "2030-03-01T10:59:00Z"), "Paused until")
	cli.assertEqual(queryJSON[agentapi.Status](cli, "status", "--now", "2030-03-01T11:00:00Z").PausedUntil, instant.Time(0))

	cli.runCommand("pause")
	cli.runCommand("start")
	cli.runCommand("wake", "The export has finished")
	cli.waitUntil("the alert to be held", func() bool { return cli.listAlerts(heartbeat.SourceEvent)[0].HoldReason == heartbeat.ReasonQuietHours })
	cli.runCommand("resume")
	cli.waitUntil("the alert", func() bool { return cli.listAlerts(heartbeat.SourceEvent)[0].SentAt != 0 })
}
