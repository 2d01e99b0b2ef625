package llm

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"systole/backend/integration/llm/llmtest"
)

const responsesRequiredMessage = "Function tools with reasoning_effort are not supported for gpt-5.6-sol in /v1/chat/completions. " +
	"To use function tools, use /v1/responses or set reasoning_effort to 'none'."

// findOpenAIViolation enforces the rules of OpenAI's reasoning models.
func findOpenAIViolation(path string, body gjson.Result) string {
	if strings.HasSuffix(path, "/chat/completions") {
		return selectIf(body.Get("tools").Exists() && body.Get("reasoning_effort").Str != "none", responsesRequiredMessage)
	}
	hasCall := body.Get(`input.#(type=="function_call")`).Exists()
	switch {
	case body.Get("store").Type != gjson.False || body.Get("include.0").Str != "reasoning.encrypted_content":
		return "the request is not stateless"
	case body.Get("tools").Exists() && body.Get("tools.0.strict").Type != gjson.False:
		return "Invalid schema for function: 'required' must include every key."
	case hasCall && body.Get(`input.#(type=="reasoning").encrypted_content`).Str != "ciphertext":
		return "Item 'fc_1' was provided without its preceding item 'rs_1'."
	case hasCall && body.Get(`input.#(type=="function_call_output").call_id`).Str != "call":
		return "No tool output found for function call."
	default:
		return ""
	}
}

func answerWithReasoning(request llmtest.Request) llmtest.Reply {
	reply := llmtest.AnswerDiagnosis(request)
	reply.Reasoning = "ciphertext"
	return reply
}

func TestOpenAI_UsesStatelessResponsesForToolRounds(t *testing.T) {
	runInBothModes(t, addSchema(newToolRequest()), func(t *testing.T, request Request) {
		env := newTestEnv(t, "openai")
		env.enforceRule(findOpenAIViolation, answerWithReasoning)
		reply := env.runToolRound(request)
		assertEqual(t, "text", reply.Text, "result")
		assertEqual(t, "format", reply.OutputFormat, FormatJSONSchema)
		assertEqual(t, "schema", env.getSentValue("text.format.schema").Raw, testSchema)
		assertEqual(t, "strict", env.getSentValue("text.format.strict").Bool(), true)
		assertEqual(t, "path", env.server.ListRequests()[0].Path, "/v1/responses")
		env.assertRequestCount(2)
	})
}

func TestGateway_SwitchesToResponsesOnceAndRemembers(t *testing.T) {
	env := newTestEnv(t, unknownProvider)
	env.enforceRule(findOpenAIViolation, answerWithReasoning)
	assertEqual(t, "tools dropped", env.runToolRound(newToolRequest()).ToolsDropped, false)
	env.assertRequestCount(3)
	env.reloadCapabilities()
	env.runToolRound(newToolRequest())
	env.assertRequestCount(5)
	assertEqual(t, "API", env.client.GetCapabilities().API, APIResponses)
}

func TestGateway_WithoutResponsesDisablesReasoning(t *testing.T) {
	env := newTestEnv(t, unknownProvider)
	env.server.SetScript(func(request llmtest.Request) llmtest.Reply {
		if request.Path == "/v1/responses" {
			return llmtest.Reply{Status: http.StatusNotFound, Text: "Not Found"}
		}
		if message := findOpenAIViolation(request.Path, gjson.Parse(request.Body)); message != "" {
			return llmtest.Reply{Status: http.StatusBadRequest, Text: message}
		}
		return llmtest.AnswerDiagnosis(request)
	})
	env.runToolRound(newToolRequest())
	assertEqual(t, "protocol", env.stored.Protocol, Protocol{API: APIChat, ToolsExcludeReasoning: true})
}

func TestConfiguredAPI_IsNeverOverriddenAndKeepsTools(t *testing.T) {
	env := newTestEnv(t, "openai")
	env.client.Model.API = "chat"
	env.rejectField("tools", "Function tools are not supported for gpt-6-astra in /v1/chat/completions. Use /v1/responses.")
	assertContains(t, env.requireError(newToolRequest(), RejectedRequest).Error(), "/v1/responses")
	env.assertRequestCount(1)

	env = newTestEnv(t, unknownProvider)
	env.client.Model.API = "responses"
	env.client.Model.BaseURL += "/responses/"
	env.requireReply(newTextRequest())
	assertEqual(t, "path", env.server.ListRequests()[0].Path, "/v1/responses")
}

func TestClient_SendsNoAmbientOpenAIVariables(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"} {
		t.Setenv(name, "ambient")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Custom: ambient")
	runInBothModes(t, newTextRequest(), func(t *testing.T, request Request) {
		for _, providerID := range []string{"openai", unknownProvider} {
			env := newTestEnv(t, providerID)
			env.client.Key = ""
			env.requireReply(request)
			headers := string(encodeJSON(env.server.ListRequests()[0].Header))
			assertEqual(t, "has ambient values", strings.Contains(headers, "ambient") || strings.Contains(headers, "Authorization"), false)
		}
	})
}

