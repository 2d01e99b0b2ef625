package openclaw

import (
	"cmp"
	"slices"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/textmatch"
	"systole/backend/integration/llm"
)

type providerConfig struct {
	BaseURL string
	API     string
	// APIKey is a literal key, a variable name, or a secret reference object.
	APIKey any
	Models []modelConfig
}

func (p providerConfig) findModel(id string) (modelConfig, bool) {
	index := slices.IndexFunc(p.Models, func(model modelConfig) bool { return model.ID == id })
	if index < 0 {
		return modelConfig{}, false
	}
	return p.Models[index], true
}

// builtInProvider is a provider that needs no entry in OpenClaw's config.
type builtInProvider struct {
	// llmID is the provider's ID in the llm package.
	llmID string
	// regionalLLMID is the llm package's ID for the same service in another region, if that differs.
	regionalLLMID string
	// baseURL is OpenClaw's default OpenAI-compatible endpoint.
	baseURL string
	// keyVariables are the environment variables that OpenClaw reads the key from, by priority.
	keyVariables []string
}

// findBuiltInProvider returns the llm package's provider for an OpenClaw provider ID, with OpenClaw's
// differences applied. It returns the zero value for an unknown ID.
func findBuiltInProvider(id string) builtInProvider {
	builtIn := builtInProvider{llmID: id}
	switch id {
	case "google":
		builtIn.llmID = "gemini"
	case "zai":
		builtIn.regionalLLMID = "zhipu"
	case "openai", "anthropic", "openrouter", "deepseek", "groq", "mistral", "xai", "minimax", "ollama":
		// The ID, endpoint and variable are the same in OpenClaw.
	case "qwen", "modelstudio":
		builtIn.llmID = "qwen"
		builtIn.baseURL = "https://coding-intl.dashscope.aliyuncs.com/v1" // The global Coding Plan endpoint.
		builtIn.keyVariables = []string{"QWEN_API_KEY", "MODELSTUDIO_API_KEY"}
	default:
		return builtInProvider{}
	}
	provider, ok := llm.FindProviderByID(builtIn.llmID)
	if !ok {
		return builtInProvider{}
	}
	builtIn.baseURL = cmp.Or(builtIn.baseURL, provider.BaseURL)
	if provider.KeyVariable != "" {
		builtIn.keyVariables = append(builtIn.keyVariables, provider.KeyVariable)
	}
	return builtIn
}

// ownsEndpoint reports whether baseURL is an HTTPS endpoint of this provider, in any region.
func (p builtInProvider) ownsEndpoint(baseURL string) bool {
	ownerID := llm.FindProvider(baseURL).ID
	if ownerID == "" || !strings.HasPrefix(baseURL, "https://") {
		return false
	}
	return ownerID == p.llmID || ownerID == p.regionalLLMID
}

// resolveBaseURL returns the provider's OpenAI-compatible endpoint, or "" if none is known.
func (in *Installation) resolveBaseURL(providerID string, provider providerConfig) string {
	defaultURL := findBuiltInProvider(providerID).baseURL
	configuredURL := strings.TrimRight(in.expandVariables(provider.BaseURL), "/")
	if configuredURL == "" {
		return defaultURL
	}
	switch provider.resolveAPI(providerID) {
	case "ollama":
		return strings.TrimSuffix(configuredURL, "/v1") + "/v1"
	case "openai-completions", "openai-responses":
		return configuredURL
	}
	if isSameOrigin(configuredURL, defaultURL) {
		return defaultURL
	}
	// MiniMax serves the OpenAI protocol on each regional host that serves the Anthropic protocol.
	if llm.FindProvider(configuredURL).ID == "minimax" {
		return heartbeat.ExtractOrigin(configuredURL) + "/v1"
	}
	return ""
}

// resolveAPI returns the configured protocol, or else the default for providerID.
func (p providerConfig) resolveAPI(providerID string) string {
	if p.API != "" {
		return p.API
	}
	switch providerID {
	case "ollama":
		return "ollama"
	case "anthropic":
		return "anthropic-messages"
	case "google":
		return "google-generative-ai"
	}
	return "openai-completions"
}

func isSameOrigin(firstURL, secondURL string) bool {
	return heartbeat.ExtractOrigin(firstURL) == heartbeat.ExtractOrigin(secondURL)
}

// keyVariableRegexp captures the name in ${NAME} (group 1), or in a bare NAME_KEY or NAME_TOKEN (group 2).
var keyVariableRegexp = textmatch.CompileLazily(`^\$\{([A-Z_][A-Z0-9_]{0,63})\}$|^\$?([A-Z][A-Z0-9_]{0,56}_(?:KEY|TOKEN))$`)

// convertAPIKey finds the key for baseURL in the config or .env, or else the variable that contains
// it. It does not open OpenClaw's credential store.
func (in *Installation) convertAPIKey(agent *Agent, providerID string, provider providerConfig, baseURL string) {
	configuredKey, _ := provider.APIKey.(string)
	if reference, ok := provider.APIKey.(map[string]any); ok && reference["source"] == "env" {
		name, _ := reference["id"].(string)
		configuredKey = "${" + name + "}"
	}
	if match := keyVariableRegexp().FindStringSubmatch(strings.TrimSpace(configuredKey)); match != nil {
		in.applyKeyVariable(agent, cmp.Or(match[1], match[2]))
		return
	}
	if key := in.expandVariables(configuredKey); configuredKey != "" && !hasVariableReference(key) {
		agent.APIKey = key
		return
	}
	// A built-in provider's key must not be sent to another server that is configured under its ID.
	builtIn := findBuiltInProvider(providerID)
	if !builtIn.ownsEndpoint(baseURL) {
		return
	}
	if index := slices.IndexFunc(builtIn.keyVariables, in.isVariableSet); index >= 0 {
		in.applyKeyVariable(agent, builtIn.keyVariables[index])
	}
}

func (in *Installation) isVariableSet(name string) bool {
	return in.storedVariables[name] != "" || in.getenv(name) != ""
}

// applyKeyVariable uses the variable's value from OpenClaw's files, or else makes the agent read it
// from the environment.
func (in *Installation) applyKeyVariable(agent *Agent, name string) {
	agent.APIKey = in.storedVariables[name]
	if agent.APIKey == "" {
		agent.Settings["model.api_key_env"] = name
	}
}
