package llm

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// selfHostedDiscoveryTTL is short because a restart of the server can change the context size.
	selfHostedDiscoveryTTL = 5 * time.Minute
	hostedDiscoveryTTL     = 24 * time.Hour
	metadataTimeout        = 10 * time.Second
)

// modelInfo is what a server reports about the configured model.
type modelInfo struct {
	// contextTokens is 0 if it is unknown, for example while the model is not loaded.
	contextTokens int
	// templateOmitsTools is true if the server accepts tools and does not show them to the model.
	templateOmitsTools bool
}

// modelQuery reads modelInfo from a server's own API. isRecognized is true if the server has that API.
type modelQuery func(ctx context.Context, client Client) (info modelInfo, isRecognized bool)

// DiscoverContextWindow asks the server for its context size, unless a recent answer is cached, and
// returns the context window. It loads an Ollama model that is not loaded, so call it only before
// a model request. If the server does not answer, the window is based on what was already known.
func (c Client) DiscoverContextWindow(ctx context.Context) ContextWindow {
	c = c.ensureCache()
	ttl := hostedDiscoveryTTL
	isKnownSelfHosted := c.findProvider().modelOwner != ""
	if isKnownSelfHosted || isLocalNetworkURL(c.Model.BaseURL) {
		ttl = selfHostedDiscoveryTTL
	}
	if hasExpired(c.Capabilities.load().ContextQueriedAt, ttl) {
		c.refreshModelInfo(ctx)
	}
	return c.GetContextWindow()
}

// refreshModelInfo identifies the server and stores its context size. It returns that size, or 0
// if the server did not report one. All requests go to the configured origin.
func (c Client) refreshModelInfo(ctx context.Context) int {
	provider := FindProvider(c.Model.BaseURL)
	if provider.isHosted() && !provider.listsContextSize {
		return 0
	}
	list, err := c.fetchMetadata(ctx, c.getBaseURL()+"/models")
	if isTransientFailure(err) {
		return 0
	}
	model := findModelEntry(listModelEntries(list), c.Model.Name)
	var info modelInfo
	info.contextTokens = readTokenCount(model,
		"max_model_len",               // vLLM, SGLang
		"top_provider.context_length", // OpenRouter
		"meta.n_ctx",                  // llama.cpp
		"context_length", "context_window",
	)
	if !provider.isHosted() {
		provider, info = c.querySelfHostedServer(ctx, list, info)
	}
	tokens := info.contextTokens
	if ctx.Err() != nil {
		return 0
	}
	c.Capabilities.update(func(capabilities *Capabilities) {
		capabilities.Provider = provider.ID
		capabilities.TemplateOmitsTools = info.templateOmitsTools
		// A recognized server reports no size until the model is loaded, so it is asked again.
		if tokens == 0 && provider.queryModel != nil {
			return
		}
		capabilities.ContextQueriedAt = time.Now().Unix()
		// The server has stopped reporting the size that it once reported, so that size is stale.
		if tokens == 0 && capabilities.ContextSource == ContextFromServer {
			capabilities.ContextTokens = 0
			capabilities.ContextSource = ""
		}
	})
	if !isPlausibleContextSize(tokens) {
		return 0
	}
	// An upstream behind a hosted router can enforce a smaller limit than the router lists.
	known := c.Capabilities.load()
	hasSmallerUpstream := known.ContextSource == ContextFromError && known.ContextTokens < tokens
	if !provider.isHosted() || !hasSmallerUpstream {
		c.Capabilities.saveContextSize(tokens, ContextFromServer)
	}
	return tokens
}

// isTransientFailure reports whether a metadata request may succeed if it is repeated later.
func isTransientFailure(err *Error) bool {
	if err == nil {
		return false
	}
	return err.Status > http.StatusNotImplemented || slices.Contains([]ErrorKind{Unreachable, TimedOut, RateLimited}, err.Kind)
}

// querySelfHostedServer identifies the server and returns its modelInfo. The server's own API
// takes precedence over listedInfo, because a model list may give the model's maximum instead of
// the size with which it is loaded. A server on the internet is sent only the query for the
// provider that its model list names.
func (c Client) querySelfHostedServer(ctx context.Context, list gjson.Result, listedInfo modelInfo) (Provider, modelInfo) {
	owners := list.Get("data.#.owned_by").Array()
	listedProvider := findFirstProvider(func(provider Provider) bool {
		isOwner := func(owner gjson.Result) bool { return owner.Str == provider.modelOwner }
		return provider.modelOwner != "" && slices.ContainsFunc(owners, isOwner)
	})
	candidates := []Provider{listedProvider}
	if listedProvider.ID == "" && isLocalNetworkURL(c.Model.BaseURL) {
		candidates = listProviders()
	}
	for _, provider := range candidates {
		if provider.queryModel == nil {
			continue
		}
		if info, isRecognized := provider.queryModel(ctx, c); isRecognized {
			return provider, info
		}
	}
	return listedProvider, listedInfo
}

