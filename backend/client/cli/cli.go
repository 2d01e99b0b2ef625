// Package cli is the command line client. It converts arguments to API requests, and replies to text
// or JSON. All business rules are in the engine.
package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/platform/datadir"
)

// The exit codes.
const (
	exitSuccess      = 0
	exitFailure      = 1
	exitInvalidInput = 2
)

// RunDaemonFunc runs the engine of dir in this process until ctx is cancelled or the engine quits.
// A zero now selects the system clock.
type RunDaemonFunc func(ctx context.Context, dir datadir.Dir, now time.Time) error

// Host holds the functions that run an engine. They are injected because client packages must not
// import host packages.
type Host struct {
	// Connect connects to the running engine of dir, or runs one in this process until release is
	// called. A zero now selects the system clock.
	Connect func(ctx context.Context, dir datadir.Dir, now time.Time) (client *rpc.Client, release func(), err error)
	// RunInForeground implements `serve`.
	RunInForeground RunDaemonFunc
	// RunInBackground implements `serve --background`.
	RunInBackground RunDaemonFunc
	// RunAsService implements `serve --service`.
	RunAsService RunDaemonFunc
	// DisableRestart prevents a crashed engine of dir from being restarted.
	DisableRestart func(dir datadir.Dir)
}

// app is the state of one invocation.
type app struct {
	host       Host
	locale     locale.Locale
	agentID    string
	jsonOutput bool
	// now is the value of --now, or zero for the system clock.
	now time.Time

	stdin          io.Reader
	stdout, stderr io.Writer
	// bufferedOutput is copied to stdout after disconnecting, so that a pager cannot hold the engine's lock.
	bufferedOutput bytes.Buffer

	ctx           context.Context
	client        *rpc.Client
	releaseClient func()
}

// exitCodeError ends the program with its value as the exit code, and prints no message.
type exitCodeError int

func (e exitCodeError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs the command line with args, which exclude the program name, and returns the exit code.
func Main(host Host, args []string) int {
	invocation := &app{host: host, locale: datadir.DetectLocale(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	return invocation.executeCommand(args)
}

func (a *app) executeCommand(args []string) (exitCode int) {
	root := a.newRootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	a.disconnect()
	if writeErr := a.flushOutput(); writeErr != nil && err == nil {
		err = apperror.From(writeErr)
	}
	if err == nil {
		return exitSuccess
	}
	if code, ok := errors.AsType[exitCodeError](err); ok {
		return int(code)
	}
	appErr, ok := errors.AsType[*apperror.Error](err)
	if !ok {
		// A usage error can stop flag parsing before it reaches --json.
		a.jsonOutput = a.jsonOutput || slices.Contains(args, "--json")
		appErr = convertUsageError(err, cmd.CommandPath())
	}
	a.printError(appErr)
	if appErr.Code == apperror.CodeInvalid || appErr.Code == apperror.CodeNotFound {
		return exitInvalidInput
	}
	return exitFailure
}

func (a *app) flushOutput() error {
	_, err := a.bufferedOutput.WriteTo(a.stdout)
	return err
}

func (a *app) printError(appErr *apperror.Error) {
	if a.jsonOutput {
		_ = writeJSON(a.stderr, appErr)
		return
	}
	fmt.Fprintln(a.stderr, "systole:", escapeMultilineText(appErr.Localize(a.locale.Language)))
}
