package timeexpr

import "strings"

const (
	// clockPrepositions introduce a clock time.
	clockPrepositions = "at|@|around|about|by|until|till|til|approximately|alarm for|at around"
	// numberLabels precede a number that identifies or counts something.
	numberLabels = "room|gate|chapter|page|table|floor|level|number|no.|line|bus|route|flight|episode|season|part|step|version|v|issue|ticket|" +
		"pr|unit|apt|platform|track|channel|size|lesson|grade|day|week|buy|take|order|get|bring|add|pay|top|for|of|x|iphone|windows"
	// measurementUnits follow a number that is a quantity.
	measurementUnits = "percent|degrees|dollars|euros|pounds|bucks|cents|cup|cups|tsp|tbsp|inch|mg|ml|kg|km|mph|miles|people|times|each|per|°"
)

var streetNamePattern = compileGrammarPattern(`^ (?:\w+ ){1,2}(?:street|st|road|rd|avenue|ave|lane|blvd|boulevard|square|plaza)\b`)

func listEnglishClockRules() []rule {
	const minuteWords = `(?:oh?|zero)[ -]{ones}|{word}|[0-5]\d`
	return []rule{
		{`(\d\d?) ?: ?(\d\d)(?::(\d\d))?(?: ?({meridiem}|[ap])|( ?(?:h|hrs|hours)))?`, parseColonClock},
		{`(\d\d?)(?:[. ]?(\d\d))? ?({meridiem})|(\d\d?)(?:\.?(\d\d))?([ap])`, parseMeridiemClock},
		{`({hour})(?: ?({meridiem})|[ -]?(?:o'? ?clock|ish)(?: ({meridiem}))?| sharp)`, parseWholeHour},
		{`({hour})[ -](` + minuteWords + `)(?: minutes)?(?: ?({meridiem}))?`, parseTwoWordClock},
		{`(\d\d?)([.h])(\d\d)|(\d\d?)(\d\d)( ?(?:h|hrs|hours))?|(\d\d?)h`, parseCompactClock},
		{`(half|(?:a |three )?quarters?|{hour})( min(?:ute)?s?)?[ -](past|after|to|till?|before|of)[ -]({hour}|noon|midnight)(?: o'? ?clock)?(?: ?({meridiem}))?`,
			parseMinutesFromHour},
		{`half ({hour})`, parseHalfHour},
		{`(?:12 )?(noon(?:time|ish)?|mid[ -]?day|mid[ -]?night)`, parseNoonOrMidnight},
		{`(?:(in the|during the|at|on the) )?(?:(?:early|late|mid)[ -]?)?({part}|lunch ?time|dinner ?time|dawn|dusk)(s)?`, parseEnglishDayPart},
		{`([ap])\.?m`, parseMeridiemAsDayPart},
		newConstantRule(`first thing(?: in the morning)?`, confidenceWeak, timeFields{}),
		{`{hour}`, func(m *ruleMatch) bool { return m.trySetUnmarkedClock(m.groups[0], 0) }},
	}
}

// parseColonClock parses "9:30", "9:30:15" and "9:30 pm".
func parseColonClock(m *ruleMatch) bool {
	if m.isPrecededBy("ratio|verse|score") {
		return false
	}
	meridiem := m.groups[4]
	// In "at 9:30 a taxi arrives", "a" is the article.
	if meridiem == "a" && strings.HasSuffix(m.groups[0], " a") {
		meridiem = ""
		m.end -= len(" a")
	}
	m.setClock(m.groups[1], parseNumber(m.groups[2]), parseNumber(m.groups[3]), meridiem)
	return true
}

// parseMeridiemClock parses "3pm", "3.30 pm" and "330p". With a single letter, it may be a label such as "seat 3a".
func parseMeridiemClock(m *ruleMatch) bool {
	hasFullMeridiem := m.groups[3] != ""
	if !hasFullMeridiem && m.isPrecededBy(numberLabels+"|seat") {
		return false
	}
	m.markWeakUnless(hasFullMeridiem || m.isPrecededBy(clockPrepositions))
	m.setClock(m.groups[1]+m.groups[4], parseNumber(m.groups[2]+m.groups[5]), 0, m.groups[3]+m.groups[6])
	return true
}

