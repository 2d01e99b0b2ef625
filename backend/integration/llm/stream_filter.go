package llm

import (
	"strings"
	"unicode"

	"systole/backend/base/textmatch"
)

// maxTagBytes exceeds the length of every reasoning and tool-call tag.
const maxTagBytes = 32

var hiddenStartPattern = textmatch.CompileLazily(`(?i)(<` + reasoningTagNames + `>)|` + toolMarkupStart)

// streamFilter removes reasoning blocks and tool-call markup from streamed content. It cannot
// remove reasoning that has only a closing tag, because that text has already been passed on.
type streamFilter struct {
	// pending is the end of the input, held back because it may be the start of a tag.
	pending       string
	isInReasoning bool
	// isInToolMarkup stays true until the end of the reply.
	isInToolMarkup bool
	// hasStarted is true once text other than white space has been passed on.
	hasStarted bool
}

// filterChunk returns the part of the input so far that is known to be visible and is new.
func (f *streamFilter) filterChunk(chunk string) string {
	text := f.pending + chunk
	f.pending = ""
	var visible strings.Builder
	for text != "" && !f.isInToolMarkup {
		pattern := hiddenStartPattern()
		if f.isInReasoning {
			pattern = closingReasoningPattern()
		}
		tag := pattern.FindStringSubmatchIndex(text)
		if tag == nil {
			offset := findPartialTag(text)
			f.pending = text[offset:]
			f.appendVisible(&visible, text[:offset])
			break
		}
		f.appendVisible(&visible, text[:tag[0]])
		text = text[tag[1]:]
		if f.isInReasoning {
			f.isInReasoning = false
			continue
		}
		f.isInReasoning = tag[2] >= 0
		f.isInToolMarkup = !f.isInReasoning
	}
	return visible.String()
}

// flushPending returns the held-back text at the end of the reply.
func (f *streamFilter) flushPending() string {
	var visible strings.Builder
	f.appendVisible(&visible, f.pending)
	f.pending = ""
	return visible.String()
}

func (f *streamFilter) appendVisible(visible *strings.Builder, text string) {
	if f.isInReasoning {
		return
	}
	if !f.hasStarted {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		f.hasStarted = text != ""
	}
	visible.WriteString(text)
}

// findPartialTag returns the offset of an unfinished tag at the end of text, or len(text).
func findPartialTag(text string) int {
	offset := strings.LastIndexAny(text, "<[")
	if offset < 0 || len(text)-offset >= maxTagBytes {
		return len(text)
	}
	if strings.ContainsAny(text[offset:], ">] \n") {
		return len(text)
	}
	return offset
}
