package timeexpr

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// In this package, a word list is a string of alternatives separated by "|". An English word in a
// list matches only at word boundaries.
const (
	determiners   = "the|a|an|my|our|your|his|her|their"
	functionWords = "to|at|on|in|of|for|and|or|with|about|that|please|remind|i|we|if|so|then|by|from|until|till|starting|every|each|" +
		"around|is|will|would|work|works|next|this|today|tonight|tomorrow|sharp|instead|too|again|as|but|when|before|after|" + determiners
)

// firstHanRune is the lowest code point of the Han script. Comparing with it avoids a table lookup.
const firstHanRune = 0x2E80

func isHan(char rune) bool { return char >= firstHanRune && unicode.Is(unicode.Han, char) }

func containsHan(text string) bool { return strings.ContainsFunc(text, isHan) }

func containsAlphabetic(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func isDigit(char byte) bool { return char >= '0' && char <= '9' }

func isLowercaseASCII(char byte) bool { return char >= 'a' && char <= 'z' }

func isWordByte(char byte) bool { return isDigit(char) || isLowercaseASCII(char) || char == '_' }

// isInsideWord reports whether the boundary between left and right splits an English word or a number.
func isInsideWord(left, right string) bool {
	if left == "" || right == "" {
		return false
	}
	return isWordByte(left[len(left)-1]) && isWordByte(right[0])
}

// isInWordList reports whether word equals an entry of wordList.
func isInWordList(word, wordList string) bool {
	return strings.Contains("|"+wordList+"|", "|"+word+"|")
}

// findPrefixWord returns the first entry of wordList that text starts with, or "".
func findPrefixWord(text, wordList string) string {
	for word := range strings.SplitSeq(wordList, "|") {
		if rest, ok := strings.CutPrefix(text, word); ok && !isInsideWord(word, rest) {
			return word
		}
	}
	return ""
}

// findSuffixWord returns the first entry of wordList that text ends with, or "".
func findSuffixWord(text, wordList string) string {
	for word := range strings.SplitSeq(wordList, "|") {
		if rest, ok := strings.CutSuffix(text, word); ok && !isInsideWord(rest, word) {
			return word
		}
	}
	return ""
}

// startsWithAny reports whether text starts with an entry of wordList, ignoring one leading space.
func startsWithAny(text, wordList string) bool {
	return findPrefixWord(strings.TrimPrefix(text, " "), wordList) != ""
}

// endsWithAny reports whether text ends with an entry of wordList, ignoring one trailing space.
func endsWithAny(text, wordList string) bool {
	return findSuffixWord(strings.TrimSuffix(text, " "), wordList) != ""
}

// isPhraseEnd reports whether after, the text that follows an expression, does not start with a
// noun that the expression could modify or count.
func isPhraseEnd(after string) bool {
	firstChar, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " "))
	startsWithWord := unicode.IsLetter(firstChar) || firstChar == '_'
	return !startsWithWord || startsWithAny(after, functionWords+"|提醒|叫我|的时候|左右")
}

// isTextStart reports whether before, the text that precedes an expression, is short and has no letters.
func isTextStart(before string) bool {
	return len(before) < maxTokenBytes && !containsAlphabetic(before)
}

// isClauseStart reports whether the expression that follows before starts the text, a clause or
// the body of a reminder request.
func isClauseStart(before string) bool {
	return isTextStart(before) || endsWithAny(before, "remind me|提醒我|,|(")
}
