package toolloop

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"systole/backend/integration/llm"
)

// scriptedModel returns replies in order and then repeats the last one, together with finalErr.
type scriptedModel struct {
	replies  []llm.Message
	finalErr error
	requests []llm.Request
}

func (m *scriptedModel) Complete(_ context.Context, request llm.Request) (llm.Reply, error) {
	index := len(m.requests)
	m.requests = append(m.requests, request)
	if lastIndex := len(m.replies) - 1; index >= lastIndex {
		return llm.Reply{Message: m.replies[lastIndex]}, m.finalErr
	}
	return llm.Reply{Message: m.replies[index]}, nil
}

var (
	userMessage  = llm.Message{Role: llm.User, Text: "question"}
	finalMessage = llm.Message{Role: llm.Assistant, Text: "answer"}
)

func newCallMessage(callIDs ...string) llm.Message {
	message := llm.Message{Role: llm.Assistant, Text: " checking\n", Reasoning: "the file is needed"}
	for _, id := range callIDs {
		message.ToolCalls = append(message.ToolCalls, llm.ToolCall{ID: id, Name: "read_file", Arguments: `{ "path": "a" }`})
	}
	return message
}

func newResultMessage(callID, text string) llm.Message {
	return llm.Message{Role: llm.ToolResult, ToolCallID: callID, Text: text}
}

// newTestLoop returns a Loop of 3 rounds and 2 calls per round that appends to executedIDs.
func newTestLoop(model Model, executedIDs *[]string) Loop {
	return Loop{
		Model: model, MaxRounds: 3, MaxCallsPerRound: 2, SkippedCallResult: "skipped",
		RunTool: func(_ context.Context, call llm.ToolCall) string {
			*executedIDs = append(*executedIDs, call.ID)
			return "result " + call.ID
		},
	}
}

func newTestRequest() llm.Request { return llm.Request{Messages: []llm.Message{userMessage}} }

func assertEqual[T any](t *testing.T, name string, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s is %+v, expected %+v", name, actual, expected)
	}
}

func TestRun_ReturnsReplyWithoutToolCalls(t *testing.T) {
	model := &scriptedModel{replies: []llm.Message{finalMessage}}
	result, err := newTestLoop(model, new([]string)).Run(t.Context(), newTestRequest())
	assertEqual(t, "error", err, nil)
	assertEqual(t, "result", result, Result{Reply: llm.Reply{Message: finalMessage}})
	assertEqual(t, "request count", len(model.requests), 1)
}

func TestRun_AppendsAssistantMessageUnchanged(t *testing.T) {
	model := &scriptedModel{replies: []llm.Message{newCallMessage("a", "b"), newCallMessage("c"), finalMessage}}
	result, err := newTestLoop(model, new([]string)).Run(t.Context(), newTestRequest())
	assertEqual(t, "error", err, nil)
	assertEqual(t, "round count", result.RoundCount, 2)
	assertEqual(t, "last request", model.requests[2].Messages, []llm.Message{
		userMessage,
		newCallMessage("a", "b"), newResultMessage("a", "result a"), newResultMessage("b", "result b"),
		newCallMessage("c"), newResultMessage("c", "result c"),
	})
}

func TestRun_SkipsCallsOverLimit(t *testing.T) {
	var executedIDs []string
	model := &scriptedModel{replies: []llm.Message{newCallMessage("a", "b", "c"), finalMessage}}
	loop := newTestLoop(model, &executedIDs)
	loop.BeforeRound = func(request llm.Request, callCount int) {
		assertEqual(t, "messages before the round", request.Messages, []llm.Message{userMessage, newCallMessage("a", "b", "c")})
		assertEqual(t, "call count", callCount, 2)
		executedIDs = append(executedIDs, "BeforeRound")
	}
	_, err := loop.Run(t.Context(), newTestRequest())
	assertEqual(t, "error", err, nil)
	assertEqual(t, "executed calls", executedIDs, []string{"BeforeRound", "a", "b"})
	assertEqual(t, "third result", model.requests[1].Messages[4], newResultMessage("c", "skipped"))
}

func TestRun_StopsAtRoundLimit(t *testing.T) {
	var executedIDs []string
	model := &scriptedModel{replies: []llm.Message{newCallMessage("a")}}
	result, err := newTestLoop(model, &executedIDs).Run(t.Context(), newTestRequest())
	assertEqual(t, "error", err, ErrRoundLimit)
	assertEqual(t, "request count", len(model.requests), 4)
	assertEqual(t, "executed call count", len(executedIDs), 3)
	assertEqual(t, "last reply", result.Reply.Message, newCallMessage("a"))
}

func TestRun_ReportsFailedReplyWithoutExecutingItsCalls(t *testing.T) {
	var executedIDs []string
	model := &scriptedModel{replies: []llm.Message{newCallMessage("a"), newCallMessage("b")}, finalErr: errors.New("connection reset")}
	loop := newTestLoop(model, &executedIDs)
	replyCount := 0
	loop.OnReply = func(llm.Reply) { replyCount++ }
	result, err := loop.Run(t.Context(), newTestRequest())
	assertEqual(t, "error", err, model.finalErr)
	assertEqual(t, "last reply", result.Reply.Message, newCallMessage("b"))
	assertEqual(t, "reply count", replyCount, 2)
	assertEqual(t, "executed calls", executedIDs, []string{"a"})
}

func TestRun_DoesNotModifyRequest(t *testing.T) {
	messages := slices.Grow([]llm.Message{userMessage}, 8)
	model := &scriptedModel{replies: []llm.Message{newCallMessage("a"), finalMessage}}
	_, err := newTestLoop(model, new([]string)).Run(t.Context(), llm.Request{Messages: messages})
	assertEqual(t, "error", err, nil)
	assertEqual(t, "spare capacity", messages[:2][1], llm.Message{})
}
