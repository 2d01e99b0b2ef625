// Package textutil shortens text for titles and messages.
package textutil

import "strings"

const maxTitleRunes = 100

// Truncate shortens text to at most maxRunes runes. If it removes any, the last rune of the result is an ellipsis.
func Truncate(text string, maxRunes int) string {
	runeCount, ellipsisOffset := 0, 0
	for offset := range text {
		runeCount++
		if runeCount == maxRunes {
			ellipsisOffset = offset
		}
		if runeCount > maxRunes {
			return text[:ellipsisOffset] + "…"
		}
	}
	return text
}

// ExtractTitle returns the first non-blank line of text, truncated to maxTitleRunes.
func ExtractTitle(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return Truncate(strings.TrimSpace(line), maxTitleRunes)
}
