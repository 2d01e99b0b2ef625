package timeexpr

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"systole/backend/base/recurrence"
)

// periodicNouns are the nouns after which "daily" or "weekly" is an adjective rather than a schedule.
const periodicNouns = "report|reports|standup|stand-up|meeting|review|sync|note|notes|log|logs|summary|digest|newsletter|plan|planning|update|" +
	"budget|bill|rent|fee|pass|subscription|payment|backup|backups|quota|limit|goal|goals|checkup|memory|file|files|briefing|scrum|numbers"

func listEnglishRepeatRules() []rule {
	const (
		every     = `(?:every|each)`
		beat      = `(?:heart ?beat|beat|tick|wake(?:-?up)?)`
		frequency = `(once|twice|thrice|(?:a few|several|{count})(?: ?(?:-|to) ?{count})? ?(?:times?|x))`
	)
	return []rule{
		{`(?:on |at )?` + every + ` (?:single |(other|{count}|{nth}) )?` + beat + `s?|on wake(?:-?up)?|per ` + beat, func(m *ruleMatch) bool {
			m.beatCount = parseStep(m.groups[1])
			return true
		}},
		{every + ` ({span})`, func(m *ruleMatch) bool {
			m.setSpan(&m.interval, m.groups[1])
			return true
		}},
		{every + ` ({unit} and a half)`, func(m *ruleMatch) bool {
			m.setSpan(&m.interval, "a "+m.groups[1])
			return true
		}},
		{`({count}) times|twice`, parseTrailingRunCount},
		// A range such as "every 2-4 hours" uses its lower limit.
		{every + ` (\d+) ?(?:-|~|to|or) ?\d+ ?({unit}|[smhdw])|` + every + ` (\d+[smhdw]) ?- ?\d+[smhdw]`, func(m *ruleMatch) bool {
			m.setSpan(&m.interval, m.groups[1]+m.groups[2]+m.groups[3])
			return true
		}},
		{`(?:` + every + ` (?:single |(other|{nth}) )?|(alternate) )({unit}|quarter)|everyday`, parseEveryUnit},
		{every + ` other|alternate|alternating`, parseEveryOther},
		newConstantRule(`m/?w/?f`, confidenceWeak, timeFields{isRepeating: true, weekdays: []time.Weekday{time.Monday, time.Wednesday, time.Friday}}),
		newConstantRule(`m-f`, confidenceWeak, timeFields{isRepeating: true, weekdays: recurrence.ListWorkdays()}),
		newConstantRule(every, confidenceWeak, timeFields{isRepeating: true}),
		{every + ` ({part})`, parseRepeatingDayPart},
		newErrorRule(every+` (?:few|several|couple(?: of)?) {unit}|every (?:so often|now and then)`, confidenceCertain, CauseVague),
		{frequency + `(?: (?:a|an|per|each|every|in) | ?/ ?)(?:({unit})|({span})|({part}))|` + frequency + ` (daily|weekly|monthly|hourly)`, parseFrequency},
		{`(bi-?|half-|semi-?)?(hourly|daily|nightly|weekly|fortnightly|monthly|quarterly|yearly|annually)`, parseFrequencyAdverb},
		{`(week ?days?|work ?days?|(?:working|business) days?|week ?nights?)|weekends?`, parseEnglishWeekdayGroup},
		{`(?:except|excluding|but not|not|skip|skipping)(?: on| for)? (weekends?|holidays|{weekday}s?(?:(?:,| and| or|, and) {weekday}s?)*)`, func(m *ruleMatch) bool {
			m.setExcludedWeekdays(m.groups[1])
			return true
		}},
		{`(?:on|at the top of) the hour|(?:at )?:(\d\d)|(half|quarter|\d\d?)(?: min(?:ute)?s?)? past(?: the hour)?`, parseEnglishMinuteOfHour},
		{`(monthly|yearly|every \d+ (?:months|years))(?: ({month}(?:,{month})*))?(?: ((?:\d\d?|last)(?:,(?:\d\d?|last))*))?`, parseNotation},
		newConstantRule(`once|only|sharp|o'? ?clock|(?:my |host[ -])?local(?: time)?|my time`, confidenceWeak, timeFields{}),
		newMarkerRule(`(?:starting|beginning|effective|as of)(?: from| on)?|from`, markerStartPrefix),
		newMarkerRule(`onwards?`, markerStartSuffix),
		newMarkerRule(`until|till?|through|thru|ending`, markerEndPrefix),
	}
}

