// Package toolloop runs a model request, executes the tool calls in the reply, and repeats until
// the model replies without calling a tool.
package toolloop

import (
	"context"
	"errors"
	"slices"

	"systole/backend/integration/llm"
)

// ErrRoundLimit means that the model still called tools after Loop.MaxRounds rounds. Callers
// report it to the user as an llm.Error of kind llm.ToolRoundLimit.
var ErrRoundLimit = errors.New("tool round limit exceeded")

// Model completes one request.
type Model interface {
	Complete(context.Context, llm.Request) (llm.Reply, error)
}

// Loop configures one exchange with a model. A round is one reply with tool calls, together with
// the results of those calls.
type Loop struct {
	Model Model
	// MaxRounds limits the rounds, so Model receives at most MaxRounds+1 requests.
	MaxRounds int
	// MaxCallsPerRound limits the calls that are executed in a round. Servers require a result for
	// every call, so each further call receives SkippedCallResult.
	MaxCallsPerRound  int
	SkippedCallResult string
	// RunTool executes call and returns the result for the model, which includes any error text.
	// Calls are executed one at a time, in the order of the reply.
	RunTool func(ctx context.Context, call llm.ToolCall) string
	// OnReply, if set, receives every reply, including one that Model returned with an error.
	OnReply func(llm.Reply)
	// BeforeRound, if set, is called before a round's calls are executed. request ends with the
	// assistant message, and callCount is the number of calls that RunTool will receive.
	BeforeRound func(request llm.Request, callCount int)
}

// Result describes the end of an exchange.
type Result struct {
	// Reply is the model's last reply.
	Reply llm.Reply
	// RoundCount is the number of rounds that were executed.
	RoundCount int
}

// Run sends request and executes tool calls until a reply contains none. It returns the error of
// Model or ErrRoundLimit; the Result is valid in both cases. request is not modified.
func (l Loop) Run(ctx context.Context, request llm.Request) (Result, error) {
	request.Messages = slices.Clone(request.Messages)
	for roundCount := 0; ; roundCount++ {
		reply, err := l.Model.Complete(ctx, request)
		if l.OnReply != nil {
			l.OnReply(reply)
		}
		result := Result{Reply: reply, RoundCount: roundCount}
		if err != nil || len(reply.ToolCalls) == 0 {
			return result, err
		}
		if roundCount >= l.MaxRounds {
			return result, ErrRoundLimit
		}
		// The message must be appended unchanged: some providers reject a tool result unless they
		// receive their own reasoning and signature fields back.
		request.Messages = append(request.Messages, reply.Message)
		if l.BeforeRound != nil {
			l.BeforeRound(request, min(len(reply.ToolCalls), l.MaxCallsPerRound))
		}
		request.Messages = append(request.Messages, l.runCalls(ctx, reply.ToolCalls)...)
	}
}

// runCalls returns one result message for each of calls.
func (l Loop) runCalls(ctx context.Context, calls []llm.ToolCall) []llm.Message {
	results := make([]llm.Message, len(calls))
	for i, call := range calls {
		text := l.SkippedCallResult
		if i < l.MaxCallsPerRound {
			text = l.RunTool(ctx, call)
		}
		results[i] = llm.Message{Role: llm.ToolResult, ToolCallID: call.ID, Text: text}
	}
	return results
}
