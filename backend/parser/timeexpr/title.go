package timeexpr

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLeadingParticles  = 4
	maxTrailingParticles = 2
)

// includeParticles extends the bounds of a phrase over the prepositions, particles and parentheses around it.
func includeParticles(text string, bounds textRange) textRange {
	bounds.start = findParticleStart(text, bounds.start)
	bounds.end = findParticleEnd(text, bounds.end)
	content := text[bounds.start:bounds.end]
	hasOpenParenthesis := strings.Count(content, "(") > strings.Count(content, ")")
	if hasOpenParenthesis && strings.HasPrefix(text[bounds.end:], ")") {
		bounds.end++
	}
	if strings.HasSuffix(text[:bounds.start], "(") && strings.HasPrefix(text[bounds.end:], ")") {
		bounds.start--
		bounds.end++
	}
	return bounds
}

// findParticleStart returns the offset of the prepositions that precede the phrase at start.
func findParticleStart(text string, start int) int {
	for range maxLeadingParticles {
		before := strings.TrimSuffix(text[:start], " ")
		word := findSuffixWord(before, "at|on|the|by|before|for|around|about|approximately|exactly|between|@|大约|大概|在|于")
		if word == "" || endsWithAny(before, "现在|关于") || isTaskPreposition(word, text[start:]) {
			break
		}
		start = len(before) - len(word)
	}
	return start
}

// isTaskPreposition reports whether word belongs to the task because the phrase that starts rest
// takes no further preposition, as "on" does in "turn it on at 6" and "turn it on tomorrow".
func isTaskPreposition(word, rest string) bool {
	if startsWithAny(rest, "at|on|in|every|each") {
		return word != "exactly"
	}
	return word == "on" && startsWithAny(rest, "today|tonight|tomorrow|this|next|daily")
}

// findParticleEnd returns the offset after the particles that follow the phrase that ends at end.
func findParticleEnd(text string, end int) int {
	// Include the final period of "p.m.".
	if strings.HasSuffix(text[:end], ".m") && strings.HasPrefix(text[end:], ".") {
		end++
	}
	for range maxTrailingParticles {
		end += len(findPrefixWord(text[end:], "的时候|左右|之前|以前|之间|那天|当天|准时|都"))
	}
	if startsWithAny(text[end:], "前|时") && !startsWithAny(text[end:], "前往|前台|前端|前去|时间") {
		end += len("前")
	}
	return end
}

// buildTitle returns the original text without removedRanges and the words that connected them to the task.
func buildTitle(source sourceText, removedRanges []textRange) string {
	slices.SortFunc(removedRanges, func(a, b textRange) int { return a.start - b.start })
	textEnd := len(source.normalized)
	var title strings.Builder
	offset := 0
	for _, removed := range append(removedRanges, textRange{textEnd, textEnd}) {
		segment := trimSegment(source.normalized, textRange{offset, max(offset, removed.start)}, title.Len() == 0)
		if segment.start < segment.end {
			appendSegment(&title, source.getOriginalText(segment))
		}
		offset = max(offset, removed.end)
	}
	return title.String()
}

// appendSegment separates segments with a space, except between two Han characters.
func appendSegment(title *strings.Builder, segment string) {
	lastChar, _ := utf8.DecodeLastRuneInString(title.String())
	firstChar, _ := utf8.DecodeRuneInString(segment)
	isBetweenHan := isHan(lastChar) && isHan(firstChar)
	if title.Len() > 0 && !isBetweenHan {
		title.WriteByte(' ')
	}
	title.WriteString(segment)
}

// trimSegment trims the separators at each end of segment that borders removed text. The result is
// empty if only punctuation or a courtesy word remains.
func trimSegment(text string, segment textRange, isFirstSegment bool) textRange {
	if segment.start > 0 {
		segment.start = segment.end - len(trimLeadingSeparators(text[segment.start:segment.end], isFirstSegment))
	}
	content := text[segment.start:segment.end]
	if segment.end < len(text) {
		content = strings.TrimRightFunc(strings.TrimSuffix(content, " - "), isSeparator)
	}
	isOnlyPunctuation := segment.start > 0 && strings.Trim(content, " .!?") == ""
	if isOnlyPunctuation || slices.Contains([]string{"please", "请", "麻烦", "麻烦你", "记得", "帮我"}, content) {
		content = ""
	}
	return textRange{segment.start, segment.start + len(content)}
}

// trimLeadingSeparators also removes one introductory word, such as "to", if canTrimIntroduction is true.
func trimLeadingSeparators(text string, canTrimIntroduction bool) string {
	for {
		text = strings.TrimLeftFunc(text, isSeparator)
		prefix := findPrefixWord(text, "- |. ")
		if prefix == "" && canTrimIntroduction {
			prefix = findPrefixWord(text, "to|that|about|of|记得|别忘了|提醒")
			canTrimIntroduction = false
		}
		if prefix == "" {
			return text
		}
		text = text[len(prefix):]
	}
}

func isSeparator(char rune) bool {
	return unicode.IsSpace(char) || strings.ContainsRune(",:;、。", char)
}
