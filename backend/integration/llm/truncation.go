package llm

import "context"

const (
	// boundaryToleranceTokens allows for the few tokens that a server adds to or reserves from a truncated prompt.
	boundaryToleranceTokens = 8
	// minOverflowEstimatePercent is the lowest estimate, as a percentage of the context, of a prompt that overflows.
	minOverflowEstimatePercent = 60
	// minCredibleTokens excludes the constant counts of some gateways and mocks, if the context size is unknown.
	minCredibleTokens = 32
	// minCalibrationTokens is the size above which the chat template has little effect on the token ratio.
	minCalibrationTokens = 500
	// maxTokenRatioPercent is the highest ratio that a tokenizer difference can explain.
	maxTokenRatioPercent = 250
)

// checkRequestSize returns an error if request certainly exceeds the context size that a
// self-hosted server reports. Such a server could spend minutes on the truncated prompt.
func (c Client) checkRequestSize(ctx context.Context, request Request) *Error {
	known := c.Capabilities.load()
	if known.ContextSource != ContextFromServer || c.findProvider().isHosted() {
		return nil
	}
	minimumTokens := countMinimumTokens(request.Messages...)
	if minimumTokens <= known.ContextTokens {
		return nil
	}
	// The user may have increased the size since it was cached.
	contextTokens := c.refreshModelInfo(ctx)
	if contextTokens == 0 || minimumTokens <= contextTokens {
		return nil
	}
	return &Error{Kind: ContextOverflow, ContextTokens: contextTokens, Provider: c.findProvider().ID}
}

// promptUsage compares what was sent with what the server reports having read.
type promptUsage struct {
	// reportedTokens and outputTokens are the server's counts.
	reportedTokens, outputTokens int
	// separateCacheTokens are cache reads and writes that reportedTokens may exclude.
	separateCacheTokens int
	estimatedTokens     int
	// minimumTokens is a lower bound on the whole prompt.
	minimumTokens int
	// retainedTokens is a lower bound on the system messages and the last message, which a server
	// retains when it drops other messages.
	retainedTokens int
}

// checkPromptUsage returns an error if the reported usage shows that the server discarded a part
// of the prompt. Otherwise it calibrates the token estimate.
func (a *attempt) checkPromptUsage(ctx context.Context, result completion) *Error {
	usage := a.measurePromptUsage(result)
	if !a.provider.isHosted() {
		if err := a.client.detectTruncation(ctx, usage); err != nil {
			return err
		}
	}
	a.client.Capabilities.update(func(capabilities *Capabilities) {
		capabilities.TokenRatioPercent = usage.updateTokenRatio(capabilities.TokenRatioPercent)
	})
	return nil
}

func (a *attempt) measurePromptUsage(result completion) promptUsage {
	reported := parseUsage(result.usage)
	usage := promptUsage{
		reportedTokens:      reported.InputTokens,
		outputTokens:        reported.OutputTokens,
		separateCacheTokens: readTokenCount(result.usage, "cache_read_input_tokens") + readTokenCount(result.usage, "cache_creation_input_tokens"),
		estimatedTokens:     a.request.EstimateTokens(),
	}
	for i, message := range a.request.Messages {
		tokens := countMinimumTokens(message)
		usage.minimumTokens += tokens
		if message.Role == System || i == len(a.request.Messages)-1 {
			usage.retainedTokens += tokens
		}
	}
	return usage
}

