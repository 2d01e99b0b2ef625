// Package daemon runs the engine as a long-lived process, with a log file, a tray icon and a restart
// after a crash.
package daemon

import (
	"context"
	"io"
	"log/slog"
	"os"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/base/backoff"
	"systole/backend/platform/datadir"
	"systole/backend/platform/heap"
	"systole/backend/platform/logging"
)

// startupPollBackoff spaces the checks for whether the engine accepts connections yet.
var startupPollBackoff = backoff.Exponential{Initial: 10 * time.Millisecond, Max: time.Second}

// Daemon runs an engine with its tray icon. Each Run method blocks until Serve has returned, and on
// macOS must be called on the main thread. They differ in what restarts the engine after a crash.
type Daemon struct {
	// Serve runs the engine of dir until ctx is cancelled. A zero now selects the system clock.
	Serve func(ctx context.Context, dir datadir.Dir, now time.Time) error
	// RunTray shows the tray icon until ctx is cancelled. It is injected because host packages
	// must not import client packages.
	RunTray func(ctx context.Context, dir datadir.Dir)
}

// RunInForeground logs to standard error as well as the log file. Nothing restarts the engine.
func (d Daemon) RunInForeground(ctx context.Context, dir datadir.Dir, now time.Time) error {
	logFile := logging.NewRotatingFile(dir)
	defer logFile.Close()
	slog.SetDefault(logging.NewLogger(io.MultiWriter(os.Stderr, logFile)))
	return d.runWithTray(ctx, dir, now)
}

// RunAsService logs to the log file only. systemd or launchd restarts the engine.
func (d Daemon) RunAsService(ctx context.Context, dir datadir.Dir, now time.Time) error {
	logFile := logging.NewRotatingFile(dir)
	defer logFile.Close()
	slog.SetDefault(logging.NewLogger(logFile))
	err := d.runWithTray(ctx, dir, now)
	return ignoreErrorIfDaemonRuns(ctx, dir, err)
}

// RunInBackground logs to the log file only. A supervisor process restarts the engine.
func (d Daemon) RunInBackground(ctx context.Context, dir datadir.Dir, now time.Time) error {
	logFile := logging.NewRotatingFile(dir)
	defer logFile.Close()
	slog.SetDefault(logging.NewLogger(logFile))
	crashes := readCrashCounter()
	if crashes.count > 0 && !crashes.waitBeforeRestart(ctx, dir) {
		return nil
	}
	stopSupervisor := startSupervisor(crashes)
	err := d.runWithTray(ctx, dir, now)
	stopSupervisor() // Not deferred: the supervisor must survive a panic.
	return ignoreErrorIfDaemonRuns(ctx, dir, err)
}

// ignoreErrorIfDaemonRuns returns nil instead of err if another daemon serves dir. An engine is then
// running as requested, and a failure status would only cause this process to be restarted.
func ignoreErrorIfDaemonRuns(ctx context.Context, dir datadir.Dir, err error) error {
	if err != nil && rpc.FindDaemonPID(ctx, dir) != 0 {
		return nil
	}
	return err
}

// runWithTray runs the engine, and starts the tray once this process owns dir.
func (d Daemon) runWithTray(ctx context.Context, dir datadir.Dir, now time.Time) error {
	// engineCtx is cancelled when Serve returns, which is later than ctx.
	engineCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	result := make(chan error, 1)
	go func() {
		result <- d.Serve(ctx, dir, now)
		cancel()
	}()
	for retryCount := 0; rpc.FindDaemonPID(engineCtx, dir) != os.Getpid(); retryCount++ {
		select {
		case err := <-result:
			return err
		case <-time.After(startupPollBackoff.ComputeDelay(retryCount)):
		}
	}
	logging.CollectStderrLog(dir, slog.Default())
	role := "engine"
	if dir.IsPaired() {
		role = "relay"
	}
	slog.Info(role+" started", "version", heartbeat.Version, "pid", os.Getpid())
	defer slog.Info(role + " stopped")
	go heap.ReleaseWhenIdle(engineCtx)
	_ = apperror.RunWithRecover(func() { d.RunTray(engineCtx, dir) })
	return <-result
}
