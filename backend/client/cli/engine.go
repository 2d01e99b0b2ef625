package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/systemapi"
	"systole/backend/base/apperror"
	"systole/backend/base/backoff"
	"systole/backend/platform/datadir"
)

const (
	quitTimeout      = time.Minute
	quitPollInterval = 10 * time.Millisecond
)

func (a *app) newServeCommand() *cobra.Command {
	var detach, background, service bool
	cmd := newCommand("serve", "Run the engine in the foreground", "serve\nserve --detach", cobra.NoArgs, func([]string) error {
		switch {
		case detach:
			return a.connectToDaemon()
		case background:
			return a.runDaemon(a.host.RunInBackground)
		case service:
			return a.runDaemon(a.host.RunAsService)
		}
		return a.runDaemon(a.host.RunInForeground)
	})
	flags := cmd.Flags()
	flags.BoolVar(&detach, "detach", false, "start the engine in the background, unless one is running, and return")
	flags.BoolVar(&service, "service", false, "for a service manager: log only to the log file, and succeed if an engine is already running")
	flags.BoolVar(&background, "background", false, "run as the background process that --detach starts")
	_ = flags.MarkHidden("background")
	// --home exists because some kinds of login entry cannot set an environment variable.
	flags.Func("home", "use this data `DIRECTORY`, like SYSTOLE_HOME", func(path string) error { return os.Setenv("SYSTOLE_HOME", path) })
	cmd.MarkFlagsMutuallyExclusive("detach", "service", "background")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if detach && a.hasFakeClock() {
			return newUsageError("--now cannot be used with --detach", "--now 不能与 --detach 同时使用")
		}
		return nil
	}
	return cmd
}

func (a *app) runDaemon(runFunc RunDaemonFunc) error {
	dir, err := datadir.Resolve()
	if err != nil {
		return err
	}
	return runFunc(a.getContext(), dir, a.now)
}

// quitResult is the output of `quit`. EnginePID is nil if no engine was running.
type quitResult struct {
	EnginePID *int `json:"engine_pid"`
}

func (a *app) newQuitCommand() *cobra.Command {
	return newCommand("quit", "Shut down the engine; started agents resume when it runs again", "quit", cobra.NoArgs, func([]string) error {
		dir, err := datadir.Resolve()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(a.getContext(), quitTimeout)
		defer cancel()
		a.host.DisableRestart(dir)
		result, err := stopDaemon(ctx, dir)
		if err != nil {
			return err
		}
		if dir.IsPaired() {
			return printReply(a, result, (*printer).printRelayQuitResult)
		}
		return printReply(a, result, (*printer).printEngineQuitResult)
	})
}

// stopDaemon returns when the daemon of dir has released its lock. It retries, because a daemon holds
// the lock briefly before and after it accepts connections.
func stopDaemon(ctx context.Context, dir datadir.Dir) (result quitResult, err error) {
	for {
		if isFree, err := isLockFree(dir); isFree || err != nil {
			return result, err
		}
		if client, err := rpc.Attach(ctx, dir, nil); err == nil {
			// The in-process engine of another command exits by itself, and a daemon that started
			// after the one that was stopped must keep running.
			isNewerDaemon := result.EnginePID != nil && *result.EnginePID != client.PID
			if !client.IsDaemon || isNewerDaemon {
				client.Close()
				return result, nil
			}
			result.EnginePID = &client.PID
			_, _ = systemapi.Quit.Call(ctx, client, heartbeat.None{}) // The next lock check shows whether it succeeded.
			client.Close()
		}
		if err := backoff.Sleep(ctx, quitPollInterval); err != nil {
			return result, apperror.CodeFailed.Errorf("the engine has not shut down; it still holds %s", "引擎尚未退出，仍占用 %s", dir.LockPath())
		}
	}
}

func isLockFree(dir datadir.Dir) (bool, error) {
	lock := flock.New(dir.LockPath(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	isFree, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return isFree, err
}

func (p *printer) printEngineQuitResult(result quitResult) {
	if result.EnginePID == nil {
		p.printLocalized("No engine was running.", "引擎未在运行。")
		return
	}
	p.printLocalized("The engine has shut down. This machine gets no beats or reminders until it runs again.",
		"引擎已退出。再次运行之前，本机不会有心跳和提醒。")
}

func (p *printer) printRelayQuitResult(result quitResult) {
	if result.EnginePID == nil {
		p.printLocalized("No relay was running. The engine is on the paired machine.", "中继未在运行。引擎在已配对的机器上。")
		return
	}
	p.printLocalized("The relay has shut down; the engine on the paired machine is still running. Notifications for this machine are queued until you run `systole pair`.",
		"中继已退出，已配对机器上的引擎仍在运行。运行 `systole pair` 之前，发给本机的通知会先保留。")
}
