package redact

import (
	"slices"
	"strings"

	"systole/backend/base/textmatch"
)

const (
	// maxKeywordDistance is the number of bytes before or after a keyword that are searched for its value.
	maxKeywordDistance = 120
	maxTokenBytes      = 256
	minPasswordLength  = 6
	// minKeyLength is higher than minPasswordLength because "key" and "token" have many other meanings.
	minKeyLength = 20
)

func listPasswordKeywords() []string {
	return []string{"password", "passwd", "passphrase", "passcode", "pwd", "密码", "密碼", "口令"}
}

// findSecretsNearKeywords finds probable passwords and keys close to a keyword, regardless of the
// sentence structure.
func findSecretsNearKeywords(text, lowercaseText string) []byteRange {
	const maxQualifierBytes = 12
	var secrets []byteRange
	for _, keyword := range listPasswordKeywords() {
		for offset := range findOccurrences(lowercaseText, keyword) {
			secrets = append(secrets, findSecretsAfter(text, offset+len(keyword), minPasswordLength)...)
			if secret, ok := findPasswordBefore(text, offset); ok {
				secrets = append(secrets, secret)
			}
		}
	}
	for _, keyword := range []string{"key", "token", "secret", "密钥", "秘钥", "密鑰", "令牌"} {
		for offset := range findOccurrences(lowercaseText, keyword) {
			qualifier := strings.TrimRight(lowercaseText[max(0, offset-maxQualifierBytes):offset], " _-")
			if !isInsideWord(text, offset) && !isNonSecretKeyQualifier(qualifier) {
				secrets = append(secrets, findSecretsAfter(text, offset+len(keyword), minKeyLength)...)
			}
		}
	}
	return secrets
}

// findSecretsAfter finds tokens of at least minLength bytes from keywordEnd to the end of the
// sentence. It continues on the next line or sentence if that still refers to the keyword.
func findSecretsAfter(text string, keywordEnd, minLength int) []byteRange {
	if continuesIdentifier(text, keywordEnd) {
		return nil
	}
	var secrets []byteRange
	previousWord := ""
	for offset := keywordEnd; offset < min(len(text), keywordEnd+maxKeywordDistance); {
		if isTopicBoundary(text[offset:], previousWord) {
			break
		}
		word := readWord(text, offset)
		if word == "" {
			if !isASCII(text[offset]) {
				// Each Chinese character, which is three bytes long, counts as a word.
				previousWord = text[max(keywordEnd, offset-2) : offset+1]
			}
			offset++
			continue
		}
		if token := trimPunctuation(word, offset); isProbableSecret(previousWord, token.getText(text), minLength) {
			secrets = append(secrets, token)
		}
		previousWord = word
		offset += len(word)
		if strings.HasSuffix(word, ".") && !continuesTopic(text[offset:]) {
			break
		}
	}
	return secrets
}

// continuesIdentifier reports whether the English keyword that ends at keywordEnd is the prefix of
// a longer name. A plural "s" does not count.
func continuesIdentifier(text string, keywordEnd int) bool {
	if keywordEnd == 0 || keywordEnd >= len(text) || !isASCII(text[keywordEnd-1]) {
		return false
	}
	nextChar := text[keywordEnd]
	return nextChar == '_' || (isAlphanumeric(nextChar) && nextChar != 's')
}

// isTopicBoundary reports whether rest starts with a line break or a Chinese period that ends the search.
func isTopicBoundary(rest, previousWord string) bool {
	if nextSentence, ok := strings.CutPrefix(rest, "。"); ok {
		return !continuesTopic(nextSentence)
	}
	return rest[0] == '\n' && !introducesValue(previousWord)
}

var possessiveClausePattern = compileAnchored(`(?: is (?:my|the|our|your|his|her) (?:\w+ )?|就?是[\p{Han}\w]*)$`)

// findPasswordBefore finds X in "X is my password", where the keyword is at keywordOffset.
func findPasswordBefore(text string, keywordOffset int) (secret byteRange, ok bool) {
	const maxClauseBytes = 24
	searchStart := max(0, keywordOffset-maxKeywordDistance)
	before := text[searchStart:keywordOffset]
	verbIndex := max(strings.LastIndex(before, " is "), strings.LastIndex(before, "就是"))
	if verbIndex < 0 {
		verbIndex = strings.LastIndex(before, "是")
	}
	if verbIndex < 0 || len(before)-verbIndex > maxClauseBytes || !possessiveClausePattern().MatchString(before[verbIndex:]) {
		return byteRange{}, false
	}
	subject := strings.TrimRight(before[:verbIndex], " ")
	wordStart := len(subject)
	for wordStart > 0 && isVisibleASCII(subject[wordStart-1]) {
		wordStart--
	}
	secret = trimPunctuation(subject[wordStart:], searchStart+wordStart)
	return secret, isProbableSecret("", secret.getText(text), minPasswordLength)
}

