package notetext

import (
	"strings"
	"unicode/utf8"

	"systole/backend/integration/llm"
)

// maxBytesPerToken bounds the length of a text that llm.EstimateTokens counts as one token.
const maxBytesPerToken = 4

// TakePrefix returns the longest prefix of text within tokenLimit. It ends the prefix at a line,
// sentence or word boundary if the last quarter contains one.
func TakePrefix(text string, tokenLimit int) string {
	end := min(len(text), maxBytesPerToken*tokenLimit)
	for end > 0 {
		excessTokens := llm.EstimateTokens(text[:end]) - tokenLimit
		isRuneBoundary := end == len(text) || utf8.RuneStart(text[end])
		if isRuneBoundary && excessTokens <= 0 {
			break
		}
		end -= 1 + max(0, excessTokens)
	}
	end = max(end, 0)
	if end == len(text) {
		return text
	}
	for _, separator := range []string{"\n", "。", ". ", " "} {
		if index := strings.LastIndex(text[:end], separator); index > end*3/4 {
			return text[:index+len(separator)]
		}
	}
	return text[:end]
}

// TruncateMiddle reduces text to tokenLimit by removing its middle, because the conclusion of a
// reply is at its end.
func TruncateMiddle(text string, tokenLimit int) string {
	if llm.EstimateTokens(text) <= tokenLimit {
		return text
	}
	const ellipsis = " […] "
	prefix := TakePrefix(text, tokenLimit/3)
	suffixTokenLimit := max(0, tokenLimit-llm.EstimateTokens(prefix+ellipsis))
	suffixStart := max(len(prefix), len(text)-maxBytesPerToken*suffixTokenLimit)
	for suffixStart < len(text) {
		excessTokens := llm.EstimateTokens(text[suffixStart:]) - suffixTokenLimit
		if utf8.RuneStart(text[suffixStart]) && excessTokens <= 0 {
			break
		}
		suffixStart += 1 + max(0, excessTokens)
	}
	return prefix + ellipsis + text[min(suffixStart, len(text)):]
}
