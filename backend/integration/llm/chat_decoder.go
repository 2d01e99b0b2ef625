package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The providers' own fields of a Chat Completions message.
const (
	reasoningContentField = "reasoning_content" // DeepSeek, Qwen, Moonshot, Zhipu, llama.cpp
	reasoningField        = "reasoning"         // Ollama, OpenRouter, vLLM
	reasoningDetailsField = "reasoning_details" // OpenRouter, MiniMax
	extraContentField     = "extra_content"     // Gemini
)

// toolCallOverheadBytes is charged for each streamed tool call, so that maxReplyBytes also limits their number.
const toolCallOverheadBytes = 1024

// chatDecoder decodes Chat Completions. It treats a whole message as a stream of one delta.
// openai-go's accumulator is not used, because it drops providers' fields and chunks whose IDs differ.
type chatDecoder struct {
	content, refusal strings.Builder
	// thinking is the text of the "thinking" parts of array-valued content.
	thinking strings.Builder
	// contentParts is the array-valued content of a whole message.
	contentParts json.RawMessage
	// reasoningTexts has an entry for each textual reasoning field that the server sent, even if empty.
	reasoningTexts   map[string]*strings.Builder
	reasoningDetails reasoningDetails
	extraContent     json.RawMessage
	toolCalls        []*partialToolCall
	finishReason     string
	usage            gjson.Result
	byteCount        int
}

// partialToolCall is a tool call whose arguments may still be arriving.
type partialToolCall struct {
	index        int64
	id, name     string
	arguments    strings.Builder
	extraContent json.RawMessage
}

func (d *chatDecoder) addDocument(document gjson.Result) bool {
	message := document.Get("choices.0.message")
	d.usage = document.Get("usage")
	d.finishReason = document.Get("choices.0.finish_reason").String()
	d.addCommonFields(message)
	if content := message.Get("content"); content.IsArray() {
		d.contentParts = json.RawMessage(content.Raw)
	}
	for _, detail := range message.Get(reasoningDetailsField).Array() {
		d.reasoningDetails.addBlock(detail)
	}
	for _, call := range message.Get("tool_calls").Array() {
		d.addToolCallDelta(d.startToolCall(call), call)
	}
	// A filtered reply may have a finish reason and no message.
	return document.Get("choices.0").IsObject()
}

func (d *chatDecoder) addEvent(event gjson.Result) string {
	// Moonshot reports a stream's usage inside the choice.
	for _, usage := range []gjson.Result{event.Get("choices.0.usage"), event.Get("usage")} {
		if usage.Get("prompt_tokens").Int() > 0 {
			d.usage = usage
		}
	}
	d.finishReason = cmp.Or(event.Get("choices.0.finish_reason").String(), d.finishReason)
	delta := event.Get("choices.0.delta")
	for _, detail := range delta.Get(reasoningDetailsField).Array() {
		d.byteCount += d.reasoningDetails.addDelta(detail)
	}
	for _, call := range delta.Get("tool_calls").Array() {
		d.addToolCallDelta(d.findToolCall(call), call)
	}
	return d.addCommonFields(delta)
}

// addCommonFields reads the fields that a message and a delta share, and returns the new content.
func (d *chatDecoder) addCommonFields(message gjson.Result) string {
	for _, name := range []string{reasoningContentField, reasoningField} {
		value := message.Get(name)
		if value.Type != gjson.String {
			continue
		}
		if d.reasoningTexts == nil {
			d.reasoningTexts = map[string]*strings.Builder{}
		}
		if d.reasoningTexts[name] == nil {
			d.reasoningTexts[name] = &strings.Builder{}
		}
		d.appendText(d.reasoningTexts[name], value.Str)
	}
	if extraContent := message.Get(extraContentField); hasValue(extraContent) {
		d.extraContent = json.RawMessage(extraContent.Raw)
	}
	d.appendText(&d.refusal, message.Get("refusal").Str)
	text, thinking := splitContentParts(message.Get("content"))
	d.appendText(&d.content, text)
	d.appendText(&d.thinking, thinking)
	return text
}

