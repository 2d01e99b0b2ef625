// Package redact masks secrets in text before it is sent or stored.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"systole/backend/base/textmatch"
)

// Placeholder replaces each secret.
const Placeholder = "[masked]"

// byteRange is a half-open range of byte offsets. An empty range contains no secret, but its end
// is still the offset at which the search resumes, so that no text is examined twice.
type byteRange struct{ start, end int }

func (r byteRange) getText(text string) string { return text[r.start:r.end] }

// collapseToEnd returns the empty range at the end of r, which skips r without masking it.
func (r byteRange) collapseToEnd() byteRange { return byteRange{r.end, r.end} }

// rule finds one kind of secret.
type rule struct {
	// keywords are lowercase. findSecret is called only at an offset where one of them occurs, so
	// the patterns of most rules are never compiled.
	keywords   []string
	findSecret func(text string, offset int) byteRange
}

var getRules = sync.OnceValue(func() []rule {
	return slices.Concat(listFormatRules(), []rule{newAssignmentRule()}, listConfigRules(), listStatementRules())
})

// MaskSecrets replaces each secret in text with Placeholder: provider keys and tokens, HTTP
// credentials, JWTs, private keys, passwords in URLs, values assigned to secret-like names, and
// passwords stated in English or Chinese. All other bytes are preserved, and the running time is
// linear in the length of text.
func MaskSecrets(text string) string {
	lowercaseText := toLowerASCII(text)
	secrets := append(findSecretsNearKeywords(text, lowercaseText), findSecretsInTables(lowercaseText)...)
	for _, secretRule := range getRules() {
		for _, keyword := range secretRule.keywords {
			secrets = secretRule.appendSecrets(secrets, text, lowercaseText, keyword)
		}
	}
	return maskRanges(text, secrets)
}

// IsPasswordPrompt reports whether a password keyword is near the end of text, in which case the
// next message may contain a password.
func IsPasswordPrompt(text string) bool {
	suffix := toLowerASCII(text[max(0, len(text)-2*maxKeywordDistance):])
	return containsAnySubstring(suffix, listPasswordKeywords()...)
}

// MaskPasswordReply masks probable passwords at the start of text, which is the reply to a message
// for which IsPasswordPrompt is true.
func MaskPasswordReply(text string) string {
	return maskRanges(text, findSecretsAfter(text, 0, minPasswordLength))
}

// appendSecrets applies the rule at each occurrence of keyword and appends the results to secrets.
func (r rule) appendSecrets(secrets []byteRange, text, lowercaseText, keyword string) []byteRange {
	searchOffset := 0
	for {
		index := strings.Index(lowercaseText[searchOffset:], keyword)
		if index < 0 {
			return secrets
		}
		keywordOffset := searchOffset + index
		secret := r.findSecret(text, keywordOffset)
		if secret.start < secret.end {
			secrets = append(secrets, secret)
		}
		searchOffset = max(keywordOffset+len(keyword), secret.end)
	}
}

// maskRanges replaces secrets with Placeholder. Ranges that overlap or are adjacent share one.
func maskRanges(text string, secrets []byteRange) string {
	if len(secrets) == 0 {
		return text
	}
	slices.SortFunc(secrets, func(a, b byteRange) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	masked.Grow(len(text))
	offset := 0
	for i, secret := range secrets {
		if i == 0 || secret.start > offset {
			masked.WriteString(text[offset:secret.start])
			masked.WriteString(Placeholder)
		}
		offset = max(offset, secret.end)
	}
	masked.WriteString(text[offset:])
	return masked.String()
}

// compileAnchored returns a lazily compiled pattern that matches only at the start of the text.
func compileAnchored(pattern string) func() *regexp.Regexp {
	return textmatch.CompileLazily(`^(?:` + pattern + `)`)
}

// newPatternRule returns a rule that masks the last capture group of pattern that matched, or the
// whole match if there is none. isSecret, if not nil, can reject the value.
func newPatternRule(pattern string, isSecret func(value string) bool, keywords ...string) rule {
	getPattern := compileAnchored(pattern)
	return rule{keywords, func(text string, offset int) byteRange {
		if isInsideWord(text, offset) {
			return byteRange{}
		}
		indexes := getPattern().FindStringSubmatchIndex(text[offset:])
		if indexes == nil {
			return byteRange{}
		}
		for indexes[len(indexes)-1] < 0 {
			indexes = indexes[:len(indexes)-2]
		}
		secret := byteRange{offset + indexes[len(indexes)-2], offset + indexes[len(indexes)-1]}
		if isSecret != nil && !isSecret(secret.getText(text)) {
			return secret.collapseToEnd()
		}
		return secret
	}}
}
