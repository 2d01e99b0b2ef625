package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// responsesDecoder decodes the Responses API.
type responsesDecoder struct {
	// response is the final response object, once it has arrived.
	response gjson.Result
	// streamedItems and streamedText are used if the final response has no output, or never arrives.
	streamedItems []gjson.Result
	streamedText  strings.Builder
	itemByteCount int
}

func (d *responsesDecoder) addDocument(document gjson.Result) bool {
	d.response = document
	return document.Get("output").IsArray()
}

func (d *responsesDecoder) addEvent(event gjson.Result) string {
	switch event.Get("type").Str {
	case "response.output_text.delta":
		chunk := event.Get("delta").Str
		d.streamedText.WriteString(chunk)
		return chunk
	case "response.output_item.done":
		if item := event.Get("item"); item.IsObject() {
			d.streamedItems = append(d.streamedItems, item)
			d.itemByteCount += len(item.Raw)
		}
	case "response.completed", "response.incomplete", "response.failed":
		d.response = event.Get("response")
	}
	return ""
}

func (d *responsesDecoder) countBytes() int {
	return max(d.streamedText.Len(), d.itemByteCount, len(d.response.Raw))
}

func (d *responsesDecoder) buildCompletion() completion {
	result := completion{
		usage:        d.response.Get("usage"),
		finishReason: cmp.Or(d.response.Get("incomplete_details.reason").Str, d.response.Get("status").Str),
	}
	items := d.response.Get("output").Array()
	if len(items) == 0 {
		items = d.streamedItems
	}
	hasFinalAnswer := slices.ContainsFunc(items, func(item gjson.Result) bool { return item.Get("phase").Str == "final_answer" })
	var texts, thoughts []string
	for _, item := range items {
		switch item.Get("type").Str {
		case "message":
			// Commentary is a progress note. Joined to the final answer, it would corrupt structured output.
			if !hasFinalAnswer || item.Get("phase").Str != "commentary" {
				texts = append(texts, joinPartFields(item.Get("content"), "text"))
			}
			result.refusal += joinPartFields(item.Get("content"), "refusal")
		case "reasoning":
			thoughts = append(thoughts, joinPartFields(item.Get("summary"), "text"), joinPartFields(item.Get("content"), "text"))
		case "function_call":
			call := ToolCall{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Arguments: item.Get("arguments").String()}
			result.toolCalls = append(result.toolCalls, call)
		}
	}
	result.content = cmp.Or(strings.Join(texts, "\n\n"), d.streamedText.String())
	result.reasoning = strings.TrimSpace(strings.Join(thoughts, "\n"))
	isRenumbered := normalizeToolCalls(result.toolCalls)
	// Without encrypted content, the server would look a reasoning item up by ID, and it stored none.
	if !isRenumbered && !slices.ContainsFunc(items, isReasoningReference) {
		for _, item := range items {
			result.providerData.Items = append(result.providerData.Items, json.RawMessage(item.Raw))
		}
	}
	return result
}

// isReasoningReference reports whether item is a reasoning item that does not carry its content.
func isReasoningReference(item gjson.Result) bool {
	hasContent := item.Get("encrypted_content").Str != "" || item.Get("content.0").Exists()
	return item.Get("type").Str == "reasoning" && !hasContent
}

// joinPartFields concatenates the string field name of each element of parts.
func joinPartFields(parts gjson.Result, name string) string {
	var joined strings.Builder
	for _, part := range parts.Array() {
		joined.WriteString(part.Get(name).Str)
	}
	return joined.String()
}
