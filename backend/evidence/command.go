package evidence

import (
	"context"
	"errors"
	"os/exec"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/base/apperror"
)

// commandWaitDelay limits the wait for output after a shell exits, because a background child may
// keep the pipe open.
const commandWaitDelay = 500 * time.Millisecond

// ErrStopped means that a command was killed because its context was cancelled.
var ErrStopped error = apperror.CodeFailed.Errorf("it was stopped", "已被中止")

// RunCommand runs commandLine under a grant that does not belong to a checklist item, such as a
// task's. The result is not cached, and has no Ref or Digest.
func (r *Reader) RunCommand(ctx context.Context, commandLine string, request AccessRequester) Snapshot {
	return r.runAuthorizedCommand(ctx, commandLine, request.ToEvidenceRequest())
}

func (r *Reader) runAuthorizedCommand(ctx context.Context, commandLine string, request AccessRequest) Snapshot {
	return r.readAuthorized(ctx, request, "", func(ctx context.Context, mode grantapi.Mode) Snapshot {
		return r.runShell(ctx, commandLine, mode)
	})
}

// runShell runs commandLine in the workspace until it exits or ctx is done, and returns its
// combined output. A non-zero exit code is not an error.
func (r *Reader) runShell(ctx context.Context, commandLine string, mode grantapi.Mode) Snapshot {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	output := &limitedOutput{cancel: cancel}
	command := newShellCommand(ctx, commandLine)
	configureProcess(command, r.Config)
	command.Dir = r.Workspace.Dir
	command.Stdout, command.Stderr = output, output
	command.WaitDelay = commandWaitDelay
	err := command.Run()
	if command.Process != nil && mode == grantapi.ModeCheck {
		killProcessGroup(command.Process) // Only an action may leave a process, such as a server, running.
	}

	cause := context.Cause(ctx)
	if errors.Is(cause, ErrTooLarge) {
		return Snapshot{Err: cause}
	}
	snapshot := Snapshot{Text: decodeText(output.data)}
	_, isExitError := errors.AsType[*exec.ExitError](err)
	switch {
	case err != nil && errors.Is(cause, context.DeadlineExceeded):
		snapshot.Err = apperror.CodeFailed.Errorf("it was ended at the time limit of %d s", "超过 %d 秒的时限，已被终止", r.Config.CommandTimeoutSeconds)
	case err != nil && cause != nil:
		snapshot.Err = ErrStopped
	case err == nil || isExitError || errors.Is(err, exec.ErrWaitDelay):
		snapshot.Code = command.ProcessState.ExitCode()
		snapshot.Status = command.ProcessState.String()
	default:
		snapshot.Err = err
	}
	return snapshot
}

// limitedOutput collects a command's output, and cancels the command if it exceeds MaxBytes.
type limitedOutput struct {
	data   []byte
	cancel context.CancelCauseFunc
}

func (o *limitedOutput) Write(chunk []byte) (int, error) {
	if len(o.data)+len(chunk) > MaxBytes {
		o.cancel(ErrTooLarge)
		return 0, ErrTooLarge
	}
	o.data = append(o.data, chunk...)
	return len(chunk), nil
}
