package openclaw

import (
	"strings"
	"testing"
)

func TestConvertAgents_MapsBuiltInProviders(t *testing.T) {
	const variables = "MINIMAX_API_KEY=k-minimax\nZAI_API_KEY=k-zai\nQWEN_API_KEY=k-qwen\nDASHSCOPE_API_KEY=k-dashscope\nGEMINI_API_KEY=k-gemini\n"
	for _, test := range []struct{ providerID, providerConfig, expectedURL, expectedKey string }{
		{"minimax", `{}`, "https://api.minimax.io/v1", "k-minimax"},
		{"minimax", `{baseUrl: 'https://api.minimax.io/anthropic', api: 'anthropic-messages'}`, "https://api.minimax.io/v1", "k-minimax"},
		{"minimax", `{baseUrl: 'https://api.minimaxi.com/anthropic', api: 'anthropic-messages'}`, "https://api.minimaxi.com/v1", "k-minimax"},
		{"minimax-cn", `{baseUrl: 'https://api.minimaxi.com/anthropic', api: 'anthropic-messages', apiKey: 'k'}`, "https://api.minimaxi.com/v1", "k"},
		{"minimax", `{baseUrl: 'https://relay.example/anthropic', api: 'anthropic-messages'}`, "", ""},
		{"zai", `{}`, "https://api.z.ai/api/paas/v4", "k-zai"},
		{"zai", `{baseUrl: 'https://open.bigmodel.cn/api/coding/paas/v4'}`, "https://open.bigmodel.cn/api/coding/paas/v4", "k-zai"},
		{"zai", `{baseUrl: 'http://api.z.ai/api/paas/v4'}`, "http://api.z.ai/api/paas/v4", ""},
		{"zai", `{baseUrl: 'https://api.deepseek.com/v1'}`, "https://api.deepseek.com/v1", ""},
		{"qwen", `{}`, "https://coding-intl.dashscope.aliyuncs.com/v1", "k-qwen"},
		{"modelstudio", `{baseUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1'}`, "https://dashscope.aliyuncs.com/compatible-mode/v1", "k-qwen"},
		{"google", `{}`, "https://generativelanguage.googleapis.com/v1beta/openai", "k-gemini"},
		{"ollama", `{}`, "http://localhost:11434/v1", ""},
	} {
		config := `{agents: {defaults: {model: '` + test.providerID + `/m'}}, models: {providers: {'` + test.providerID + `': ` + test.providerConfig + `}}}`
		agents, _, err := convertTestInstallation(t, config, ".env", variables)
		if err != nil {
			t.Fatal(err)
		}
		actualURL, _ := agents[0].Settings["model.base_url"].(string)
		if actualURL != test.expectedURL || agents[0].APIKey != test.expectedKey {
			t.Errorf("%+v: actual URL %q and key %q", test, actualURL, agents[0].APIKey)
		}
	}
}

func TestConvertAgents_PrefersActiveContextLimit(t *testing.T) {
	for _, test := range []struct {
		modelFields, defaultParams string
		expectedTokens             int
		expectsOllamaNote          bool
	}{
		{`contextTokens: 32768, params: {num_ctx: 16384}`, `num_ctx: 8192`, 16384, true},
		{`contextTokens: 32768`, `num_ctx: 8192`, 8192, true},
		{`contextTokens: 32768`, ``, 32768, true},
		{`contextTokens: 32768, params: {num_ctx: 'auto'}`, `num_ctx: -1`, 32768, true},
		{``, ``, 262144, false},
	} {
		agents, _, err := convertTestInstallation(t, `{
			agents: {defaults: {model: 'ollama/m', models: {'ollama/m': {params: {`+test.defaultParams+`}}}}},
			models: {providers: {ollama: {models: [{id: 'm', contextWindow: 262144, `+test.modelFields+`}]}}}}`)
		if err != nil {
			t.Fatal(err)
		}
		actualTokens := agents[0].Settings["model.context_tokens"]
		hasOllamaNote := strings.Contains(strings.Join(agents[0].Notes, "\n"), "OLLAMA_CONTEXT_LENGTH")
		if actualTokens != test.expectedTokens || hasOllamaNote != test.expectsOllamaNote {
			t.Errorf("%+v: actual %v, with notes %q", test, actualTokens, agents[0].Notes)
		}
	}
}
