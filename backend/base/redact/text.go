package redact

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

const decimalDigits = "0123456789"

// toLowerASCII lowercases only ASCII letters. Unlike strings.ToLower, it preserves byte offsets.
func toLowerASCII(text string) string {
	lowercase := []byte(text)
	for i, char := range lowercase {
		if isUppercaseASCII(char) {
			lowercase[i] = char + 'a' - 'A'
		}
	}
	return string(lowercase)
}

func isASCII(char byte) bool { return char < utf8.RuneSelf }

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

func isUppercaseASCII(char byte) bool { return 'A' <= char && char <= 'Z' }

func isLowercaseASCII[T byte | rune](char T) bool { return 'a' <= char && char <= 'z' }

func isAlphabetic(char byte) bool { return isLowercaseASCII(char) || isUppercaseASCII(char) }

func isAlphanumeric(char byte) bool { return isDigit(char) || isAlphabetic(char) }

func isIdentifierChar(char byte) bool { return isAlphanumeric(char) || char == '_' || char == '-' }

// isVisibleASCII reports whether char is a printable ASCII character other than a space.
func isVisibleASCII(char byte) bool { return char > ' ' && char <= '~' }

// isInsideWord reports whether the ASCII character at offset continues a word. An escape sequence
// such as the \n in logged JSON is a word boundary.
func isInsideWord(text string, offset int) bool {
	if offset == 0 || !isASCII(text[offset]) {
		return false
	}
	followsEscapeSequence := offset > 1 && text[offset-2] == '\\'
	return isAlphanumeric(text[offset-1]) && !followsEscapeSequence
}

// containsOnly reports whether every character of text is in chars. It is true for empty text.
func containsOnly(text, chars string) bool { return strings.Trim(text, chars) == "" }

func containsAnySubstring(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(text, substring) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// findOccurrences yields the offset of each non-overlapping occurrence of word in text.
func findOccurrences(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		offset := 0
		for {
			index := strings.Index(text[offset:], word)
			if index < 0 || !yield(offset+index) {
				return
			}
			offset += index + len(word)
		}
	}
}
