package timeexpr

import (
	"strings"
	"time"

	"systole/backend/base/recurrence"
)

const maxWeekdayOrdinal = 5

// monthReferencePattern matches the text after "the last Friday" in "the last Friday of each month".
var monthReferencePattern = compileGrammarPattern(`^(?: of| in)? (?:(?:the|this|next|every|each|the next) )?(?:month|{month})\b`)

func listEnglishDateRules() []rule {
	const (
		separator    = `(?: ?[-/.,] ?| )`
		optionalYear = `(?:(?:` + separator + `| of | in )({year}))?`
	)
	return []rule{
		{`(next )?({month})` + separator + `?(?:the )?({day})` + optionalYear, func(m *ruleMatch) bool {
			return m.trySetNamedDate(m.groups[4], m.groups[2], m.groups[3])
		}},
		{`(next )?({month})` + separator + `?(?:the )?({day})`, func(m *ruleMatch) bool {
			return m.trySetNamedDate("", m.groups[2], m.groups[3])
		}},
		{`(next )?({day})(?:(?: day)? of |` + separator + `?)({month})` + optionalYear, parseDayBeforeMonth},
		{`(\d\d?)[-/]({month})[-/](\d\d)`, func(m *ruleMatch) bool {
			m.setDate(parseYear(m.groups[3]), parseMonth(m.groups[2]), parseNumber(m.groups[1]))
			return true
		}},
		{`(\d{4})` + separator + `(?:({month})` + separator + `({day})|({day})` + separator + `({month}))`, func(m *ruleMatch) bool {
			m.setDate(parseNumber(m.groups[1]), parseMonth(m.groups[2]+m.groups[5]), parseNumber(m.groups[3]+m.groups[4]))
			return true
		}},
		{`({month})[-/](\d{4})[-/]({day})|({day})[-/](\d{4})[-/]({month})`, func(m *ruleMatch) bool {
			m.setDate(parseNumber(m.groups[2]+m.groups[5]), parseMonth(m.groups[1]+m.groups[6]), parseNumber(m.groups[3]+m.groups[4]))
			return true
		}},
		{`(?:(in|of|next|this|early|late|mid)[ -])?({month})(?:,? (\d{4}))?`, parseMonthWithoutDay},
		{`(?:in|of) (20\d\d)`, func(m *ruleMatch) bool {
			m.setYear(m.groups[1])
			return true
		}},
		{`({nth}|last|final) (?:({weekday})|((?:week|work|working|business) ?day))`, parseOrdinalWeekday},
		newErrorRule(`(?:{nth}(?:,|,? and| &|/) ?)+(?:{nth}|last) {weekday}s?`, confidenceCertain, CauseUnsupported),
		{`(?:last|final) day|(?:the )?end of|month[ -]end|eom`, parseEndOfMonth},
		{`(?:the )?(?:start|beginning) of`, parseStartOfMonth},
		{`({nth})( day)?|(?:on the|on|for the|day) ({hour})`, parseDayOfMonth},
		{`(?:(this coming|this|ne?xt|coming|upcoming|following|last|past|previous) )?({weekday})('?s)?( after next| week)?`, parseEnglishWeekday},
		{`christmas(?: day| eve)?|xmas|new year'?s(?: day| eve)?|valentine'?s(?: day)?|halloween`, parseFixedHoliday},
		{`easter(?: sunday| monday)?|thanksgiving|(?:good|black) friday|(?:mother|father)'?s day|(?:labou?r|memorial) day|my birthday`, parseEnglishMovableHoliday},
	}
}

// trySetNamedDate sets a date that has a month name. groups[1] must be the optional "next". It
// returns false if a number is a quantity or a clock time, or if "may" is the verb.
func (m *ruleMatch) trySetNamedDate(yearText, monthName, dayText string) bool {
	// A number just above 31 is reported as an impossible date. A larger one is not a day.
	const maxMistypedDay = 39
	isCardinal := !isInWordList(dayText[max(len(dayText)-2, 0):], "st|nd|rd|th")
	isQuantity := m.isFollowedBy(measurementUnits+"|am|pm|a.m|p.m|o'clock|minutes|hours|days") || parseNumber(dayText) > maxMistypedDay
	if yearText == "" && isCardinal && isQuantity {
		return false
	}
	if yearText != "" && m.isFollowedBy("am|pm|p m|a m") {
		return false
	}
	if monthName == "may" && (m.isPrecededBy("i|you|we") || m.isFollowedBy("be|have|not")) {
		return false
	}
	m.excludesToday = m.groups[1] != ""
	m.setDate(parseYear(yearText), parseMonth(monthName), parseNumber(dayText))
	return true
}

