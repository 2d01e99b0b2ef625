package rpc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
)

const (
	minPollInterval = time.Millisecond
	maxPollInterval = 200 * time.Millisecond
	// pollIntervalDivisor makes the poll interval grow by a tenth of the elapsed time.
	pollIntervalDivisor = 10
	// maxStderrBytes limits how much of a failed daemon's standard error is quoted in the launch error.
	maxStderrBytes = 4096
)

// LaunchDaemon attaches to the daemon that serves dir, first starting `program serve` in the background if there
// is none. If a CLI command is hosting an engine, LaunchDaemon waits until the daemon has replaced it.
func LaunchDaemon(ctx context.Context, dir datadir.Dir, program string, onEvent func(heartbeat.Event)) (*Client, error) {
	if client := attachToDaemon(ctx, dir, onEvent); client != nil {
		return client, nil
	}
	exited, err := startDaemonProcess(dir, program)
	if err != nil {
		return nil, apperror.CodeFailed.Errorf("cannot start the engine: %v", "无法启动引擎：%v", err)
	}
	return waitForDaemon(ctx, dir, exited, onEvent)
}

// waitForDaemon polls until a daemon accepts the connection, exited delivers an error, or ctx is done.
func waitForDaemon(ctx context.Context, dir datadir.Dir, exited <-chan error, onEvent func(heartbeat.Event)) (*Client, error) {
	startedAt := time.Now()
	for {
		pollInterval := min(minPollInterval+time.Since(startedAt)/pollIntervalDivisor, maxPollInterval)
		var exitErr error
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case exitErr = <-exited:
		case <-time.After(pollInterval):
		}
		// Attach even after an exit: the process may have exited because a concurrent launch acquired the lock.
		if client := attachToDaemon(ctx, dir, onEvent); client != nil {
			return client, nil
		}
		if exitErr != nil {
			return nil, exitErr
		}
	}
}

// startDaemonProcess starts a detached daemon. If the process exits, the returned channel delivers an error that
// quotes its standard error.
func startDaemonProcess(dir datadir.Dir, program string) (<-chan error, error) {
	if err := dir.CreateDirectory(); err != nil {
		return nil, err
	}
	stderrLog, err := os.OpenFile(dir.StderrLogPath(), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	startOffset, _ := stderrLog.Seek(0, io.SeekEnd)

	command := exec.Command(program, "serve", "--background")
	command.Dir = string(dir)
	command.Env = append(os.Environ(), "SYSTOLE_HOME="+string(dir))
	command.Stderr = stderrLog
	command.SysProcAttr = newDetachedProcessAttributes()
	if err := command.Start(); err != nil {
		return nil, errors.Join(err, stderrLog.Close())
	}

	exited := make(chan error, 1)
	go func() {
		defer stderrLog.Close()
		waitErr := command.Wait()
		stderr, _ := io.ReadAll(io.NewSectionReader(stderrLog, startOffset, maxStderrBytes))
		exited <- newDaemonExitError(dir, waitErr, string(stderr))
	}()
	return exited, nil
}

// newDaemonExitError describes a daemon that exited during start-up. An empty stderr suggests that the log could
// not be written.
func newDaemonExitError(dir datadir.Dir, waitErr error, stderr string) error {
	if stderr == "" {
		return apperror.CodeFailed.Errorf("the engine did not start: %v; is the disk that contains %s full?",
			"引擎未能启动：%v；%s 所在的磁盘是否已满？", waitErr, dir)
	}
	// As an error value, the message has its operating system phrases translated.
	cause := errors.New(strings.TrimPrefix(strings.TrimSpace(stderr), "systole: "))
	return apperror.CodeFailed.Errorf("the engine did not start: %v", "引擎未能启动：%v", cause)
}