// parseWholeHour parses "three pm", "3 o'clock", "3ish" and "3 sharp".
func parseWholeHour(m *ruleMatch) bool {
	if m.groups[1] == "one" && m.isPrecededBy("the|which") {
		return false
	}
	m.setClock(m.groups[1], 0, 0, m.groups[2]+m.groups[3])
	return true
}

// trySetUnmarkedClock sets a clock time from a number that has no colon or meridiem. The context
// determines its confidence. It returns false if the number is not a time.
func (m *ruleMatch) trySetUnmarkedClock(hourText string, minute int) bool {
	hasPreposition := m.isPrecededBy(clockPrepositions)
	isLabel := !hasPreposition && m.isPrecededBy(numberLabels)
	if isLabel || m.isFollowedBy(measurementUnits) || streetNamePattern().MatchString(m.after) {
		return false
	}
	m.numeralValue = parseNumber(hourText)
	m.setClock(hourText, minute, 0, "")

	beforePreposition := strings.TrimSuffix(strings.TrimSuffix(m.before, "at "), "by ")
	isCertain := m.isAtPhraseEnd() || m.previous != nil || isClauseStart(beforePreposition)
	if !hasPreposition || (!isCertain && m.isPrecededBy("about|by")) {
		m.confidence = confidenceNumeral
		return true
	}
	isOutOfRange := m.errorCause != "" && m.numeralValue > maxDayOfMonth
	if isOutOfRange || m.isPrecededBy("look at|looking at|priced at|sell at|buy at|stop at|set at|oven at|talk about|think about") {
		return false
	}
	m.markAmbiguousUnless(isCertain)
	return true
}

// parseTwoWordClock parses "seven thirty" and "7 30 pm".
func parseTwoWordClock(m *ruleMatch) bool {
	hourText, minuteText, meridiem := m.groups[1], m.groups[2], m.groups[3]
	minute := parseNumber(minuteText)
	isOneNumber := hourText == "twenty" && minute < 10
	if isOneNumber || parseNumber(hourText) > 24 || m.isFollowedBy("minute|minutes|min|hour|hours|-") {
		return false
	}
	isSpelledOut := !isDigit(hourText[0]) && !isDigit(minuteText[0])
	mayBeRange := !isSpelledOut && strings.Contains(m.groups[0], "-")
	if mayBeRange {
		return false
	}
	isCompleteInWords := isSpelledOut && minute >= 10 && m.isAtPhraseEnd()
	if meridiem != "" || isCompleteInWords {
		m.setClock(hourText, minute, 0, meridiem)
		return true
	}
	if isSpelledOut {
		return m.trySetUnmarkedClock(hourText, minute)
	}
	if !m.isPrecededBy(clockPrepositions) || !m.trySetUnmarkedClock(hourText, minute) {
		return false
	}
	// In "at 6 30 boxes arrive", the 30 may belong to the task.
	if !m.isAtPhraseEnd() {
		m.errorCause = CauseUnparsedText
	}
	return true
}

// parseCompactClock parses "6.45", "7h01", "0930" and "19h".
func parseCompactClock(m *ruleMatch) bool {
	hourText := m.groups[1] + m.groups[4] + m.groups[7]
	minute := parseNumber(m.groups[3] + m.groups[5])
	hasNoSeparator, isHourOnly := m.groups[4] != "", m.groups[7] != ""
	if hasNoSeparator && (parseNumber(hourText) > 24 || minute > 59) {
		return false
	}
	if isHourOnly && !m.isPrecededBy("at") {
		return false
	}
	isMilitaryTime := m.groups[6] != "" && len(hourText) == 2
	if isMilitaryTime || (m.groups[2] == "h" && m.previous != nil) {
		m.setClock(hourText, minute, 0, "")
		return true
	}
	isClock := m.trySetUnmarkedClock(hourText, minute)
	// The hour is only part of the number, so it must not be used as a day of the month.
	m.numeralValue = 0
	return isClock
}

