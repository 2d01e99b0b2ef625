package llm

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
)

// ProviderData holds the reasoning fields and signatures of an assistant message. Callers treat it
// as opaque, and may store it as JSON.
type ProviderData struct {
	// Source is a hash of the server, model and API that produced the message. Other servers
	// reject foreign signatures and unknown fields, so the data is sent only to its source.
	Source string `json:"source"`
	// MessageDigest is a hash of the text and tool calls. Content and Items replace those in a
	// request, so they are used only while the caller has left the message unchanged.
	MessageDigest string `json:"message_digest"`
	// Fields are the reasoning fields of a Chat Completions message, by their original names.
	Fields map[string]json.RawMessage `json:"fields,omitempty"`
	// ToolCallExtras maps a tool call's ID to its extra_content, which holds Gemini's thought signature.
	ToolCallExtras map[string]json.RawMessage `json:"tool_call_extras,omitempty"`
	// Content is the original content value, if it has reasoning inside it.
	Content json.RawMessage `json:"content,omitempty"`
	// Items are the output items of the Responses API, including encrypted reasoning.
	Items []json.RawMessage `json:"items,omitempty"`
}

func (d ProviderData) isEmpty() bool {
	return len(d.Fields)+len(d.ToolCallExtras)+len(d.Content)+len(d.Items) == 0
}

// attachProviderData binds data to source and to the message's current text and tool calls.
func (m *Message) attachProviderData(data ProviderData, source string) {
	if data.isEmpty() {
		return
	}
	data.Source = source
	data.MessageDigest = m.computeDigest()
	m.ProviderData = &data
}

// selectProviderData returns the part of the message's provider data that may be sent to source.
func (m Message) selectProviderData(source string) ProviderData {
	if m.ProviderData == nil || m.ProviderData.Source != source {
		return ProviderData{}
	}
	data := *m.ProviderData
	if data.MessageDigest != m.computeDigest() {
		data.Content = nil
		data.Items = nil
	}
	return data
}

func (m Message) computeDigest() string {
	parts := []string{m.Text}
	for _, call := range m.ToolCalls {
		parts = append(parts, call.ID, call.Name, call.Arguments)
	}
	return hashStrings(parts...)
}

// hashStrings returns a 16-character hexadecimal hash of parts.
func hashStrings(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
