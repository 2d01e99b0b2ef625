package channelapi

import (
	"slices"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

// ChannelKind describes a notification provider, so that a client can render its form without provider-specific
// code.
type ChannelKind struct {
	// The provider ID, such as `telegram`, `feishu`, `email` or `webhook`.
	Kind string `json:"kind"`
	// The display name in English.
	Label string `json:"label"`
	// The display name in Chinese.
	LabelZh string `json:"label_zh"`
	// Where to find the field values at the provider, in English.
	Help string `json:"help"`
	// The same in Chinese.
	HelpZh string         `json:"help_zh"`
	Fields []ChannelField `json:"fields"`
	// Other accepted names for Kind.
	Aliases []string `json:"aliases"`
}

// MatchesName reports whether name is the kind, its Chinese label or an alias, ignoring case.
func (k ChannelKind) MatchesName(name string) bool {
	knownNames := append([]string{k.Kind, k.LabelZh}, k.Aliases...)
	return slices.ContainsFunc(knownNames, func(knownName string) bool {
		return strings.EqualFold(knownName, strings.TrimSpace(name))
	})
}

// ChannelField is a single-line setting of a channel kind.
type ChannelField struct {
	// The key of this field in a channel's `values`.
	Key     string `json:"key"`
	Label   string `json:"label"`
	LabelZh string `json:"label_zh"`
	// Whether the value is entered masked, stored like the API key and never returned.
	Secret   bool `json:"secret"`
	Required bool `json:"required"`
	// The value that is used when the field is empty.
	Default string `json:"default"`
	// A placeholder for the input.
	Example string `json:"example"`
	// The allowed values. An empty list allows any value.
	Choices []string `json:"choices"`
}

// RemoteChannel is a configured channel that delivers notifications outside this machine. It contains no secret.
type RemoteChannel struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// The minimum urgency of the alerts that it delivers.
	MinUrgency heartbeat.Urgency `json:"min_urgency"`
	// The values of the fields that are not secret.
	Values map[string]string `json:"values"`
	// The keys of the secret fields that have a stored value.
	Secrets []string `json:"secrets"`
	// The non-secret part of the destination: a server, a chat, a mailbox or "".
	Target string `json:"target"`
	// The number of undelivered alerts.
	PendingCount int `json:"waiting"`
	// When delivery is next attempted, or null.
	RetryAt instant.Time `json:"retry_at" ts_type:"string | null"`
	// When a message was last delivered, or null.
	LastSentAt instant.Time `json:"last_sent" ts_type:"string | null"`
	// The last delivery error, in the agent's language. A successful delivery clears it.
	LastError   string       `json:"last_error"`
	LastErrorAt instant.Time `json:"last_error_at" ts_type:"string | null"`
}

// ChannelList lists an agent's remote channels, sorted by name.
type ChannelList struct {
	Channels []RemoteChannel `json:"channels"`
	// The setting that disables all remote channels, described in the agent's language, or "".
	DisabledReason string `json:"unused"`
}

// ChannelRequest adds or updates a channel. Validation errors are returned in the error's `fields`, under `name`,
// `kind`, `min_urgency` or the key of a channel field.
type ChannelRequest struct {
	Agent string `json:"agent"`
	// Defaults to Kind.
	Name string `json:"name"`
	Kind string `json:"kind"`
	// If empty: `low` for a new channel, and unchanged for an existing one.
	MinUrgency heartbeat.Urgency `json:"min_urgency"`
	// The field values, including secrets. With Replace, an empty value clears a field and an omitted key keeps its
	// value, except that secrets are not kept when the server changes.
	Values map[string]string `json:"values"`
	// Whether to update the existing channel with this name.
	Replace bool `json:"replace"`
}

// ChannelNameRequest identifies a channel.
type ChannelNameRequest struct {
	Agent string `json:"agent"`
	Name  string `json:"name"`
}
