package llm

import (
	"encoding/json"
	"slices"

	"systole/backend/api/heartbeat"
)

// Role identifies the author of a message.
type Role string

// The message roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one turn of a conversation with a model.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
	// Reasoning is the readable part of the model's reasoning. It is never part of Text.
	Reasoning string     `json:"reasoning,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// ToolCallID identifies the call that a ToolResult message answers.
	ToolCallID string `json:"tool_call_id,omitempty"`
	// ProviderData is set on an assistant message that has fields which the server expects back.
	ProviderData *ProviderData `json:"provider_data,omitempty"`
}

// ToolCall is a model's request to run a tool. Arguments is JSON text.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Tool is a function that a model may call.
type Tool struct {
	Name, Description string
	// Parameters is a JSON schema.
	Parameters map[string]any
}

// NewObjectSchema builds a tool's parameter schema from pairs of property name and JSON type.
// Only the first property is required.
func NewObjectSchema(pairs ...string) map[string]any {
	properties := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		properties[pair[0]] = map[string]string{"type": pair[1]}
	}
	required := []string{}
	if len(pairs) > 0 {
		required = append(required, pairs[0])
	}
	return map[string]any{"type": "object", "properties": properties, "required": required}
}

// OutputSchema describes the JSON object that a reply must be.
type OutputSchema struct {
	// Name consists of letters, digits, underscores and hyphens.
	Name string
	// Definition is a JSON schema. It is raw JSON because constrained decoding generates
	// properties in the schema's order, which a map would lose.
	Definition json.RawMessage
}

// Request is one call to a model.
type Request struct {
	Messages []Message
	Tools    []Tool
	// Schema, if set, constrains the reply as far as the server allows; see Reply.OutputFormat.
	Schema *OutputSchema
	// MaxOutputTokens, if positive, limits the reply, including its reasoning.
	MaxOutputTokens int
	// OnText, if set, receives the reply's text as it is generated.
	OnText func(chunk string) `json:"-"`
}

// NewRequest builds a request from a system prompt and one user message.
func NewRequest(instructions, input string) Request {
	return Request{Messages: []Message{
		{Role: System, Text: heartbeat.PromptMarker + " " + instructions},
		{Role: User, Text: input},
	}}
}

// Reply is a model's answer. Usage is also set beside an error if the server did the work.
type Reply struct {
	Message
	// RawText is the content as the model wrote it, with reasoning blocks and markup, for the history.
	RawText    string
	Usage      heartbeat.Usage
	RateLimits []RateLimit
	// ToolsDropped is true if the request had tools and the model accepts none.
	ToolsDropped bool
	// OutputFormat is the constraint that was sent with the request.
	OutputFormat OutputFormat
}

// IsEmpty reports whether the reply has neither text nor a tool call. It may have reasoning.
func (r Reply) IsEmpty() bool { return r.Text == "" && len(r.ToolCalls) == 0 }

// RateLimit is the state of one rate limit, as reported in the response headers.
type RateLimit struct {
	Resource  string `json:"of"`
	Remaining int    `json:"remaining"`
	Total     int    `json:"total"`
}
