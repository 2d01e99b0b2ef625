package llm

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tiktoken-go/tokenizer"

	"systole/backend/integration/llm/llmtest"
)

const (
	proseLine   = "The nightly backup finished and every volume was checked without any error.\n"
	chineseLine = "昨晚的备份已经完成，所有数据卷都检查过了，没有发现任何错误。\n"
	logLine     = "2027-01-08T09:15:02Z INFO worker[4412] GET /api/v2/items/88213 status=200 took=13ms\n"
)

// newSizedRequest returns a request of prose whose estimate is about tokens.
func newSizedRequest(tokens int) Request {
	return NewRequest("Instructions.", strings.Repeat(proseLine, tokens/EstimateTokens(proseLine)))
}

func TestDiscovery_ReadsEachServersSize(t *testing.T) {
	const lmStudioList = `{"data":[{"id":"scripted","owned_by":"organization_owner"}]}`
	for _, test := range []struct {
		name, provider string
		documents      map[string]string
		expected       int
	}{
		{"Ollama without a model list", "ollama", map[string]string{"/api/ps": `{"models":[{"name":"other:8b","context_length":512},{"name":"scripted:latest","context_length":4096}]}`}, 4096},
		{"llama.cpp", "llamacpp", map[string]string{"/props": `{"default_generation_settings":{"n_ctx":4096}}`}, 4096},
		{"LM Studio", "lmstudio", map[string]string{"/v1/models": lmStudioList,
			"/api/v1/models": `{"models":[{"key":"scripted","max_context_length":262144,"loaded_instances":[{"config":{"context_length":4096}}]}]}`}, 4096},
		{"LM Studio v0", "lmstudio", map[string]string{"/v1/models": lmStudioList,
			"/api/v0/models": `{"data":[{"id":"scripted","max_context_length":131072,"loaded_context_length":4096}]}`}, 4096},
		{"LM Studio not loaded", "lmstudio", map[string]string{"/v1/models": lmStudioList,
			"/api/v1/models": `{"models":[{"key":"scripted","max_context_length":262144,"loaded_instances":[]}]}`}, 0},
		{"vLLM", "vllm", map[string]string{"/v1/models": `{"data":[{"id":"scripted","owned_by":"vllm","max_model_len":4096}]}`}, 4096},
		{"OpenRouter", "openrouter", map[string]string{"/api/v1/models": `{"data":[{"id":"scripted","context_length":8192,"top_provider":{"context_length":4096}}]}`}, 4096},
		{"unknown", unknownProvider, nil, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t, test.provider)
			for path, document := range test.documents {
				env.server.SetDocument(path, document)
			}
			assertEqual(t, "tokens", env.client.DiscoverContextWindow(t.Context()).Tokens, test.expected)
			assertEqual(t, "provider", env.stored.Provider, test.provider)
			env.assertRequestCount(0)
		})
	}
}

func TestDiscovery_LoadsOllamaModelAndFollowsARestart(t *testing.T) {
	env := newTestEnv(t, "ollama")
	env.client.Model.ContextTokens = 16000
	env.server.EmulateOllama(4096)
	expected := ContextWindow{Tokens: 4096, Source: ContextFromServer, ServerTokens: 4096}
	assertEqual(t, "window", env.client.DiscoverContextWindow(t.Context()), expected)
	env.reloadCapabilities()
	assertEqual(t, "cached window", env.client.DiscoverContextWindow(t.Context()), expected)
	assertEqual(t, "paths", env.server.ListMetadataPaths(), []string{"/v1/models", "/api/ps", "/api/generate", "/api/ps"})

	env.server.EmulateOllama(32768)
	env.stored.ContextQueriedAt = time.Now().Add(-selfHostedDiscoveryTTL).Unix()
	env.reloadCapabilities()
	assertEqual(t, "window after a restart", env.client.DiscoverContextWindow(t.Context()), ContextWindow{Tokens: 16000, Source: ContextFromSetting, ServerTokens: 32768})
}

