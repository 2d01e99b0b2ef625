package chat

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/evidence"
	"systole/backend/integration/llm"
	"systole/backend/integration/toolloop"
)

// These limits apply to the tool loop of one turn.
const (
	maxToolRounds        = 8
	maxToolCallsPerRound = 16
	// minToolResultTokens is allowed for each result even if the context is full.
	minToolResultTokens = 100
)

// Model completes requests. Its errors are those of model.BudgetedClient.
type Model interface {
	Complete(context.Context, llm.Request) (llm.Reply, error)
	DiscoverContextWindow(context.Context) llm.ContextWindow
	GetContextWindow() llm.ContextWindow
}

// Commands contains the API commands that a turn can call.
type Commands interface {
	Remind(context.Context, taskapi.RemindRequest) (taskapi.Reminder, error)
	ListTasks(context.Context, heartbeat.ListRequest) ([]taskapi.Task, error)
	ActOnTask(context.Context, heartbeat.ActionRequest) (taskapi.Task, error)
	ActOnAlert(context.Context, heartbeat.ActionRequest) (heartbeat.Alert, error)
	SearchMemory(context.Context, memoryapi.SearchRequest) ([]memoryapi.SearchHit, error)
}

// Turn generates the reply to one user message, which is already stored.
type Turn struct {
	Conversations
	Conversation chatapi.Conversation
	Message      chatapi.Message
	// Alert is the alert that Message answers, or the zero value.
	Alert    heartbeat.Alert
	Commands Commands
	Model    Model
	Reader   *evidence.Reader
	// SyncMemory runs a memory sync to completion.
	SyncMemory func(context.Context) (memoryapi.SyncReport, error)
	// StartCommand starts command in the background, or returns the grant error that prevents it.
	StartCommand func(command string, allowsAction bool) error
	// OnText receives the model's reply as it is streamed.
	OnText func(chunk string)

	reply        chatapi.Message
	buffer       replyBuffer
	proposedEdit chatapi.ChecklistEdit
	// hasBuiltPrompt prevents a rebuilt prompt from reporting an unreadable file twice.
	hasBuiltPrompt bool
	// hasUntrustedInput means that, since the user's previous message, the model has received text
	// that may contain prompt injection.
	hasUntrustedInput bool
	// intent and previousUserText authorize tool calls; pendingActions contains the calls that
	// they did not authorize.
	intent           userIntent
	previousUserText string
	pendingActions   []toolAction
	// toolResults caches results by tool and arguments, so that a repeated call is executed once.
	toolResults map[string]string
}

// GenerateReply stores and returns the reply. A failure to generate it is recorded in its State and
// Problem; the returned error is a storage error.
func (t *Turn) GenerateReply(ctx context.Context) (chatapi.Message, error) {
	t.reply = chatapi.Message{ConversationID: t.Conversation.ID, Role: chatapi.RoleAssistant}
	t.buffer.onText = t.OnText
	t.hasUntrustedInput = isUntrustedAlert(t.Alert)
	t.toolResults = map[string]string{}
	isHandled, err := t.replyByRule(ctx)
	if !isHandled {
		err = t.replyByModel(ctx)
	}
	if errors.Is(err, context.Canceled) {
		t.reply.State = chatapi.ReplyCancelled
	} else if err != nil {
		t.reply.State = chatapi.ReplyFailed
		t.reply.Problem = LocalizeError(err).Localize(t.Config.Language)
	}
	err = t.SaveMessage(&t.reply)
	if t.hasUntrustedInput {
		err = errors.Join(err, t.Store.MarkConversationUntrusted(t.Conversation.ID))
	}
	return t.reply, err
}

// replyByModel keeps the partial text, the proposed edit and the pending actions even if the tool
// loop fails.
func (t *Turn) replyByModel(ctx context.Context) error {
	loopErr := t.runToolLoop(ctx)
	editErr := t.saveProposedEdit()
	confirmationErr := t.savePendingConfirmation()
	t.reply.Text = t.buffer.getText()
	if err := errors.Join(loopErr, editErr, confirmationErr); err != nil {
		return err
	}
	// A reply that may repeat injected instructions must not reach MEMORY.md.
	isTrusted := !t.hasUntrustedInput && !t.Conversation.HasUntrustedInput
	t.reply.IncludeInMemory = isTrusted && t.reply.Text != ""
	return nil
}

func (t *Turn) runToolLoop(ctx context.Context) error {
	if !t.Config.Model.IsConfigured() {
		return apperror.CodeFailed.Errorf(`no model is set, so only reminders ("remind me at 5pm to call Ann") and "run heartbeat-memory" work here. Your message is kept; set one with `+"`systole config set model.base_url=URL model.name=NAME`",
			"尚未设置模型，因此这里只能设置提醒（如“下午5点提醒我打电话”）和“执行 heartbeat-memory”。你的消息已保存；可用 `systole config set model.base_url=URL model.name=NAME` 设置模型")
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(t.Config.Model.TimeoutSeconds)*time.Second)
	defer cancel()
	t.ContextTokens = computeContextLimit(t.Model.DiscoverContextWindow(ctx))
	request, err := t.buildRequest(ctx, 0)
	if err != nil {
		return err
	}
	request.OnText = t.buffer.appendChunk
	t.intent = parseIntent(t.Message.Text)
	result, err := t.newToolLoop(request).Run(ctx, request)
	if errors.Is(err, toolloop.ErrRoundLimit) {
		return &llm.Error{Kind: llm.ToolRoundLimit}
	}
	if err != nil {
		return err
	}
	// An empty reply is valid only after tool calls, whose recorded actions are shown instead.
	if result.RoundCount == 0 && t.buffer.getText() == "" {
		return &llm.Error{Kind: llm.InvalidReply}
	}
	if result.Reply.ProviderData != nil {
		encoded, err := json.Marshal(result.Reply.ProviderData)
		t.reply.ProviderData = string(encoded)
		return err
	}
	return nil
}

func (t *Turn) newToolLoop(request llm.Request) toolloop.Loop {
	var maxResultTokens int
	return toolloop.Loop{
		Model:             &fittingModel{turn: t, initialMessageCount: len(request.Messages), prefix: request.Messages},
		MaxRounds:         maxToolRounds,
		MaxCallsPerRound:  maxToolCallsPerRound,
		SkippedCallResult: skippedCallResult,
		OnReply:           func(reply llm.Reply) { t.buffer.endRound(reply.Text) },
		BeforeRound: func(request llm.Request, callCount int) {
			// The results of a round share half of the remaining context.
			remainingTokens := t.getContextLimit() - request.EstimateTokens()
			maxResultTokens = max(remainingTokens/2/callCount, minToolResultTokens)
		},
		RunTool: func(ctx context.Context, call llm.ToolCall) string { return t.runTool(ctx, call, maxResultTokens) },
	}
}

// recordAction appends an action to the reply, and returns its localized text.
func (t *Turn) recordAction(kind chatapi.ActionKind, id int64, englishFormat, chineseFormat string, args ...any) string {
	text := t.Config.Language.Sprintf(englishFormat, chineseFormat, args...)
	t.reply.Actions = append(t.reply.Actions, chatapi.Action{Kind: kind, ID: id, Text: text})
	return text
}
