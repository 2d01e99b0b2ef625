package llmtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// Reply is the answer to one model request. It is sent in the API, streamed or not, of the request.
type Reply struct {
	Text string
	// Reasoning is sent as reasoning_content, or as an encrypted reasoning item.
	Reasoning string
	// Tool and Arguments make a tool call.
	Tool, Arguments string
	// FinishReason defaults to "stop", or to "tool_calls" if Tool is set.
	FinishReason string
	// PromptTokens is the input count to report. If it is 0, no usage is reported.
	PromptTokens                                    int
	CompletionTokens, CachedTokens, ReasoningTokens int
	// Status, if set, makes Text an error message.
	Status int
	// Body, if set, is sent unchanged with Status. It is a stream if it starts with "data:".
	Body   string
	Header map[string]string
	// Handler, if set, writes the response instead.
	Handler http.HandlerFunc
}

func (reply Reply) writeResponse(w http.ResponseWriter, r *http.Request, request Request) {
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	if reply.Handler != nil {
		reply.Handler(w, r)
		return
	}
	body := cmp.Or(reply.Body, reply.buildBody(request))
	if strings.HasPrefix(body, "data:") {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.WriteString(w, body)
}

func (reply Reply) buildBody(request Request) string {
	isStreamed := gjson.Get(request.Body, "stream").Bool()
	isResponses := strings.HasSuffix(request.Path, "/responses")
	switch {
	case reply.Status != 0:
		return encodeJSON(object{"error": object{"message": reply.Text}})
	case isResponses && isStreamed:
		return reply.buildResponseStream()
	case isResponses:
		return encodeJSON(reply.buildResponse())
	case isStreamed:
		return reply.buildChatStream()
	default:
		return encodeJSON(reply.buildChatCompletion("message", reply.Text))
	}
}

// FormatEvents returns a server-sent event stream with one event for each of documents.
func FormatEvents(documents ...string) string {
	var stream strings.Builder
	for _, document := range documents {
		fmt.Fprintf(&stream, "data: %s\n\n", document)
	}
	return stream.String()
}

// buildChatStream sends one word in each chunk, and everything else in the last chunk.
func (reply Reply) buildChatStream() string {
	words := strings.SplitAfter(reply.Text, " ")
	var chunks []string
	for _, word := range words[:len(words)-1] {
		choice := object{"index": 0, "delta": object{"role": "assistant", "content": word}}
		chunks = append(chunks, encodeJSON(object{"id": "scripted", "choices": []object{choice}}))
	}
	lastChunk := encodeJSON(reply.buildChatCompletion("delta", words[len(words)-1]))
	return FormatEvents(append(chunks, lastChunk, "[DONE]")...)
}

func (reply Reply) buildChatCompletion(messageField, content string) object {
	message := object{"role": "assistant", "content": content}
	if reply.Reasoning != "" {
		message["reasoning_content"] = reply.Reasoning
	}
	finishReason := "stop"
	if reply.Tool != "" {
		finishReason = "tool_calls"
		function := object{"name": reply.Tool, "arguments": reply.Arguments}
		message["tool_calls"] = []object{{"index": 0, "id": "call", "type": "function", "function": function}}
	}
	choice := object{"index": 0, messageField: message, "finish_reason": cmp.Or(reply.FinishReason, finishReason)}
	completion := object{"id": "scripted", "choices": []object{choice}}
	if reply.PromptTokens > 0 {
		completion["usage"] = reply.buildUsage("prompt_tokens", "completion_tokens")
	}
	return completion
}

func (reply Reply) buildUsage(inputField, outputField string) object {
	return object{
		inputField:               reply.PromptTokens,
		outputField:              reply.CompletionTokens,
		inputField + "_details":  object{"cached_tokens": reply.CachedTokens},
		outputField + "_details": object{"reasoning_tokens": reply.ReasoningTokens},
	}
}

func (reply Reply) buildResponseStream() string {
	var events []string
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		events = append(events, encodeJSON(object{"type": "response.output_text.delta", "delta": word}))
	}
	response := reply.buildResponse()
	lastEvent := encodeJSON(object{"type": fmt.Sprint("response.", response["status"]), "response": response})
	return FormatEvents(append(events, lastEvent)...)
}

func (reply Reply) buildResponse() object {
	output := []object{}
	if reply.Reasoning != "" {
		output = append(output, object{"type": "reasoning", "id": "rs_1", "summary": []object{}, "encrypted_content": reply.Reasoning})
	}
	if reply.Text != "" {
		content := []object{{"type": "output_text", "text": reply.Text}}
		output = append(output, object{"type": "message", "id": "msg_1", "role": "assistant", "content": content})
	}
	if reply.Tool != "" {
		output = append(output, object{"type": "function_call", "id": "fc_1", "call_id": "call", "name": reply.Tool, "arguments": reply.Arguments})
	}
	response := object{"id": "scripted", "object": "response", "status": "completed", "error": nil, "output": output}
	if reply.FinishReason != "" && reply.FinishReason != "stop" {
		response["status"] = "incomplete"
		response["incomplete_details"] = object{"reason": reply.FinishReason}
	}
	if reply.PromptTokens > 0 {
		response["usage"] = reply.buildUsage("input_tokens", "output_tokens")
	}
	return response
}

// AnswerDiagnosis is a script that passes every model request of llm.Client.Diagnose.
func AnswerDiagnosis(request Request) Reply {
	role, content := request.GetLastMessage()
	switch {
	case role == "tool":
		return Reply{Text: content}
	case gjson.Get(request.Body, "tools").Exists():
		return Reply{Tool: "read_file", Arguments: `{"path":"code.txt"}`}
	case strings.Contains(content, "JSON"):
		return Reply{Text: `{"status":"ok"}`}
	default:
		return Reply{Text: "OK"}
	}
}