// parseDayBeforeMonth parses "15 March" and "the 15th of March", but not "room 15 March".
func parseDayBeforeMonth(m *ruleMatch) bool {
	dayText := m.groups[2]
	isLabel := isDigit(dayText[len(dayText)-1]) && m.isPrecededBy(numberLabels) && !m.isPrecededBy("for|of")
	return !isLabel && m.trySetNamedDate(m.groups[4], m.groups[3], dayText)
}

// parseMonthWithoutDay requires context, because "April" and "May" are also names and verbs.
func parseMonthWithoutDay(m *ruleMatch) bool {
	qualifier, yearText := m.groups[1], m.groups[3]
	m.months = []time.Month{time.Month(parseMonth(m.groups[2]))}
	m.year = parseNumber(yearText)
	m.markWeakUnless(qualifier != "" && qualifier != "of")
	if qualifier != "" || yearText != "" {
		return true
	}
	return m.followsField(dayOfMonthField|monthField) || (m.previous != nil && m.isPrecededBy("every|each|of"))
}

// parseOrdinalWeekday parses "the second Tuesday" and "the last Friday".
func parseOrdinalWeekday(m *ruleMatch) bool {
	ordinal := parseNumber(m.groups[1])
	isWithinMonth := m.hasMonthContext()
	isBusinessDay := m.groups[3] != ""
	m.weekdayOrdinal = ordinal
	if isBusinessDay || (isWithinMonth && m.followsField(dayOfMonthField)) {
		m.errorCause = CauseUnsupported
		return isWithinMonth
	}
	m.setWeekday(m.groups[2])
	switch {
	case isWithinMonth:
		if ordinal > maxWeekdayOrdinal {
			m.errorCause = CauseImpossible
		}
		return true
	case m.isPrecededBy("every"):
		// "Every second Tuesday" repeats every two weeks.
		if ordinal != recurrence.LastInMonth {
			m.interval = newWeekSpan(ordinal)
			m.weekdayOrdinal = 0
		}
		return true
	case ordinal > maxWeekdayOrdinal:
		// "The 19th Friday" is a day of the month and its weekday.
		m.weekdayOrdinal = 0
		m.setDate(0, 0, ordinal)
		return true
	}
	// "Last Friday" is a past date, which parseEnglishWeekday handles.
	return ordinal > 0
}

// hasMonthContext reports whether the adjacent text refers to a month.
func (m *ruleMatch) hasMonthContext() bool {
	if monthReferencePattern().MatchString(m.after) || m.followsField(monthField) {
		return true
	}
	return m.previous != nil && (m.previous.interval.months > 0 || m.previous.shift.unit == recurrence.UnitMonth)
}

func parseEndOfMonth(m *ruleMatch) bool {
	m.daysOfMonth = []int{recurrence.LastInMonth}
	includesMonth := strings.HasPrefix(m.groups[0], "month") || m.groups[0] == "eom"
	return includesMonth || monthReferencePattern().MatchString(m.after) || m.followsField(intervalField)
}

func parseStartOfMonth(m *ruleMatch) bool {
	m.setDate(0, 0, 1)
	return monthReferencePattern().MatchString(m.after)
}

