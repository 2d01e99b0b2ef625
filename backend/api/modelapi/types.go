package modelapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
)

// KeyRequest stores the API key for one of the agent's model servers.
type KeyRequest struct {
	Agent string `json:"agent"`
	// The empty string deletes the stored key.
	Key string `json:"key"`
	// Whether the key is for the fallback model.
	Fallback bool `json:"fallback,omitempty"`
}

// TestRequest tests a server whose settings need not be saved. The agent need not exist.
type TestRequest struct {
	Agent string `json:"agent"`
	// Without a model name, the test only lists the server's models.
	Model heartbeat.ModelConfig `json:"model"`
	// If empty, the agent's key is used, provided that it was given for this server.
	Key string `json:"key,omitempty"`
	// Whether Model is tested as the fallback model, with that model's key.
	Fallback bool `json:"fallback,omitempty"`
	// Replaces the agent's `proxy.url` for this test, unless it is empty.
	ProxyURL string          `json:"proxy_url,omitempty"`
	Language locale.Language `json:"language"`
}

// ModelTestResult is the outcome of a model test. OK is true if no part failed.
type ModelTestResult struct {
	heartbeat.TestResult
	// One element for each feature that a beat needs. Empty if the test only listed the models.
	Parts []TestPart `json:"parts"`
}

// TestPart is the outcome of testing one feature.
type TestPart struct {
	// `reply`, `tools`, `structured_output` or `context_size`.
	Name string `json:"name"`
	// `passed`, `limited` (beats work without the feature), `failed` or `skipped`.
	Status string `json:"status"`
	// A localized description, which starts with the name of the feature.
	Detail string `json:"detail"`
}

// Provider is a preset for a well-known model server.
type Provider struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	NameZh string `json:"name_zh"`
	// The value for `model.base_url`.
	BaseURL string `json:"base_url"`
	// An example of `model.name`. The server's own list is authoritative.
	ExampleModel string `json:"example_model"`
	// The environment variable that conventionally holds the key, or "" if the server needs no key.
	KeyVariable string `json:"key_variable"`
}
