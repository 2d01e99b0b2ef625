package llm

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Provider describes a model server and every way in which it differs from the default behavior.
// The zero value describes an unknown OpenAI-compatible server.
type Provider struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	NameZh       string `json:"name_zh"`
	BaseURL      string `json:"base_url"`
	ExampleModel string `json:"example_model"`
	// KeyVariable is the environment variable that conventionally holds the provider's key.
	KeyVariable string `json:"key_variable"`
	// BalancePath is the path, from the origin, of the provider's balance endpoint.
	BalancePath string `json:"-"`

	// isPreset is true if the settings offer the provider.
	isPreset bool
	// domains identify a hosted provider, with their subdomains. A provider with none is self-hosted.
	domains []string
	// modelOwner is the owned_by value in a self-hosted server's model list.
	modelOwner string

	// api is the API that model.api=auto selects. The default is APIChat.
	api API
	// outputFormat is the strongest format that the server honors. The default is FormatJSONSchema.
	outputFormat OutputFormat
	// hasFormatWithTools is true if the model can still call tools under an output format. Servers
	// that decode with a grammar (llama.cpp, Ollama, vLLM) cannot, and Gemini rejects the request.
	hasFormatWithTools bool
	// maxTokensParameter names the output limit in Chat Completions. The default is max_tokens.
	maxTokensParameter string
	// requiresReasoningContent is true if every assistant message must have reasoning_content.
	requiresReasoningContent bool
	// unsignedCallExtra is the extra_content for a tool call that another model made.
	unsignedCallExtra string

	// hasPromptCacheKey enables OpenAI's prompt_cache_key and prompt_cache_breakpoint.
	hasPromptCacheKey bool
	// cacheControlModelPrefix selects the models that cache only up to a cache_control marker.
	// Providers with neither setting cache prefixes automatically or not at all.
	cacheControlModelPrefix string

	// keyHeader and nativeHeaders authenticate GET requests, if a bearer token does not.
	keyHeader     string
	nativeHeaders map[string]string
	// modelIDPrefix is removed from the IDs in the model list.
	modelIDPrefix string
	// isQuotaErrorTransient is true if insufficient_quota denotes a per-minute limit.
	isQuotaErrorTransient bool
	// statusByErrorCode maps the error codes that arrive with HTTP 200 to HTTP statuses.
	statusByErrorCode map[string]int

	// listsContextSize is true for a hosted provider whose model list has the context size.
	listsContextSize bool
	// queryModel reads the model's properties from a self-hosted server's own API.
	queryModel modelQuery
	// contextAdvice and contextAdviceZh say how to increase the context size.
	contextAdvice, contextAdviceZh string
}

