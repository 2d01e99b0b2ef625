package llm

import (
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
)

const (
	testKey = "plum-orchard-4471-lantern"
	// unknownProvider selects the loopback server's own URL.
	unknownProvider = ""
)

// testEnv is a client whose requests, for any host, reach a loopback server.
type testEnv struct {
	*testing.T
	server *llmtest.Server
	client Client
	// stored is the last value that the capability callback received.
	stored Capabilities
}

func newTestEnv(t *testing.T, providerID string) *testEnv {
	env := &testEnv{T: t, server: llmtest.New()}
	t.Cleanup(env.server.Close)
	baseURL := env.server.BaseURL()
	if provider, ok := FindProviderByID(providerID); ok {
		baseURL = provider.BaseURL
	}
	env.client = Client{Model: heartbeat.ModelConfig{BaseURL: baseURL, Name: "scripted"}, Key: testKey, Transport: env.server.NewTransport()}
	env.reloadCapabilities()
	return env
}

// reloadCapabilities simulates a restart: the client starts from the stored JSON.
func (env *testEnv) reloadCapabilities() {
	env.client.Capabilities = NewCapabilityCache(copyThroughJSON(env.T, env.stored), func(updated Capabilities) { env.stored = updated })
}

// enforceRule rejects each request for which findViolation returns a message, and answers the rest with script.
func (env *testEnv) enforceRule(findViolation func(path string, body gjson.Result) string, script func(llmtest.Request) llmtest.Reply) {
	env.server.SetScript(func(request llmtest.Request) llmtest.Reply {
		if message := findViolation(request.Path, gjson.Parse(request.Body)); message != "" {
			return llmtest.Reply{Status: http.StatusBadRequest, Text: message}
		}
		return script(request)
	})
}

// rejectField rejects each request that has a value at path with message.
func (env *testEnv) rejectField(path, message string) {
	env.enforceRule(func(_ string, body gjson.Result) string {
		return selectIf(body.Get(path).Exists(), message)
	}, llmtest.AnswerDiagnosis)
}

func selectIf(condition bool, message string) string {
	if condition {
		return message
	}
	return ""
}

func (env *testEnv) requireReply(request Request) Reply {
	env.Helper()
	reply, err := env.client.Complete(env.Context(), request)
	if err != nil {
		env.Fatalf("Complete failed: %v", err)
	}
	return reply
}

func (env *testEnv) requireError(request Request, expectedKind ErrorKind) *Error {
	env.Helper()
	reply, err := env.client.Complete(env.Context(), request)
	modelErr, ok := errors.AsType[*Error](err)
	if !ok || modelErr.Kind != expectedKind {
		env.Fatalf("Complete = %.80q, %#v; expected kind %s", reply.Text, err, expectedKind)
	}
	return modelErr
}

// runToolRound sends request, stores and restores the reply, answers its calls, and returns the final reply.
func (env *testEnv) runToolRound(request Request) Reply {
	env.Helper()
	reply := env.requireReply(request)
	if len(reply.ToolCalls) == 0 {
		env.Fatalf("reply %+v has no tool call", reply)
	}
	return env.requireReply(appendToolRound(request, copyThroughJSON(env.T, reply.Message)))
}

func appendToolRound(request Request, assistant Message) Request {
	request.Messages = append(request.Messages, assistant)
	for _, call := range assistant.ToolCalls {
		request.Messages = append(request.Messages, Message{Role: ToolResult, ToolCallID: call.ID, Text: "result"})
	}
	return request
}

// getSentValue returns the value at path in the last model request.
func (env *testEnv) getSentValue(path string) gjson.Result {
	requests := env.server.ListRequests()
	return gjson.Get(requests[len(requests)-1].Body, path)
}

func (env *testEnv) assertRequestCount(expected int) {
	env.Helper()
	assertEqual(env.T, "request count", len(env.server.ListRequests()), expected)
}

func assertEqual[T any](t *testing.T, name string, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s = %+v; expected %+v", name, actual, expected)
	}
}

func assertContains(t *testing.T, text, expected string) {
	t.Helper()
	if !strings.Contains(text, expected) {
		t.Errorf("%q does not contain %q", text, expected)
	}
}

func isEqualJSON(actual, expected string) bool {
	return reflect.DeepEqual(gjson.Parse(actual).Value(), gjson.Parse(expected).Value())
}

func copyThroughJSON[T any](t *testing.T, value T) T {
	var decoded T
	if err := json.Unmarshal(encodeJSON(value), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func newTextRequest() Request { return NewRequest("Instructions.", "Input.") }

func newToolRequest() Request {
	request := newTextRequest()
	request.Tools = []Tool{{Name: "read_file", Description: "Read a file.", Parameters: NewObjectSchema("path", "string", "offset", "integer")}}
	return request
}

const testSchema = `{"type":"object","properties":{"reason":{"type":"string"},"alert":{"type":"boolean"}},"required":["reason","alert"],"additionalProperties":false}`

func addSchema(request Request) Request {
	request.Schema = &OutputSchema{Name: "verdict", Definition: json.RawMessage(testSchema)}
	return request
}

// enableStreaming makes request streamed, and returns it with the text that it receives.
func enableStreaming(request Request) (Request, *strings.Builder) {
	streamed := &strings.Builder{}
	request.OnText = func(chunk string) { streamed.WriteString(chunk) }
	return request, streamed
}

// runInBothModes runs test with request unstreamed and streamed.
func runInBothModes(t *testing.T, request Request, test func(*testing.T, Request)) {
	t.Run("unstreamed", func(t *testing.T) { test(t, request) })
	streamedRequest, _ := enableStreaming(request)
	t.Run("streamed", func(t *testing.T) { test(t, streamedRequest) })
}

func formatCompletion(message, finishReason string) string {
	return `{"choices":[{"message":` + message + `,"finish_reason":"` + finishReason + `"}]}`
}

// formatChunks returns a stream of deltas, followed by finishReason unless it is empty.
func formatChunks(finishReason string, deltas ...string) string {
	var stream strings.Builder
	for _, delta := range deltas {
		stream.WriteString(llmtest.FormatEvents(`{"error":null,"choices":[{"delta":` + delta + `}]}`))
		stream.WriteString(": keep-alive\n\n")
	}
	if finishReason != "" {
		stream.WriteString(llmtest.FormatEvents(`{"choices":[{"delta":{},"finish_reason":"` + finishReason + `"}]}`))
	}
	return stream.String()
}
