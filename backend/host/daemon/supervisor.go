package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"systole/backend/api/rpc"
	"systole/backend/base/backoff"
	"systole/backend/platform/datadir"
)

const (
	// crashCounterVariable passes the crashCounter to the restarted engine, as "COUNT UNIX_NANOSECONDS".
	crashCounterVariable = "SYSTOLE_CRASHES"
	// stableUptime is the uptime after which a crash no longer counts as consecutive.
	stableUptime = 10 * time.Minute
)

// restartBackoff limits the cost of a crash that recurs at every start.
var restartBackoff = backoff.Exponential{Initial: 5 * time.Second, Max: 5 * time.Minute}

// crashCounter counts consecutive crashes.
type crashCounter struct {
	count int
	// lastStartedAt is the start time of the engine that crashed last.
	lastStartedAt time.Time
}

// readCrashCounter returns the counter in the environment. Its count is 0 unless a supervisor started
// this process. It unsets the variable, so that programs that the engine runs do not inherit it.
func readCrashCounter() crashCounter {
	var count int
	var startedAtNanos int64
	_, _ = fmt.Sscan(os.Getenv(crashCounterVariable), &count, &startedAtNanos)
	_ = os.Unsetenv(crashCounterVariable)
	return crashCounter{count: count, lastStartedAt: time.Unix(0, startedAtNanos)}
}

// resetIfStable counts only the last crash if that engine had run for stableUptime by crashedAt.
func (c *crashCounter) resetIfStable(crashedAt time.Time) {
	if crashedAt.Sub(c.lastStartedAt) > stableUptime {
		c.count = min(c.count, 1)
	}
}

func (c *crashCounter) computeRestartDelay() time.Duration {
	return restartBackoff.ComputeDelay(c.count - 1)
}

// waitBeforeRestart waits for the crash and the restart delay, and reports whether to start the engine.
func (c *crashCounter) waitBeforeRestart(ctx context.Context, dir datadir.Dir) bool {
	if !waitForCrash() {
		return false
	}
	c.resetIfStable(time.Now())
	if err := backoff.Sleep(ctx, c.computeRestartDelay()); err != nil {
		return false
	}
	if _, err := os.Stat(dir.LockPath()); err != nil {
		return false // The data directory was deleted.
	}
	if hasQuitSince(dir, c.lastStartedAt) || rpc.FindDaemonPID(ctx, dir) != 0 {
		return false
	}
	slog.Warn("restarting after a crash", "crashes", c.count)
	return true
}

func hasQuitSince(dir datadir.Dir, since time.Time) bool {
	marker, err := os.Stat(dir.QuitMarkerPath())
	return err == nil && marker.ModTime().After(since)
}

// DisableRestart prevents the restart of an engine that has crashed, or that crashes while it quits.
func DisableRestart(dir datadir.Dir) {
	// The write fails if its directory does not exist, in which case no engine has ever run.
	_ = os.WriteFile(dir.QuitMarkerPath(), []byte("\n"), 0o600)
}

// startSupervisor starts a process that reads a pipe from this one. stop writes a line, on which the
// supervisor exits. If the pipe closes without a line, as it does however this process dies, the
// supervisor becomes the next engine.
func startSupervisor(crashes crashCounter) (stop func()) {
	stop, err := spawnSupervisor(fmt.Sprintf("%s=%d %d", crashCounterVariable, crashes.count+1, time.Now().UnixNano()))
	if err != nil {
		slog.Error("cannot start the supervisor; the engine will not restart after a crash", "error", err)
		return func() {}
	}
	return stop
}

// spawnSupervisor starts the supervisor with variable, a NAME=VALUE pair, added to its environment.
func spawnSupervisor(variable string) (stop func(), err error) {
	programPath, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := newSupervisorCommand(programPath, "serve", "--background")
	cmd.Env = append(os.Environ(), variable)
	cmd.Stderr = os.Stderr
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		_, _ = fmt.Fprintln(pipe)
		_ = cmd.Wait()
	}, nil
}
