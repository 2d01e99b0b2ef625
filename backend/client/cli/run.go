package cli

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"systole/backend/api/alertapi"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

// The exit codes that a POSIX shell uses.
const (
	exitNotExecutable   = 126
	exitCommandNotFound = 127
	// exitSignalBase is added to the number of the signal that killed the command.
	exitSignalBase = 128
)

const (
	maxReportedCommandLength = 2000
	shellSpecialCharacters   = " \t\n'\"\\$`|&;<>()*?[]{}#~!"
)

func (a *app) newRunCommand() *cobra.Command {
	cmd := newCommand("run -- COMMAND...", "Run a command, then report its exit status to the agent",
		"run -- make release\nrun -- sh -c 'pg_dump shop | gzip > shop.sql.gz'", cobra.MinimumNArgs(1), a.runAndReport)
	cmd.Flags().SetInterspersed(false)
	enableFileCompletion(cmd)
	return cmd
}

// runAndReport connects to the engine only after the command has exited, so that Systole cannot delay it.
func (a *app) runAndReport(args []string) error {
	startedAt := time.Now()
	exitCode, fatalSignal := a.runChildProcess(args)
	// This context ignores SIGHUP, so the result is reported even if the terminal has closed.
	a.ctx = newInterruptContext()
	report := alertapi.CommandExit{
		Agent:      a.agentID,
		Command:    textutil.Truncate(formatShellCommand(args), maxReportedCommandLength),
		ExitCode:   exitCode,
		DurationMS: time.Since(startedAt).Milliseconds(),
	}
	if _, err := callEngine(a, alertapi.ReportCommandExit, report); err != nil {
		reportErr := *apperror.From(err)
		reportErr.Message = "the command's result was not reported: " + reportErr.Message
		reportErr.MessageZh = "未能报告命令的结果：" + reportErr.MessageZh
		a.printError(&reportErr)
	}
	a.disconnect()
	reraiseSignal(fatalSignal)
	return exitCodeError(exitCode)
}

// runChildProcess returns the exit code that a shell would give. fatalSignal is 0 unless a signal killed the child.
func (a *app) runChildProcess(args []string) (exitCode int, fatalSignal syscall.Signal) {
	child := exec.Command(args[0], args[1:]...)
	if errors.Is(child.Err, exec.ErrDot) {
		child.Err = nil // The user's PATH includes the current directory, and a shell would allow it.
	}
	child.Stdin, child.Stdout, child.Stderr = a.stdin, a.stdout, a.stderr
	signals := catchSignals()
	if err := child.Start(); err != nil {
		a.printError(apperror.From(err))
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return exitCommandNotFound, 0
		}
		return exitNotExecutable, 0
	}
	go func() {
		for received := range signals {
			forwardSignal(received, child.Process)
		}
	}()
	_ = child.Wait() // ProcessState has the result.
	if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitSignalBase + int(status.Signal()), status.Signal()
	}
	return child.ProcessState.ExitCode(), 0
}

// catchSignals subscribes to forwardedSignals. It skips ignored ones, such as SIGHUP under nohup, so
// that the child also ignores them.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 8)
	for _, forwarded := range forwardedSignals {
		if !signal.Ignored(forwarded) {
			signal.Notify(signals, forwarded)
		}
	}
	return signals
}

// formatShellCommand joins args with the quoting that a POSIX shell needs.
func formatShellCommand(args []string) string {
	quotedArgs := make([]string, len(args))
	for i, arg := range args {
		if arg == "" || strings.ContainsAny(arg, shellSpecialCharacters) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		quotedArgs[i] = arg
	}
	return strings.Join(quotedArgs, " ")
}
