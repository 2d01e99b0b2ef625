package reflection

import (
	"slices"
	"strings"
	"unicode"

	"systole/backend/api/reflectionapi"
	"systole/backend/base/instant"
	"systole/backend/base/redact"
	"systole/backend/base/textmatch"
	"systole/backend/service/memory"
)

const (
	// A paragraph of more than twice maxExcerptLength characters is reduced to its start and its end.
	maxExcerptLength = 300
	// A long message is reduced to its first and last edgeParagraphCount paragraphs.
	edgeParagraphCount = 3
	// minQuoteBytes is the shortest meaningful normalized text: eight letters or three Han characters.
	minQuoteBytes = 8
)

var (
	correctionPattern = textmatch.CompileLazily(`(?i)\b(?:no|not|don['’]?t|never|always|stop|again|instead|wrong|prefer|rather|told you|from now on|keep|fail\w*|forg[eo]t)\b|` +
		`不要|不用|不对|不對|不是|别|別|又|总是|總是|以后|以後|每次|说过|說過|错|錯|喜欢|喜歡|请用|請用|记住|記住|失败|失敗`)
	sentencePattern = textmatch.CompileLazily(`.*?(?:[。！？]+|[.!?]+ |$)`)
)

// userStatement is a paragraph that the user wrote one or more times.
type userStatement struct {
	text, normalizedText string
	occurrenceCount      int
	lastSeenAt           instant.Time
	// isCorrection is set if text has a keyword of a correction or preference.
	isCorrection bool
}

// computePriority ranks corrections above other statements, and repeated ones above single ones.
func (s *userStatement) computePriority() int {
	priority := min(s.occurrenceCount, 2)
	if s.isCorrection {
		priority += 2
	}
	return priority
}

// extractParagraphs returns the paragraphs of message with secrets masked. It omits fenced code and
// block quotes, which the user only pasted.
func extractParagraphs(message string) []string {
	var paragraphs, paragraphLines []string
	isInFence := false
	for line := range strings.Lines(redact.MaskSecrets(message)) {
		line = strings.TrimSpace(line)
		isFenceLine := strings.Count(line, "```")%2 == 1 || strings.HasPrefix(line, "~~~")
		if isFenceLine {
			isInFence = !isInFence
		}
		isPasted := isInFence || isFenceLine || strings.HasPrefix(line, ">")
		if isPasted || line == "" {
			paragraphs = appendParagraph(paragraphs, paragraphLines)
			paragraphLines = nil
		} else {
			paragraphLines = append(paragraphLines, line)
		}
	}
	paragraphs = appendParagraph(paragraphs, paragraphLines)
	if len(paragraphs) > 2*edgeParagraphCount {
		return slices.Delete(paragraphs, edgeParagraphCount, len(paragraphs)-edgeParagraphCount)
	}
	return paragraphs
}

// appendParagraph joins lines and appends the result, or its start and end if it is long.
func appendParagraph(paragraphs, lines []string) []string {
	runes := []rune(collapseWhitespace(strings.Join(lines, " ")))
	switch {
	case len(runes) > 2*maxExcerptLength:
		return append(paragraphs, string(runes[:maxExcerptLength]), string(runes[len(runes)-maxExcerptLength:]))
	case len(runes) > 0:
		return append(paragraphs, string(runes))
	}
	return paragraphs
}

// collapseWhitespace replaces each run of white space and control characters with one space.
func collapseWhitespace(text string) string {
	isSeparator := func(char rune) bool { return unicode.IsSpace(char) || unicode.IsControl(char) }
	return strings.Join(strings.FieldsFunc(text, isSeparator), " ")
}

// verifyQuotation searches the statements for quotation. quote.Text is the user's whole sentence,
// because "use emoji" is also a substring of "never use emoji".
func (in *reflectionInput) verifyQuotation(quotation string) (quote reflectionapi.Quote, found bool) {
	normalizedQuotation := memory.NormalizeText(quotation)
	if len(normalizedQuotation) < minQuoteBytes {
		return quote, false
	}
	for _, statement := range in.statements {
		start := strings.Index(statement.normalizedText, normalizedQuotation)
		if start < 0 {
			continue
		}
		if !found {
			quote.Text = statement.extractSentences(start, start+len(normalizedQuotation))
			found = true
		}
		quote.Count += statement.occurrenceCount
		quote.LastSeenAt = max(quote.LastSeenAt, statement.lastSeenAt)
	}
	return quote, found
}

// extractSentences returns the sentences of s.text that overlap s.normalizedText[start:end].
func (s *userStatement) extractSentences(start, end int) string {
	var sentences strings.Builder
	sentenceStart := 0
	for _, sentence := range sentencePattern().FindAllString(s.text, -1) {
		sentenceEnd := sentenceStart + len(memory.NormalizeText(sentence))
		if sentenceEnd > start && sentenceStart < end {
			sentences.WriteString(sentence)
		}
		sentenceStart = sentenceEnd
	}
	return strings.TrimSpace(sentences.String())
}
