package completion

import (
	"context"
	"errors"
	"math"

	"systole/backend/integration/llm"
)

const (
	// A reply may use a quarter of the context, but at most maxReplyTokens are reserved for it.
	maxReplyTokens = 1000
	// MinSplitTokens is the size of text below which splitting it cannot fix an overflow.
	MinSplitTokens = 200
)

// windowDiscoverer is a Model that knows its context size.
type windowDiscoverer interface {
	DiscoverContextWindow(context.Context) llm.ContextWindow
}

// FindInputLimit returns the largest estimated size of a request that leaves room for its reply.
func (c *Client) FindInputLimit(ctx context.Context) int {
	limit, _ := c.discoverLimits(ctx)
	return limit
}

func (c *Client) discoverLimits(ctx context.Context) (inputTokens, contextTokens int) {
	discoverer, ok := c.Model.(windowDiscoverer)
	if !ok {
		return math.MaxInt32, 0
	}
	window := discoverer.DiscoverContextWindow(ctx)
	return window.ComputeInputLimit(min(window.Tokens/4, maxReplyTokens)), window.Tokens
}

// checkRequestSize returns a ContextOverflow for a request that is known not to fit.
func (c *Client) checkRequestSize(ctx context.Context, request llm.Request) error {
	if inputTokens, contextTokens := c.discoverLimits(ctx); request.EstimateTokens() > inputTokens {
		return &llm.Error{Kind: llm.ContextOverflow, ContextTokens: contextTokens}
	}
	return nil
}

// IsContextOverflow reports whether err means that the request must be smaller.
func IsContextOverflow(err error) bool {
	modelErr, ok := errors.AsType[*llm.Error](err)
	return ok && modelErr.Kind == llm.ContextOverflow
}
