package llm

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"systole/backend/base/locale"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/platform/proxy"
)

func formatErrorBody(code, message string) string {
	return string(encodeJSON(map[string]any{"error": map[string]string{"code": code, "message": message}}))
}

func formatGeminiQuotaError(quotaID string) string {
	return `[{"error":{"code":429,"message":"You exceeded your current quota, please check your plan.","details":[{"violations":[{"quotaId":"` +
		quotaID + `"}]},{"retryDelay":"41.5s"}]}}]`
}

type errorSample struct {
	name, provider string
	status         int
	body           string
	kind           ErrorKind
	// message is a part of the expected English message.
	message string
}

func listErrorSamples() []errorSample {
	const quotaMessage = "You exceeded your current quota, please check your plan and billing details."
	return []errorSample{
		{"OpenAI balance", "openai", 429, formatErrorBody("insufficient_quota", quotaMessage), QuotaExhausted, "billing"},
		{"OpenAI region", "openai", 403, formatErrorBody("unsupported_country_region_territory", "Country not supported"), Forbidden, "Country"},
		{"OpenAI request over the rate limit", "openai", 429, formatErrorBody("", "Request too large for gpt-5.5 on tokens per min (TPM): Limit 30000"), RejectedRequest, "TPM"},
		{"DashScope per minute", "qwen", 429, formatErrorBody("insufficient_quota", quotaMessage), RateLimited, "limiting"},
		{"DashScope through a gateway", "", 429, formatErrorBody("insufficient_quota", "Allocated quota exceeded, please increase your quota limit."), RateLimited, "limiting"},
		{"DashScope free quota", "qwen", 429, formatErrorBody("insufficient_quota", "Free allocated quota exceeded."), QuotaExhausted, "Free"},
		{"DashScope arrears", "qwen", 400, formatErrorBody("Arrearage", "Access denied."), QuotaExhausted, "denied"},
		{"DashScope filter", "qwen", 400, formatErrorBody("data_inspection_failed", "Input data may contain inappropriate content."), RejectedRequest, "content filter"},
		{"Gemini per minute", "gemini", 429, formatGeminiQuotaError("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"), RateLimited, "(HTTP 429): You exceeded"},
		{"Gemini per day", "gemini", 429, formatGeminiQuotaError("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), QuotaExhausted, "You exceeded"},
		{"Gemini key", "gemini", 400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`, Unauthorized, "(HTTP 400): API key not valid"},
		{"Gemini region", "gemini", 400, `[{"error":{"message":"User location is not supported for the API use."}}]`, Forbidden, "location"},
		{"Anthropic balance", "anthropic", 400, formatErrorBody("", "Your credit balance is too low to access the Anthropic API."), QuotaExhausted, "too low"},
		{"OpenRouter upstream", "openrouter", 502, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"GPU lost\"}}"}}}`, ServerError, "Provider returned error: GPU lost"},
		{"OpenRouter error in a 200", "openrouter", 200, `{"error":{"code":429,"message":"Slow down"}}`, RateLimited, "(HTTP 429)"},
		{"OpenRouter error in a choice", "openrouter", 200, `{"choices":[{"message":{"content":"OK"},"error":{"code":502,"message":"Disconnected"}}]}`, ServerError, "Disconnected"},
		{"OpenRouter moderation", "openrouter", 403, `{"error":{"code":403,"message":"This model requires moderation. Your input was flagged."}}`, RejectedRequest, "content filter"},
		{"MiniMax key in a 200", "minimax", 200, `{"choices":null,"base_resp":{"status_code":1004,"status_msg":"login fail"}}`, Unauthorized, "login fail"},
		{"MiniMax filter in a 200", "minimax", 200, `{"base_resp":{"status_code":1026,"status_msg":"input new_sensitive"}}`, RejectedRequest, "content filter"},
		{"Zhipu balance", "zhipu", 429, formatErrorBody("1113", "余额不足或无可用资源包,请充值。"), QuotaExhausted, "余额不足"},
		{"DeepSeek model", "deepseek", 400, formatErrorBody("invalid_request_error", "Model Not Exist"), NotFound, "model.name"},
		{"Ollama model", "", 404, `{"error":"model 'x' not found"}`, NotFound, "model 'x' not found"},
		{"403 that blames the key", "", 403, formatErrorBody("", "This key has been disabled."), Unauthorized, "disabled"},
		{"403 from a firewall", "", 403, "<html>Access denied</html>", Forbidden, "Access denied"},
		{"413", "", 413, "Request Entity Too Large", RejectedRequest, "(HTTP 413)"},
		{"422 that echoes evidence", "", 422, `{"detail":[{"loc":["body"],"msg":"bad value","input":"insufficient balance"}]}`, RejectedRequest, "bad value"},
		{"503", "", 503, " ", ServerError, "(HTTP 503)"},
	}
}

func TestErrors_AreClassifiedFromTheBody(t *testing.T) {
	for _, sample := range listErrorSamples() {
		t.Run(sample.name, func(t *testing.T) {
			runInBothModes(t, newToolRequest(), func(t *testing.T, request Request) {
				env := newTestEnv(t, sample.provider)
				env.server.SetReply(llmtest.Reply{Status: sample.status, Body: sample.body})
				err := copyThroughJSON(t, env.requireError(request, sample.kind))
				assertContains(t, err.Error(), sample.message)
				assertContains(t, err.Localize(locale.Chinese), "模型")
				env.assertRequestCount(1)
			})
		})
	}
}

func TestContextOverflow_CarriesAndSavesTheLimit(t *testing.T) {
	for message, expected := range map[string]int{
		"This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.":                     8192,
		"Your input exceeds the context window of this model.":                                                        0,
		"Input tokens exceed the configured limit of 272,000 tokens.":                                                 272000,
		"prompt is too long: 213462 tokens > 200000 maximum":                                                          200000,
		"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).":                     1048575,
		"This model's maximum prompt length is 131072 but the request contains 537812 tokens.":                        131072,
		"request (7500 tokens) exceeds the available context size (4096 tokens), try increasing it":                   4096,
		"Trying to keep the first 7500 tokens. However, the model is loaded with context length of only 4096 tokens.": 4096,
		"Cannot truncate prompt with n_keep (7500) >= n_ctx (4096)":                                                   4096,
		"The input (9000 tokens) is longer than the model's context length (8192 tokens).":                            8192,
		"Prompt contains 40000 tokens, too large for model with 32768 maximum context length":                         32768,
		"Range of input length should be [1, 30720]":                                                                  30720,
		"Your request exceeded model token limit: 262144 (requested: 291351)":                                         262144,
		"invalid params, context window exceeds limit (2013)":                                                         0,
		"prompt too long; exceeded max context length by 3935 tokens":                                                 0,
		"Prompt exceeds max length": 0,
	} {
		t.Run(message, func(t *testing.T) {
			env := newTestEnv(t, unknownProvider)
			env.server.SetReply(llmtest.Reply{Status: http.StatusBadRequest, Text: message})
			assertEqual(t, "limit", env.requireError(addSchema(newTextRequest()), ContextOverflow).ContextTokens, expected)
			assertEqual(t, "window", env.client.GetContextWindow().Tokens, expected)
			env.assertRequestCount(1)
		})
	}
}

func TestRetryAfter_ComesFromTheHeaderOrTheBody(t *testing.T) {
	env := newTestEnv(t, "gemini")
	for expected, header := range map[time.Duration]map[string]string{
		41500 * time.Millisecond: nil,
		3 * time.Second:          {"Retry-After": "3"},
		maxRetryAfter:            {"Retry-After": "1e99"},
		time.Minute:              {"Retry-After": "Mon, 01 Jan 2001 00:01:00 GMT", "Date": "Mon, 01 Jan 2001 00:00:00 GMT"},
	} {
		env.server.SetReply(llmtest.Reply{Status: http.StatusTooManyRequests, Body: formatGeminiQuotaError("PerMinute"), Header: header})
		assertEqual(t, "delay", env.requireError(newTextRequest(), RateLimited).RetryAfter, expected)
	}
}

func TestKey_IsRedactedInBothDirections(t *testing.T) {
	const otherSecret = "sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4z"
	env := newTestEnv(t, "openrouter")
	env.server.SetReply(llmtest.Reply{Status: 500, Body: `{"error":{"message":"` + testKey + `","metadata":{"raw":"bad ` + otherSecret + `"}}}`})
	output := string(encodeJSON(env.requireError(NewRequest("", "The file holds "+testKey), ServerError))) + env.server.ListRequests()[0].Body
	env.server.SetReply(llmtest.Reply{Text: testKey, Reasoning: testKey})
	request, streamed := enableStreaming(newTextRequest())
	output += string(encodeJSON(env.requireReply(newTextRequest()))) + string(encodeJSON(env.requireReply(request))) + streamed.String()
	if strings.Contains(output, testKey) || strings.Contains(output, otherSecret) {
		t.Errorf("a secret is in %s", output)
	}
}

func TestRedirect_ToAnotherOriginIsNotFollowed(t *testing.T) {
	env, other := newTestEnv(t, unknownProvider), newTestEnv(t, unknownProvider)
	env.client.Transport = &http.Transport{DisableKeepAlives: true}
	env.server.SetReply(llmtest.Reply{Status: http.StatusTemporaryRedirect, Header: map[string]string{"Location": other.server.BaseURL()}})
	_ = env.requireError(newTextRequest(), ServerError)
	other.assertRequestCount(0)
}

func TestUnreachable_NamesTheProxyWithoutCredentials(t *testing.T) {
	t.Setenv("no_proxy", "")
	t.Setenv("NO_PROXY", "")
	env := newTestEnv(t, unknownProvider)
	env.server.SetReply(llmtest.Reply{Status: http.StatusBadGateway})
	resolver := proxy.Resolver{GetSetting: func() string { return "http://ann:secret@" + env.server.Listener.Addr().String() }}
	env.client.Model.BaseURL = "https://model.test/v1"
	env.client.Transport = resolver.NewTransport(&http.Transport{DisableKeepAlives: true})
	err := env.requireError(newTextRequest(), Unreachable)
	assertEqual(t, "message", err.Error(), "the model server cannot be reached through the proxy "+env.server.URL+": Bad Gateway")
	assertContains(t, err.Localize(locale.Chinese), "代理 "+env.server.URL)
}

func TestCancellation_DuringAStreamIsATimeout(t *testing.T) {
	env := newTestEnv(t, unknownProvider)
	env.server.SetReply(llmtest.Reply{Handler: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = w.Write([]byte(formatChunks("", `{"content":"Once"}`)))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := newTextRequest()
	request.OnText = func(string) { cancel() }
	_, err := env.client.Complete(ctx, request)
	if modelErr, ok := errors.AsType[*Error](err); !ok || modelErr.Kind != TimedOut {
		t.Errorf("error = %v; expected a timeout", err)
	}
}