// detectTruncation returns a ContextOverflow if usage shows truncation. It asks the server for its
// context size only if there is a reason for suspicion.
func (c Client) detectTruncation(ctx context.Context, usage promptUsage) *Error {
	if usage.reportedTokens < minCredibleTokens && c.Capabilities.load().ContextSource != ContextFromServer {
		return nil
	}
	boundaryTokens := usage.findBoundarySize()
	switch {
	case boundaryTokens > 0 || usage.showsTruncation(c.Capabilities.load().ContextTokens):
		// The server may have restarted with another size since the last discovery.
		c.refreshModelInfo(ctx)
	case usage.isBelowMinimum():
		c.DiscoverContextWindow(ctx)
	default:
		return nil
	}
	known := c.Capabilities.load()
	contextTokens := known.ContextTokens
	isTruncated := false
	switch {
	case known.ContextSource == ContextFromServer:
		isTruncated = usage.showsTruncation(contextTokens)
	case boundaryTokens > 0:
		// Without a reported size, a low count may come from a gateway that omits cached tokens. It
		// is evidence only if it also equals a typical context size, and is saved only if conclusive.
		contextTokens = boundaryTokens
		isTruncated = usage.isBelowMinimum() || usage.isFarBelowEstimate()
		if usage.isBelowMinimum() {
			c.Capabilities.saveContextSize(contextTokens, ContextFromTruncation)
		}
	case known.ContextSource == ContextFromTruncation:
		isTruncated = usage.showsDroppedMessages(contextTokens)
	}
	if !isTruncated {
		return nil
	}
	return &Error{Kind: ContextOverflow, Cause: CauseSilentTruncation, ContextTokens: contextTokens, Provider: known.Provider}
}

// showsTruncation reports whether a server with a context of contextTokens discarded prompt tokens.
func (u promptUsage) showsTruncation(contextTokens int) bool {
	if contextTokens == 0 || u.reportedTokens > contextTokens+boundaryToleranceTokens {
		return false
	}
	// A full context means that the prompt was cut to fit, or was shifted out during generation.
	if u.reportedTokens+u.outputTokens >= contextTokens-boundaryToleranceTokens {
		return true
	}
	// Newer versions of Ollama cut an oversized prompt to half of the context, plus two or three tokens.
	excessOverHalf := u.reportedTokens - contextTokens/2
	isCutInHalf := excessOverHalf == 2 || excessOverHalf == 3
	return (isCutInHalf && u.couldExceed(contextTokens)) || u.showsDroppedMessages(contextTokens)
}

// showsDroppedMessages reports whether the server dropped whole messages, as Ollama does first. A
// count that is below what the server would retain is not a real count.
func (u promptUsage) showsDroppedMessages(contextTokens int) bool {
	isCredible := u.reportedTokens >= min(u.retainedTokens/2, contextTokens/4)
	return isCredible && u.isBelowMinimum() && u.couldExceed(contextTokens)
}

// couldExceed reports whether the prompt could exceed contextTokens under an inefficient tokenizer.
func (u promptUsage) couldExceed(contextTokens int) bool {
	return u.estimatedTokens*100 > contextTokens*minOverflowEstimatePercent
}

// isBelowMinimum reports whether the server counted fewer tokens than any tokenizer could.
func (u promptUsage) isBelowMinimum() bool {
	return u.reportedTokens+u.separateCacheTokens < u.minimumTokens
}

// isFarBelowEstimate reports whether the server counted at most two thirds of the estimate.
func (u promptUsage) isFarBelowEstimate() bool {
	return (u.reportedTokens+u.separateCacheTokens)*3 <= u.estimatedTokens*2
}

// findBoundarySize returns the multiple of 1024 that the reported count equals, allowing for the
// tokens that a server reserves or adds when it truncates. It returns 0 if there is none.
func (u promptUsage) findBoundarySize() int {
	const unit, maxReservedTokens, maxAddedTokens = 1024, 2, 3
	size := (u.reportedTokens + maxReservedTokens) / unit * unit
	if u.reportedTokens > size+maxAddedTokens {
		return 0
	}
	return size
}

// updateTokenRatio returns the new value of Capabilities.TokenRatioPercent. It rises at once and
// falls by 10 points for each request, because an underestimate costs more than an overestimate.
func (u promptUsage) updateTokenRatio(previousPercent int) int {
	const step = 10
	if u.estimatedTokens < minCalibrationTokens || u.isBelowMinimum() {
		return previousPercent
	}
	observedPercent := u.reportedTokens * 100 / u.estimatedTokens
	if observedPercent > maxTokenRatioPercent {
		return previousPercent
	}
	percent := max((observedPercent+step-1)/step*step, previousPercent-step)
	if percent <= 100 {
		return 0
	}
	return percent
}