// parseDayOfMonth parses "on the 5th" and "on the 5", but not "the 5th floor".
func parseDayOfMonth(m *ruleMatch) bool {
	const countedNouns = "floor|avenue|ave|street|st|grade|time|times|birthday|anniversary|place|edition|attempt|try|draft|round|half|item|one|thing|dose|"
	if m.isFollowedBy(countedNouns+measurementUnits) || m.isPrecededBy("my|his|her|our|their|a") {
		return false
	}
	ordinalText, cardinalText := m.groups[1], m.groups[3]
	dayOfMonth := parseNumber(ordinalText + cardinalText)
	m.setDate(0, 0, dayOfMonth)
	followsTime := m.previous != nil && m.previous.confidence != confidenceNumeral
	if cardinalText != "" {
		return dayOfMonth <= maxDayOfMonth && m.isCardinalDay(cardinalText, followsTime)
	}
	isAtBoundary := m.isAtPhraseEnd() || isClauseStart(strings.TrimSuffix(strings.TrimSuffix(m.before, "the "), "on "))
	if dayOfMonth > maxDayOfMonth && !isAtBoundary {
		return false
	}
	// A spelled-out ordinal such as "second" has too many other meanings without "the" or "of".
	if !isDigit(ordinalText[0]) && !m.isPrecededBy("the") && !m.isFollowedBy("of|day") {
		return false
	}
	if !isAtBoundary && !followsTime {
		m.confidence = confidenceAmbiguous
		return m.isPrecededBy("on the")
	}
	m.markAmbiguousUnless(m.isPrecededBy("the|on|at|by|every") || m.isFollowedBy("of"))
	return true
}

// isCardinalDay reports whether the number in "on the 5" or "day 5" is a day of the month.
func (m *ruleMatch) isCardinalDay(cardinalText string, followsTime bool) bool {
	if cardinalText == "one" || m.isFollowedBy("/|-") {
		return false
	}
	if !followsTime {
		return m.isAtPhraseEnd() && !strings.HasPrefix(m.groups[0], "day")
	}
	return m.isAtPhraseEnd() || m.previous.isRecurring()
}

// parseEnglishWeekday parses "Friday", "next Friday", "Fridays", "Friday's" and "Friday week".
func parseEnglishWeekday(m *ruleMatch) bool {
	qualifier, name, suffix := m.groups[1], m.groups[2], m.groups[3]
	m.setWeekday(name)
	m.isRepeating = suffix == "s"
	switch qualifier {
	case "next", "nxt", "following":
		m.shift = newWeekSpan(1)
	case "last", "past", "previous":
		m.errorCause = CausePast
	case "coming", "upcoming", "this coming":
		m.excludesToday = true
	}
	switch m.groups[4] {
	case " after next":
		m.shift = newWeekSpan(2)
	case " week":
		m.offset = newWeekSpan(1)
		m.isOffsetFromNamedDay = true
	}
	if suffix == "'s" {
		m.confidence = confidenceModifier
		return true
	}
	// These abbreviations are also ordinary words.
	if qualifier != "" || !isInWordList(name, "sun|sat|wed|mon|weds") {
		return true
	}
	if m.isPrecededBy(determiners+"|i|we|he|she") || m.isFollowedBy("cream|screen|nav|exam|test|prep") {
		return false
	}
	isDelimited := m.isAtClauseStart() || m.isAtPhraseEnd()
	if name == "sun" {
		isDelimited = m.isAtClauseStart() && m.isAtPhraseEnd()
	}
	m.markAmbiguousUnless(isDelimited || m.isPrecededBy("on|every|by|until") || m.followsField(weekdayField))
	return true
}

// fixedHolidays identifies a holiday by the start of its name, in either language. The first match wins.
var fixedHolidays = [...]struct {
	names             string
	month, dayOfMonth int
}{
	{"christmas eve|平安夜", 12, 24},
	{"christmas|xmas|圣诞", 12, 25},
	{"new year's eve|new years eve|跨年夜", 12, 31},
	{"new|元旦", 1, 1},
	{"valentine|valentines|情人节", 2, 14},
	{"halloween", 10, 31},
	{"国庆", 10, 1},
	{"劳动节|五一", 5, 1},
	{"儿童节", 6, 1},
}

func parseFixedHoliday(m *ruleMatch) bool {
	for _, holiday := range fixedHolidays {
		if startsWithAny(m.groups[0], holiday.names) {
			m.setDate(0, holiday.month, holiday.dayOfMonth)
			break
		}
	}
	isEnglishDate := m.isPrecededBy("on") && m.isAtPhraseEnd()
	m.markWeakUnless(isEnglishDate || m.isFollowedBy("提醒|那天|当天"))
	return m.isAtPhraseEnd() || m.isChineseText || m.isFollowedBy("morning|night")
}

// parseEnglishMovableHoliday rejects a holiday that is used as a date but has no fixed, known one.
func parseEnglishMovableHoliday(m *ruleMatch) bool {
	m.errorCause = CauseUnsupported
	return m.isPrecededBy("on|every") || m.isFollowedBy("at")
}