func TestDiscovery_SendsNoUnneededRequests(t *testing.T) {
	for _, provider := range listProviders() {
		if provider.isHosted() && !provider.listsContextSize {
			env := newTestEnv(t, provider.ID)
			env.client.DiscoverContextWindow(t.Context())
			env.server.SetReply(llmtest.Reply{Text: "OK", PromptTokens: 4096})
			env.requireReply(newSizedRequest(9000))
			assertEqual(t, provider.ID+" metadata requests", env.server.ListMetadataPaths(), nil)
		}
	}
	env := newTestEnv(t, unknownProvider)
	env.client.Model.BaseURL = "https://gateway.example.test/v1"
	env.server.SetReply(llmtest.Reply{Text: "OK", PromptTokens: 100})
	env.client.DiscoverContextWindow(t.Context())
	env.requireReply(newSizedRequest(9000))
	assertEqual(t, "gateway metadata requests", env.server.ListMetadataPaths(), []string{"/v1/models"})
}

func TestOllama_SilentTruncationDiscardsTheReply(t *testing.T) {
	runInBothModes(t, newSizedRequest(8000), func(t *testing.T, request Request) {
		env := newTestEnv(t, "ollama")
		env.server.EmulateOllama(4096)
		reply, err := env.client.Complete(t.Context(), request)
		assertEqual(t, "error", err, error(&Error{Kind: ContextOverflow, Cause: CauseSilentTruncation, ContextTokens: 4096, Provider: "ollama"}))
		assertContains(t, fmt.Sprint(err), "OLLAMA_CONTEXT_LENGTH")
		assertEqual(t, "text and input tokens", []any{reply.Text, reply.Usage.InputTokens}, []any{"", 4096})

		window := env.client.GetContextWindow()
		assertEqual(t, "fits", window.CanFit(request, 500), false)
		env.requireReply(newSizedRequest(window.ComputeInputLimit(500)))

		// The size is now known, so an oversized request is not sent until the server's size changes.
		_ = env.requireError(request, ContextOverflow)
		env.assertRequestCount(2)
		env.server.EmulateOllama(16384)
		env.requireReply(request)
	})
}

func TestLlamaCpp_OverflowHasTheSize(t *testing.T) {
	env := newTestEnv(t, "llamacpp")
	env.server.EmulateLlamaCpp(4096)
	env.client.DiscoverContextWindow(t.Context())
	assertEqual(t, "limit", env.requireError(newSizedRequest(5000), ContextOverflow).ContextTokens, 4096)
	assertEqual(t, "source", env.stored.ContextSource, ContextFromServer)
	env.assertRequestCount(1)
}

func TestLlamaCpp_TemplateWithoutToolsIsVisible(t *testing.T) {
	env := newTestEnv(t, "llamacpp")
	env.server.SetDocument("/props", `{"default_generation_settings":{"n_ctx":4096},"chat_template_caps":{"supports_tools":false}}`)
	env.client.DiscoverContextWindow(t.Context())
	assertEqual(t, "tools dropped", env.requireReply(newToolRequest()).ToolsDropped, true)
	assertEqual(t, "capability", env.client.GetCapabilities().ToolsUnsupported, true)
}

