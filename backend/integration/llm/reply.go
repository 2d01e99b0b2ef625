package llm

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"systole/backend/base/textutil"
)

const (
	maxFinishReasonLength = 40
	// generatedIDLength is the only length of tool call ID that Mistral accepts.
	generatedIDLength = 9
)

// isNormalFinishReason reports whether reason means that the model ended its reply itself. Any
// other reason, such as Zhipu's "network_error", means that the reply may be incomplete.
func isNormalFinishReason(reason string) bool {
	return slices.Contains([]string{
		"stop", "completed", "complete", "finished", "normal", "end", "end_turn", "eos", "eos_token", "stop_sequence",
	}, reason)
}

func isToolCallFinishReason(reason string) bool {
	return slices.Contains([]string{"tool_calls", "tool_call", "function_call", "tool_use"}, reason)
}

func isFilterFinishReason(reason string) bool {
	return slices.ContainsFunc([]string{"filter", "sensitive", "safety", "refusal", "recitation", "prohibited"}, func(keyword string) bool {
		return strings.Contains(reason, keyword)
	})
}

// finishReply converts result to a Reply, and returns an error beside it if it must not be used.
func (a *attempt) finishReply(ctx context.Context, result completion) (Reply, *Error) {
	a.deliverText(a.textFilter.flushPending())
	message, contentErr := a.buildMessage(result)
	reply := Reply{
		Message:      message,
		RawText:      a.client.redactKey(result.content),
		Usage:        parseUsage(result.usage),
		RateLimits:   a.exchange.rateLimits,
		ToolsDropped: a.toolsDropped,
		OutputFormat: a.format,
	}
	if reply.Usage.InputTokens == 0 {
		reply.Usage = estimateUsage(a.request, message)
	} else if err := a.checkPromptUsage(ctx, result); err != nil {
		// The model did not see the whole prompt, so its answer must not reach any caller.
		reply.Message = Message{Role: Assistant}
		reply.RawText = ""
		return reply, err
	}
	return reply, cmp.Or(a.checkFinishReason(result), contentErr, a.checkUnreportedLimit(reply))
}

// buildMessage separates the text, reasoning and tool calls of result.
func (a *attempt) buildMessage(result completion) (Message, *Error) {
	content := a.client.redactKey(result.content)
	text, inlineReasoning, isClosed := splitReasoning(removeTextAfterLeadingToolCall(content))
	message := Message{
		Role:      Assistant,
		Reasoning: a.client.redactKey(cmp.Or(result.reasoning, inlineReasoning)),
		ToolCalls: result.toolCalls,
	}
	if !isClosed {
		return message, &Error{Kind: TruncatedReply, Cause: CauseUnclosedReasoning}
	}
	data := result.providerData
	for name, value := range data.Fields {
		data.Fields[name] = a.client.redactKeyInJSON(value)
	}
	// MiniMax requires its <think> blocks back in the content.
	if inlineReasoning != "" && data.Content == nil {
		data.Content = encodeJSON(content)
	}
	markupOffset := findToolMarkup(text)
	if markupOffset < 0 {
		message.Text = text
		message.attachProviderData(data, a.source)
		return message, nil
	}
	message.Text = strings.TrimSpace(text[:markupOffset])
	if len(message.ToolCalls) == 0 {
		calls, ok := parseToolMarkup(text[markupOffset:], a.request.Tools)
		if !ok || !a.hasTools() {
			return message, &Error{Kind: InvalidReply, Cause: CauseToolMarkup}
		}
		normalizeToolCalls(calls)
		message.ToolCalls = calls
	}
	// The original content would repeat the calls as markup.
	data.Content = nil
	data.Items = nil
	message.attachProviderData(data, a.source)
	return message, nil
}

// checkFinishReason returns an error if the reply stopped before the model ended it.
func (a *attempt) checkFinishReason(result completion) *Error {
	reason := strings.ToLower(result.finishReason)
	detail := "finish_reason=" + textutil.Truncate(a.client.sanitizeDetail(result.finishReason), maxFinishReasonLength)
	hasOutput := strings.TrimSpace(result.content) != "" || len(result.toolCalls) > 0
	switch {
	case result.refusal != "":
		return &Error{Kind: TruncatedReply, Cause: CauseContentFilter, Detail: a.client.sanitizeDetail(result.refusal)}
	case isFilterFinishReason(reason):
		return &Error{Kind: TruncatedReply, Cause: CauseContentFilter, Detail: detail}
	case result.isInterrupted || (reason == "" && !hasOutput):
		return &Error{Kind: TruncatedReply, Cause: CauseInterrupted}
	case reason == "" || isNormalFinishReason(reason):
		return nil
	case isToolCallFinishReason(reason) && hasOutput:
		return nil
	default:
		return &Error{Kind: TruncatedReply, Detail: detail}
	}
}

// checkUnreportedLimit returns an error if reply stopped at an output limit although its finish
// reason is normal. In the Responses API, Ollama and llama.cpp report such a reply as completed.
func (a *attempt) checkUnreportedLimit(reply Reply) *Error {
	limit := a.request.MaxOutputTokens
	isAtLimit := limit > 0 && !reply.Usage.Estimated && reply.Usage.OutputTokens == limit
	if isAtLimit || (a.format != FormatText && isUnterminatedObject(reply.Text)) {
		return &Error{Kind: TruncatedReply}
	}
	return nil
}

// isUnterminatedObject reports whether text is the start of a JSON object that does not end.
func isUnterminatedObject(text string) bool {
	if !strings.HasPrefix(text, "{") {
		return false
	}
	err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// normalizeToolCalls gives each call arguments and a unique ID, and reports whether it changed an ID.
func normalizeToolCalls(calls []ToolCall) bool {
	isRenumbered := false
	usedIDs := map[string]bool{"": true}
	for i := range calls {
		call := &calls[i]
		if strings.TrimSpace(call.Arguments) == "" {
			call.Arguments = "{}"
		}
		if usedIDs[call.ID] {
			call.ID = rand.Text()[:generatedIDLength]
			isRenumbered = true
		}
		usedIDs[call.ID] = true
	}
	return isRenumbered
}

// isJSONContainer reports whether text is exactly one JSON object or array.
func isJSONContainer(text string) bool {
	isContainer := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	return isContainer && json.Valid([]byte(text))
}
