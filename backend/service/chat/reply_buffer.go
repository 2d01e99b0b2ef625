package chat

import (
	"strings"
	"unicode"

	"systole/backend/integration/llm"
)

const (
	// maxReasoningTagBytes is the length of the longest tag of a reasoning block.
	maxReasoningTagBytes = len("</reasoning>")
	// maxRescanBytes is the length up to which a buffered round is parsed again after every chunk.
	maxRescanBytes = 256
)

// replyBuffer accumulates a streamed reply over several tool rounds. It forwards content to onText
// as it arrives, and omits a leading reasoning block.
type replyBuffer struct {
	onText func(chunk string)
	// finishedRounds contains the content of each finished round.
	finishedRounds []string
	// currentRound contains all text of the current round, including reasoning.
	currentRound strings.Builder
	// isStreaming means that the content of the current round has started.
	isStreaming bool
}

func (b *replyBuffer) appendChunk(chunk string) {
	b.currentRound.WriteString(chunk)
	if !b.isStreaming {
		chunk = b.extractInitialContent(len(chunk))
		if mayBeAllClearToken(chunk) {
			return
		}
		b.isStreaming = true
		if len(b.finishedRounds) > 0 {
			chunk = "\n\n" + chunk
		}
	}
	if chunk != "" {
		b.onText(chunk)
	}
}

// extractInitialContent returns the content of the current round so far, or "" while the text may
// still be a reasoning block.
func (b *replyBuffer) extractInitialContent(lastChunkBytes int) string {
	text := strings.TrimLeftFunc(b.currentRound.String(), unicode.IsSpace)
	if !strings.HasPrefix(text, "<") {
		return text
	}
	if isPartialTag := len(text) < maxReasoningTagBytes && !strings.Contains(text, ">"); isPartialTag {
		return ""
	}
	// A long block can have ended only if a closing tag is in or just before the last chunk.
	tail := text[max(len(text)-lastChunkBytes-2*maxReasoningTagBytes, 0):]
	if len(text) > maxRescanBytes && !strings.Contains(tail, "</") {
		return ""
	}
	content, _ := llm.StripReasoning(text + ".") // The period keeps trailing whitespace from being trimmed.
	return strings.TrimSuffix(content, ".")
}

// endRound stores the content of fullText. If fullText is empty, as after an interrupted stream, it
// stores the chunks that were received.
func (b *replyBuffer) endRound(fullText string) {
	if fullText == "" {
		fullText = b.currentRound.String()
	}
	content, _ := llm.StripReasoning(fullText)
	if content = removeAllClearToken(content); content != "" {
		b.finishedRounds = append(b.finishedRounds, content)
	}
	b.discardRound()
}

func (b *replyBuffer) discardRound() {
	b.currentRound.Reset()
	b.isStreaming = false
}

func (b *replyBuffer) getText() string { return strings.Join(b.finishedRounds, "\n\n") }