func TestTruncation_IsDetectedWithoutFalsePositives(t *testing.T) {
	toolRound := appendToolRound(newSizedRequest(4500), Message{Role: Assistant, ToolCalls: []ToolCall{{"a", "read_file", "{}"}}})
	for _, test := range []struct {
		name string
		// ollamaTokens is 0 for a server that reports no context size.
		ollamaTokens int
		request      Request
		usage        string
		// expectedLimit is 0 if the reply is valid.
		expectedLimit int
	}{
		{"cut to the context", 4096, newSizedRequest(3000), `"prompt_tokens":4096`, 4096},
		{"cut to half", 4096, newSizedRequest(3500), `"prompt_tokens":2050`, 4096},
		{"cut to half of an odd size", 10000, newSizedRequest(11000), `"prompt_tokens":5002`, 10000},
		{"user message dropped", 4096, toolRound, `"prompt_tokens":23`, 4096},
		{"shifted during generation", 4096, newSizedRequest(3000), `"prompt_tokens":3000,"completion_tokens":1500`, 4096},
		{"cut behind a gateway", 0, newSizedRequest(9000), `"prompt_tokens":4096`, 4096},
		{"log cut behind a gateway", 0, NewRequest("", strings.Repeat(logLine, 220)), `"prompt_tokens":4096`, 4096},
		{"fits", 4096, newSizedRequest(3900), `"prompt_tokens":3100,"completion_tokens":100`, 0},
		{"half by coincidence", 4096, newSizedRequest(2200), `"prompt_tokens":2050`, 0},
		{"round by coincidence", 0, newSizedRequest(5000), `"prompt_tokens":4096`, 0},
		{"efficient tokenizer", 4096, NewRequest("", strings.Repeat(chineseLine, 160)), `"prompt_tokens":2400`, 0},
		{"long runs of one character", 4096, NewRequest("", strings.Repeat("=", 20000)), `"prompt_tokens":330`, 0},
		{"cached tokens reported separately", 0, newSizedRequest(9000), `"prompt_tokens":4096,"cache_read_input_tokens":4000`, 0},
		{"cached tokens omitted", 0, newSizedRequest(9000), `"prompt_tokens":1311`, 0},
		{"zero usage", 4096, newSizedRequest(4000), `"prompt_tokens":0`, 0},
		{"constant 1", 0, newSizedRequest(9000), `"prompt_tokens":1`, 0},
		{"constant 100", 4096, newSizedRequest(4000), `"prompt_tokens":100`, 0},
		{"constant 1000", 0, newSizedRequest(9000), `"prompt_tokens":1000`, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t, unknownProvider)
			if test.ollamaTokens > 0 {
				env.server.EmulateOllama(test.ollamaTokens)
			}
			env.client.DiscoverContextWindow(t.Context())
			env.server.SetReply(llmtest.Reply{Body: `{"choices":[{"message":{"content":"OK"},"finish_reason":"stop"}],"usage":{` + test.usage + `}}`})
			if test.expectedLimit == 0 {
				env.requireReply(test.request)
				return
			}
			err := env.requireError(test.request, ContextOverflow)
			assertEqual(t, "cause and limit", []any{err.Cause, err.ContextTokens}, []any{CauseSilentTruncation, test.expectedLimit})
		})
	}
}

func TestContextWindow_LearnsTheTokenRatio(t *testing.T) {
	env := newTestEnv(t, "qwen")
	env.client.Model.ContextTokens = 11000
	assertEqual(t, "initial limit", env.client.GetContextWindow().ComputeInputLimit(1000), 9000)
	request := newSizedRequest(2000)
	for _, step := range []struct{ reportedPercent, expectedLimit int }{{148, 6000}, {900, 6000}, {90, 6428}} {
		env.server.SetReply(llmtest.Reply{Text: "OK", PromptTokens: request.EstimateTokens() * step.reportedPercent / 100})
		env.requireReply(request)
		assertEqual(t, "limit", env.client.GetContextWindow().ComputeInputLimit(1000), step.expectedLimit)
	}
}

func TestCountMinimumTokens_IsBelowARealTokenizer(t *testing.T) {
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{proseLine, chineseLine, logLine, "a ", "it's don't we'll ", "1234567890", "====    ", "Резервное копирование завершено. ", "バックアップが完了しました。", testSchema} {
		text := strings.Repeat(line, 20)
		actual, _ := codec.Count(text)
		if minimum := countMinimumTextTokens(text); minimum > actual {
			t.Errorf("minimum for %q = %d; the tokenizer counts %d", line, minimum, actual)
		}
	}
}
