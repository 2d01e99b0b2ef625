package timeexpr

import (
	"cmp"
	"strings"
)

// listNumericDateRules returns the date rules that apply to both languages.
func listNumericDateRules() []rule {
	return []rule{
		{`(\d{4}) ?[-/.] ?(\d\d?) ?[-/.] ?(\d\d?)(?:t(\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?(z|[+-]\d\d:?\d\d)?)?`, parseISODate},
		{`20\d\d`, parseTrailingYear},
		{`(20\d\d)(0[1-9]|1[0-2])([0-3]\d)`, parseCompactDate},
		{`(\d\d?) ?([-/.]) ?(\d\d?) ?[-/.] ?(\d{4}|\d\d)`, parseNumericDateWithYear},
		{`(\d\d?)([-/.]| / )(\d\d?)`, parseNumericDateWithoutYear},
	}
}

// parseISODate parses "2027-03-12" and "2027-03-12T14:20:00+08:00".
func parseISODate(m *ruleMatch) bool {
	if hourText := m.groups[4]; hourText != "" {
		m.setClock(hourText, parseNumber(m.groups[5]), parseNumber(m.groups[6]), "")
		m.clocks[0].is24Hour = true
	}
	if offset := m.groups[7]; offset != "" {
		m.setOffsetZone(strings.TrimPrefix(offset, "z"))
	}
	m.setDate(parseNumber(m.groups[1]), cmp.Or(parseNumber(m.groups[2]), invalidMonth), parseNumber(m.groups[3]))
	return true
}

// parseTrailingYear parses a year that follows a day of the month.
func parseTrailingYear(m *ruleMatch) bool {
	if m.previous == nil || m.isPrecededBy(clockPrepositions) {
		return false
	}
	m.setYear(m.groups[0])
	return m.previous.hasAny(dayOfMonthField) || m.previous.confidence == confidenceNumeral
}

// setYear sets a year that is not part of a date token, and is therefore weak.
func (m *ruleMatch) setYear(yearText string) {
	m.year = parseNumber(yearText)
	m.confidence = confidenceWeak
}

// parseCompactDate parses "20270312".
func parseCompactDate(m *ruleMatch) bool {
	m.markWeakUnless(m.isPrecededBy("on"))
	m.setDate(parseNumber(m.groups[1]), parseNumber(m.groups[2]), parseNumber(m.groups[3]))
	return !m.isPrecededBy(numberLabels)
}

// parseNumericDateWithYear parses "3/15/27" and "15.03.2027", but not a version number such as "1.2.10".
func parseNumericDateWithYear(m *ruleMatch) bool {
	separator, yearText := m.groups[2], m.groups[4]
	hasDateFormat := len(yearText) == 4 || separator == "/"
	hasDateContext := m.isPrecededBy("on") || !containsAlphabetic(m.after)
	if m.isPrecededBy("version|v") || (!hasDateFormat && !hasDateContext) {
		return false
	}
	return m.trySetDayAndMonth(parseYear(yearText), parseNumber(m.groups[1]), parseNumber(m.groups[3]), separator)
}

// parseNumericDateWithoutYear parses "3/15" and "on 15.3", but not a fraction, a decimal or a range.
func parseNumericDateWithoutYear(m *ruleMatch) bool {
	const maxFractionDenominator = 4
	first, separator, second := parseNumber(m.groups[1]), m.groups[2], parseNumber(m.groups[3])
	isIntroducedAsDate := m.isPrecededBy("on|due") || (m.followsField(weekdayField) && separator == "/")
	precedesChineseTime := m.isAtClauseStart() && m.isFollowedBy("早|上午|中午|下午|晚|提醒|号|日")
	if !strings.Contains(separator, "/") && !isIntroducedAsDate && !precedesChineseTime {
		return false
	}
	if m.groups[0] == "24/7" || m.isFollowedBy(measurementUnits+"|of|am|pm") || max(first, second) > maxDayOfMonth {
		return false
	}
	if mayBeFraction := first < second && second <= maxFractionDenominator; mayBeFraction {
		m.markWeakUnless(isIntroducedAsDate)
	} else {
		isCompleteDate := m.isAtPhraseEnd() && max(first, second) > monthsPerYear
		m.markAmbiguousUnless(isIntroducedAsDate || m.isAtClauseStart() || isCompleteDate)
	}
	m.end += len(findPrefixWord(m.after, "号|日"))
	return m.trySetDayAndMonth(0, first, second, separator)
}

// trySetDayAndMonth sets a date from a day and a month in either order. A period implies day first
// outside Chinese text, and Chinese text without a year implies month first. Otherwise, if both
// orders are valid dates, it sets CauseAmbiguous. It returns false if either number is zero.
func (m *ruleMatch) trySetDayAndMonth(year, first, second int, separator string) bool {
	if first == 0 || second == 0 {
		return false
	}
	isEuropeanFormat := separator == "." && second <= monthsPerYear && !m.isChineseText
	if first > monthsPerYear || isEuropeanFormat {
		m.setDate(year, second, first)
		return true
	}
	isChineseFormat := m.isChineseText && year == 0
	if second <= monthsPerYear && first != second && !isChineseFormat {
		m.errorCause = CauseAmbiguous
	}
	m.setDate(year, first, second)
	return true
}
