package llm

import (
	"context"
	"net/http"
	"slices"

	"systole/backend/base/textmatch"
)

// maxAttempts bounds the forms of one request. A rejected form consumes no tokens.
const maxAttempts = 8

// negotiateRequest sends request, and repeats it in another form while the server's error names
// something that the client can change. The new form is saved only after the server has accepted
// it, so that a misread error cannot disable a feature.
func (c Client) negotiateRequest(ctx context.Context, request Request) (Reply, *Error) {
	negotiation := negotiation{learned: c.Capabilities.load().Protocol}
	for attemptCount := 1; ; attemptCount++ {
		current := c.newAttempt(request, negotiation.learned)
		if negotiation.omitsProviderData {
			current.removeProviderData()
		}
		result, err := current.send(ctx)
		if err == nil {
			c.Capabilities.saveProtocol(negotiation.confirmProtocol(current, result))
			return current.finishReply(ctx, result)
		}
		if attemptCount < maxAttempts && negotiation.adaptToError(current, err) {
			continue
		}
		if err.Kind == ContextOverflow && err.ContextTokens > 0 {
			c.Capabilities.saveContextSize(err.ContextTokens, ContextFromError)
			err.Provider = current.provider.ID
		}
		return Reply{RateLimits: current.exchange.rateLimits}, err
	}
}

// negotiation is the state of the search for a form of one request that the server accepts.
type negotiation struct {
	learned           Protocol
	hasSwitchedAPI    bool
	hasSwitchedLimit  bool
	omitsProviderData bool
}

// confirmProtocol returns the learned protocol after the server has answered current with result.
func (n *negotiation) confirmProtocol(current *attempt, result completion) Protocol {
	if current.format != FormatText {
		n.learned.OutputFormat = current.format
	}
	if _, ok := result.providerData.Fields[reasoningContentField]; ok {
		n.learned.ReasoningContentRequired = true
	}
	return n.learned
}

// adaptToError changes the form of the request in response to err, and reports whether it did.
func (n *negotiation) adaptToError(current *attempt, err *Error) bool {
	if !isPossibleProtocolError(err) || current.hasEmittedText {
		return false
	}
	// The first rule that applies decides. Rules that keep every feature come first.
	rules := []func(*attempt, *Error) bool{
		n.switchAPI, n.disableReasoningWithTools, n.adaptStreaming, n.switchMaxTokensParameter, n.removeCacheMarkers,
		n.adaptReasoningFields, n.separateFormatFromTools, n.removeTools, n.weakenOutputFormat,
	}
	for _, applyRule := range rules {
		if applyRule(current, err) {
			return true
		}
	}
	return false
}

// isPossibleProtocolError reports whether the form of the request may have caused err. llama.cpp
// reports some unsupported parameters with status 500, and OpenRouter with 404.
func isPossibleProtocolError(err *Error) bool {
	if err.Cause == CauseContentFilter {
		return false
	}
	return slices.Contains([]ErrorKind{RejectedRequest, NotFound, ServerError}, err.Kind)
}

var (
	responsesRequiredPattern    = textmatch.CompileLazily(`(?i)v1/responses|(?:use|only (?:supported|available) (?:in|on|with|via|through)) the responses api`)
	responsesUnsupportedPattern = textmatch.CompileLazily(`(?i)not supported (?:with|in|by|on) the responses api|(?:use|only supported in) /?v1/chat/completions`)
	reasoningEffortPattern      = textmatch.CompileLazily(`(?i)reasoning_effort.{0,20}none`)
	streamRequiredPattern       = textmatch.CompileLazily(`(?i)enable_thinking.*(?:non-streaming|only support stream)|only supports? stream|stream(?:ing)? (?:is required|must be (?:set to )?true)|仅支持流式`)
	streamOptionsPattern        = textmatch.CompileLazily(`stream_options|include_usage`)
	streamUnsupportedPattern    = textmatch.CompileLazily(`(?i)verified to stream|(?:not support|unsupported (?:value|parameter):?) .?stream|stream(?:ing)? is not supported|不支持流式`)
	maxTokensPattern            = textmatch.CompileLazily(`max_(?:completion_)?tokens`)
	cacheMarkerPattern          = textmatch.CompileLazily(`prompt_cache_|cache_control`)
	unsupportedFieldPattern     = textmatch.CompileLazily(`(?i)unsupported|not supported|unknown|unrecognized|unexpected|not permitted|not allowed|extra_forbidden`)
	reasoningFieldPattern       = textmatch.CompileLazily(`(?i)reasoning_content|reasoning_details|[.'"]reasoning['"]|encrypted.content`)
	missingReasoningPattern     = textmatch.CompileLazily(`(?i)reasoning_content.*(?:missing|passed back|required)|missing.*reasoning_content`)
	staleSignaturePattern       = textmatch.CompileLazily(`(?i)invalid_encrypted_content|encrypted content.*could not be (?:verified|decrypted)|(?:invalid|corrupted).{0,12}signature|signature is not valid`)
	outputFormatPattern         = textmatch.CompileLazily(`(?i)response.format|text\.format|json.(?:schema|object|mode)|mime.type|grammar|structured.output`)
	toolsUnsupportedPattern     = textmatch.CompileLazily(`(?i)(?:not|n't|no endpoints found that) supports? (?:the use of )?.?(?:tool|function.call)` +
		`|(?:tools?|tool (?:use|call\w*)|function.call\w*).? (?:is|are) (?:currently )?(?:not supported|unsupported|not enabled)` +
		`|(?:tools param|tool.choice(?: param)?) requires|(?:unsupported|unrecognized|unknown) (?:request )?(?:parameter|argument|field)(?: supplied)?:? .?tools(?:[^\[.]|\.?$)` +
		`|不支持.{0,6}(?:工具|函数)调用`)
)

