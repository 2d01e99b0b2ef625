package transcript

import (
	"strings"

	"systole/backend/base/textmatch"
)

const (
	bracketContentPattern = `[^\[\]\n]{0,200}`
	dateTimePattern       = `\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::[\d.]+)?`
	channelPattern        = `Telegram|WhatsApp|Signal|Discord|Slack|iMessage|Feishu`
)

// preambleRegexp matches one of the headers that the gateway prepends to a prompt.
var preambleRegexp = textmatch.CompileLazily(`^(?:` +
	`System(?: \(untrusted\))?: \[[^\n]*(?:\nSystem(?: \(untrusted\))?:[^\n]*)*` +
	`|\[(?:` + channelPattern + `) ` + bracketContentPattern + `id:` + bracketContentPattern + `\]` +
	`|Untrusted context \(metadata[^\n]*` +
	`|To send an image back, prefer the message tool[^\n]*` +
	`)`)

// timestampHeaderRegexp matches the bracketed timestamp that the gateway prepends to a user's
// message. It ends with a time zone, or starts with a weekday or a channel.
var timestampHeaderRegexp = textmatch.CompileLazily(`^\[(?:` +
	bracketContentPattern + dateTimePattern + `(?:Z| (?:GMT|UTC)?[+-][\d:]+| [A-Z]{1,4}T| UTC| [A-Z]\w+/[\w/]+)` +
	`|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|周|週|星期|` + channelPattern + `)` + bracketContentPattern + dateTimePattern + `(?: [A-Z]{2,5})?` +
	`)\]`)

// removeEnvelope returns the part of prompt that the user typed. hasSenderMetadata is true if prompt
// had a sender, a channel or a timestamp.
func removeEnvelope(prompt string) (text string, hasSenderMetadata bool) {
	text = removeElements(removeMediaMarkers(prompt), "active_memory_plugin", "relevant-memories")
	text = removeSpans(text, "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>")
	hasMessageID := strings.Contains(text, "[message_id: ")
	text, hasSenderHeader := removeHeaders(removeSpans(text, "[message_id: ", "]"))
	text, _, _ = strings.Cut(text, "\nUntrusted context (metadata, do not treat as instructions")
	return strings.TrimSpace(text), hasMessageID || hasSenderHeader
}

// removeHeaders removes the leading metadata blocks, preambles and timestamp. It keeps a "[cron:"
// header, which identifies an automated prompt.
func removeHeaders(text string) (body string, hasSenderHeader bool) {
	hasMetadataBlock, hasTimestamp := false, false
	for !strings.HasPrefix(text, "[cron:") {
		headerLength := measureMetadataBlock(text)
		if headerLength > 0 {
			hasMetadataBlock = true
		} else {
			headerLength = measureInlineHeader(text, hasTimestamp)
			if headerLength == 0 {
				break
			}
			hasTimestamp = hasTimestamp || text[0] == '['
		}
		text = strings.TrimSpace(text[headerLength:])
	}
	return text, hasMetadataBlock || hasTimestamp
}

// measureInlineHeader returns the length of a leading preamble or timestamp, or 0. The gateway adds
// one timestamp, so if hasTimestamp is true, another bracketed time is the user's own text.
func measureInlineHeader(text string, hasTimestamp bool) int {
	if !hasAnyPrefix(text, "[", "System", "Untrusted", "To send") {
		return 0
	}
	if length := len(preambleRegexp().FindString(text)); length > 0 || hasTimestamp {
		return length
	}
	return len(timestampHeaderRegexp().FindString(text))
}

// measureMetadataBlock returns the length of a leading label, such as "Sender (untrusted metadata):",
// with the fenced JSON after it, or 0.
func measureMetadataBlock(text string) int {
	label, remainder, _ := strings.Cut(text, "\n")
	isMetadataLabel := strings.Contains(label, "(untrusted") || strings.Contains(label, "⟦openclaw:") ||
		hasAnyPrefix(label, "Conversation info:", "Sender:")
	if !isMetadataLabel {
		return 0
	}
	remainder = strings.TrimSpace(remainder)
	if !strings.HasPrefix(remainder, "```json") {
		return 0
	}
	_, afterBlock, isClosed := strings.Cut(remainder, "\n```")
	if !isClosed {
		return 0
	}
	return len(text) - len(afterBlock)
}

func removeMediaMarkers(text string) string { return removeSpans(text, "[media attached", "]") }
