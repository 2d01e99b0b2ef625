package notify

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"systole/backend/api/heartbeat"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
)

const (
	// Stored values shorter than minSecretBytes, or lower-case words shorter than
	// minLowercaseSecretBytes, are not masked.
	minSecretBytes          = 6
	minLowercaseSecretBytes = 12
	// Text counts as generated from minGeneratedBytes on, or from minMixedGeneratedBytes on if it
	// contains a digit or a capital letter.
	minGeneratedBytes      = 16
	minMixedGeneratedBytes = 8
	// minMaskedPrefixBytes is the shortest prefix of a token that is masked.
	minMaskedPrefixBytes = 4
)

// RedactAlerts returns a copy of alerts with storedSecrets, and anything that looks like a secret,
// masked. Call it before truncating any text, since part of a secret is harder to recognize.
func RedactAlerts(alerts []heartbeat.Alert, storedSecrets []string) []heartbeat.Alert {
	redactor := newRedactor(storedSecrets)
	redacted := slices.Clone(alerts)
	for i, alert := range alerts {
		redacted[i].Content = redactor.redactText(alert.Content)
		redacted[i].Title = redactor.redactTitle(alert, redacted[i].Content)
	}
	return redacted
}

// secretRedactor masks known secret values.
type secretRedactor struct {
	// exactValues are masked where they occur in full.
	exactValues []string
	// tokens also have their prefixes masked. URLs and paths are not tokens: their prefixes are public.
	tokens []string
}

func newRedactor(storedSecrets []string) secretRedactor {
	var redactor secretRedactor
	for _, value := range storedSecrets {
		if !isCommonWord(value) {
			redactor.addSecret(value)
		}
	}
	return redactor
}

func (r *secretRedactor) addSecret(value string) {
	r.exactValues = append(r.exactValues, value, url.QueryEscape(value))
	if parsed, err := url.Parse(value); err == nil && parsed.Host != "" {
		_, afterScheme, _ := strings.Cut(strings.Replace(value, parsed.Host, "", 1), "://")
		r.addGeneratedSegments(afterScheme, "/?&=:@#")
		return
	}
	isFilePath := strings.HasPrefix(value, "/") && !strings.ContainsFunc(value, unicode.IsDigit)
	if isFilePath {
		return
	}
	r.tokens = append(r.tokens, value)
	r.addGeneratedSegments(strings.TrimPrefix(value, "whsec_"), " :")
}

func (r *secretRedactor) addGeneratedSegments(value, separators string) {
	for _, segment := range splitAtAny(value, separators) {
		if looksGenerated(segment) {
			r.exactValues = append(r.exactValues, segment)
			r.tokens = append(r.tokens, segment)
		}
	}
}

// redactText masks prefixes last: another secret may share a prefix and must still match in full.
func (r *secretRedactor) redactText(text string) string {
	text = redact.MaskSecrets(maskValues(removeControlChars(text), r.exactValues))
	for _, token := range r.tokens {
		text = maskTokenPrefixes(text, token)
	}
	return text
}

// redactTitle also handles a title that was truncated inside a secret of alert.Content.
func (r *secretRedactor) redactTitle(alert heartbeat.Alert, redactedContent string) string {
	if alert.Title == textutil.ExtractTitle(alert.Content) {
		return textutil.ExtractTitle(redactedContent)
	}
	title := r.redactText(alert.Title)
	partialWord := extractTruncatedWord(title)
	isPartOfSecret := strings.Contains(alert.Content, partialWord) && !strings.Contains(redactedContent, partialWord)
	if isPartOfSecret {
		return strings.TrimSuffix(title, partialWord+ellipsis) + redact.Placeholder + ellipsis
	}
	return title
}

// extractTruncatedWord returns the ASCII word before title's trailing ellipsis, or "".
func extractTruncatedWord(title string) string {
	title, isTruncated := strings.CutSuffix(title, ellipsis)
	if !isTruncated {
		return ""
	}
	isVisibleASCII := func(char rune) bool { return char > ' ' && char <= '~' }
	return title[len(strings.TrimRightFunc(title, isVisibleASCII)):]
}

// isCommonWord matches values such as "true" or the topic "backup". Masking them would hide prose.
func isCommonWord(value string) bool {
	isLowercaseWord := !strings.ContainsFunc(value, func(char rune) bool { return char < 'a' || char > 'z' })
	return len(value) < minSecretBytes || isLowercaseWord && len(value) < minLowercaseSecretBytes
}

// looksGenerated distinguishes a random segment of a secret from a fixed one such as "access_token".
func looksGenerated(segment string) bool {
	if len(segment) >= minGeneratedBytes {
		return true
	}
	return len(segment) >= minMixedGeneratedBytes && strings.ContainsAny(segment[1:], "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
}

// maskTokenPrefixes masks each prefix of token in text that looks generated or precedes an ellipsis.
func maskTokenPrefixes(text, token string) string {
	var masked strings.Builder
	for {
		offset := strings.Index(text, token[:minMaskedPrefixBytes])
		if offset < 0 {
			return masked.String() + text
		}
		masked.WriteString(text[:offset])
		text = text[offset:]

		prefixLength := measureCommonPrefix(text, token)
		prefix, rest := text[:prefixLength], text[prefixLength:]
		isTruncated := strings.HasPrefix(rest, ellipsis) || strings.HasPrefix(rest, "...")
		if prefixLength >= minMaskedPrefixBytes && (looksGenerated(prefix) || isTruncated) {
			masked.WriteString(redact.Placeholder)
			text = rest
		} else {
			masked.WriteByte(text[0])
			text = text[1:]
		}
	}
}

// measureCommonPrefix returns the length in bytes of the whole characters that start both strings.
func measureCommonPrefix(text, token string) int {
	length := 0
	for length < min(len(text), len(token)) && text[length] == token[length] {
		length++
	}
	for length > 0 && length < len(text) && !utf8.RuneStart(text[length]) {
		length--
	}
	return length
}

// maskValues replaces each of values in text, longest first. It sorts values in place.
func maskValues(text string, values []string) string {
	slices.SortFunc(values, func(left, right string) int { return cmp.Compare(len(right), len(left)) })
	var replacements []string
	for _, value := range values {
		replacements = append(replacements, value, redact.Placeholder)
	}
	return strings.NewReplacer(replacements...).Replace(text)
}

func splitAtAny(text, separators string) []string {
	return strings.FieldsFunc(text, func(char rune) bool { return strings.ContainsRune(separators, char) })
}