// readWord returns the visible ASCII characters at offset, at most maxTokenBytes of them.
func readWord(text string, offset int) string {
	end := offset
	for end < min(len(text), offset+maxTokenBytes) && isVisibleASCII(text[end]) {
		end++
	}
	return text[offset:end]
}

// trimPunctuation returns the range of word, which starts at offset, without the quotes and punctuation around it.
func trimPunctuation(word string, offset int) byteRange {
	trimmed := strings.TrimLeft(word, "\\\"'`*(:=->,")
	start := offset + len(word) - len(trimmed)
	return byteRange{start, start + len(strings.TrimRight(trimmed, "\\\"'`*).,;:?}"))}
}

// introducesValue reports whether a value is expected after word, possibly on the next line. An
// empty word means that nothing has followed the keyword yet.
func introducesValue(word string) bool {
	return slices.Contains([]string{"", "is", "to", "below", "-", "="}, word) ||
		strings.HasPrefix(word, "```") ||
		hasAnySuffix(strings.TrimRight(word, "*"), ":", "：", "?", "？", "是", "为")
}

// continuesTopic reports whether text, which follows a period, refers to the subject of the previous sentence.
func continuesTopic(text string) bool {
	text = strings.TrimPrefix(text, " ")
	startsInLowercase := text != "" && isLowercaseASCII(text[0])
	return startsInLowercase || hasAnyPrefix(text, "It ", "It'", "It’", "Now ", "The new ", "New ", "新的", "现在", "它", "应该", "好像")
}

// isProbableSecret classifies token by its characters and by previousWord. minLength is
// minPasswordLength or minKeyLength.
func isProbableSecret(previousWord, token string, minLength int) bool {
	if len(token) < minLength {
		return false
	}
	// In "the password for bob77", the token is an account name.
	if slices.Contains([]string{"for", "of", "on", "at", "in", "user", "username", "account", "commit"}, strings.TrimSuffix(previousWord, ":")) {
		return false
	}
	isKeySearch := minLength == minKeyLength
	if isKeySearch && !isStatedKey(previousWord, token) {
		return false
	}
	if containsOnly(token, decimalDigits) {
		return !isKeySearch && (isValuePosition(previousWord) || previousWord == "from")
	}
	hasDigitOrSymbol := strings.ContainsAny(token, decimalDigits) || strings.ContainsAny(token[1:len(token)-1], "!@#$%^&")
	hasLetter := strings.ContainsFunc(token, func(char rune) bool { return isAlphabetic(byte(char)) })
	if !hasDigitOrSymbol || !hasLetter {
		return false
	}
	return !isReferenceOrPlaceholder(token) && !technicalTermPattern().MatchString(token)
}

// isValuePosition reports whether previousWord introduces a value or is a Chinese character.
func isValuePosition(previousWord string) bool {
	return introducesValue(previousWord) || !isASCII(previousWord[0])
}

// isStatedKey distinguishes a key from the names and IDs that follow the same keywords in logs.
func isStatedKey(previousWord, token string) bool {
	const minAlphanumericRun = 16
	if previousWord == "is" {
		return true
	}
	runs := strings.FieldsFunc(token, func(char rune) bool { return !isAlphanumeric(byte(char)) })
	hasLongRun := slices.ContainsFunc(runs, func(run string) bool { return len(run) >= minAlphanumericRun })
	return hasLongRun && isValuePosition(previousWord)
}

// technicalTermPattern matches tokens that mix letters and digits but are not secrets: URLs, paths,
// code, issue IDs, dates, versions, quantities and the names of standards.
var technicalTermPattern = textmatch.CompileLazily(`://|^[/.~]|^\w[\w.-]*(?:\(|=[^=])|^[\w@/+.-]+\.[a-z]{2,5}(?::\d+)*$|^[A-Z]+-\d+$|^\d{4}-\d\d-\d\d|^v?\d+\.\d|` +
	`^\d{1,5}(?:-[a-z-]+|[mnµ]?s|[kmg]i?b|px|bits?|chars?|days?|mins?)$|` +
	`^(?i:(?:(?:argon|sha|md|pbkdf|hmac|aes|rsa|base|utf|oauth|fido|wpa|tls|ssl|ipv|rfc|iso|ed|python|windows|win|ubuntu|utf8mb)-?v?\d[\d.]*(?:id|i|d|sum|-gcm|-cbc|-psk)?[-/]?)+|1password)$`)
