package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/taskapi"
)

// waitForRetry waits for condition after a storage error, which delays the queue by one minute. With
// SYSTOLE_KILLS set, it waits for the engine's own retry. Otherwise it runs a tick to save time.
func (cli *cliHarness) waitForRetry(description string, condition func() bool) {
	cli.Helper()
	if os.Getenv("SYSTOLE_KILLS") == "" {
		cli.runCommand("tick")
	} else {
		time.Sleep(time.Minute)
	}
	cli.waitUntil(description, condition)
}

// newServeCommand returns an unstarted `serve` command that has no timeout.
func (cli *cliHarness) newServeCommand(programPath string) *exec.Cmd {
	serve := exec.Command(programPath, "serve")
	serve.Dir, serve.Env = cli.homeDir, cli.environment
	return serve
}

// mountSmallDisk mounts an 8 MiB tmpfs on the home directory. The returned function fills or frees it.
func mountSmallDisk(cli *cliHarness) func(pid int, isFull bool) {
	if err := unix.Mount("tmpfs", cli.homeDir, "tmpfs", 0, "size=8m,mode=700"); err != nil {
		cli.Skip("a tmpfs cannot be mounted here:", err)
	}
	cli.Cleanup(func() { cli.assertNoError(unix.Unmount(cli.homeDir, unix.MNT_DETACH)) })
	cli.assertNoError(os.Mkdir(cli.workspace, 0o700))
	fillerPath := filepath.Join(cli.homeDir, "filler")
	return func(_ int, isFull bool) {
		if isFull {
			cli.assertEqual(os.WriteFile(fillerPath, make([]byte, 8<<20), 0o600) != nil, true)
		} else {
			cli.assertNoError(os.Remove(fillerPath))
		}
	}
}

// newFileSizeLimiter returns a function that sets or clears an RLIMIT_FSIZE of 0 for process pid.
func newFileSizeLimiter(cli *cliHarness) func(pid int, isFull bool) {
	return func(pid int, isFull bool) {
		limit := unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}
		if isFull {
			limit.Cur = 0
		}
		if err := unix.Prlimit(pid, unix.RLIMIT_FSIZE, &limit, nil); err != nil {
			cli.Skip("the size of files cannot be limited here:", err)
		}
	}
}

func TestDisk_FullIsReportedWithoutDataLoss(t *testing.T) {
	t.Parallel()
	for name, setUpDisk := range map[string]func(*cliHarness) func(int, bool){"tmpfs": mountSmallDisk, "RLIMIT_FSIZE": newFileSizeLimiter} {
		t.Run(name, func(t *testing.T) {
			cli := newCLIHarness(t)
			setDiskFull := setUpDisk(cli)
			source := cli.initAgent("interval_minutes=1").addTranscriptSource()
			serve := cli.newServeCommand(binaryPath)
			cli.startForegroundEngine(serve).Close()
			cli.runCommand("start")
			cli.runCommand("memory", "sync")
			cli.runCommand("wake", "before")
			cli.assertNoError(source.appendMessage())
			dueAt := queryJSON[taskapi.Reminder](cli, "remind", "in 3 seconds stretch").Next[0]

			setDiskFull(serve.Process.Pid, true)
			for _, line := range []string{"wake during", "remind tomorrow at 9 sing", "config set interval_minutes=7", "tick", "memory sync"} {
				cli.assertCommandFails(1, "disk full", strings.Fields(line)...)
			}
			time.Sleep(time.Until(dueAt.Add(time.Second)))
			cli.assertEqual(*cli.getStatus().EnginePID, serve.Process.Pid)
			setDiskFull(serve.Process.Pid, false)

			cli.waitForRetry("the reminder", func() bool { return len(cli.listAlerts(heartbeat.SourceReminder)) == 1 })
			cli.waitUntil("the notes", func() bool { return len(queryJSON[[]memoryapi.SearchHit](cli, "memory", "search", "p2q")) > 0 })
			cli.assertEqual([]any{len(cli.listAlerts(heartbeat.SourceEvent)), cli.listTaskTitles(), queryJSON[heartbeat.Config](cli, "config", "get").IntervalMinutes}, []any{1, []string{"stretch"}, 1})
			cli.runCommand("quit")
			cli.assertDatabaseIntact()
			cli.assertEqual(cli.listTemporaryFiles(), []string(nil))
		})
	}
}

// newUnprivilegedServeCommand returns a `serve` command that does not run as root, so that file
// permissions apply to it.
func (cli *cliHarness) newUnprivilegedServeCommand() *exec.Cmd {
	if os.Getuid() != 0 {
		return cli.newServeCommand(binaryPath)
	}
	const nobodyID = 65534
	cli.assertNoError(filepath.WalkDir(cli.homeDir, func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobodyID, nobodyID) }))
	programPath := filepath.Join(cli.homeDir, "systole")
	cli.assertNoError(os.Link(binaryPath, programPath))
	serve := cli.newServeCommand(programPath)
	serve.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobodyID, Gid: nobodyID}}
	return serve
}

func TestDisk_ReadOnlyWorkspaceIsReportedWithoutDataLoss(t *testing.T) {
	cli := newCLIHarness(t).initAgent("interval_minutes=1")
	model, source := cli.startModelServer(), cli.addTranscriptSource()
	model.SetScript(newEchoModel())
	cli.runCommand("memory", "sync")
	cli.assertNoError(source.appendMessage())
	cli.runCommand("quit")
	cli.startForegroundEngine(cli.newUnprivilegedServeCommand()).Close()
	setDirectoryModes := func(mode fs.FileMode) {
		for _, name := range []string{".", "memory", "memory/daily"} {
			cli.assertNoError(os.Chmod(filepath.Join(cli.workspace, name), mode))
		}
	}
	setDirectoryModes(0o500)
	cli.assertCommandFails(1, "2020-01-01.md cannot be written: permission denied", "memory", "sync")
	cli.assertCommandFails(1, "config.json cannot be written: permission denied", "memory", "config", "batchSize=2")
	cli.assertEqual(queryJSON[heartbeat.Result](cli, "tick").Outcome, heartbeat.OutcomeCompleted)
	hasMemoryAlert := func() bool { return strings.Contains(cli.runCommand("alerts"), "Memory needs attention") }
	cli.waitUntil("the alert", hasMemoryAlert)

	setDirectoryModes(0o700)
	cli.runCommand("start")
	cli.waitForRetry("the alert to resolve", func() bool { return !hasMemoryAlert() })
	cli.assertMessagesNotedOnce(source)
	summaryCount := 0
	for _, request := range model.ListRequests() {
		summaryCount += strings.Count(request.JoinMessages(), "User: The parcel")
	}
	cli.assertEqual([]any{summaryCount, cli.listTemporaryFiles()}, []any{source.messageCount, []string(nil)})
}
