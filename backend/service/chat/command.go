package chat

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"systole/backend/api/chatapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
	"systole/backend/service/grant"
)

// CommandTimeout limits the run time of a background command.
const CommandTimeout = 6 * time.Hour

const (
	maxCommandBytes = 4096
	// maxDisplayedCommandLength is in characters.
	maxDisplayedCommandLength = 500
	// maxOutputTailBytes limits the output in the report of a finished command.
	maxOutputTailBytes = 1500
)

// errCommandTooLong is a tool result for the model.
var errCommandTooLong = fmt.Errorf("the command is over the limit of %d bytes", maxCommandBytes)

// handleRunCommand implements the run_command tool. A command granted as an action can have side
// effects, so it runs only if the user's own message requests it or the user confirms it.
func (t *Turn) handleRunCommand(ctx context.Context, command string) (string, error) {
	if len(command) > maxCommandBytes {
		return "", errCommandTooLong
	}
	command = t.resolveMaskedCommand(command)
	if t.intent.forbidsCommand(command) {
		return "", errNotRequested
	}
	result, err := t.startGrantedCommand(command, t.intent.requestsCommand(command))
	if !errors.Is(err, grant.ErrActionOnly) {
		return result, err
	}
	description := t.Config.Language.Sprintf("run: %s", "运行：%s", command)
	return t.executeIfRequested(ctx, false, toolAction{Tool: toolRunCommand, Text: command}, description)
}

// startGrantedCommand starts command if a grant allows it. If the grant is pending, the result asks
// the user to approve it.
func (t *Turn) startGrantedCommand(command string, allowsAction bool) (string, error) {
	displayedCommand := formatCommand(command)
	err := t.StartCommand(command, allowsAction)
	if err == nil {
		return t.recordAction(chatapi.ActionCommand, 0, "Started in the background: %s", "已在后台启动：%s", displayedCommand), nil
	}
	if !errors.Is(err, grant.ErrPending) {
		return "", err
	}
	pendingGrant, err := t.Store.GetOrCreateGrant(grantapi.Grant{
		AgentID: t.AgentID, Kind: heartbeat.RefCommand, Target: command, State: grantapi.StatePending, Mode: grantapi.ModeCheck,
	})
	result := t.recordAction(chatapi.ActionGrant, pendingGrant.ID,
		"Not started. Approve the command (grant %d), then ask again: %s", "未启动。请先批准这条命令（授权 %d），再重新提出：%s", pendingGrant.ID, displayedCommand)
	return result, err
}

// resolveMaskedCommand returns the approved command whose masked form is command, because the model
// sees commands only with secrets masked. Without a match it returns command.
func (t *Turn) resolveMaskedCommand(command string) string {
	grants, _ := t.Store.ListGrants(t.AgentID, false) // StartCommand reports the same error.
	for _, storedGrant := range grants {
		isApprovedCommand := storedGrant.Kind == heartbeat.RefCommand && storedGrant.State == grantapi.StateApproved
		if isApprovedCommand && storedGrant.Target != command && redact.MaskSecrets(storedGrant.Target) == command {
			return storedGrant.Target
		}
	}
	return command
}

func formatCommand(command string) string {
	return textutil.Truncate(redact.MaskSecrets(command), maxDisplayedCommandLength)
}

// FormatCommandResult returns the report of a finished background command, followed by the end of
// its output, and the urgency of that report.
func FormatCommandResult(result evidence.Snapshot, elapsed time.Duration, lang locale.Language) (string, heartbeat.Urgency) {
	status, urgency := formatCommandStatus(result, elapsed, lang)
	output := strings.TrimSpace(redact.MaskSecrets(result.Text))
	if excessBytes := len(output) - maxOutputTailBytes; excessBytes > 0 {
		output = "…" + strings.ToValidUTF8(output[excessBytes:], "")
	}
	return strings.TrimSpace(status + "\n" + output), urgency
}

func formatCommandStatus(result evidence.Snapshot, elapsed time.Duration, lang locale.Language) (string, heartbeat.Urgency) {
	command := formatCommand(result.Ref.Target)
	duration := lang.FormatDuration(elapsed)
	if errors.Is(result.Err, evidence.ErrStopped) || grant.IsDenied(result.Err) {
		return lang.Sprintf("It was stopped after %s, before its end: %s", "运行 %s后被中止，尚未结束：%s", duration, command), heartbeat.UrgencyLow
	}
	if result.Err == nil && result.Code == 0 {
		return lang.Sprintf("Finished in %s: %s", "已完成，用时 %s：%s", duration, command), heartbeat.UrgencyMedium
	}
	reason := result.Status
	if result.Err != nil {
		reason = lang.FormatError(result.Err)
	}
	return lang.Sprintf("Failed after %s (%s): %s", "运行 %s后失败（%s）：%s", duration, redact.MaskSecrets(reason), command), heartbeat.UrgencyHigh
}
