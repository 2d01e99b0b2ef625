// Package completion makes the model calls of memory: it applies the timeout and retry settings,
// extracts JSON from replies, classifies errors, and tracks work that fails repeatedly.
package completion

import (
	"context"
	"errors"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/backoff"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/integration/llm"
)

// MaxInputTokens limits the conversation or note text in one request, to suit a small local model.
const MaxInputTokens = 4000

var retryBackoff = backoff.Exponential{Initial: 200 * time.Millisecond, Max: time.Hour}

// Model completes requests within the agent's token budget. It returns the errors of
// model.BudgetedClient.
type Model interface {
	Complete(context.Context, llm.Request) (llm.Reply, error)
}

// Client calls Model with the timeoutSeconds and maxRetries of Settings.
type Client struct {
	Model    Model
	Settings memoryapi.Settings
	// Usage is the total of all calls, including failed ones.
	Usage heartbeat.Usage
}

// NewRequest prefixes input with heartbeat.PromptMarker, because a gateway's transcript stores the
// user message but not the system prompt.
func NewRequest(instructions, input string) llm.Request {
	return llm.NewRequest(instructions, heartbeat.PromptMarker+"\n"+input)
}

// CompleteWithRetry repeats CompleteOnce after a transient error, up to Settings.MaxRetries times.
func (c *Client) CompleteWithRetry(ctx context.Context, request llm.Request, parseReply func(reply string) bool) error {
	for retryCount := 0; ; retryCount++ {
		err := c.CompleteOnce(ctx, request, parseReply)
		if retryCount == c.Settings.MaxRetries || !isTransientError(err) {
			return err
		}
		if err := backoff.Sleep(ctx, retryBackoff.ComputeDelay(retryCount)); err != nil {
			return err
		}
	}
}

// CompleteOnce sends request and passes the reply to parseReply, which reports whether it is valid.
// A reply such as "nothing to keep" is a success and is not passed to parseReply.
func (c *Client) CompleteOnce(ctx context.Context, request llm.Request, parseReply func(reply string) bool) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.Settings.TimeoutSeconds)*time.Second)
	defer cancel()
	if err := c.checkRequestSize(ctx, request); err != nil {
		return err
	}
	reply, err := c.Model.Complete(ctx, request)
	c.Usage = c.Usage.Add(reply.Usage)
	if err != nil {
		return err
	}
	content, isComplete := llm.StripReasoning(reply.Text)
	if !isComplete {
		return &llm.Error{Kind: llm.TruncatedReply}
	}
	content = strings.TrimSpace(content)
	if content != "" && (isEmptyResultReply(content) || parseReply(content)) {
		return nil
	}
	return &llm.Error{Kind: llm.InvalidReply, Detail: textutil.Truncate(redact.MaskSecrets(content), 80)}
}

// isTransientError reports whether an immediate retry may succeed.
func isTransientError(err error) bool {
	modelErr, ok := errors.AsType[*llm.Error](err)
	if !ok || modelErr.RetryAfter != 0 {
		return false
	}
	isClientError := modelErr.Status >= 400 && modelErr.Status < 500
	return !isClientError && modelErr.Kind != llm.KeyUnavailable && modelErr.Kind != llm.ContextOverflow
}
