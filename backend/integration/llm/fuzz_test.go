package llm

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/integration/llm/llmtest"
)

// fixedTransport answers every request with the same response, without a network.
type fixedTransport struct {
	status int
	body   string
}

func (t fixedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: t.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(t.body)), Request: request}, nil
}

// FuzzComplete_HandlesAnyResponse covers both decoders, the error parser and context discovery.
func FuzzComplete_HandlesAnyResponse(f *testing.F) {
	for _, sample := range listErrorSamples() {
		f.Add(uint16(sample.status-200), sample.body, false)
	}
	f.Add(uint16(0), formatCompletion(`{"content":[{"type":"thinking","thinking":"a"},"b"],"reasoning_details":[{}],"tool_calls":[`+signedCall+`]}`, "stop"), false)
	f.Add(uint16(0), formatChunks("stop", `{"reasoning_details":[{"type":"reasoning.text","text":"a"},{"type":"reasoning.text","text":"b"}]}`, `{"tool_calls":[`+readFileCall+`]}`), false)
	f.Add(uint16(0), `{"choices":[{"message":{"content":"a"}}],"usage":{"prompt_tokens":4096},"models":[{"name":"m","context_length":4096}]}`, false)
	f.Add(uint16(0), llmtest.FormatEvents(`{"type":"response.completed","response":{"status":"completed","output":[{"type":"function_call","call_id":"a","name":"b"}]}}`), true)
	f.Fuzz(func(t *testing.T, statusOffset uint16, body string, usesResponses bool) {
		client := Client{
			Model:     heartbeat.ModelConfig{BaseURL: "http://model.test/v1", Name: "m"},
			Transport: fixedTransport{status: http.StatusOK + int(statusOffset%400), body: body},
		}
		if usesResponses {
			client.Model.API = "responses"
		}
		request, _ := enableStreaming(addSchema(newToolRequest()))
		reply, err := client.Complete(t.Context(), request)
		if err != nil {
			modelErr, ok := errors.AsType[*Error](err)
			if !ok || modelErr.describeKind(locale.Chinese) == "" || modelErr.RetryAfter < 0 {
				t.Fatalf("error = %#v", err)
			}
			return
		}
		usage := reply.Usage
		if min(usage.InputTokens-usage.CachedTokens, usage.OutputTokens-usage.ReasoningTokens, usage.ReasoningTokens) < 0 {
			t.Errorf("usage = %+v", usage)
		}
		assertEqual(t, "markup offset", findToolMarkup(reply.Text), -1)
		// Whatever a server sent must be storable, and encodable in the next request.
		if _, err := client.Complete(t.Context(), appendToolRound(request, copyThroughJSON(t, reply.Message))); err != nil {
			if modelErr, _ := errors.AsType[*Error](err); modelErr.Kind == Unreachable {
				t.Errorf("the next request was not sent: %v", err)
			}
		}
	})
}

func FuzzToolMarkup_YieldsValidCalls(f *testing.F) {
	for _, markup := range listToolMarkupSamples() {
		f.Add(markup)
	}
	f.Fuzz(func(t *testing.T, markup string) {
		calls, _ := parseToolMarkup(markup, newToolRequest().Tools)
		for _, call := range calls {
			if call.Name == "" || !json.Valid([]byte(call.Arguments)) {
				t.Errorf("call = %+v", call)
			}
		}
	})
}

func FuzzSplitReasoning_LeavesNoClosingTag(f *testing.F) {
	for _, seed := range []string{"<think>a</think>b", "a</think>b</THINK>c", "<thi<think></think>nk>a</think>", " <reasoning>a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		if content, _ := StripReasoning(reply); closingReasoningPattern().MatchString(content) {
			t.Errorf("content = %q", content)
		}
	})
}

func FuzzStreamFilter_IsIndependentOfChunking(f *testing.F) {
	for _, seed := range append(listToolMarkupSamples(), " <think>a</think>\nb < c [d] <thin", "a<｜tool▁calls▁begin｜>b", "a [TOOL_CALLS]b") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		content = strings.ToValidUTF8(content, "")
		var wholeFilter, chunkedFilter streamFilter
		expected := wholeFilter.filterChunk(content) + wholeFilter.flushPending()
		var actual strings.Builder
		for _, character := range content {
			actual.WriteString(chunkedFilter.filterChunk(string(character)))
		}
		assertEqual(t, "visible text", actual.String()+chunkedFilter.flushPending(), expected)
	})
}
