package notetext

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
)

// Limits on the problem list of one report.
const (
	maxProblemCount  = 20
	maxProblemLength = 400
)

// SanitizeLine returns text as one line with secrets masked, truncated to maxLength characters.
func SanitizeLine(text string, maxLength int) string {
	isSeparator := func(char rune) bool { return unicode.IsSpace(char) || unicode.IsControl(char) }
	words := strings.FieldsFunc(redact.MaskSecrets(text), isSeparator)
	return textutil.Truncate(strings.Join(words, " "), maxLength)
}

// markupEscapes are applied in order, each to the result of the previous one.
var markupEscapes = []struct{ markup, replacement string }{
	{"<", "&lt;"}, {"](", `]\(`}, {"![", `!\[`}, {"]:", `]\:`}, {"```", "`"}, {"~~~", "~"},
}

// EscapeMarkup prevents a Markdown viewer from rendering text as HTML, a link, an image or a fence.
func EscapeMarkup(text string) string {
	for _, escape := range markupEscapes {
		text = strings.ReplaceAll(text, escape.markup, escape.replacement)
	}
	return text
}

// FormatCount returns count followed by the noun for lang. englishNoun is the singular form.
func FormatCount(lang locale.Language, count int, englishNoun, chineseNoun string) string {
	if count != 1 {
		englishNoun += "s"
	}
	return fmt.Sprintf("%d %s", count, lang.Sprintf(englishNoun, chineseNoun))
}

// AppendProblem appends the localized message of err to problems, unless err is nil, the message is
// a duplicate, or problems already has maxProblemCount elements.
func AppendProblem(problems []string, err error, lang locale.Language) []string {
	if err == nil || len(problems) >= maxProblemCount {
		return problems
	}
	message := SanitizeLine(apperror.From(err).Localize(lang), maxProblemLength)
	if slices.Contains(problems, message) {
		return problems
	}
	return append(problems, message)
}
