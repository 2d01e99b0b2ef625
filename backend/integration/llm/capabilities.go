package llm

import (
	"cmp"
	"sync"
	"time"
)

// API is a protocol for model requests.
type API string

// The supported APIs. Their values are those of the model.api setting.
const (
	APIChat      API = "chat"
	APIResponses API = "responses"
)

// OutputFormat is a constraint on a reply.
type OutputFormat string

// The output formats, from the strongest to the weakest.
const (
	FormatJSONSchema OutputFormat = "json_schema"
	FormatJSONObject OutputFormat = "json_object"
	FormatText       OutputFormat = "text"
)

// The values of Capabilities.MaxTokensParameter.
const (
	maxTokensParameter           = "max_tokens"
	maxCompletionTokensParameter = "max_completion_tokens"
)

// protocolTTL is how long learned Protocol values apply. It lets the client notice an upgraded or
// reconfigured server, at the cost of one rejected request for each restriction that remains.
const protocolTTL = 24 * time.Hour

// Protocol is the form of request that a server accepts for one model. Zero values mean that
// nothing was learned, so that the provider's defaults apply.
type Protocol struct {
	API              API          `json:"api,omitempty"`
	ToolsUnsupported bool         `json:"tools_unsupported,omitempty"`
	OutputFormat     OutputFormat `json:"output_format,omitempty"`
	// FormatExcludesTools is true if a request with tools must not have an output format.
	FormatExcludesTools      bool   `json:"format_excludes_tools,omitempty"`
	StreamOnly               bool   `json:"stream_only,omitempty"`
	StreamUnsupported        bool   `json:"stream_unsupported,omitempty"`
	StreamOptionsUnsupported bool   `json:"stream_options_unsupported,omitempty"`
	MaxTokensParameter       string `json:"max_tokens_parameter,omitempty"`
	// ToolsExcludeReasoning is true if Chat Completions accepts tools only with reasoning_effort=none.
	ToolsExcludeReasoning bool `json:"tools_exclude_reasoning,omitempty"`
	// ReasoningContentRequired is true if every assistant message must have reasoning_content.
	ReasoningContentRequired bool `json:"reasoning_content_required,omitempty"`
	// ReasoningUnsupported is true if the server rejects reasoning fields or items in a request.
	ReasoningUnsupported    bool `json:"reasoning_unsupported,omitempty"`
	CacheMarkersUnsupported bool `json:"cache_markers_unsupported,omitempty"`
}

// Capabilities is what the client has learned about one model on one server.
type Capabilities struct {
	// Provider is the ID of the provider, if it is known.
	Provider string `json:"provider,omitempty"`
	Protocol
	// ProtocolLearnedAt is the Unix time, in seconds, at which Protocol last changed.
	ProtocolLearnedAt int64 `json:"protocol_learned_at,omitempty"`
	// ContextTokens is the server's context size, or 0 if it is unknown.
	ContextTokens int           `json:"context_tokens,omitempty"`
	ContextSource ContextSource `json:"context_source,omitempty"`
	// ContextLearnedAt is the Unix time, in seconds, at which ContextTokens was last confirmed.
	ContextLearnedAt int64 `json:"context_learned_at,omitempty"`
	// ContextQueriedAt is the Unix time, in seconds, of the last discovery, successful or not.
	ContextQueriedAt int64 `json:"context_queried_at,omitempty"`
	// TemplateOmitsTools is true if the server reports that the chat template ignores tools.
	TemplateOmitsTools bool `json:"template_omits_tools,omitempty"`
	// TokenRatioPercent is the server's token count as a percentage of EstimateTokens, if over 100.
	TokenRatioPercent int `json:"token_ratio_percent,omitempty"`
}

// CapabilityCache holds the Capabilities of one model on one server. It is safe for concurrent use.
type CapabilityCache struct {
	mu       sync.Mutex
	value    Capabilities
	onChange func(Capabilities)
}