// parseStep parses the word after "every", such as "other" or "third". The result is at least 1.
func parseStep(word string) int {
	if word == "other" || word == "alternate" {
		return 2
	}
	return max(parseNumber(word), 1)
}

// parseTrailingRunCount parses the count in "every day 3 times". Only a daily interval supports it.
func parseTrailingRunCount(m *ruleMatch) bool {
	if !m.followsField(intervalField) {
		return false
	}
	m.runsPerInterval = cmp.Or(parseNumber(m.groups[1]), 2)
	if m.previous.interval.getDuration() != recurrence.Day {
		m.errorCause = CauseUnsupported
	}
	return true
}

// parseEveryUnit parses "every hour" and "every other week", but not "every second Tuesday".
func parseEveryUnit(m *ruleMatch) bool {
	unitName := cmp.Or(m.groups[3], "day")
	m.interval = parseUnitSpan(float64(parseStep(m.groups[1]+m.groups[2])), unitName)
	return unitName != "second" || !m.isFollowedBy(weekdayNames+"|"+weekdayAbbreviations)
}

// parseEveryOther parses the start of "every other Friday" and "every other morning".
func parseEveryOther(m *ruleMatch) bool {
	m.confidence = confidenceWeak
	m.interval = newWeekSpan(2)
	if m.isFollowedBy("morning|afternoon|evening|night") {
		m.interval = newDaySpan(2)
	}
	return true
}

// parseRepeatingDayPart parses "every morning" and "每晚".
func parseRepeatingDayPart(m *ruleMatch) bool {
	m.isRepeating = true
	m.setDayPart(m.groups[1])
	return true
}

// parseFrequency parses "twice a day", "once per 3h" and "3x weekly".
func parseFrequency(m *ruleMatch) bool {
	m.runsPerInterval = parseRunCount(m.groups[1] + m.groups[5])
	spanText, dayPartName := m.groups[3], m.groups[4]
	switch {
	case spanText != "":
		m.setSpan(&m.interval, spanText)
	case dayPartName != "":
		m.interval = newDaySpan(1)
		m.setDayPart(dayPartName)
	default:
		m.interval = parseUnitSpan(1, m.groups[2]+m.groups[6])
	}
	return true
}

// parseRunCount parses "twice", "3x" and "2-4 times", which uses its lower limit.
func parseRunCount(text string) int {
	const severalRunCount = 3
	// "six" is listed because the replacement of "x" below would truncate it.
	if runCount, ok := map[string]int{"once": 1, "twice": 2, "thrice": 3, "six": 6}[strings.Fields(text)[0]]; ok {
		return runCount
	}
	firstNumber, _, _ := strings.Cut(strings.NewReplacer("-", " ", "x", " ", "times", " ").Replace(text), " ")
	return cmp.Or(parseNumber(firstNumber), severalRunCount)
}

// parseFrequencyAdverb parses "daily", "biweekly" and "half-hourly".
func parseFrequencyAdverb(m *ruleMatch) bool {
	prefix, adverb := m.groups[1], m.groups[2]
	unitCount := 1.0
	if strings.HasPrefix(prefix, "bi") {
		unitCount = 2
	} else if prefix != "" {
		unitCount = 0.5
	}
	if adverb == "nightly" {
		adverb = "daily"
		m.dayParts = []dayPart{partNight}
	}
	m.interval = parseUnitSpan(unitCount, adverb)
	if m.isUsedAsAdjective() {
		m.confidence = confidenceModifier
	}
	return true
}

