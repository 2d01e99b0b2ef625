package llm

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
)

func TestStream_AccumulatesTextReasoningAndUsage(t *testing.T) {
	body := formatChunks("stop", `{"reasoning_content":"hm"}`, `{"content":"Hel"}`, `{"content":"lo"}`) +
		`data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":2}}`
	for _, contentType := range []string{"text/event-stream", "application/json"} {
		env := newTestEnv(t, unknownProvider)
		env.server.SetReply(llmtest.Reply{Body: ": comment\n\n" + body, Header: map[string]string{"Content-Type": contentType}})
		request, streamed := enableStreaming(newTextRequest())
		reply := env.requireReply(request)
		assertEqual(t, "texts", []string{streamed.String(), reply.Text, reply.Reasoning}, []string{"Hello", "Hello", "hm"})
		assertEqual(t, "usage", reply.Usage, heartbeat.Usage{Requests: 1, InputTokens: 7, OutputTokens: 2})
	}
}

func TestStream_AccumulatesCallsWithAnyNumbering(t *testing.T) {
	for _, secondCall := range []string{`"index":1,"id":"b",`, `"index":0,"id":"b",`, `"id":"b",`, ""} {
		env := newTestEnv(t, unknownProvider)
		env.server.SetReply(llmtest.Reply{Body: formatChunks("tool_calls",
			`{"tool_calls":[{"index":0,"id":"a","function":{"name":"one","arguments":"{\"x\":"}}]}`,
			`{"tool_calls":[{"index":0,"function":{"arguments":"1}"}}]}`,
			`{"tool_calls":[{`+secondCall+`"function":{"name":"two","arguments":{}}}]}`)})
		request, _ := enableStreaming(newToolRequest())
		calls := env.requireReply(request).ToolCalls
		assertEqual(t, "calls", calls, []ToolCall{{"a", "one", `{"x":1}`}, {calls[len(calls)-1].ID, "two", "{}"}})
		assertEqual(t, "has a second ID", calls[len(calls)-1].ID != "", true)
	}
}

func TestStream_AcceptsOneDocument(t *testing.T) {
	env := newTestEnv(t, unknownProvider)
	env.server.SetReply(llmtest.Reply{Body: formatCompletion(`{"content":"Hello"}`, "stop")})
	request, streamed := enableStreaming(newTextRequest())
	assertEqual(t, "text", env.requireReply(request).Text, "Hello")
	assertEqual(t, "streamed text", streamed.String(), "Hello")
}

func TestStream_ReportsFailures(t *testing.T) {
	largeDelta := `{"content":"` + strings.Repeat("x", 300<<10) + `"}`
	partialChat := formatChunks("", `{"content":"Hel"}`)
	partialResponse := llmtest.FormatEvents(`{"type":"response.output_text.delta","delta":"Hel"}`)
	for _, test := range []struct {
		provider, body    string
		expected          ErrorKind
		isRequestSpecific bool
	}{
		{unknownProvider, partialChat, TruncatedReply, false},
		{unknownProvider, partialChat + `data: {"choi`, TruncatedReply, false},
		{unknownProvider, formatChunks("length", `{"content":"Hel"}`), TruncatedReply, true},
		{unknownProvider, partialChat + llmtest.FormatEvents(`{"error":{"message":"overloaded"}}`), ServerError, false},
		{unknownProvider, partialChat + llmtest.FormatEvents(`{"error":{"code":429,"message":"slow down"}}`), RateLimited, false},
		{unknownProvider, formatChunks("stop", largeDelta, largeDelta, largeDelta, largeDelta), ReplyTooLarge, true},
		{unknownProvider, "<html>Sign in</html>", InvalidReply, false},
		{unknownProvider, `{"choices":[]}`, InvalidReply, false},
		{"openai", partialResponse, TruncatedReply, false},
		{"openai", partialResponse + llmtest.FormatEvents(`{"type":"error","code":"rate_limit_exceeded","message":"Slow down."}`), RateLimited, false},
		{"openai", llmtest.FormatEvents(`{"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"Too large."}}}`), ContextOverflow, true},
	} {
		env := newTestEnv(t, test.provider)
		env.server.SetReply(llmtest.Reply{Body: test.body})
		request, _ := enableStreaming(newTextRequest())
		assertEqual(t, "request-specific", env.requireError(request, test.expected).IsRequestSpecific(), test.isRequestSpecific)
	}
}

