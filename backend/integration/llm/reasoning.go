package llm

import (
	"strings"

	"systole/backend/base/textmatch"
)

// reasoningTagNames is a regular expression for the names of reasoning tags.
const reasoningTagNames = `(?:think|thinking|thought|reasoning)`

var (
	reasoningBlockPattern   = textmatch.CompileLazily(`(?is)<` + reasoningTagNames + `>(.*?)</` + reasoningTagNames + `>`)
	leadingOpenTagPattern   = textmatch.CompileLazily(`(?i)^\s*<` + reasoningTagNames + `>`)
	closingReasoningPattern = textmatch.CompileLazily(`(?i)</` + reasoningTagNames + `>`)
)

// StripReasoning returns reply without its reasoning blocks and surrounding white space. isClosed
// is false, and content is empty, if reply starts a block and does not end it.
func StripReasoning(reply string) (content string, isClosed bool) {
	content, _, isClosed = splitReasoning(reply)
	return content, isClosed
}

// splitReasoning separates the content of reply from the text of its reasoning blocks.
func splitReasoning(reply string) (content, reasoning string, isClosed bool) {
	if !strings.Contains(reply, "<") {
		return strings.TrimSpace(reply), "", true
	}
	var thoughts strings.Builder
	for _, block := range reasoningBlockPattern().FindAllStringSubmatch(reply, -1) {
		thoughts.WriteString(block[1])
	}
	content = reasoningBlockPattern().ReplaceAllString(reply, "")
	// Some chat templates open the block in the prompt, so that the reply has only its closing tag.
	if closingTags := closingReasoningPattern().FindAllStringIndex(content, -1); closingTags != nil {
		lastTag := closingTags[len(closingTags)-1]
		thoughts.WriteString(content[:lastTag[0]])
		content = content[lastTag[1]:]
	}
	if openTag := leadingOpenTagPattern().FindStringIndex(content); openTag != nil {
		thoughts.WriteString(content[openTag[1]:])
		return "", strings.TrimSpace(thoughts.String()), false
	}
	return strings.TrimSpace(content), strings.TrimSpace(thoughts.String()), true
}
