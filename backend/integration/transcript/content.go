package transcript

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
)

// A quote inside a JSON string is escaped, so a pattern in this package that ends in a quote and a
// colon can match only an object key, never message text.

const (
	// minInlineImageBytes is the length from which an inline image is removed before parsing.
	minInlineImageBytes = 16 << 10
	// promptMarkerSearchBytes is the length of the prompt prefix that is searched for heartbeat.PromptMarker.
	promptMarkerSearchBytes = 64
)

func takePrefix(text string, maxBytes int) string { return text[:min(len(text), maxBytes)] }

// isReplyWithoutText detects an assistant record that has only reasoning and tool calls. It searches
// for key suffixes that start with a rare byte, such as the x of "text", because that is faster.
func isReplyWithoutText(record string) bool {
	_, afterRole, isReply := strings.Cut(takePrefix(record, recordPrefixBytes), `le":"assistant"`)
	if !isReply {
		return false
	}
	if strings.Contains(record, `xt":`) || strings.Contains(record, heartbeatToolName[len("heartbeat"):]) {
		return false
	}
	_, content, hasContent := strings.Cut(afterRole, `"content":`)
	return hasContent && strings.HasPrefix(content, "[{")
}

// removeInlineImages empties the large image strings in record, so that the JSON parser does not scan them.
func removeInlineImages(record string) string {
	if len(record) < minInlineImageBytes {
		return record
	}
	var result strings.Builder
	copyOffset := 0
	for offset := 0; ; {
		length := strings.IndexByte(record[offset:], '"')
		if length < 0 {
			break
		}
		isLargeString := length >= minInlineImageBytes && record[offset+length-1] != '\\'
		if isLargeString && endsWithImageKey(record[:offset]) {
			result.WriteString(record[copyOffset:offset])
			copyOffset = offset + length
		}
		offset += length + 1
	}
	if copyOffset == 0 {
		return record
	}
	return result.String() + record[copyOffset:]
}

func endsWithImageKey(text string) bool {
	return strings.HasSuffix(text, `"data":"`) || strings.HasSuffix(text, `"image_url":"`)
}

// extractFields sets *values[i] to the field of object named keys[i], in one pass over object.
func extractFields(object gjson.Result, keys []string, values ...*gjson.Result) {
	if !object.IsObject() {
		return
	}
	object.ForEach(func(key, value gjson.Result) bool {
		if i := slices.Index(keys, key.Str); i >= 0 {
			*values[i] = value
		}
		return true
	})
}

// extractText applies filterText to content, which is a string or a list of blocks. For a list it
// joins the non-empty results of the text blocks.
func extractText(content gjson.Result, filterText func(string) string) string {
	if !content.IsArray() {
		return filterText(strings.TrimSpace(content.Str))
	}
	var texts []string
	content.ForEach(func(_, block gjson.Result) bool {
		var blockType, text gjson.Result
		extractFields(block, []string{"type", "text"}, &blockType, &text)
		switch blockType.Str {
		case "text", "input_text", "output_text":
			if filtered := filterText(strings.TrimSpace(text.Str)); filtered != "" {
				texts = append(texts, filtered)
			}
		}
		return true
	})
	return strings.Join(texts, "\n")
}

// keepText is the identity filter for extractText.
func keepText(text string) string { return text }

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// removeSpans removes each span from startMarker to endMarker. An unterminated span is kept, because
// the user may be writing about the marker.
func removeSpans(text, startMarker, endMarker string) string {
	var result strings.Builder
	for {
		before, inside, hasStart := strings.Cut(text, startMarker)
		_, after, hasEnd := strings.Cut(inside, endMarker)
		if !hasStart || !hasEnd {
			break
		}
		result.WriteString(before)
		text = after
	}
	return strings.TrimSpace(result.String() + text)
}

// removeElements removes the XML-style elements named by tags, with their content.
func removeElements(text string, tags ...string) string {
	if !strings.Contains(text, "</") {
		return text
	}
	for _, tag := range tags {
		text = removeSpans(text, "<"+tag+">", "</"+tag+">")
	}
	return text
}

// isSystolePrompt reports whether text starts with Systole's prompt marker, optionally after a role
// label that a proxy added.
func isSystolePrompt(text string) bool {
	label, _, hasMarker := strings.Cut(takePrefix(text, promptMarkerSearchBytes), heartbeat.PromptMarker)
	if !hasMarker {
		return false
	}
	role := strings.ToLower(strings.Trim(label, "<>[]#:* \r\n"))
	return slices.Contains([]string{"", "system", "user", "human"}, role)
}