func TestFinishReason_AbnormalIsNeverSuccess(t *testing.T) {
	runInBothModes(t, newTextRequest(), func(t *testing.T, request Request) {
		for _, providerID := range []string{"zhipu", "openai"} {
			env := newTestEnv(t, providerID)
			for reason, expectedCause := range map[string]ErrorCause{
				"length": "", "max_output_tokens": "", "network_error": "", "model_context_window_exceeded": "", "new_reason": "",
				"sensitive": CauseContentFilter, "content_filter": CauseContentFilter,
			} {
				env.server.SetReply(llmtest.Reply{Text: "HEARTBEAT_OK", FinishReason: reason})
				assertEqual(t, reason, env.requireError(request, TruncatedReply).Cause, expectedCause)
			}
		}
	})
}

func TestOutputLimit_IsDetectedWhenReportedAsCompleted(t *testing.T) {
	env := newTestEnv(t, "ollama")
	env.client.Model.API = "responses"
	env.server.SetReply(llmtest.Reply{Text: `{"reason": "The disk`, PromptTokens: 8, CompletionTokens: 20})
	_ = env.requireError(addSchema(newTextRequest()), TruncatedReply)
	request := newTextRequest()
	request.MaxOutputTokens = 20
	_ = env.requireError(request, TruncatedReply)

	env.server.SetReplyText(`{"alert": false} That is all.`)
	env.requireReply(addSchema(request))
}

func TestRefusal_IsAFilteredReply(t *testing.T) {
	for providerID, body := range map[string]string{
		unknownProvider: formatCompletion(`{"refusal":"I cannot."}`, "stop"),
		"openai":        `{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"I cannot."}]}]}`,
	} {
		env := newTestEnv(t, providerID)
		env.server.SetReply(llmtest.Reply{Body: body})
		assertContains(t, env.requireError(newTextRequest(), TruncatedReply).Error(), "content filter: I cannot.")
	}
}

func TestText_ExcludesReasoning(t *testing.T) {
	for content, expected := range map[string]string{
		`"<think>disk failed?</think>\nFine."`: "Fine.",
		`"disk failed?</think>Fine."`:          "Fine.",
		`"<think>disk failed?</think>"`:        "",
		`[{"type":"thinking","thinking":[{"type":"text","text":"disk failed?"}]},{"type":"text","text":"Fi"},{"type":"text","text":"ne."}]`: "Fine.",
		`null,"reasoning":"disk failed?"`: "",
	} {
		message := `{"content":` + content + `}`
		for _, body := range []string{formatCompletion(message, "stop"), formatChunks("stop", message)} {
			env := newTestEnv(t, unknownProvider)
			env.server.SetReply(llmtest.Reply{Body: body})
			reply := env.requireReply(newTextRequest())
			assertEqual(t, content, []any{reply.Text, reply.Reasoning, reply.IsEmpty()}, []any{expected, "disk failed?", expected == ""})
		}
	}
	env := newTestEnv(t, unknownProvider)
	env.server.SetReplyText("<think>HEARTBEAT_OK")
	assertEqual(t, "cause", env.requireError(newTextRequest(), TruncatedReply).Cause, CauseUnclosedReasoning)
}

func TestResponses_SeparatesCommentaryFromTheAnswer(t *testing.T) {
	env := newTestEnv(t, "openai")
	env.server.SetReply(llmtest.Reply{Body: llmtest.FormatEvents(
		`{"type":"response.output_item.done","item":{"type":"message","phase":"commentary","content":[{"text":"Checking."}]}}`,
		`{"type":"response.output_item.done","item":{"type":"message","phase":"final_answer","content":[{"text":"{}"}]}}`,
		`{"type":"response.completed","response":{"status":"completed","output":[]}}`)})
	reply := env.requireReply(newTextRequest())
	assertEqual(t, "text", reply.Text, "{}")
	assertEqual(t, "item count", len(reply.ProviderData.Items), 2)
}

func listToolMarkupSamples() []string {
	return []string{
		`<tool_call>{"name": "read_file", "arguments": {"path": "7", "offset": 7}}</tool_call>`,
		`<think>hm</think> <tool_call>{"name": "read_file", "arguments": "{\"path\":\"7\",\"offset\":7}"}`,
		"\n<tool_call>\n{\"name\": \"read_file\", \"arguments\": {\"path\": \"7\", \"offset\": 7}}\n</tool_call>\n\n</think>\nThe file is empty.",
		"<tool_call>\n<function=read_file>\n<parameter=path>\n7\n</parameter>\n<parameter=offset>\n7\n</parameter>\n</function>\n</tool_call>",
		"<tool_call>read_file\n<arg_key>path</arg_key><arg_value>7</arg_value><arg_key>offset</arg_key><arg_value>7</arg_value></tool_call>",
		`<minimax:tool_call><invoke name="read_file"><parameter name="path">7</parameter><parameter name="offset">7</parameter></invoke></minimax:tool_call>`,
	}
}

