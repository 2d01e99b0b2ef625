package llm

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// jsonModeInstruction is added in json_object mode, which servers reject if no message mentions JSON.
const jsonModeInstruction = "\n\nReply with one JSON object."

// attempt is one form of a request: the caller's request, adapted to a Protocol.
type attempt struct {
	client   Client
	provider Provider
	protocol Protocol
	// request is a copy with the key redacted, and without tools if the model accepts none.
	request Request
	// source is the ProviderData.Source of this server, model and API.
	source         string
	format         OutputFormat
	isStreamed     bool
	toolsDropped   bool
	hasEmittedText bool
	textFilter     streamFilter
	exchange       exchange
}

func (c Client) newAttempt(request Request, learned Protocol) *attempt {
	protocol := c.applyDefaults(learned)
	a := &attempt{
		client:   c,
		provider: c.findProvider(),
		protocol: protocol,
		request:  request,
		source:   hashStrings(c.BuildCapabilityKey(), string(protocol.API)),
		format:   protocol.OutputFormat,
	}
	a.isStreamed = protocol.StreamOnly || (request.OnText != nil && !protocol.StreamUnsupported)
	a.exchange = exchange{client: c, maxBodyBytes: maxReplyBytes, isStreamed: a.isStreamed}

	a.request.Messages = slices.Clone(request.Messages)
	for i, message := range a.request.Messages {
		a.request.Messages[i].Text = c.redactKey(message.Text)
	}
	if protocol.ToolsUnsupported && a.hasTools() {
		a.request.Tools = nil
		a.toolsDropped = true
	}
	if request.Schema == nil || (a.hasTools() && protocol.FormatExcludesTools) {
		a.format = FormatText
	}
	if a.format == FormatJSONObject {
		a.addJSONModeInstruction()
	}
	return a
}

func (a *attempt) hasTools() bool { return len(a.request.Tools) > 0 }

func (a *attempt) addJSONModeInstruction() {
	messages := a.request.Messages
	mentionsJSON := func(message Message) bool { return strings.Contains(strings.ToLower(message.Text), "json") }
	if len(messages) > 0 && !slices.ContainsFunc(messages, mentionsJSON) {
		messages[0].Text += jsonModeInstruction
	}
}

func (a *attempt) removeProviderData() {
	for i := range a.request.Messages {
		a.request.Messages[i].ProviderData = nil
	}
}

// getStablePrefix returns the leading system message, which a prompt cache can reuse, or "".
func (a *attempt) getStablePrefix() string {
	if len(a.request.Messages) == 0 || a.request.Messages[0].Role != System {
		return ""
	}
	return a.request.Messages[0].Text
}

// send makes one HTTP request. It returns an error if the server generated no reply; a reply that
// is incomplete is returned as a completion.
func (a *attempt) send(ctx context.Context) (completion, *Error) {
	if a.protocol.API == APIResponses {
		err := a.postResponsesRequest(ctx)
		return a.readCompletion(ctx, err, &responsesDecoder{})
	}
	err := a.postChatRequest(ctx)
	return a.readCompletion(ctx, err, &chatDecoder{})
}

// emitText passes a chunk of streamed content to Request.OnText, without reasoning or tool-call markup.
func (a *attempt) emitText(chunk string) {
	if a.request.OnText != nil {
		a.deliverText(a.textFilter.filterChunk(chunk))
	}
}

func (a *attempt) deliverText(text string) {
	if text != "" && a.request.OnText != nil {
		a.hasEmittedText = true
		a.request.OnText(a.client.redactKey(text))
	}
}

// isStrictSchema reports whether schema meets the conditions of OpenAI's strict mode: every object
// requires all of its properties and forbids others. Strict mode rejects any other schema.
func isStrictSchema(schema gjson.Result) bool {
	if properties := schema.Get("properties"); properties.IsObject() {
		isClosed := schema.Get("additionalProperties").Type == gjson.False
		if !isClosed || len(schema.Get("required").Array()) != len(properties.Map()) {
			return false
		}
	}
	for _, keyword := range []string{"properties", "anyOf", "$defs"} {
		for _, subschema := range schema.Get(keyword + ".@values").Array() {
			if !isStrictSchema(subschema) {
				return false
			}
		}
	}
	items := schema.Get("items")
	return !items.IsObject() || isStrictSchema(items)
}