func queryOllamaModel(ctx context.Context, client Client) (modelInfo, bool) {
	model, isRecognized := findLoadedOllamaModel(ctx, client)
	if isRecognized && !model.Exists() {
		// The context size is chosen at load time. A request without a prompt only loads the model.
		body := encodeJSON(map[string]any{"model": client.Model.Name, "stream": false})
		if _, err := client.requestJSON(ctx, http.MethodPost, client.buildNativeURL("/api/generate"), body); err == nil {
			model, _ = findLoadedOllamaModel(ctx, client)
		}
	}
	return modelInfo{contextTokens: readTokenCount(model, "context_length")}, isRecognized
}

func findLoadedOllamaModel(ctx context.Context, client Client) (model gjson.Result, isRecognized bool) {
	document, _ := client.fetchMetadata(ctx, client.buildNativeURL("/api/ps"))
	models := document.Get("models")
	for _, loaded := range models.Array() {
		name := loaded.Get("name").Str
		if strings.EqualFold(name, client.Model.Name) || strings.EqualFold(name, client.Model.Name+":latest") {
			return loaded, true
		}
	}
	return gjson.Result{}, models.IsArray()
}

func queryLlamaCppModel(ctx context.Context, client Client) (modelInfo, bool) {
	// A server with several models reports a size only for the one that the query names.
	document, _ := client.fetchMetadata(ctx, client.buildNativeURL("/props?model="+url.QueryEscape(client.Model.Name)))
	settings := document.Get("default_generation_settings")
	supportsTools := document.Get("chat_template_caps.supports_tools")
	info := modelInfo{contextTokens: readTokenCount(settings, "n_ctx"), templateOmitsTools: supportsTools.IsBool() && !supportsTools.Bool()}
	return info, settings.IsObject()
}

// queryLMStudioModel ignores max_context_length, which is not the size of a loaded instance.
func queryLMStudioModel(ctx context.Context, client Client) (modelInfo, bool) {
	document, _ := client.fetchMetadata(ctx, client.buildNativeURL("/api/v1/models"))
	if document.Get("models.0.loaded_instances").Exists() {
		for _, model := range document.Get("models").Array() {
			for _, instance := range model.Get("loaded_instances").Array() {
				if instance.Get("id").Str == client.Model.Name || model.Get("key").Str == client.Model.Name {
					return modelInfo{contextTokens: readTokenCount(instance, "config.context_length")}, true
				}
			}
		}
		return modelInfo{}, true
	}
	// Versions before 0.4 have only the v0 API.
	document, _ = client.fetchMetadata(ctx, client.buildNativeURL("/api/v0/models"))
	model := findModelEntry(listModelEntries(document), client.Model.Name)
	return modelInfo{contextTokens: readTokenCount(model, "loaded_context_length")}, document.Get("data.0.max_context_length").Exists()
}

// findModelEntry returns the entry for name. A variant such as OpenRouter's "model:nitro" falls
// back to its base model.
func findModelEntry(entries []gjson.Result, name string) gjson.Result {
	baseName, _, _ := strings.Cut(name, ":")
	for _, id := range []string{name, baseName} {
		if index := slices.IndexFunc(entries, func(entry gjson.Result) bool { return entry.Get("id").Str == id }); index >= 0 {
			return entries[index]
		}
	}
	return gjson.Result{}
}

func (c Client) fetchMetadata(ctx context.Context, address string) (gjson.Result, *Error) {
	ctx, cancel := context.WithTimeout(ctx, metadataTimeout)
	defer cancel()
	return c.requestJSON(ctx, http.MethodGet, address, nil)
}

// buildNativeURL returns the URL of path in a server's own API. It keeps a reverse proxy's path prefix.
func (c Client) buildNativeURL(path string) string {
	return strings.TrimSuffix(c.getBaseURL(), "/v1") + path
}

// isLocalNetworkURL reports whether address probably names a self-hosted server: it uses plain
// HTTP, an IP address, or a host name that is not public.
func isLocalNetworkURL(address string) bool {
	parsedURL, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := strings.ToLower(parsedURL.Hostname())
	if _, err := netip.ParseAddr(host); err == nil || parsedURL.Scheme == "http" {
		return true
	}
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(host, suffix) }
	return !strings.Contains(host, ".") || slices.ContainsFunc([]string{".local", ".lan", ".internal", ".home.arpa", ".ts.net"}, hasSuffix)
}