func TestDroppedTools_AreVisibleRememberedAndRetriedLater(t *testing.T) {
	for message, status := range map[string]int{
		"registry.ollama.ai/library/gemma3:4b does not support tools":                            400,
		"tools param requires --jinja flag":                                                      500,
		`"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`: 400,
		"No endpoints found that support tool use.":                                              404,
		"Function calling is not enabled for models/gemma-3-27b-it":                              400,
		"Unrecognized request argument supplied: tools":                                          400,
	} {
		t.Run(message, func(t *testing.T) {
			env := newTestEnv(t, unknownProvider)
			env.server.SetScript(func(request llmtest.Request) llmtest.Reply {
				if gjson.Get(request.Body, "tools").Exists() {
					return llmtest.Reply{Status: status, Text: message}
				}
				return llmtest.Reply{Text: "OK"}
			})
			assertEqual(t, "tools dropped", env.requireReply(newToolRequest()).ToolsDropped, true)
			env.reloadCapabilities()
			assertEqual(t, "tools dropped after a restart", env.requireReply(newToolRequest()).ToolsDropped, true)
			assertEqual(t, "capability", env.client.GetCapabilities().ToolsUnsupported, true)
			env.assertRequestCount(3)

			env.stored.ProtocolLearnedAt = time.Now().Add(-protocolTTL).Unix()
			env.reloadCapabilities()
			env.server.SetReplyText("OK")
			assertEqual(t, "tools dropped after expiry", env.requireReply(newToolRequest()).ToolsDropped, false)
		})
	}
}

func TestTools_SurviveErrorsAboutOneTool(t *testing.T) {
	for _, message := range []string{"Unsupported parameter: 'tools[0].function.strict'", "Invalid schema for tool 'x': oneOf is not supported"} {
		env := newTestEnv(t, unknownProvider)
		env.rejectField("tools", message)
		_ = env.requireError(newToolRequest(), RejectedRequest)
		env.assertRequestCount(1)
	}
}

func TestNegotiation_LearnsOneRestriction(t *testing.T) {
	streamedRequest, _ := enableStreaming(newTextRequest())
	limitedRequest := newTextRequest()
	limitedRequest.MaxOutputTokens = 100
	for _, test := range []struct {
		provider, field, message string
		request                  Request
		expected                 Protocol
	}{
		{unknownProvider, "stream_options", "Unknown field: stream_options", streamedRequest, Protocol{StreamOptionsUnsupported: true}},
		{"openai", "stream", "Your organization must be verified to stream this model.", streamedRequest, Protocol{StreamUnsupported: true}},
		{"openai", "include", "Encrypted content is not supported with this model.", newTextRequest(), Protocol{ReasoningUnsupported: true}},
		{"openai", "input", "The model 'gpt-4o-search-preview' is not supported with the Responses API.", newTextRequest(), Protocol{API: APIChat}},
		{"openai", "input.0.content.0.prompt_cache_breakpoint", "prompt_cache_breakpoint is not supported on this model", newTextRequest(), Protocol{CacheMarkersUnsupported: true}},
		{"openai", "text.format", "text.format cannot be used with function tools", addSchema(newToolRequest()), Protocol{FormatExcludesTools: true}},
		{
			unknownProvider, "max_tokens", "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
			limitedRequest, Protocol{MaxTokensParameter: maxCompletionTokensParameter},
		},
	} {
		t.Run(test.field, func(t *testing.T) {
			env := newTestEnv(t, test.provider)
			env.rejectField(test.field, test.message)
			env.requireReply(test.request)
			assertEqual(t, "protocol", env.stored.Protocol, test.expected)
			env.reloadCapabilities()
			env.requireReply(test.request)
			env.assertRequestCount(3)
		})
	}
}

func TestQwen_StreamsWhenTheModelRequiresIt(t *testing.T) {
	for _, message := range []string{"parameter.enable_thinking must be set to false for non-streaming calls", "This model only support stream mode, please enable the stream parameter"} {
		env := newTestEnv(t, "qwen")
		env.enforceRule(func(_ string, body gjson.Result) string { return selectIf(!body.Get("stream").Bool(), message) }, llmtest.AnswerDiagnosis)
		assertEqual(t, "text", env.runToolRound(newToolRequest()).Text, "result")
		assertEqual(t, "stream only", env.stored.StreamOnly, true)
		env.assertRequestCount(3)
	}
}

