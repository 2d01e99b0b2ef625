package llm

import "math"

// ContextSource says how a context size became known.
type ContextSource string

// The context sources.
const (
	// ContextFromSetting is the model.context_tokens setting.
	ContextFromSetting ContextSource = "setting"
	// ContextFromServer is the server's model list or its own API.
	ContextFromServer ContextSource = "server"
	// ContextFromError is the message with which the server rejected an oversized prompt.
	ContextFromError ContextSource = "error"
	// ContextFromTruncation is the reported size of a prompt that the server truncated.
	ContextFromTruncation ContextSource = "truncation"
)

const (
	minContextTokens = 256
	// templateMarginPercent of the context is left for the chat template and for estimation error.
	templateMarginPercent = 10
)

func isPlausibleContextSize(tokens int) bool {
	return tokens >= minContextTokens && tokens < maxReportedTokens
}

// ContextWindow is the number of tokens that a request and its reply may use together.
type ContextWindow struct {
	// Tokens is the smaller of model.context_tokens and ServerTokens, or 0 if neither is known.
	Tokens int           `json:"tokens"`
	Source ContextSource `json:"source"`
	// ServerTokens is the server's context size, or 0 if it is unknown.
	ServerTokens int `json:"server_tokens"`
	// TokenRatioPercent is the server's token count as a percentage of EstimateTokens, if over 100.
	TokenRatioPercent int `json:"token_ratio_percent"`
}

// GetContextWindow returns the context window from the setting and the cached capabilities. It
// sends no request; see DiscoverContextWindow.
func (c Client) GetContextWindow() ContextWindow {
	capabilities := c.Capabilities.load()
	window := ContextWindow{
		Tokens:            c.Model.ContextTokens,
		Source:            ContextFromSetting,
		ServerTokens:      capabilities.ContextTokens,
		TokenRatioPercent: capabilities.TokenRatioPercent,
	}
	isSettingSmaller := window.Tokens > 0 && window.Tokens < window.ServerTokens
	if window.ServerTokens > 0 && !isSettingSmaller {
		window.Tokens = window.ServerTokens
		window.Source = capabilities.ContextSource
	}
	return window
}

// ComputeInputLimit returns the largest Request.EstimateTokens that leaves replyTokens for the
// reply. It returns math.MaxInt32 if the size of the window is unknown.
func (w ContextWindow) ComputeInputLimit(replyTokens int) int {
	if w.Tokens <= 0 {
		return math.MaxInt32
	}
	availableTokens := max(w.Tokens-replyTokens, 0)
	return availableTokens * (100 - templateMarginPercent) / max(w.TokenRatioPercent, 100)
}

// CanFit reports whether request and a reply of replyTokens fit in the window.
func (w ContextWindow) CanFit(request Request, replyTokens int) bool {
	return request.EstimateTokens() <= w.ComputeInputLimit(replyTokens)
}
