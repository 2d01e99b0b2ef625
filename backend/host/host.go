// Package host makes a process the engine of a data directory, or on a paired device the relay to
// a remote engine. It takes the directory's lock, serves the API, and shuts down in order.
package host

import (
	"context"
	"errors"
	"time"

	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/base/backoff"
	"systole/backend/platform/datadir"
)

// errLockHeld means that another process holds the data directory's lock.
var errLockHeld = errors.New("the data directory is in use")

var lockBackoff = backoff.Exponential{Initial: time.Millisecond, Max: 50 * time.Millisecond}

// Serve runs the engine with its timers until ctx is cancelled or a client sends quit. If now is
// not zero, the clock starts there. It waits for an engine hosted by a CLI command to finish.
func Serve(ctx context.Context, dir datadir.Dir, now time.Time) error {
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	options := processOptions{dir: dir, clock: time.Now, isClockOverridden: !now.IsZero(), isDaemon: true, quit: quit}
	if options.isClockOverridden {
		offset := time.Until(now)
		options.clock = func() time.Time { return time.Now().Add(offset) }
	}
	return retryWhileLocked(ctx, func() error {
		process, err := openProcess(ctx, options)
		if errors.Is(err, errLockHeld) {
			if pid := rpc.FindDaemonPID(ctx, dir); pid != 0 {
				return newAlreadyRunningError(dir, pid)
			}
		}
		if err != nil {
			return err
		}
		defer process.shutDown()
		if process.role.startErr != nil {
			return process.role.startErr
		}
		if err := process.serveSocket(); err != nil {
			return err
		}
		<-ctx.Done()
		return nil
	})
}

func newAlreadyRunningError(dir datadir.Dir, pid int) error {
	if dir.IsPaired() {
		return apperror.CodeFailed.Errorf("the relay to the paired machine is already running (process %d); end it with `systole quit`", "通往已配对机器的中继已在运行（进程 %d）；可用 `systole quit` 结束", pid)
	}
	return apperror.CodeFailed.Errorf("an engine is already running (process %d); end it with `systole quit`", "引擎已在运行（进程 %d）；可用 `systole quit` 结束", pid)
}

// Connect attaches to the running engine, or hosts one without timers until release is called.
// If now is not zero, the clock is frozen there and no other process is served.
func Connect(ctx context.Context, dir datadir.Dir, now time.Time) (client *rpc.Client, release func(), err error) {
	options := processOptions{dir: dir, clock: time.Now, isClockOverridden: !now.IsZero(), quit: func() {}}
	if options.isClockOverridden {
		options.clock = func() time.Time { return now }
	}
	err = retryWhileLocked(ctx, func() (err error) {
		if !options.isClockOverridden {
			if client, err = rpc.Attach(ctx, dir, nil); err == nil {
				release = client.Close
				return nil
			}
		}
		client, release, err = hostTemporaryEngine(ctx, options)
		return err
	})
	return client, release, err
}

func hostTemporaryEngine(ctx context.Context, options processOptions) (client *rpc.Client, release func(), err error) {
	process, err := openProcess(ctx, options)
	if errors.Is(err, errLockHeld) && options.isClockOverridden && rpc.FindDaemonPID(ctx, options.dir) != 0 {
		return nil, nil, apperror.CodeFailed.Errorf("--now cannot be used while an engine is running; run `systole quit` first", "引擎运行时不能使用 --now；请先运行 `systole quit`")
	}
	if err != nil {
		return nil, nil, err
	}
	if !options.isClockOverridden {
		_ = process.serveSocket() // Without the socket, other commands wait for the lock instead.
	}
	listener := newPipeListener()
	go process.server.Serve(listener)
	if client, err = rpc.AttachWithDialer(ctx, listener.dialContext, nil); err != nil {
		process.shutDown()
		return nil, nil, err
	}
	return client, func() {
		client.Close()
		process.waitForClients(ctx)
		process.shutDown()
	}, nil
}

// retryWhileLocked repeats attempt while it returns errLockHeld.
func retryWhileLocked(ctx context.Context, attempt func() error) error {
	for retryCount := 0; ; retryCount++ {
		if err := attempt(); !errors.Is(err, errLockHeld) {
			return err
		}
		if err := backoff.Sleep(ctx, lockBackoff.ComputeDelay(retryCount)); err != nil {
			return err
		}
	}
}
