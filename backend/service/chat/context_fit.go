package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"systole/backend/integration/llm"
)

// maxOverflowRetries limits how often one request is repeated in a smaller form.
const maxOverflowRetries = 3

// computeContextLimit returns the size of window in the units of llm.EstimateTokens.
func computeContextLimit(window llm.ContextWindow) int {
	return window.Tokens * 100 / max(window.TokenRatioPercent, 100)
}

func isContextOverflow(err error) bool {
	modelErr, ok := errors.AsType[*llm.Error](err)
	return ok && modelErr.Kind == llm.ContextOverflow
}

// computeReducedLimit returns the context limit to try after a request of rejectedTokens overflowed:
// the model's window if the error revealed a smaller one, or else two thirds of the request.
func computeReducedLimit(model Model, rejectedTokens int) int {
	if limit := computeContextLimit(model.GetContextWindow()); limit > 0 && limit < rejectedTokens {
		return limit
	}
	return max(rejectedTokens*2/3, 1)
}

// fittingModel repeats a turn's request with less history and shorter tool results after a
// ContextOverflow. No tool runs twice.
type fittingModel struct {
	turn *Turn
	// initialMessageCount is the length of the request with which the tool loop started.
	initialMessageCount int
	// prefix replaces those messages in each request.
	prefix []llm.Message
}

func (m *fittingModel) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	roundMessages := slices.Clone(request.Messages[m.initialMessageCount:])
	for retryCount := 0; ; retryCount++ {
		request.Messages = slices.Concat(m.prefix, roundMessages)
		reply, err := m.turn.Model.Complete(ctx, request)
		if !isContextOverflow(err) {
			return reply, err
		}
		m.turn.buffer.discardRound() // The server may have answered a prompt that it truncated.
		if retryCount == maxOverflowRetries {
			return llm.Reply{}, err
		}
		m.turn.ContextTokens = computeReducedLimit(m.turn.Model, request.EstimateTokens())
		truncateToolResults(roundMessages, m.turn.ContextTokens/4)
		rebuilt, buildErr := m.turn.buildRequest(ctx, llm.Request{Messages: roundMessages}.EstimateTokens())
		if buildErr != nil {
			return llm.Reply{}, err // The overflow has the server's size and how to increase it.
		}
		m.prefix = rebuilt.Messages
	}
}

// truncateToolResults gives each tool result in messages an equal share of totalTokens.
func truncateToolResults(messages []llm.Message, totalTokens int) {
	var resultIndexes []int
	for i, message := range messages {
		if message.Role == llm.ToolResult {
			resultIndexes = append(resultIndexes, i)
		}
	}
	for _, i := range resultIndexes {
		messages[i].Text = truncateToolResult(messages[i].Text, max(totalTokens/len(resultIndexes), minToolResultTokens))
	}
}

// truncateToolResult keeps the closing tag of a data element, so that its text stays marked as data.
func truncateToolResult(text string, maxTokens int) string {
	const closingTag = "\n</data>"
	content, hasClosingTag := strings.CutSuffix(text, closingTag)
	content = truncateToTokens(content, maxTokens)
	if hasClosingTag {
		return content + closingTag
	}
	return content
}
