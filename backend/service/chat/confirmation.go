package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"systole/backend/api/chatapi"
	"systole/backend/base/redact"
	"systole/backend/base/textmatch"
	"systole/backend/store"
)

// toolAction is one change that the model requested.
type toolAction struct {
	Tool string `json:"tool"`
	// Text is the reminder text, the command or the alert action, depending on Tool.
	Text string `json:"text,omitempty"`
	// ID is the task ID for complete_task, and otherwise the ID of the alert being answered, or 0.
	ID      int64 `json:"id,omitempty"`
	Minutes int   `json:"minutes,omitempty"`
}

// pendingConfirmation contains the actions that the user did not explicitly request. Only the
// user's next message can confirm them.
type pendingConfirmation struct {
	ConversationID int64        `json:"conversation"`
	Actions        []toolAction `json:"steps"`
}

// pendingConfirmationRecords stores each agent's pendingConfirmation under the empty name.
const pendingConfirmationRecords store.RecordKind[pendingConfirmation] = "chat-held"

// These limits ensure that everything the user confirms is displayed in full.
const (
	maxPendingActions     = 5
	maxPendingActionBytes = 500
)

// These errors are tool results for the model.
var (
	errNotRequested      = errors.New("the user's own message does not ask for this")
	errNeedsConfirmation = errors.New(`the user's own message does not plainly ask for this. They have been shown it, and can reply "confirm"`)
)

// confirmationPattern does not match "yes" alone, which could answer any question from the model.
var confirmationPattern = textmatch.CompileLazily(`^(?:(?:yes|ok|好的?|是的?)[, ]*)?(?:i )?(?:confirm(?:ed)?|确认|確認)$`)

// executeIfRequested executes action if isRequested. Otherwise it queues action for confirmation
// and shows description to the user.
func (t *Turn) executeIfRequested(ctx context.Context, isRequested bool, action toolAction, description string) (string, error) {
	if isRequested {
		return t.executeAction(ctx, action)
	}
	if len(t.pendingActions) >= maxPendingActions || len(action.Text) > maxPendingActionBytes {
		return "", errNotRequested
	}
	if !slices.Contains(t.pendingActions, action) {
		t.pendingActions = append(t.pendingActions, action)
		t.recordAction(chatapi.ActionRead, 0,
			`Not done, since you did not plainly ask for it. Reply "confirm" to %s`, "你没有明确要求，因此未执行。回复“确认”即可%s", redact.MaskSecrets(description))
	}
	return "", errNeedsConfirmation
}

func (t *Turn) executeAction(ctx context.Context, action toolAction) (string, error) {
	switch action.Tool {
	case toolAddReminder:
		return t.createReminder(ctx, action.Text)
	case toolCompleteTask:
		return t.completeTask(ctx, action.ID)
	case toolAnswerAlert:
		return t.applyAlertAction(ctx, action.Text, action.Minutes)
	}
	return t.startGrantedCommand(action.Text, true)
}

// consumePendingConfirmation deletes the stored pendingConfirmation, and returns its actions if the
// current message confirms them.
func (t *Turn) consumePendingConfirmation() ([]toolAction, error) {
	pending, err := pendingConfirmationRecords.Get(t.Store, t.AgentID, "")
	if err != nil || len(pending.Actions) == 0 {
		return nil, err
	}
	if err := pendingConfirmationRecords.Delete(t.Store, t.AgentID, ""); err != nil {
		return nil, err
	}
	isConfirmed := confirmationPattern().MatchString(normalizeShortCommand(t.Message.Text))
	if !isConfirmed || pending.ConversationID != t.Conversation.ID {
		return nil, nil
	}
	return pending.Actions, nil
}

func (t *Turn) savePendingConfirmation() error {
	if len(t.pendingActions) == 0 {
		return nil
	}
	pending := pendingConfirmation{ConversationID: t.Conversation.ID, Actions: t.pendingActions}
	return pendingConfirmationRecords.Put(t.Store, t.AgentID, "", pending)
}

// executeConfirmedActions stops at the first error, and returns the results so far, one per line.
func (t *Turn) executeConfirmedActions(ctx context.Context, actions []toolAction) (string, error) {
	var results []string
	for _, action := range actions {
		result, err := t.executeConfirmedAction(ctx, action)
		results = append(results, result)
		if err != nil {
			return strings.TrimSpace(strings.Join(results, "\n")), err
		}
	}
	return strings.Join(results, "\n"), nil
}

// executeConfirmedAction first restores t.Alert to the alert that the earlier turn was answering.
func (t *Turn) executeConfirmedAction(ctx context.Context, action toolAction) (result string, err error) {
	if action.Tool != toolCompleteTask && action.ID != 0 {
		if t.Alert, err = t.Store.GetAlert(t.AgentID, action.ID); err != nil {
			return "", err
		}
	}
	return t.executeAction(ctx, action)
}
