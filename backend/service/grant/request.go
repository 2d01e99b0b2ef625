package grant

import (
	"fmt"
	"strings"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
)

// ApplyDecision returns grant after the user's action: "approve", "approve_check", "approve_action" or "revoke".
// "approve" keeps the requested mode, so it cannot turn an action into a check that runs on every beat.
func ApplyDecision(grant grantapi.Grant, action string, now instant.Time) (grantapi.Grant, error) {
	switch action {
	case "revoke":
		grant.State = grantapi.StateRevoked
	case "approve":
		grant.State = grantapi.StateApproved
	case "approve_check":
		if isActionOnlyGrant(grant) {
			return grant, apperror.CodeInvalid.Errorf("grant %d is for an action, and cannot be a check", "授权 %d 针对的是操作，不能作为检查", grant.ID)
		}
		grant.State = grantapi.StateApproved
		grant.Mode = grantapi.ModeCheck
	case "approve_action":
		if grant.Kind == heartbeat.RefFile || grant.Kind == heartbeat.RefDir {
			return grant, apperror.CodeInvalid.Errorf("grant %d is for reading a path, and cannot be an action", "授权 %d 针对的是读取路径，不能作为操作", grant.ID)
		}
		grant.State = grantapi.StateApproved
		grant.Mode = grantapi.ModeAction
	default:
		return grant, apperror.CodeInvalid.Errorf("the action must be approve, approve_check, approve_action or revoke, not %q",
			"操作必须是 approve、approve_check、approve_action 或 revoke，而不是 %q", textutil.Truncate(action, 40))
	}
	grant.DecidedAt = now
	return grant, nil
}

// isActionOnlyGrant reports whether grant cannot be approved in check mode.
func isActionOnlyGrant(grant grantapi.Grant) bool {
	if grant.Kind == heartbeat.RefMCP {
		return grant.ItemID != ""
	}
	return grant.Kind == grantapi.KindAutonomy || grant.Kind == grantapi.KindTask
}

// NewActionKindRequest returns the access request for the built-in autonomous action named by target.
func NewActionKindRequest(target string, lang locale.Language) AccessRequest {
	return AccessRequest{Kind: grantapi.KindAutonomy, Target: target, ItemTitle: DescribeTarget(grantapi.KindAutonomy, target, lang), AllowsAction: true}
}

// NewTaskCommandRequest returns the access request for command in task taskID. The target includes taskID
// because a model or another program could otherwise reuse the grant by adding a task with the same command.
func NewTaskCommandRequest(taskID int64, title, command string) AccessRequest {
	return AccessRequest{Kind: grantapi.KindTask, Target: fmt.Sprintf("%s  # task %d", command, taskID), ItemTitle: textutil.ExtractTitle(title), AllowsAction: true}
}

// DescribeTarget returns a user-facing description of target, with secrets redacted.
func DescribeTarget(kind heartbeat.RefKind, target string, lang locale.Language) string {
	switch {
	case kind == grantapi.KindAutonomy && target == grantapi.TargetCleanUpMemory:
		return lang.Sprintf("Clean up memory: merge repeated lines and archive old notes", "整理记忆：合并重复的行，归档旧笔记")
	case kind == grantapi.KindAutonomy && target == grantapi.TargetCompactContext:
		return lang.Sprintf("Compact a conversation that nears the model's limit", "在对话接近模型上限时压缩它")
	}
	return textutil.Truncate(redact.MaskSecrets(target), 200)
}

// BuildRequestFindings returns one finding that lists all pending grants, or nil if there are none.
// grants must be sorted by ID. The subject is the newest grant ID, so only a new request raises a new alert.
func BuildRequestFindings(grants []grantapi.Grant, lang locale.Language) []heartbeat.Finding {
	var lines []string
	for _, grant := range grants {
		if grant.State == grantapi.StatePending {
			lines = append(lines, formatPendingGrant(grant, lang))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	instructions := lang.Sprintf("Nothing runs until you approve it, in the window or with `systole grants approve ID`.",
		"批准之前不会运行。请在窗口中批准，或运行 `systole grants approve ID`。")
	return []heartbeat.Finding{{
		Source:    heartbeat.SourceGrant,
		Subject:   fmt.Sprint(grants[len(grants)-1].ID),
		Urgency:   heartbeat.UrgencyMedium,
		IsOneShot: true,
		Title:     lang.Sprintf("Approval needed (%d)", "%d 项请求等待批准", len(lines)),
		Content:   strings.Join(lines, "\n") + "\n" + instructions,
	}}
}

func formatPendingGrant(grant grantapi.Grant, lang locale.Language) string {
	line := fmt.Sprintf("%d. %s", grant.ID, DescribeTarget(grant.Kind, grant.Target, lang))
	if grant.Mode != grantapi.ModeAction {
		return line
	}
	if grant.Kind != grantapi.KindAutonomy {
		line += lang.Sprintf(" (as an action)", "（作为操作）")
	}
	if grant.ItemID != "" {
		line += lang.Sprintf(", for “%s”", "，用于“%s”", textutil.Truncate(redact.MaskSecrets(grant.ItemTitle), 120))
	}
	return line
}
