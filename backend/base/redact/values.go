package redact

import (
	"slices"
	"strings"
)

const (
	// valueTerminators end an unquoted value that is inside a string or a code span.
	valueTerminators = "\"`"
	// minUnquotedLength is the length below which an unquoted word is not treated as a secret.
	minUnquotedLength = 4
)

var quotePairs = [...]struct{ opening, closing string }{
	{`\"`, `\"`}, {`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {"「", "」"}, {"**", "**"},
}

// findValue returns the range of the value at offset, without its quotes or trailing punctuation.
// An unquoted value also ends at any character in terminators.
func findValue(text string, offset int, terminators string) (valueRange byteRange, isQuoted bool) {
	for _, quotes := range quotePairs {
		if strings.HasPrefix(text[offset:], quotes.opening) {
			start := offset + len(quotes.opening)
			return byteRange{start, findClosingQuote(text, start, quotes.closing)}, true
		}
	}
	value := text[offset:]
	isTerminator := func(char rune) bool { return !isValueChar(char) || strings.ContainsRune(terminators, char) }
	if end := strings.IndexFunc(value, isTerminator); end >= 0 {
		value = value[:end]
	}
	return byteRange{offset, offset + len(strings.TrimRight(value, ".,;:)}"))}, false
}

// findClosingQuote returns the offset of the first unescaped closingQuote or line break from start
// on, or the length of text.
func findClosingQuote(text string, start int, closingQuote string) int {
	end := start
	for end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], closingQuote) {
		if text[end] == '\\' && end+1 < len(text) {
			end++
		}
		end++
	}
	return end
}

// isValueChar reports whether char can be part of an unquoted value. Han characters and Chinese
// sentence punctuation cannot.
func isValueChar(char rune) bool {
	isVisible := ' ' < char && char <= '~'
	isFullWidth := '！' <= char && char <= '～' && !strings.ContainsRune("，；（）？", char)
	isLatinGreekOrCyrillic := 'À' <= char && char <= 'ӿ'
	return isVisible || isFullWidth || isLatinGreekOrCyrillic
}

// isReferenceOrPlaceholder reports whether value refers to a secret (a variable, an expression or
// a path) or is a placeholder such as "****". An empty value is a placeholder.
func isReferenceOrPlaceholder(value string) bool {
	if hasAnyPrefix(value, "${", "$(", "{", "<", "[", "os.", "process.env", "env.", "self.", "this.", "~/", "./") {
		return true
	}
	isShellVariable := strings.HasPrefix(value, "$") && containsOnly(value[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")
	return isShellVariable || containsOnly(value, "*x.…•=|>?!-")
}

// isCommonWord reports whether word is an English word that is more likely to describe a secret than to be one.
func isCommonWord(word string) bool {
	const commonWords = " a an the my your his her our their its it this that these those i we you is was are be been not no " +
		"none null nil true false yes undefined empty blank string str int bool in on at of for to from with by as and or but " +
		"if so too very now still also just only never always already again same different wrong right correct incorrect " +
		"invalid valid bad good ok okay fine weak strong secure insecure safe long short longer shorter old new set unset " +
		"reset sent kept lost hidden shown written known unknown forgotten stolen there here what where which how " +
		"must should can cannot will has have does optional mandatory available unavailable case-sensitive sensitive " +
		"required expired changed stored saved hashed salted encrypted used needed rejected accepted leaked compromised " +
		"updated rotated revoked provided generated printed logged masked redacted missing working expiring being going " +
		"probably definitely currently actually really usually about under inside below above out due easy hard simple " +
		"something nothing present absent error failed denied built held read taken broken given chosen case part plain plaintext " +
		"before after when then because since like more less much such both either each every some often fixed gone "
	return strings.Contains(commonWords, " "+strings.ToLower(word)+" ")
}

// isDescriptiveWord uses the suffix of word to recognize a description of a password: "mistyped",
// or "failing" if the clause continues in after.
func isDescriptiveWord(word, after string) bool {
	const minDescriptiveLength = 6
	if len(word) < minDescriptiveLength || strings.ContainsFunc(word, func(char rune) bool { return !isLowercaseASCII(char) && char != '-' }) {
		return false
	}
	if hasAnySuffix(word, "ed", "able", "ible") {
		return true
	}
	precedesWord := len(after) > 1 && after[0] == ' ' && isAlphanumeric(after[1])
	return precedesWord && !hasAnyPrefix(after, " and ", " for ") && hasAnySuffix(word, "ing", "ly")
}

// findSecretInProse returns the secret for the unquoted value at valueRange. The result extends to
// the end of the clause if that is a passphrase, and is empty if the value is a common word.
func findSecretInProse(text string, valueRange byteRange) byteRange {
	const (
		maxPassphraseBytes = 120
		minPassphraseWords = 4
	)
	clause := text[valueRange.start:min(len(text), valueRange.start+maxPassphraseBytes)]
	if end := strings.IndexFunc(clause, func(char rune) bool { return char != ' ' && !isLowercaseASCII(char) }); end >= 0 {
		clause = clause[:end]
	}
	words := strings.Fields(clause)
	if len(words) >= minPassphraseWords && !slices.ContainsFunc(words[1:], isCommonWord) {
		return byteRange{valueRange.start, valueRange.start + len(strings.TrimSpace(clause))}
	}
	if isCommonWord(valueRange.getText(text)) {
		return valueRange.collapseToEnd()
	}
	return valueRange
}