// isUsedAsAdjective matches "daily report", "the daily", "daily/notes" and "daily-report".
func (m *ruleMatch) isUsedAsAdjective() bool {
	followsDeterminer := m.isPrecededBy(determiners+"|recent|/") && !m.followsField(allFields)
	startsCompound := len(m.after) > 1 && m.after[0] == '-' && isWordByte(m.after[1])
	isPartOfName := startsCompound || strings.HasPrefix(m.after, "/")
	return m.isFollowedBy(periodicNouns) || followsDeterminer || isPartOfName
}

// parseEnglishWeekdayGroup parses "weekdays", "weeknights" and "every weekend".
func parseEnglishWeekdayGroup(m *ruleMatch) bool {
	workdayText := m.groups[1]
	m.isRepeating = true
	m.weekdays = recurrence.ListWorkdays()
	if workdayText == "" {
		m.weekdays = recurrence.ListWeekendDays()
	} else if strings.Contains(workdayText, "night") {
		m.dayParts = []dayPart{partNight}
	}
	isPlural := strings.HasSuffix(m.groups[0], "s")
	if !isPlural && !m.isPrecededBy("every|each|other") && !m.isAtClauseStart() {
		m.errorCause = CauseVague
	}
	m.markWeakUnless(isPlural || m.isPrecededBy("every|each"))
	return true
}

var weekdayNamePattern = compileGrammarPattern(`{weekday}|weekend|周末|[一二三四五六日天]`)

// setExcludedWeekdays sets weekdays to the days that excludedText does not list. It sets
// CauseUnsupported if the text excludes no weekday, as "holidays" does, or all of them.
func (m *ruleMatch) setExcludedWeekdays(excludedText string) {
	m.isRepeating = true
	m.isExclusion = true
	m.weekdays = append(recurrence.ListWorkdays(), recurrence.ListWeekendDays()...)
	for _, name := range weekdayNamePattern().FindAllString(excludedText, -1) {
		excluded := recurrence.ListWeekendDays()
		if name != "weekend" && name != "周末" {
			excluded = []time.Weekday{parseWeekday(name)}
		}
		m.weekdays = slices.DeleteFunc(m.weekdays, func(weekday time.Weekday) bool { return slices.Contains(excluded, weekday) })
	}
	if len(m.weekdays) == 0 || len(m.weekdays) == recurrence.DaysPerWeek {
		m.errorCause = CauseUnsupported
	}
}

// parseEnglishMinuteOfHour parses "on the hour", "at :15" and "half past" after an interval.
func parseEnglishMinuteOfHour(m *ruleMatch) bool {
	minute := parseNumber(m.groups[1]+m.groups[2]) + map[string]int{"half": 30, "quarter": 15}[m.groups[2]]
	m.minuteOfHourPlusOne = minute + 1
	isColonWithoutAt := m.groups[1] != "" && !strings.HasPrefix(m.groups[0], "at")
	return m.followsField(intervalField) && minute < 60 && !isColonWithoutAt
}

// parseNotation parses the month and day lists that Schedule.String writes after "monthly" and "yearly".
func parseNotation(m *ruleMatch) bool {
	intervalText, monthList, dayList := m.groups[1], m.groups[2], m.groups[3]
	if monthList == "" && dayList == "" {
		return false
	}
	if dayList != "" && (!m.isAtPhraseEnd() || m.isFollowedBy("am|pm")) {
		return false
	}
	isComma := func(char rune) bool { return char == ',' }
	for monthName := range strings.FieldsFuncSeq(monthList, isComma) {
		m.months = append(m.months, time.Month(parseMonth(monthName)))
	}
	for dayText := range strings.FieldsFuncSeq(dayList, isComma) {
		m.appendDayOfMonth(parseNumber(dayText))
	}
	if spanText, hasCount := strings.CutPrefix(intervalText, "every "); hasCount {
		m.setSpan(&m.interval, spanText)
	} else {
		m.interval = parseUnitSpan(1, intervalText)
	}
	return true
}
