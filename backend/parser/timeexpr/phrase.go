package timeexpr

import "strings"

// connector classifies the text between two tokens. If the text has several connectors, the
// highest value applies.
type connector int

const (
	// connectorNone means that other words separate the tokens.
	connectorNone connector = iota
	// connectorAdjacent means that only filler words, or nothing, separate the tokens.
	connectorAdjacent
	connectorList
	connectorRange
	connectorAlternative
)

var connectorWords = [...]string{
	connectorAdjacent:    "at|on|in|of|the|for|by|around|about|approximately|exactly|between|before|after|@|.|:|(|)|[|]|的|在|于|大约|大概|约|那天|当天|这天|都|准时|时",
	connectorList:        "and|again|then|&|,|/|+|、|和|以及|及|与|跟|还有",
	connectorRange:       "to|-|~|到|至",
	connectorAlternative: "or|或者|或",
}

const maxConnectorBytes = 24

// maxPhraseTokens is large enough for a list with a time in every quarter of an hour.
const maxPhraseTokens = 200

// classifyConnector classifies gap, the text between two tokens.
func classifyConnector(gap string) connector {
	if len(gap) > maxConnectorBytes {
		return connectorNone
	}
	result := connectorAdjacent
	for gap = strings.TrimSpace(gap); gap != ""; gap = strings.TrimSpace(gap) {
		kind, word := findLeadingConnector(gap)
		if kind == connectorNone {
			return connectorNone
		}
		result = max(result, kind)
		gap = gap[len(word):]
	}
	return result
}

func findLeadingConnector(text string) (kind connector, word string) {
	for kind = connectorAdjacent; kind <= connectorAlternative; kind++ {
		if word = findPrefixWord(text, connectorWords[kind]); word != "" {
			return kind, word
		}
	}
	// A word list cannot contain its own separator, which is also the Markdown table cell delimiter.
	if strings.HasPrefix(text, "|") {
		return connectorAdjacent, "|"
	}
	return connectorNone, ""
}

// phrase is a sequence of connected tokens, with their fields merged.
type phrase struct {
	textRange
	timeFields
	confidence confidence
	// conflictsWithPrevious is true if the previous phrase is connected to this one, and ended only
	// because their fields conflict.
	conflictsWithPrevious bool
}

// findPhrases scans source and groups its tokens into phrases.
func findPhrases(source sourceText) []*phrase {
	text := source.normalized
	tokens := resolveNumerals(text, scanTokens(source))
	var phrases []*phrase
	for len(tokens) > 0 {
		tokenCount := 1
		for tokenCount < min(len(tokens), maxPhraseTokens) && canJoinTokens(text, tokens[tokenCount-1], tokens[tokenCount]) {
			tokenCount++
		}
		phrases = append(phrases, buildPhrases(text, tokens[:tokenCount])...)
		tokens = tokens[tokenCount:]
	}
	return phrases
}

// canJoinTokens reports whether the consecutive tokens left and right can be in the same phrase.
func canJoinTokens(text string, left, right *token) bool {
	gap := text[left.end:right.start]
	kind := classifyConnector(gap)
	if kind == connectorNone || left.isStandalone() || right.isStandalone() {
		return false
	}
	if startsTaskText(left, right, gap, text[right.end:]) {
		return false
	}
	// The English "to" joins two tokens only if they can be the ends of a range.
	isEnglishRangeWord := kind == connectorRange && containsAlphabetic(gap) && !containsHan(gap)
	return !isEnglishRangeWord || canFormRange(left, right)
}

// startsTaskText reports whether right belongs to the task rather than to the time in left, as in
// "tomorrow's exam", "the 3pm meeting" and "at 5 for Friday".
func startsTaskText(left, right *token, gap, after string) bool {
	leftHasClock, rightHasClock := left.hasAny(clockField), right.hasAny(clockField)
	switch {
	case startsWithAny(after, "'s"):
		return true
	case endsWithAny(gap, "the") && rightHasClock && !isPhraseEnd(after):
		return true
	case startsWithAny(gap, "before|after"):
		return !rightHasClock || leftHasClock
	case startsWithAny(gap, "for|about"):
		return leftHasClock && right.hasAny(clockField|dateFields) && !right.hasAny(dayOfMonthField)
	}
	return false
}

func canFormRange(left, right *token) bool {
	sharesField := left.hasAny(right.getMask())
	isClockToDayPart := left.hasAny(clockField) && right.hasAny(dayPartField)
	isRecurrenceToDate := left.isRecurring() && right.hasAny(dateFields)
	return sharesField || isClockToDayPart || isRecurrenceToDate
}

// isUncertain reports whether the phrase has no token that is certainly a time expression.
func (p *phrase) isUncertain() bool {
	return p.confidence == confidenceWeak || p.confidence == confidenceAmbiguous
}

// describesTask reports whether candidate modifies a noun of the task: "the 3pm meeting", "Friday's
// slides", "明天的票".
func describesTask(candidate *phrase, before, after string) bool {
	isPossessive := startsWithAny(after, "'s|的") && !startsWithAny(after, "的时候")
	if candidate.confidence == confidenceModifier || isPossessive {
		return true
	}
	// "The 5th" and "the last Friday" take a determiner themselves.
	takesDeterminer := candidate.hasAny(dayOfMonthField|offsetField) || candidate.weekdayOrdinal != 0
	return !takesDeterminer && endsWithAny(before, determiners) && !isPhraseEnd(after)
}