// NewCapabilityCache returns a cache that starts from stored. If onChange is not nil, it receives
// each new value, in order. It runs with the cache locked, so it must not call the Client.
func NewCapabilityCache(stored Capabilities, onChange func(Capabilities)) *CapabilityCache {
	return &CapabilityCache{value: stored, onChange: onChange}
}

// load returns the values that have not expired. A nil cache is empty.
func (c *CapabilityCache) load() Capabilities {
	if c == nil {
		return Capabilities{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.value.removeExpired()
}

func (c *CapabilityCache) update(change func(*Capabilities)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	updated := c.value.removeExpired()
	change(&updated)
	if updated == c.value {
		return
	}
	c.value = updated
	if c.onChange != nil {
		c.onChange(updated)
	}
}

func (c *CapabilityCache) saveProtocol(protocol Protocol) {
	c.update(func(capabilities *Capabilities) {
		if capabilities.Protocol != protocol {
			capabilities.Protocol = protocol
			capabilities.ProtocolLearnedAt = time.Now().Unix()
		}
	})
}

func (c *CapabilityCache) saveContextSize(tokens int, source ContextSource) {
	c.update(func(capabilities *Capabilities) {
		// An error that repeats the size which the server reports does not replace that source.
		if tokens != capabilities.ContextTokens || capabilities.ContextSource != ContextFromServer {
			capabilities.ContextSource = source
		}
		capabilities.ContextTokens = tokens
		capabilities.ContextLearnedAt = time.Now().Unix()
	})
}

// removeExpired clears the values that were inferred from failures more than protocolTTL ago. A
// context size that the server reported stays until the next discovery replaces it.
func (c Capabilities) removeExpired() Capabilities {
	if hasExpired(c.ProtocolLearnedAt, protocolTTL) {
		c.Protocol = Protocol{}
		c.ProtocolLearnedAt = 0
	}
	if c.ContextSource != ContextFromServer && hasExpired(c.ContextLearnedAt, protocolTTL) {
		c.ContextTokens = 0
		c.ContextSource = ""
		c.ContextLearnedAt = 0
	}
	return c
}

// hasExpired reports whether unixSeconds is at least ttl in the past, or in the future because the
// clock was set back.
func hasExpired(unixSeconds int64, ttl time.Duration) bool {
	age := time.Since(time.Unix(unixSeconds, 0))
	return age < 0 || age >= ttl
}

// GetCapabilities returns the learned capabilities, completed with the provider's defaults and the
// model.api setting. It sends no request.
func (c Client) GetCapabilities() Capabilities {
	capabilities := c.Capabilities.load()
	capabilities.Provider = c.findProvider().ID
	capabilities.Protocol = c.applyDefaults(capabilities.Protocol)
	return capabilities
}

// applyDefaults completes the learned values with the provider's defaults and the model.api setting.
func (c Client) applyDefaults(learned Protocol) Protocol {
	provider := c.findProvider()
	protocol := learned
	protocol.API = cmp.Or(c.getConfiguredAPI(), learned.API, provider.api, APIChat)
	protocol.OutputFormat = cmp.Or(learned.OutputFormat, provider.outputFormat, FormatJSONSchema)
	protocol.MaxTokensParameter = cmp.Or(learned.MaxTokensParameter, provider.maxTokensParameter, maxTokensParameter)
	protocol.ToolsUnsupported = learned.ToolsUnsupported || c.Capabilities.load().TemplateOmitsTools
	protocol.FormatExcludesTools = learned.FormatExcludesTools || !provider.hasFormatWithTools
	protocol.ReasoningContentRequired = learned.ReasoningContentRequired || provider.requiresReasoningContent
	return protocol
}

// getConfiguredAPI returns the API that model.api requires, or "" if the client may choose.
func (c Client) getConfiguredAPI() API {
	api := API(c.Model.API)
	if api == APIChat || api == APIResponses {
		return api
	}
	return ""
}
