// Package llm is a client for OpenAI-compatible model servers. It supports Chat Completions and
// the Responses API, adapts to what each server accepts, and is the only importer of openai-go.
package llm

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
)

// minSecretKeyLength separates real keys from placeholders such as "none", which are not redacted.
const minSecretKeyLength = 8

// Client calls one model on one server. It repeats a request only in a different form, after the
// server has rejected the previous form. Backoff is the caller's responsibility.
type Client struct {
	Model     heartbeat.ModelConfig
	Key       string
	Transport http.RoundTripper
	// Capabilities keeps what the client learns. If it is nil, each call starts from the provider's defaults.
	Capabilities *CapabilityCache
}

// Complete sends request to the model and returns its reply. Every error is an *Error.
func (c Client) Complete(ctx context.Context, request Request) (Reply, error) {
	c = c.ensureCache()
	if err := c.checkRequestSize(ctx, request); err != nil {
		return Reply{}, err
	}
	reply, err := c.negotiateRequest(ctx, request)
	if err != nil {
		return reply, err
	}
	return reply, nil
}

// GetJSON reads a JSON document from the server. path is relative to the base URL, or to its
// origin if path starts with "/". Every error is an *Error.
func (c Client) GetJSON(ctx context.Context, path string) (gjson.Result, error) {
	address := c.getBaseURL() + "/" + path
	if strings.HasPrefix(path, "/") {
		address = heartbeat.ExtractOrigin(c.Model.BaseURL) + path
	}
	document, err := c.requestJSON(ctx, http.MethodGet, address, nil)
	if err != nil {
		return document, err
	}
	return document, nil
}

// ListModels returns the IDs of the models that the server offers. It consumes no tokens.
func (c Client) ListModels(ctx context.Context) ([]string, error) {
	list, err := c.GetJSON(ctx, "models")
	prefix := c.findProvider().modelIDPrefix
	var ids []string
	for _, model := range listModelEntries(list) {
		if id := model.Get("id").String(); id != "" {
			ids = append(ids, strings.TrimPrefix(id, prefix))
		}
	}
	return ids, err
}

// listModelEntries returns the entries of a model list. Some servers omit the "data" wrapper.
func listModelEntries(list gjson.Result) []gjson.Result {
	if list.IsArray() {
		return list.Array()
	}
	return list.Get("data").Array()
}

// BuildCapabilityKey returns the key under which to store the client's Capabilities. It identifies
// the server and the model, and contains no credentials.
func (c Client) BuildCapabilityKey() string {
	path := ""
	if parsedURL, err := url.Parse(c.getBaseURL()); err == nil {
		path = parsedURL.Path
	}
	return heartbeat.ExtractOrigin(c.Model.BaseURL) + path + " " + c.Model.Name
}

// ensureCache returns c, with a temporary capability cache if it has none.
func (c Client) ensureCache() Client {
	if c.Capabilities == nil {
		c.Capabilities = NewCapabilityCache(Capabilities{}, nil)
	}
	return c
}

// findProvider returns the hosted provider of the base URL, or the provider that discovery identified.
func (c Client) findProvider() Provider {
	if provider := FindProvider(c.Model.BaseURL); provider.isHosted() {
		return provider
	}
	provider, _ := FindProviderByID(c.Capabilities.load().Provider)
	return provider
}

// getBaseURL returns the base URL without a trailing slash or a pasted endpoint path.
func (c Client) getBaseURL() string {
	baseURL := strings.TrimRight(c.Model.BaseURL, "/")
	baseURL = strings.TrimSuffix(baseURL, "/chat/completions")
	return strings.TrimSuffix(baseURL, "/responses")
}

// redactKey removes the client's key from text. A workspace file may contain the key in a form
// that pattern-based redaction does not recognize, and some servers echo it in errors.
func (c Client) redactKey(text string) string {
	if len(c.Key) < minSecretKeyLength {
		return text
	}
	return strings.ReplaceAll(text, c.Key, "[key]")
}

// redactKeyInJSON removes the client's key from document. It leaves document unchanged if that
// would corrupt it, as it does when a placeholder key such as "12345678" is part of a number.
func (c Client) redactKeyInJSON(document []byte) []byte {
	text := string(document)
	redacted := c.redactKey(text)
	if redacted == text || !json.Valid([]byte(redacted)) {
		return document
	}
	return []byte(redacted)
}
