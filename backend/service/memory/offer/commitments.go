package offer

import (
	"slices"
	"strings"

	"systole/backend/base/textmatch"
	"systole/backend/service/memory/notetext"
)

const (
	maxSentenceBytes = 600
	// minQuoteBytes is the normalized length below which a model's quotation could match by chance.
	minQuoteBytes = 8
	// maxAbbreviationBytes is how far splitSentences looks back from a period for an abbreviation.
	maxAbbreviationBytes = 6
)

const (
	reminderRequestPhrases = `\b(?:remind me|(?:don['’]?t|do not) (?:let me )?forget|set a reminder)\b|提醒我|提醒一下|别忘|別忘|不要忘|叫我`
	appointmentNouns       = `meeting|appointment|appt|call|flight|train|interview|exam|test|class|lesson|deadline|dentist|doctor|dinner|lunch|date|party|` +
		`wedding|presentation|demo|talk|review|session|booking|reservation|check-?up|visit|trip|conference|game|match`
)

var (
	sentenceEndPattern     = textmatch.CompileLazily(`[。！？；\n]|[!?]\s|\.\s+\p{Lu}`)
	abbreviationPattern    = textmatch.CompileLazily(`(?:\b(?i:dr|mr|mrs|ms|mx|prof|st|mt|jr|sr|vs|e\.g|i\.e)|(?:^|\s)[A-Z])$`)
	reminderRequestPattern = textmatch.CompileLazily(`(?i)` + reminderRequestPhrases)
	commitmentPattern      = textmatch.CompileLazily(`(?i)` + reminderRequestPhrases + `|\b(?:remember to|I(?: need to| have to| must| will|['’]ll| promised to|['’]ve got to|` +
		` have an? (?:[\w:'’-]+ ){0,2}(?:` + appointmentNouns + `)))\b|记得|記得|我.{0,12}(?:要|必须|必須|答应|答應)|我(?:.{0,11}[^觉覺记記晓曉懂值获獲取显顯难難懒懶变變])?得[^到知]`)
	retractionPattern = textmatch.CompileLazily(`(?i)(?:don['’]?t|do not|never|no need to) remind|remind me (?:what|why|how|who|where|which)\b|(?:不用|不要|不必|无需|别|別)再?提醒`)
	// nonCommitmentPattern matches a negation, an opinion, a question, a cancellation or a recollection.
	nonCommitmentPattern = textmatch.CompileLazily(`(?i)\b(?:I(?: will|['’]ll| must) (?:not|never)|I (?:won['’]t|can['’]?t|cannot|don['’]t (?:need|have) to)|no longer|cancell?ed|called off|` +
		`^(?:do|did|will|should|why) (?:I|you|we))\b|[没沒不]必要|不需要|不想|不打算|我不|不用|不去|不参加|不參加|取消了|[被已]取消|我[还還]?[记記]得|[记記]得.*(?:上次|上回)|[吗嗎]\??$`)
)

// isReminderOrCommitment reports whether sentence requests a reminder or states a commitment. An
// element of modelQuotes counts only if it matches the user's own sentence.
func isReminderOrCommitment(sentence string, modelQuotes []string) bool {
	if len(sentence) > maxSentenceBytes || retractionPattern().MatchString(sentence) {
		return false
	}
	if nonCommitmentPattern().MatchString(sentence) && !reminderRequestPattern().MatchString(sentence) {
		return false
	}
	if commitmentPattern().MatchString(sentence) {
		return true
	}
	normalizedSentence := notetext.Normalize(sentence)
	return slices.ContainsFunc(modelQuotes, func(quote string) bool {
		normalizedQuote := notetext.Normalize(quote)
		if min(len(normalizedQuote), len(normalizedSentence)) < minQuoteBytes {
			return false
		}
		return strings.Contains(normalizedSentence, normalizedQuote) || strings.Contains(normalizedQuote, normalizedSentence)
	})
}

// splitSentences returns the sentences of text outside fenced code, where "remind me" is only an example.
func splitSentences(text string) []string {
	var sentences []string
	for i, segment := range strings.Split(text, "```") {
		if isFenced := i%2 == 1; !isFenced {
			sentences = appendSentences(sentences, segment)
		}
	}
	return sentences
}

func appendSentences(sentences []string, prose string) []string {
	start := 0
	for _, match := range sentenceEndPattern().FindAllStringIndex(prose, -1) {
		end, nextStart := match[0], match[1]
		if prose[end] == '.' {
			if abbreviationPattern().MatchString(prose[max(0, end-maxAbbreviationBytes):end]) {
				continue
			}
			nextStart = end + 1 // The match includes the first letter of the next sentence.
		}
		sentences = append(sentences, strings.TrimSpace(prose[start:end]))
		start = nextStart
	}
	return append(sentences, strings.TrimSpace(prose[start:]))
}