// splitContentParts returns the text and the reasoning of content. Mistral's reasoning models send
// an array of "text" and "thinking" parts instead of a string.
func splitContentParts(content gjson.Result) (text, thinking string) {
	if !content.IsArray() {
		return content.String(), ""
	}
	var texts, thoughts strings.Builder
	for _, part := range content.Array() {
		if part.Get("type").Str != "thinking" {
			texts.WriteString(cmp.Or(part.Get("text").Str, part.Str))
			continue
		}
		for _, thought := range part.Get("thinking").Array() {
			thoughts.WriteString(cmp.Or(thought.Get("text").Str, thought.Str))
		}
	}
	return texts.String(), thoughts.String()
}

func (d *chatDecoder) appendText(builder *strings.Builder, text string) {
	builder.WriteString(text)
	d.byteCount += len(text)
}

// findToolCall returns the call that delta continues, or a new one. Some servers give every call
// index 0 and distinguish calls by ID, or send each call whole with neither.
func (d *chatDecoder) findToolCall(delta gjson.Result) *partialToolCall {
	index, id := delta.Get("index").Int(), delta.Get("id").String()
	for _, call := range slices.Backward(d.toolCalls) {
		if call.index != index || (id != "" && id != call.id) {
			continue
		}
		isNextCall := id == "" && delta.Get("function.name").Str != "" && isWholeCallPair(call, delta)
		if isNextCall {
			break
		}
		return call
	}
	return d.startToolCall(delta)
}

// isWholeCallPair reports whether call's arguments are closed and delta opens new ones.
func isWholeCallPair(call *partialToolCall, delta gjson.Result) bool {
	return strings.HasPrefix(delta.Get("function.arguments").String(), "{") && gjson.Valid(call.arguments.String())
}

func (d *chatDecoder) startToolCall(delta gjson.Result) *partialToolCall {
	call := &partialToolCall{index: delta.Get("index").Int(), id: delta.Get("id").String()}
	d.toolCalls = append(d.toolCalls, call)
	d.byteCount += toolCallOverheadBytes + len(call.id)
	return call
}

func (d *chatDecoder) addToolCallDelta(call *partialToolCall, delta gjson.Result) {
	if call.name == "" {
		call.name = delta.Get("function.name").String()
		d.byteCount += len(call.name)
	}
	// String returns the raw JSON of an object, which some servers send instead of a string.
	d.appendText(&call.arguments, delta.Get("function.arguments").String())
	if extraContent := delta.Get(extraContentField); hasValue(extraContent) {
		call.extraContent = json.RawMessage(extraContent.Raw)
		d.byteCount += len(extraContent.Raw)
	}
}

func (d *chatDecoder) countBytes() int { return d.byteCount }

func (d *chatDecoder) buildCompletion() completion {
	result := completion{
		content:      d.content.String(),
		reasoning:    d.thinking.String(),
		refusal:      d.refusal.String(),
		finishReason: d.finishReason,
		usage:        d.usage,
	}
	data := ProviderData{Fields: map[string]json.RawMessage{}, ToolCallExtras: map[string]json.RawMessage{}, Content: d.contentParts}
	for _, name := range []string{reasoningContentField, reasoningField} {
		if text, ok := d.reasoningTexts[name]; ok {
			data.Fields[name] = encodeJSON(text.String())
			result.reasoning = cmp.Or(result.reasoning, text.String())
		}
	}
	if len(d.reasoningDetails) > 0 {
		data.Fields[reasoningDetailsField] = d.reasoningDetails.encodeBlocks()
	}
	if d.extraContent != nil {
		data.Fields[extraContentField] = d.extraContent
	}
	for _, call := range d.toolCalls {
		result.toolCalls = append(result.toolCalls, ToolCall{ID: call.id, Name: call.name, Arguments: call.arguments.String()})
	}
	normalizeToolCalls(result.toolCalls)
	for i, call := range d.toolCalls {
		if call.extraContent != nil {
			data.ToolCallExtras[result.toolCalls[i].ID] = call.extraContent
		}
	}
	result.providerData = data
	return result
}
