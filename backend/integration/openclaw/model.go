package openclaw

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
)

type modelConfig struct {
	ID string
	// ContextWindow is the model's native context size, and ContextTokens is the limit that OpenClaw uses.
	ContextWindow, ContextTokens float64
	Params                       modelParams
}

// modelOptions is an entry of agents.defaults.models.
type modelOptions struct {
	Alias  string
	Params modelParams
}

// modelParams are free-form request parameters, so a value of an unexpected type is not an error.
type modelParams map[string]any

// getContextTokens returns Ollama's num_ctx parameter, or 0.
func (p modelParams) getContextTokens() float64 {
	tokenCount, _ := p["num_ctx"].(float64)
	return tokenCount
}

// selectContextTokens returns the first of candidates that is at least the minimum context size,
// clamped to the maximum, or 0.
func selectContextTokens(candidates ...float64) int {
	for _, tokenCount := range candidates {
		if tokenCount >= heartbeat.MinContextTokens {
			return int(min(tokenCount, heartbeat.MaxContextTokens))
		}
	}
	return 0
}

// convertModel sets the heartbeat's model, or else the agent's. If that model cannot be used, it adds
// a note and never substitutes another model.
func (in *Installation) convertModel(agent *Agent, source agentConfig) {
	const (
		advice   = " Set one with `systole config set model.base_url=URL model.name=NAME`."
		adviceZh = "请用 `systole config set model.base_url=地址 model.name=名称` 设置。"
	)
	reference := in.selectModelReference(source)
	if reference == "" {
		agent.addNote("The config names no model."+advice, "配置中没有指定模型。"+adviceZh)
		return
	}
	providers := in.loadProviders(agent.ID)
	providerID, modelID := in.resolveModelReference(reference, providers)
	provider := providers[providerID]
	baseURL := in.resolveBaseURL(providerID, provider)
	settings := heartbeat.Patch{"model.base_url": baseURL, "model.name": modelID}
	model, _ := provider.findModel(modelID)
	options := in.config.Agents.Defaults.Models[providerID+"/"+modelID]
	configuredLimit := selectContextTokens(model.Params.getContextTokens(), options.Params.getContextTokens(), model.ContextTokens)
	if contextTokens := cmp.Or(configuredLimit, selectContextTokens(model.ContextWindow)); contextTokens > 0 {
		settings["model.context_tokens"] = contextTokens
	}
	patched, err := heartbeat.Config{}.ApplyPatch(settings)
	if err != nil || !patched.Model.IsConfigured() || hasVariableReference(baseURL+modelID) {
		agent.addNote("No OpenAI-compatible address is known for %s, so no model is set."+advice,
			"不知道 %s 的 OpenAI 兼容地址，因此未设置模型。"+adviceZh, textutil.Truncate(reference, maxQuotedNameLength))
		return
	}
	maps.Copy(agent.Settings, settings)
	in.convertAPIKey(agent, providerID, provider, baseURL)
	isOllama := providerID == "ollama" || provider.API == "ollama"
	if isOllama && configuredLimit > 0 {
		agent.addNote("Ollama's OpenAI-compatible API cannot set the context size per request. Start Ollama with OLLAMA_CONTEXT_LENGTH=%d to keep the size that OpenClaw uses.",
			"Ollama 的 OpenAI 兼容接口无法按请求设置上下文大小。请用 OLLAMA_CONTEXT_LENGTH=%d 启动 Ollama，以保持 OpenClaw 使用的大小。", configuredLimit)
	}
}

func (in *Installation) selectModelReference(source agentConfig) string {
	defaults := in.config.Agents.Defaults
	return in.expandVariables(cmp.Or(
		source.getHeartbeat().Model, defaults.getHeartbeat().Model,
		source.getPrimaryModel(), defaults.getPrimaryModel()))
}

func (c agentConfig) getPrimaryModel() string {
	model := c.Model
	if object, ok := model.(map[string]any); ok {
		model = object["primary"]
	}
	reference, _ := model.(string)
	return reference
}

// loadProviders returns the providers by lower-case ID. The config overrides the agent's models.json.
func (in *Installation) loadProviders(agentID string) map[string]providerConfig {
	var cache struct{ Providers map[string]providerConfig }
	// models.json is only a cache, so it may be missing or invalid.
	_ = decodeConfigFile(filepath.Join(in.StateDir, "agents", agentID, "agent", "models.json"), &cache)
	providers := map[string]providerConfig{}
	for _, layer := range []map[string]providerConfig{cache.Providers, in.config.Models.Providers} {
		for id, provider := range layer {
			providers[strings.ToLower(id)] = provider
		}
	}
	return providers
}

// authProfileRegexp matches an auth profile suffix, such as @openai:work, but not a version, such as
// @20251001 or @q8_0.
var authProfileRegexp = textmatch.CompileLazily(`(.)@(?:[a-zA-Z-]+|[\w-]+:[^/]+)$`)

// resolveModelReference parses reference, which is "provider/model", an alias, or a model ID that
// exactly one provider lists. providerID is "" if it cannot be determined.
func (in *Installation) resolveModelReference(reference string, providers map[string]providerConfig) (providerID, modelID string) {
	optionsByReference := in.config.Agents.Defaults.Models
	for _, fullReference := range slices.Sorted(maps.Keys(optionsByReference)) {
		if reference != "" && strings.EqualFold(optionsByReference[fullReference].Alias, reference) {
			reference = fullReference
		}
	}
	if providerID, modelID, ok := strings.Cut(reference, "/"); ok {
		return strings.ToLower(providerID), authProfileRegexp().ReplaceAllString(modelID, "$1")
	}
	var candidateIDs []string
	for id, provider := range providers {
		if _, ok := provider.findModel(reference); ok {
			candidateIDs = append(candidateIDs, id)
		}
	}
	if len(candidateIDs) != 1 {
		return "", reference
	}
	return candidateIDs[0], reference
}
