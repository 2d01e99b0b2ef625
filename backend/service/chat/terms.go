package chat

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
)

const (
	maxKeywords = 10
	// minWordLength and maxStemmedTextLength are in characters.
	minWordLength        = 3
	maxStemmedTextLength = 16000
	stopCharacters       = "的了吗呢吧啊我你他她它们是在有和与就都也还这那哪什么怎请把被给个不一"
)

var (
	stopWords = strings.Fields("the and for are was were you your our ours what which who when where why how did does can could would should will have has had not but" +
		" that this these those with from about into there their they them then than please tell know want need just also some any all get got use let its again")

	keywordExtractor = textmatch.TermExtractor{StopWords: stopWords, StopCharacters: stopCharacters, MinWordLength: minWordLength}
	stemExtractor    = textmatch.TermExtractor{
		StopWords: stopWords, StopCharacters: stopCharacters, MinWordLength: minWordLength,
		KeepShortNumbers: true, SplitHanCharacters: true, StripSuffixes: true,
	}

	leadingNumberPattern = textmatch.CompileLazily(`\b\d+`)
)

// normalizeText normalizes the case, character width and apostrophes of text.
func normalizeText(text string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "’", "'")
}

// separateNumbers inserts a space after each number that starts a word, so that "5pm" matches "5 pm".
func separateNumbers(text string) string { return leadingNumberPattern().ReplaceAllString(text, "$0 ") }

// extractKeywords returns the maxKeywords longest distinct words and Han character pairs of text.
func extractKeywords(text string) (keywords []string) {
	for _, term := range keywordExtractor.ExtractTerms(separateNumbers(text)) {
		if !slices.Contains(keywords, term) {
			keywords = append(keywords, term)
		}
	}
	slices.SortStableFunc(keywords, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return keywords[:min(len(keywords), maxKeywords)]
}

// extractStems returns the word stems, numbers and Han characters of text, without stop words.
func extractStems(text string) map[string]bool {
	return stemExtractor.ExtractTermSet(separateNumbers(normalizeText(textutil.Truncate(text, maxStemmedTextLength))))
}

// containsHalfOfTerms reports whether text contains at least one, and at least half, of the stems of title.
func containsHalfOfTerms(text, title string) bool {
	textStems, titleStems := extractStems(text), extractStems(title)
	sharedCount := 0
	for stem := range titleStems {
		if textStems[stem] {
			sharedCount++
		}
	}
	return sharedCount > 0 && 2*sharedCount >= len(titleStems)
}

// containsNumber reports whether number is a whole term of text.
func containsNumber(text string, number int64) bool {
	return slices.Contains(textmatch.TermExtractor{}.ExtractTerms(separateNumbers(text)), strconv.FormatInt(number, 10))
}
