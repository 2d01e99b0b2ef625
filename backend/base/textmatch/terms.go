package textmatch

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TermExtractor splits text into lower-case terms for comparison and search. The zero value returns
// every word and, because Chinese has no spaces, every pair of adjacent Han characters.
type TermExtractor struct {
	// StopWords are lower-case words to omit.
	StopWords []string
	// StopCharacters are Han characters; a term that contains one is omitted.
	StopCharacters string
	// MinWordLength is the length in characters below which a word is omitted.
	MinWordLength int
	// KeepShortNumbers exempts words that start with a digit from MinWordLength.
	KeepShortNumbers bool
	// SplitHanCharacters returns single Han characters instead of pairs.
	SplitHanCharacters bool
	// StripSuffixes removes English inflections, so that "backups" matches "backup".
	StripSuffixes bool
}

var (
	// termRunPattern matches a run of Han characters, or a run of other letters and digits.
	termRunPattern          = CompileLazily(`\p{Han}+|[^\p{Han}\PL]+(?:\pN|[^\p{Han}\PL])*|\pN(?:\pN|[^\p{Han}\PL])*`)
	inflectionSuffixPattern = CompileLazily(`(?:ing|ed|es|e|s)$`)
)

// ExtractTerms returns the terms of text in order of appearance, including repeats.
func (e TermExtractor) ExtractTerms(text string) []string {
	var terms []string
	for _, run := range termRunPattern().FindAllString(strings.ToLower(text), -1) {
		firstRune, _ := utf8.DecodeRuneInString(run)
		if unicode.Is(unicode.Han, firstRune) {
			terms = e.appendHanTerms(terms, []rune(run))
			continue
		}
		isLongEnough := utf8.RuneCountInString(run) >= e.MinWordLength || e.KeepShortNumbers && unicode.IsDigit(firstRune)
		if !isLongEnough || slices.Contains(e.StopWords, run) {
			continue
		}
		if e.StripSuffixes {
			run = inflectionSuffixPattern().ReplaceAllString(run, "")
		}
		terms = append(terms, run)
	}
	return terms
}

// ExtractTermSet returns the distinct terms of text.
func (e TermExtractor) ExtractTermSet(text string) map[string]bool {
	termSet := map[string]bool{}
	for _, term := range e.ExtractTerms(text) {
		termSet[term] = true
	}
	return termSet
}

// appendHanTerms appends the pairs or single characters of run. A run of one character is a term
// unless MinWordLength excludes it.
func (e TermExtractor) appendHanTerms(terms []string, run []rune) []string {
	termLength := 2
	if e.SplitHanCharacters || len(run) == 1 && e.MinWordLength <= 1 {
		termLength = 1
	}
	for start := 0; start+termLength <= len(run); start++ {
		if term := string(run[start : start+termLength]); !strings.ContainsAny(term, e.StopCharacters) {
			terms = append(terms, term)
		}
	}
	return terms
}
