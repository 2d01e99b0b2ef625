package systemapi

// WebhookListenerRequest enables or disables the webhook HTTP listener.
type WebhookListenerRequest struct {
	Enabled bool `json:"enabled"`
	// The listen address as HOST:PORT.
	Listen string `json:"listen,omitempty"`
	// The token that callers must present. If omitted, the current token is kept, or one is generated if there is
	// none.
	Token string `json:"token,omitempty"`
	// Whether to generate a new token when Token is omitted.
	NewToken bool `json:"new_token,omitempty"`
}

// WebhookListener is the state of the webhook HTTP listener.
type WebhookListener struct {
	Enabled bool `json:"enabled"`
	// The listen address as HOST:PORT.
	Listen string `json:"listen"`
	// Returned only once, when it is generated.
	Token string `json:"token,omitempty"`
	// Why the listener is enabled but not listening.
	Problem string `json:"problem,omitempty"`
}