func (n *negotiation) switchAPI(current *attempt, err *Error) bool {
	if current.client.getConfiguredAPI() != "" {
		return false
	}
	if current.protocol.API == APIChat {
		if n.hasSwitchedAPI || !responsesRequiredPattern().MatchString(err.serverText) {
			return false
		}
		n.learned.API = APIResponses
		n.hasSwitchedAPI = true
		return true
	}
	// A gateway can relay OpenAI's advice to use /v1/responses without having that route.
	hasNoRoute := err.Status == http.StatusNotFound || err.Status == http.StatusMethodNotAllowed
	isGateway := current.provider.api != APIResponses
	if (hasNoRoute && isGateway) || responsesUnsupportedPattern().MatchString(err.serverText) {
		n.learned.API = APIChat
		n.hasSwitchedAPI = true
		return true
	}
	return false
}

// disableReasoningWithTools keeps the tools of a GPT-5.6 model if the Responses API is unavailable.
func (n *negotiation) disableReasoningWithTools(current *attempt, err *Error) bool {
	isChatWithTools := current.protocol.API == APIChat && current.hasTools()
	if !isChatWithTools || !reasoningEffortPattern().MatchString(err.serverText) {
		return false
	}
	return enableFlag(&n.learned.ToolsExcludeReasoning)
}

func (n *negotiation) adaptStreaming(current *attempt, err *Error) bool {
	switch {
	case !current.isStreamed:
		return streamRequiredPattern().MatchString(err.serverText) && enableFlag(&n.learned.StreamOnly)
	case streamOptionsPattern().MatchString(err.serverText):
		return enableFlag(&n.learned.StreamOptionsUnsupported)
	default:
		return streamUnsupportedPattern().MatchString(err.serverText) && enableFlag(&n.learned.StreamUnsupported)
	}
}

func (n *negotiation) switchMaxTokensParameter(current *attempt, err *Error) bool {
	hasLimit := current.protocol.API == APIChat && current.request.MaxOutputTokens > 0
	isRejected := maxTokensPattern().MatchString(err.serverText) && unsupportedFieldPattern().MatchString(err.serverText)
	if !hasLimit || !isRejected {
		return false
	}
	if !enableFlag(&n.hasSwitchedLimit) {
		return false
	}
	n.learned.MaxTokensParameter = maxTokensParameter
	if current.protocol.MaxTokensParameter == maxTokensParameter {
		n.learned.MaxTokensParameter = maxCompletionTokensParameter
	}
	return true
}

func (n *negotiation) removeCacheMarkers(_ *attempt, err *Error) bool {
	return cacheMarkerPattern().MatchString(err.serverText) && enableFlag(&n.learned.CacheMarkersUnsupported)
}

func (n *negotiation) adaptReasoningFields(_ *attempt, err *Error) bool {
	switch {
	case staleSignaturePattern().MatchString(err.serverText):
		// Stored signatures become invalid when the key moves to another account.
		return enableFlag(&n.omitsProviderData)
	case reasoningFieldPattern().MatchString(err.serverText) && unsupportedFieldPattern().MatchString(err.serverText):
		return enableFlag(&n.learned.ReasoningUnsupported)
	default:
		return missingReasoningPattern().MatchString(err.serverText) && enableFlag(&n.learned.ReasoningContentRequired)
	}
}

func (n *negotiation) separateFormatFromTools(current *attempt, err *Error) bool {
	hasBoth := current.hasTools() && current.format != FormatText
	return hasBoth && outputFormatPattern().MatchString(err.serverText) && enableFlag(&n.learned.FormatExcludesTools)
}

// removeTools lets a model without tool support evaluate the evidence that the request includes.
func (n *negotiation) removeTools(current *attempt, err *Error) bool {
	// A model that needs the Responses API does support tools, so the user must change model.api.
	if !current.hasTools() || responsesRequiredPattern().MatchString(err.serverText) {
		return false
	}
	return toolsUnsupportedPattern().MatchString(err.serverText) && enableFlag(&n.learned.ToolsUnsupported)
}

// weakenOutputFormat steps down one format if err names the format. It also does so for a
// rejection that names nothing, unless the server has accepted this format before.
func (n *negotiation) weakenOutputFormat(current *attempt, err *Error) bool {
	if current.format == FormatText {
		return false
	}
	isConfirmed := current.client.Capabilities.load().OutputFormat == current.format
	isUnexplained := err.Kind == RejectedRequest && !isConfirmed
	if !isUnexplained && !outputFormatPattern().MatchString(err.serverText) {
		return false
	}
	n.learned.OutputFormat = FormatText
	if current.format == FormatJSONSchema {
		n.learned.OutputFormat = FormatJSONObject
	}
	return true
}

// enableFlag sets *flag and reports whether it was unset, so that each adaptation is tried once.
func enableFlag(flag *bool) bool {
	wasUnset := !*flag
	*flag = true
	return wasUnset
}