func TestToolMarkup_BecomesAToolCall(t *testing.T) {
	for _, markup := range listToolMarkupSamples() {
		env := newTestEnv(t, unknownProvider)
		env.server.SetReplyText(markup)
		request, streamed := enableStreaming(newToolRequest())
		reply := env.requireReply(request)
		if len(reply.ToolCalls) != 1 || !isEqualJSON(reply.ToolCalls[0].Arguments, `{"path":"7","offset":7}`) {
			t.Fatalf("calls in %q = %+v", markup, reply.ToolCalls)
		}
		assertEqual(t, "name and texts", []string{reply.ToolCalls[0].Name, reply.Text, streamed.String()}, []string{"read_file", "", ""})
		assertEqual(t, "cause without tools", env.requireError(newTextRequest(), InvalidReply).Cause, CauseToolMarkup)
	}
}

func TestToolMarkup_MalformedIsAnError(t *testing.T) {
	env := newTestEnv(t, unknownProvider)
	for _, markup := range []string{`<tool_call>{"name": "read_file", "argum</tool_call>`, "<tool_call></tool_call>", "<｜tool▁calls▁begin｜>read_file", "[TOOL_CALLS]read_file{}"} {
		env.server.SetReplyText(markup)
		assertEqual(t, markup, env.requireError(newToolRequest(), InvalidReply).Cause, CauseToolMarkup)
	}
}

func TestToolMarkup_QuotedInJSONIsNotExecuted(t *testing.T) {
	const verdict = `{"message":"The page contains <tool_call>read_file</tool_call>"}`
	env := newTestEnv(t, unknownProvider)
	env.server.SetReplyText(verdict)
	reply := env.requireReply(newToolRequest())
	assertEqual(t, "text", reply.Text, verdict)
	assertEqual(t, "call count", len(reply.ToolCalls), 0)
}

func TestParseUsage_CountsCachedAndReasoningTokens(t *testing.T) {
	for usage, expected := range map[string][4]int{
		`{"prompt_tokens":9,"completion_tokens":3,"total_tokens":105}`:                                                                                 {9, 96, 0, 93},
		`{"prompt_tokens":90,"completion_tokens":30,"prompt_tokens_details":{"cached_tokens":64},"completion_tokens_details":{"reasoning_tokens":20}}`: {90, 30, 64, 20},
		`{"input_tokens":90,"output_tokens":30,"input_tokens_details":{"cached_tokens":64},"output_tokens_details":{"reasoning_tokens":20}}`:           {90, 30, 64, 20},
		`{"prompt_tokens":90,"completion_tokens":3,"prompt_cache_hit_tokens":64}`:                                                                      {90, 3, 64, 0},
		`{"prompt_tokens":90,"completion_tokens":3,"cached_tokens":64}`:                                                                                {90, 3, 64, 0},
		`{"prompt_tokens":5,"completion_tokens":3,"cache_read_input_tokens":80,"cache_creation_input_tokens":5}`:                                       {90, 3, 80, 0},
		`{"prompt_tokens":1e30,"completion_tokens":-5}`:                                                                                                {maxReportedTokens, 0, 0, 0},
	} {
		actual := parseUsage(gjson.Parse(usage))
		assertEqual(t, usage, [4]int{actual.InputTokens, actual.OutputTokens, actual.CachedTokens, actual.ReasoningTokens}, expected)
	}
}

func TestUsage_IsReportedOrEstimatedInBothAPIs(t *testing.T) {
	runInBothModes(t, newTextRequest(), func(t *testing.T, request Request) {
		for _, providerID := range []string{"openai", unknownProvider} {
			env := newTestEnv(t, providerID)
			assertEqual(t, "estimated", env.requireReply(request).Usage.Estimated, true)
			env.server.SetReply(llmtest.Reply{Text: "OK", PromptTokens: 20, CompletionTokens: 9, CachedTokens: 16, ReasoningTokens: 8})
			expected := heartbeat.Usage{Requests: 1, InputTokens: 20, OutputTokens: 9, CachedTokens: 16, ReasoningTokens: 8}
			assertEqual(t, "usage", env.requireReply(request).Usage, expected)
		}
	})
}