// listProviders returns the table of providers. No other code depends on a provider's identity.
func listProviders() []Provider {
	return []Provider{
		{
			ID: "openai", Name: "OpenAI", NameZh: "OpenAI", isPreset: true,
			BaseURL: "https://api.openai.com/v1", ExampleModel: "gpt-6-luna", KeyVariable: "OPENAI_API_KEY",
			domains: []string{"api.openai.com"},
			// GPT-5.6 and later accept tools with reasoning only in the Responses API.
			api: APIResponses, hasFormatWithTools: true, maxTokensParameter: maxCompletionTokensParameter,
			hasPromptCacheKey: true,
		},
		{
			ID: "anthropic", Name: "Anthropic", NameZh: "Anthropic", isPreset: true,
			BaseURL: "https://api.anthropic.com/v1", ExampleModel: "claude-sonnet-4-6", KeyVariable: "ANTHROPIC_API_KEY",
			domains: []string{"api.anthropic.com"},
			// The compatibility endpoint ignores response_format and has no prompt cache.
			outputFormat: FormatText,
			keyHeader:    "X-Api-Key", nativeHeaders: map[string]string{"Anthropic-Version": "2023-06-01"},
		},
		{
			ID: "gemini", Name: "Gemini", NameZh: "Gemini", isPreset: true,
			BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", ExampleModel: "gemini-flash-latest", KeyVariable: "GEMINI_API_KEY",
			domains:           []string{"generativelanguage.googleapis.com"},
			unsignedCallExtra: `{"google":{"thought_signature":"skip_thought_signature_validator"}}`,
			modelIDPrefix:     "models/",
		},
		{
			ID: "deepseek", Name: "DeepSeek", NameZh: "DeepSeek", isPreset: true,
			BaseURL: "https://api.deepseek.com/v1", ExampleModel: "deepseek-v4-pro", KeyVariable: "DEEPSEEK_API_KEY",
			BalancePath: "/user/balance", domains: []string{"api.deepseek.com"},
			outputFormat: FormatJSONObject, requiresReasoningContent: true,
		},
		{
			ID: "qwen", Name: "Qwen", NameZh: "通义千问", isPreset: true,
			BaseURL: "https://dashscope.aliyuncs.com/compatible-mode/v1", ExampleModel: "qwen-plus", KeyVariable: "DASHSCOPE_API_KEY",
			domains:               []string{"dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com", "dashscope-us.aliyuncs.com"},
			isQuotaErrorTransient: true,
		},
		{
			ID: "moonshot", Name: "Moonshot", NameZh: "月之暗面 Kimi", isPreset: true,
			BaseURL: "https://api.moonshot.cn/v1", ExampleModel: "kimi-k2.6", KeyVariable: "MOONSHOT_API_KEY",
			domains: []string{"api.moonshot.cn", "api.moonshot.ai"},
		},
		{
			ID: "zhipu", Name: "Zhipu", NameZh: "智谱 GLM", isPreset: true,
			BaseURL: "https://open.bigmodel.cn/api/paas/v4", ExampleModel: "glm-5.3", KeyVariable: "ZHIPUAI_API_KEY",
			domains: []string{"open.bigmodel.cn"}, outputFormat: FormatJSONObject,
		},
		{
			ID: "minimax", Name: "MiniMax", NameZh: "MiniMax", isPreset: true,
			BaseURL: "https://api.minimax.io/v1", ExampleModel: "MiniMax-M2.7", KeyVariable: "MINIMAX_API_KEY",
			domains: []string{"api.minimax.io", "api.minimaxi.com"},
			statusByErrorCode: map[string]int{
				"1002": http.StatusTooManyRequests, "1004": http.StatusUnauthorized, "2049": http.StatusUnauthorized,
				"1008": http.StatusPaymentRequired, "1026": http.StatusBadRequest, "1027": http.StatusBadRequest,
				"2013": http.StatusBadRequest,
			},
		},
		{
			ID: "openrouter", Name: "OpenRouter", NameZh: "OpenRouter", isPreset: true,
			BaseURL: "https://openrouter.ai/api/v1", ExampleModel: "moonshotai/kimi-k2.6", KeyVariable: "OPENROUTER_API_KEY",
			BalancePath: "/api/v1/key", domains: []string{"openrouter.ai"},
			cacheControlModelPrefix: "anthropic/", listsContextSize: true,
		},
		{
			ID: "ollama", Name: "Ollama", NameZh: "Ollama", isPreset: true,
			BaseURL: "http://localhost:11434/v1", ExampleModel: "qwen3:8b",
			modelOwner: "library", queryModel: queryOllamaModel,
			contextAdvice:   "set OLLAMA_CONTEXT_LENGTH=16384 or more and restart Ollama",
			contextAdviceZh: "请设置 OLLAMA_CONTEXT_LENGTH=16384 或更大的值，然后重启 Ollama",
		},
		{
			ID: "lmstudio", Name: "LM Studio", NameZh: "LM Studio", isPreset: true,
			BaseURL: "http://localhost:1234/v1", ExampleModel: "qwen/qwen3-8b",
			modelOwner: "organization_owner", queryModel: queryLMStudioModel,
			contextAdvice:   "reload the model in LM Studio with a context length of 16384 or more",
			contextAdviceZh: "请在 LM Studio 中以 16384 或更大的上下文长度重新加载模型",
		},
		{
			ID: "llamacpp", Name: "llama.cpp", NameZh: "llama.cpp", isPreset: true,
			// A server with one model accepts any name.
			BaseURL: "http://localhost:8080/v1", ExampleModel: "default",
			modelOwner: "llamacpp", queryModel: queryLlamaCppModel,
			contextAdvice:   "start llama-server with --ctx-size 16384 or more for each slot",
			contextAdviceZh: "请用 --ctx-size 启动 llama-server，使每个槽位有 16384 或更多 token",
		},
		{
			ID: "vllm", Name: "vLLM", NameZh: "vLLM", BaseURL: "http://localhost:8000/v1", modelOwner: "vllm",
			contextAdvice:   "start vLLM with --max-model-len 16384 or more",
			contextAdviceZh: "请用 --max-model-len 16384 或更大的值启动 vLLM",
		},
		{
			ID: "zai", Name: "Z.AI", NameZh: "Z.AI", BaseURL: "https://api.z.ai/api/paas/v4", KeyVariable: "ZAI_API_KEY",
			domains: []string{"api.z.ai"}, outputFormat: FormatJSONObject,
		},
		{
			ID: "groq", Name: "Groq", NameZh: "Groq", BaseURL: "https://api.groq.com/openai/v1", KeyVariable: "GROQ_API_KEY",
			domains: []string{"api.groq.com"},
		},
		{
			ID: "mistral", Name: "Mistral", NameZh: "Mistral", BaseURL: "https://api.mistral.ai/v1", KeyVariable: "MISTRAL_API_KEY",
			domains: []string{"api.mistral.ai"},
		},
		{
			ID: "xai", Name: "xAI", NameZh: "xAI", BaseURL: "https://api.x.ai/v1", KeyVariable: "XAI_API_KEY",
			domains: []string{"api.x.ai"},
		},
	}
}

// ListPresets returns the providers that the settings offer, in display order.
func ListPresets() []Provider {
	return slices.DeleteFunc(listProviders(), func(provider Provider) bool { return !provider.isPreset })
}

// FindProviderByID returns the provider whose ID is id.
func FindProviderByID(id string) (Provider, bool) {
	provider := findFirstProvider(func(provider Provider) bool { return provider.ID == id })
	return provider, provider.ID != ""
}

// FindProvider returns the hosted provider that serves baseURL, or the zero Provider. A self-hosted
// server cannot be identified from its address; Client.DiscoverContextWindow identifies it.
func FindProvider(baseURL string) Provider {
	parsedURL, err := url.Parse(baseURL)
	if err != nil {
		return Provider{}
	}
	host := "." + strings.ToLower(parsedURL.Hostname())
	matchesHost := func(domain string) bool { return strings.HasSuffix(host, "."+domain) }
	return findFirstProvider(func(provider Provider) bool { return slices.ContainsFunc(provider.domains, matchesHost) })
}

func findFirstProvider(matches func(Provider) bool) Provider {
	for _, provider := range listProviders() {
		if matches(provider) {
			return provider
		}
	}
	return Provider{}
}

// isHosted reports whether p is a known hosted service. Such a service rejects an oversized prompt.
func (p Provider) isHosted() bool { return len(p.domains) > 0 }
