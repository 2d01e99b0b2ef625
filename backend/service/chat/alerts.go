package chat

import (
	"context"
	"errors"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
)

// These are the actions that a message can apply to the alert that it answers.
const (
	alertActionAcknowledge = "ack"
	alertActionSnooze      = "snooze"
	alertActionResolve     = "resolve"
)

// errUnknownAlertAction is a tool result for the model.
var errUnknownAlertAction = errors.New("the action must be ack, snooze or resolve")

// handleAnswerAlert implements the answer_alert tool.
func (t *Turn) handleAnswerAlert(ctx context.Context, action string, minutes int) (string, error) {
	lang := t.Config.Language
	var verb string
	switch action {
	case alertActionAcknowledge:
		verb = lang.Sprintf("acknowledge", "知悉")
	case alertActionSnooze:
		verb = lang.Sprintf("snooze", "推迟")
	case alertActionResolve:
		verb = lang.Sprintf("resolve", "解决")
	default:
		return "", errUnknownAlertAction
	}
	description := lang.Sprintf("%s the alert: %s", "%s该提醒：%s", verb, t.Alert.Title)
	alertAction := toolAction{Tool: toolAnswerAlert, Text: action, ID: t.Alert.ID, Minutes: minutes}
	return t.executeIfRequested(ctx, t.intent.requestsAlertAction(action), alertAction, description)
}

// applyAlertAction applies action to t.Alert, the only alert that a turn can change. Resolving the
// alert of a reminder completes its task.
func (t *Turn) applyAlertAction(ctx context.Context, action string, minutes int) (string, error) {
	if t.Alert.TaskID != 0 && action == alertActionResolve {
		return t.completeTask(ctx, t.Alert.TaskID)
	}
	alert, err := t.Commands.ActOnAlert(ctx, heartbeat.ActionRequest{Agent: t.AgentID, ID: t.Alert.ID, Action: action, Minutes: minutes})
	if err != nil {
		return "", err
	}
	switch alert.State {
	case heartbeat.AlertSnoozed:
		return t.recordAction(chatapi.ActionAlert, alert.ID, "Snoozed until %s: %s", "已推迟到 %s：%s", t.formatTime(alert.SnoozedUntil), alert.Title), nil
	case heartbeat.AlertResolved:
		return t.recordAction(chatapi.ActionAlert, alert.ID, "Resolved: %s", "已解决：%s", alert.Title), nil
	}
	return t.recordAction(chatapi.ActionAlert, alert.ID, "Acknowledged: %s", "已知悉：%s", alert.Title), nil
}