func TestOutputFormat_StepsDownOnRejection(t *testing.T) {
	for _, test := range []struct {
		name, message   string
		rejectedFormats string
		expected        OutputFormat
	}{
		{"schema accepted", "", "", FormatJSONSchema},
		{"schema rejected", "This response_format type is unavailable now", "json_schema", FormatJSONObject},
		{"both rejected", "'response_format.type' must be 'text'", "json_schema json_object", FormatText},
		{"unexplained", "invalid params", "json_schema", FormatJSONObject},
	} {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t, unknownProvider)
			env.enforceRule(func(_ string, body gjson.Result) string {
				format := body.Get("response_format.type").Str
				if format == "json_object" && !strings.Contains(body.Get("messages").Raw, "JSON") {
					t.Error("json_object was requested without the word JSON in a message")
				}
				return selectIf(format != "" && strings.Contains(test.rejectedFormats, format), test.message)
			}, llmtest.AnswerDiagnosis)
			request := addSchema(newTextRequest())
			assertEqual(t, "format", env.requireReply(request).OutputFormat, test.expected)
			assertEqual(t, "caller's request", request.Messages, newTextRequest().Messages)
			env.reloadCapabilities()
			env.requireReply(request)
			env.assertRequestCount(len(strings.Fields(test.rejectedFormats)) + 2)
		})
	}
}

func TestOutputFormat_IsKeptWhenTheContentIsRejected(t *testing.T) {
	env := newTestEnv(t, unknownProvider)
	rejection := llmtest.Reply{Status: http.StatusBadRequest, Text: "invalid input"}
	env.server.SetReply(rejection)
	_ = env.requireError(addSchema(newTextRequest()), RejectedRequest)
	assertEqual(t, "protocol", env.stored.Protocol, Protocol{})

	env.server.SetReplyText("{}")
	env.requireReply(addSchema(newTextRequest()))
	assertEqual(t, "schema", env.getSentValue("response_format.json_schema.schema").Raw, testSchema)
	env.server.SetReply(rejection)
	_ = env.requireError(addSchema(newTextRequest()), RejectedRequest)
	env.assertRequestCount(3 + 1 + 1)
}

func TestOutputFormat_FollowsTheProviderTable(t *testing.T) {
	for providerID, expected := range map[string]string{"deepseek": "json_object", "zhipu": "json_object", "anthropic": "", "gemini": "json_schema", "ollama": "json_schema", "llamacpp": "json_schema"} {
		env := newTestEnv(t, providerID)
		env.enforceRule(func(_ string, body gjson.Result) string {
			hasBoth := body.Get("tools").Exists() && body.Get("response_format").Exists()
			return selectIf(hasBoth, "Function calling with a response mime type: 'application/json' is unsupported")
		}, llmtest.AnswerDiagnosis)
		assertEqual(t, providerID+" format with tools", env.runToolRound(addSchema(newToolRequest())).OutputFormat, FormatText)
		env.requireReply(addSchema(newTextRequest()))
		assertEqual(t, providerID+" format", env.getSentValue("response_format.type").Str, expected)
		env.assertRequestCount(3)
	}
}

func TestIsStrictSchema_RequiresClosedObjects(t *testing.T) {
	const openObject = `{"type":"object","properties":{"a":{"type":"string"}},"required":["a"]}`
	wrapItems := func(items string) string {
		return `{"properties":{"list":{"type":"array","items":` + items + `}},"required":["list"],"additionalProperties":false}`
	}
	for schema, expected := range map[string]bool{
		testSchema: true, wrapItems(testSchema): true, wrapItems(`{"anyOf":[` + testSchema + `]}`): true,
		openObject: false, wrapItems(openObject): false, wrapItems(`{"anyOf":[` + openObject + `]}`): false,
		`{"properties":{"a":{}},"additionalProperties":false}`: false,
	} {
		assertEqual(t, schema, isStrictSchema(gjson.Parse(schema)), expected)
	}
}

func TestPromptCache_HintsDependOnlyOnTheSystemPrompt(t *testing.T) {
	env := newTestEnv(t, "openai")
	env.requireReply(NewRequest("Stable.", "First."))
	firstKey := env.getSentValue("prompt_cache_key").Str
	env.requireReply(NewRequest("Stable.", "Second."))
	assertEqual(t, "has the same key", firstKey != "" && env.getSentValue("prompt_cache_key").Str == firstKey, true)
	assertEqual(t, "breakpoint", env.getSentValue("input.0.content.0.prompt_cache_breakpoint.mode").Str, "explicit")

	env = newTestEnv(t, "openrouter")
	for model, expected := range map[string]string{"anthropic/claude-sonnet-4.6": "ephemeral", "moonshotai/kimi-k2.6": ""} {
		env.client.Model.Name = model
		env.requireReply(newTextRequest())
		assertEqual(t, model, env.getSentValue("messages.0.content.0.cache_control.type").Str, expected)
	}

	env = newTestEnv(t, unknownProvider)
	env.requireReply(newTextRequest())
	assertEqual(t, "field count", len(env.getSentValue("@keys").Array()), 2)
}
