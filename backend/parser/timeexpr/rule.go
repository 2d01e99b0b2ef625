package timeexpr

import (
	"strings"
	"time"

	"systole/backend/base/recurrence"
)

const (
	maxDayOfMonth = 31
	monthsPerYear = 12
	// invalidMonth replaces a month written as 0, which setDate would treat as not specified.
	invalidMonth = monthsPerYear + 1
)

// rule is one production of the grammar.
type rule struct {
	// pattern is a regular expression that may use grammarMacros.
	pattern string
	// parse fills in the token. It returns false if, in this context, the text is not a time
	// expression. For an invalid time expression it sets errorCause and returns true.
	parse func(m *ruleMatch) bool
}

// newConstantRule returns a rule that produces the same fields in every context.
func newConstantRule(pattern string, level confidence, fields timeFields) rule {
	return rule{pattern, func(m *ruleMatch) bool {
		m.mergeFields(&fields)
		m.confidence = level
		return true
	}}
}

// newErrorRule returns a rule for a time expression that is always rejected with cause.
func newErrorRule(pattern string, level confidence, cause ErrorCause) rule {
	return newConstantRule(pattern, level, timeFields{errorCause: cause})
}

// newMarkerRule returns a rule for a word that marks the start or the end of a recurrence.
func newMarkerRule(pattern string, marker boundMarker) rule {
	return rule{pattern, func(m *ruleMatch) bool {
		m.marker = marker
		m.confidence = confidenceWeak
		return true
	}}
}

// ruleMatch is a token under construction, with its capture groups and its context.
type ruleMatch struct {
	token
	groups []string
	// before and after are the normalized text around the match. after has at most maxTokenBytes.
	before, after string
	// original is the matched text before normalization.
	original string
	// previous is the preceding token if only connectors separate it from the match, and otherwise nil.
	previous *token
	// isChineseText is true if the input contains a Han character anywhere.
	isChineseText bool
}

func (m *ruleMatch) isPrecededBy(wordList string) bool { return endsWithAny(m.before, wordList) }

func (m *ruleMatch) isFollowedBy(wordList string) bool { return startsWithAny(m.after, wordList) }

func (m *ruleMatch) isAtClauseStart() bool { return isClauseStart(m.before) }

func (m *ruleMatch) isAtPhraseEnd() bool { return isPhraseEnd(m.after) }

// followsField reports whether the previous token sets a field in mask.
func (m *ruleMatch) followsField(mask fieldMask) bool {
	return m.previous != nil && m.previous.hasAny(mask)
}

// directlyFollowsField is like followsField, but requires exactly one byte between the tokens.
func (m *ruleMatch) directlyFollowsField(mask fieldMask) bool {
	return m.followsField(mask) && m.previous.end+1 == m.start
}

func (m *ruleMatch) markWeakUnless(isCertain bool) {
	if !isCertain {
		m.confidence = confidenceWeak
	}
}

func (m *ruleMatch) markAmbiguousUnless(isCertain bool) {
	if !isCertain {
		m.confidence = confidenceAmbiguous
	}
}

// setClock sets the token's clock time, and CauseImpossible if it is invalid. See newClockTime.
func (m *ruleMatch) setClock(hourText string, minute, second int, meridiem string) {
	clock, isValid := newClockTime(hourText, minute, second, meridiem)
	clock.hasColon = strings.Contains(m.groups[0], ":")
	clock.isChinese = containsHan(m.groups[0])
	m.clocks = []clockTime{clock}
	if !isValid {
		m.errorCause = CauseImpossible
	}
}

// setDate sets the token's date, and CauseImpossible if no year has that date. A year or month of
// zero means not specified.
func (m *ruleMatch) setDate(year, month, dayOfMonth int) {
	m.year = year
	m.daysOfMonth = []int{dayOfMonth}
	if month != 0 {
		m.months = []time.Month{time.Month(month)}
	}
	const leapYear = 2000
	monthLength := recurrence.CountDaysInMonth(leapYear, time.Month(max(month, 1)))
	if dayOfMonth == 0 || month > monthsPerYear || dayOfMonth > monthLength {
		m.errorCause = CauseImpossible
	}
}

// appendDayOfMonth adds dayOfMonth to the token, and sets CauseImpossible if no month has that day.
func (m *ruleMatch) appendDayOfMonth(dayOfMonth int) {
	m.daysOfMonth = append(m.daysOfMonth, dayOfMonth)
	if dayOfMonth == 0 || dayOfMonth > maxDayOfMonth {
		m.errorCause = CauseImpossible
	}
}

// setSpan parses text into field, and sets CauseImpossible if the span exceeds maxSpanDuration.
func (m *ruleMatch) setSpan(field *timeSpan, text string) {
	span, isValid := parseSpan(text)
	*field = span
	if !isValid {
		m.errorCause = CauseImpossible
	}
}

func (m *ruleMatch) setDayPart(name string) { m.dayParts = []dayPart{parseDayPart(name)} }

func (m *ruleMatch) setWeekday(name string) { m.weekdays = []time.Weekday{parseWeekday(name)} }