// parseMinutesFromHour parses "ten past 6", "quarter to noon" and "20 minutes after 5".
func parseMinutesFromHour(m *ruleMatch) bool {
	amountText, preposition, hourText := m.groups[1], m.groups[3], m.groups[4]
	isFraction := strings.Contains(amountText, "quarter") || amountText == "half"
	minute := parseNumber(amountText)
	if isFraction {
		minute = int(parseAmount(amountText) * 60)
	}
	switch hourText {
	case "noon":
		hourText = "012" // The leading zero selects the 24-hour clock.
	case "midnight":
		hourText = "24"
	}
	isExplicitlyMinutes := isFraction || m.groups[2] != "" || preposition == "past"
	if !isExplicitlyMinutes && m.mayBeHourRange(amountText) {
		return false
	}
	if preposition == "of" && (!m.isPrecededBy("at") || amountText == "half") {
		return false
	}
	if minute > 59 || parseNumber(hourText) > 24 || m.isFollowedBy(measurementUnits+"|-") {
		return false
	}
	m.setClock(hourText, 0, 0, m.groups[5])
	if preposition != "past" && preposition != "after" {
		minute = -minute
	}
	m.clocks[0].secondsPastHour = minute * 60
	return true
}

// mayBeHourRange reports whether a match such as "5 to 6", which starts with firstNumber, may be a range.
func (m *ruleMatch) mayBeHourRange(firstNumber string) bool {
	hasDigitsWithoutAt := isDigit(firstNumber[0]) && !m.isPrecededBy("at")
	return parseNumber(firstNumber)%5 != 0 || m.isPrecededBy("from|between") || hasDigitsWithoutAt
}

// parseHalfHour parses the British "at half six", which is 6:30.
func parseHalfHour(m *ruleMatch) bool {
	m.setClock(m.groups[1], 30, 0, "")
	return m.isPrecededBy(clockPrepositions)
}

// parseNoonOrMidnight produces a clock time, or only a day part directly after one: "12:00 noon".
func parseNoonOrMidnight(m *ruleMatch) bool {
	part := partNoon
	if strings.HasSuffix(m.groups[1], "night") {
		part = partMidnight
	}
	if m.directlyFollowsField(clockField) {
		m.dayParts = []dayPart{part}
		return true
	}
	m.clocks = []clockTime{{hour: part.getDefaultSecond() / secondsPerHour, is24Hour: true}}
	return true
}

// parseEnglishDayPart parses "in the morning", "late afternoon" and "evenings".
func parseEnglishDayPart(m *ruleMatch) bool {
	preposition, name, pluralSuffix := m.groups[1], m.groups[2], m.groups[3]
	isMidnight := name == "night" && strings.Contains(m.groups[0], "mid")
	if isMidnight || m.isPrecededBy("movie|date|game|quiz|poker|trivia|pub|opening|parents|coffee") {
		return false
	}
	m.setDayPart(name)
	m.isRepeating = pluralSuffix != ""
	if preposition != "" {
		m.markAmbiguousUnless(m.isAtPhraseEnd() || m.isAtClauseStart() || m.previous != nil)
		return true
	}
	isQualifiedPhrase := m.groups[0] != name+pluralSuffix && m.isAtPhraseEnd()
	m.markWeakUnless(isQualifiedPhrase || (m.isRepeating && m.isAtClauseStart()))
	return true
}

// parseMeridiemAsDayPart parses the "pm" of "Friday pm".
func parseMeridiemAsDayPart(m *ruleMatch) bool {
	m.confidence = confidenceWeak
	m.dayParts = []dayPart{partMorning}
	if m.groups[1] == "p" {
		m.dayParts = []dayPart{partAfternoon}
	}
	return m.directlyFollowsField(dateFields) && !m.followsField(clockField)
}
