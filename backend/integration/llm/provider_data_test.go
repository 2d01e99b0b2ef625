package llm

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"systole/backend/integration/llm/llmtest"
)

const (
	readFileCall = `{"id":"a","type":"function","function":{"name":"read_file","arguments":"{}"}}`
	signedCall   = `{"id":"","function":{"name":"read_file","arguments":"{}"},"extra_content":{"google":{"thought_signature":"c2ln"}}}`
)

func TestProviderFields_ReturnUnchanged(t *testing.T) {
	const (
		details = `[{"type":"reasoning.text","text":"one two","signature":"c2ln","format":"anthropic-claude-v1","index":0},{"type":"reasoning.encrypted","data":"ZW5j","id":"a"}]`
		parts   = `[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"Reading."}]`
		calls   = `"tool_calls":[` + readFileCall + `]`
	)
	for _, test := range []struct{ name, provider, body, path, expected string }{
		{"Gemini", "gemini", formatCompletion(`{"tool_calls":[`+signedCall+`,`+readFileCall+`]}`, "stop"), "tool_calls.#.extra_content", `[{"google":{"thought_signature":"c2ln"}}]`},
		{"Gemini stream", "gemini", formatChunks("stop", `{"tool_calls":[`+signedCall+`]}`), "tool_calls.0.extra_content.google.thought_signature", `"c2ln"`},
		{"DeepSeek", "deepseek", formatCompletion(`{"reasoning_content":"hm",`+calls+`}`, "tool_calls"), "reasoning_content", `"hm"`},
		{"DeepSeek empty", "deepseek", formatCompletion(`{"reasoning_content":null,`+calls+`}`, "tool_calls"), "reasoning_content", `""`},
		{"Moonshot stream", "moonshot", formatChunks("tool_calls", `{"reasoning_content":"h"}`, `{"reasoning_content":"m"}`, `{`+calls+`}`), "reasoning_content", `"hm"`},
		{"Ollama", "ollama", formatCompletion(`{"reasoning":"hm",`+calls+`}`, "tool_calls"), "[reasoning,reasoning_content]", `["hm"]`},
		{"OpenRouter", "openrouter", formatCompletion(`{"reasoning_details":`+details+`,`+calls+`}`, "tool_calls"), "reasoning_details", details},
		{"OpenRouter stream", "openrouter", formatChunks("tool_calls",
			`{"reasoning_details":[{"type":"reasoning.text","text":"one ","signature":"","format":"anthropic-claude-v1","index":0}]}`,
			`{"reasoning_details":[{"type":"reasoning.text","text":"two","signature":null,"index":0}]}`,
			`{"reasoning_details":[{"type":"reasoning.text","signature":"c2ln","index":0}]}`,
			`{"reasoning_details":[{"type":"reasoning.encrypted","data":"ZW5j","id":"a"}],`+calls+`}`), "reasoning_details", details},
		{"MiniMax", "minimax", formatCompletion(`{"content":"<think>hm</think>\n",`+calls+`}`, "tool_calls"), "content", `"<think>hm</think>\n"`},
		{"Mistral", "mistral", formatCompletion(`{"content":`+parts+`,`+calls+`}`, "tool_calls"), "content", parts},
	} {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t, test.provider)
			env.enforceRule(func(_ string, body gjson.Result) string {
				assistant := body.Get(`messages.#(role=="assistant")`)
				if assistant.Get("tool_calls.0.id").Str != body.Get(`messages.#(role=="tool").tool_call_id`).Str {
					return "the tool result has another ID"
				}
				return selectIf(assistant.Exists() && !isEqualJSON(assistant.Get(test.path).Raw, test.expected), "wrong message: "+assistant.Raw)
			}, func(request llmtest.Request) llmtest.Reply {
				if role, _ := request.GetLastMessage(); role == "tool" {
					return llmtest.Reply{Text: "done"}
				}
				return llmtest.Reply{Body: test.body}
			})
			request := newToolRequest()
			if strings.HasPrefix(test.body, "data:") {
				request, _ = enableStreaming(request)
			}
			env.runToolRound(request)
			env.assertRequestCount(2)
		})
	}
}

func newHistoryRequest(assistant Message) Request {
	request := newToolRequest()
	request.Messages = append(request.Messages, assistant, Message{Role: User, Text: "Next."})
	return request
}

func TestReasoningContent_IsOnEveryAssistantMessage(t *testing.T) {
	for providerID, expectedRequestCount := range map[string]int{"deepseek": 1, unknownProvider: 2} {
		env := newTestEnv(t, providerID)
		env.enforceRule(func(_ string, body gjson.Result) string {
			return selectIf(!body.Get("messages.2.reasoning_content").Exists(), "The `reasoning_content` in the thinking mode must be passed back to the API.")
		}, llmtest.AnswerDiagnosis)
		env.requireReply(newHistoryRequest(Message{Role: Assistant, Text: "Hello."}))
		env.assertRequestCount(expectedRequestCount)
	}
}

func TestReasoningFields_AreOmittedForAServerThatRejectsThem(t *testing.T) {
	env := newTestEnv(t, unknownProvider)
	env.enforceRule(func(_ string, body gjson.Result) string {
		return selectIf(body.Get("messages.2.reasoning_content").Exists(), "'messages.2': property 'reasoning_content' is unsupported")
	}, answerWithReasoning)
	env.runToolRound(newToolRequest())
	env.runToolRound(newToolRequest())
	env.assertRequestCount(5)
}

func TestProviderData_GoesOnlyToItsSource(t *testing.T) {
	primary := newTestEnv(t, "openai")
	primary.server.SetScript(answerWithReasoning)
	request := appendToolRound(newToolRequest(), primary.requireReply(newToolRequest()).Message)

	fallback := newTestEnv(t, "gemini")
	fallback.enforceRule(func(_ string, body gjson.Result) string {
		signature := body.Get("messages.2.tool_calls.0.extra_content.google.thought_signature").Str
		return selectIf(signature != "skip_thought_signature_validator", "Function call is missing a thought_signature.")
	}, llmtest.AnswerDiagnosis)
	fallback.requireReply(request)
	assertEqual(t, "has foreign reasoning", strings.Contains(fallback.server.ListRequests()[0].Body, "ciphertext"), false)
}

func TestResponsesItems_AreNotReplayedForAnEditedMessage(t *testing.T) {
	env := newTestEnv(t, "openai")
	env.server.SetScript(answerWithReasoning)
	assistant := env.requireReply(newTextRequest()).Message
	assistant.Text = "Edited."
	env.requireReply(newHistoryRequest(assistant))
	assertEqual(t, "assistant item", isEqualJSON(env.getSentValue("input.2").Raw, `{"type":"message","role":"assistant","content":"Edited."}`), true)
}

func TestStaleSignature_IsOmittedForOneRequest(t *testing.T) {
	env := newTestEnv(t, "openai")
	env.enforceRule(func(_ string, body gjson.Result) string {
		return selectIf(body.Get(`input.#(type=="reasoning")`).Exists(), "The encrypted content for item rs_1 could not be verified.")
	}, answerWithReasoning)
	env.runToolRound(newToolRequest())
	assertEqual(t, "protocol", env.stored.Protocol, Protocol{})
}
