package timeexpr

import (
	"strings"

	"systole/backend/base/recurrence"
)

const tomorrowSpellings = `tomm?orr?ow|tmrw?|tmw|tomo|2morrow`

var leadingDatePattern = compileGrammarPattern(`^ (?:the )?(?:\d|(?:today|tonight|day after|this|next|yesterday|christmas|{weekday}|{month}|{nth}|` + tomorrowSpellings + `)\b)`)

func listEnglishRelativeRules() []rule {
	return []rule{
		newConstantRule(`(?:later )?today|this day`, confidenceCertain, timeFields{shift: newDaySpan(0)}),
		newConstantRule(tomorrowSpellings+`|the (?:next|following) day|next day`, confidenceCertain, timeFields{shift: newDaySpan(1)}),
		newConstantRule(`(?:the )?day after (?:next|`+tomorrowSpellings+`)|overmorrow`, confidenceCertain, timeFields{shift: newDaySpan(2)}),
		newErrorRule(`(?:the )?day after next (?:{weekday}|week|month)`, confidenceCertain, CauseUnsupported),
		newErrorRule(`(?:(?:the )?day before )?yesterday|last (?:{part}|week|month|year)|{span} ago`, confidenceCertain, CausePast),
		newConstantRule(`(?:later )?(?:tonight|tonite)`, confidenceCertain, timeFields{shift: newDaySpan(0), dayParts: []dayPart{partNight}}),
		{`(?:later )?(this|next) ({part})`, parseRelativeDayPart},
		{`(this|the|current|next|(?:the )?(?:next|following|coming)) (week|month|year)( after next)?`, parseEnglishRelativePeriod},
		{`(?:in|after) (?:about |around |exactly |like |approx(?:imately)? |~)?({span})(?:(?:'s?)? time| from now)?`, parseEnglishDelay},
		{`in (\d+)h(\d\d)`, func(m *ruleMatch) bool {
			m.setSpan(&m.offset, m.groups[1]+"h"+m.groups[2]+"m")
			return true
		}},
		{`(?:in )?({span}) (?:from now|later|hence)|(?:timer|alarm) (?:for|of) ({span})|\+({span})`, parseDelayFromNow},
		{`(?:in )?({span}|the (?:day|week)) (?:from|after)`, parseOffsetFromDate},
		{`({span}|the (?:day|week)) (?:before(?:hand)?|earlier|early|ahead(?: of)?|prior(?: to)?|in advance)`, func(m *ruleMatch) bool {
			m.setSpan(&m.leadTime, m.groups[1])
			return true
		}},
		newErrorRule(`the (?:{weekday}|{part}|weekend) (?:before|after|following)`, confidenceCertain, CauseUnsupported),
		{`the ({weekday}) after next`, func(m *ruleMatch) bool {
			m.setWeekday(m.groups[1])
			m.shift = newWeekSpan(2)
			return true
		}},
		newConstantRule(`(?:this|(?:the )?same) time`, confidenceWeak, timeFields{clocks: []clockTime{{isCurrentTime: true}}}),
		{`(?:in )?({count}) ({weekday})s?(?: from now| later)`, parseCountedWeekday},
		{`for (?:the next )?({span})`, parseDuration},
		{`{span}`, parseEnglishUnmarkedSpan},
		newErrorRule(`(?:in )?(?:a few|few|several|some|{count} ?(?:-|to|or) ?{count}) {unit}(?: later| from now)|`+
			`in (?:a few|few|several|some|{count} ?(?:-|to|or) ?{count}) {unit}|(?:within|in the next|over the next) (?:{span}|the {unit})|`+
			`in a (?:bit|while|moment|little while)|(?:this|next|the|over the) weekend|(?:the )?end of (?:the |this |next )?(?:week|year|quarter)|`+
			`(?:the )?end of (?:today|{weekday}|`+tomorrowSpellings+`)|(?:next|this) (?:quarter|spring|summer|autumn|fall|winter)|some ?day|one of these days|(?:the )?middle of (?:the |this |next )?(?:week|month)`,
			confidenceCertain, CauseVague),
		newErrorRule(`in {count} (?:business|working|work) ?days?`, confidenceCertain, CauseUnsupported),
		newErrorRule(`later|soon|(?:after|before) (?:breakfast|lunch|dinner|supper|work|school|bed|class)|at (?:bed ?time|sunset|sunrise|lunch|dinner|breakfast)|`+
			`(?:the )?end of (?:the )?day|eod|close of business`, confidenceAmbiguous, CauseVague),
		// A misspelled day is an error. If it were ignored, its clock time would resolve to the wrong day.
		newErrorRule(`(?:mo|tu|we|th|fr|sa|su)[a-z]{0,6}d(?:ay|ya)|(?:mon|tues|wednes|thurs|fri|satur|sun)d(?:a|y|at)|`+
			`to?mm?o?a?rr?[aeo]?w|tom+or+o[a-z]?|tomorrw|tod(?:y|ya)|tonigh?t?h?|nxt|nex`, confidenceCertain, CauseUnparsedText),
		{`in \d\d?`, parseDelayWithoutUnit},
	}
}

// parseRelativeDayPart parses "this evening" and "next morning".
func parseRelativeDayPart(m *ruleMatch) bool {
	m.shift = newDaySpan(0)
	if m.groups[1] == "next" {
		m.shift = newDaySpan(1)
	}
	m.setDayPart(m.groups[2])
	return true
}

// parseEnglishRelativePeriod parses "this week", "next month" and "the year after next".
func parseEnglishRelativePeriod(m *ruleMatch) bool {
	qualifier := m.groups[1]
	unit, _ := parseUnit(m.groups[2])
	switch {
	case m.groups[3] != "":
		m.shift = newSpan(2, unit)
	case qualifier == "the":
		// "The 1st of the month" is the next such day in any month, so it has no shift.
		m.markWeakUnless(unit == recurrence.UnitMonth && m.followsField(dayOfMonthField|weekdayField))
		return m.previous != nil && m.isPrecededBy("of|in")
	case qualifier == "this" || qualifier == "current":
		m.shift = newSpan(0, unit)
	default:
		m.shift = newSpan(1, unit)
	}
	return true
}

// parseEnglishDelay parses "in 20 minutes", but not the ordinal in "put in a second coat".
func parseEnglishDelay(m *ruleMatch) bool {
	m.setSpan(&m.offset, m.groups[1])
	if !strings.HasSuffix(m.groups[1], "second") {
		return true
	}
	return m.isAtPhraseEnd() || m.previous != nil || m.isAtClauseStart()
}

// parseDelayFromNow parses "2 hours from now", "timer for 5 minutes" and "+30m".
func parseDelayFromNow(m *ruleMatch) bool {
	if timerSpan := m.groups[2]; timerSpan != "" {
		// The word "timer" or "alarm" stays in the title.
		m.start = m.end - len(timerSpan)
	}
	m.setSpan(&m.offset, m.groups[1]+m.groups[2]+m.groups[3])
	return true
}

// parseOffsetFromDate parses the start of "a week from Friday". "A day after" an event is CauseVague.
func parseOffsetFromDate(m *ruleMatch) bool {
	if !leadingDatePattern().MatchString(m.after) {
		m.errorCause = CauseVague
		return strings.HasSuffix(m.groups[0], "after")
	}
	m.isOffsetFromNamedDay = true
	m.setSpan(&m.offset, m.groups[1])
	return true
}

// parseCountedWeekday parses "two Fridays from now".
func parseCountedWeekday(m *ruleMatch) bool {
	m.setWeekday(m.groups[2])
	m.excludesToday = true
	m.offset = newWeekSpan(parseNumber(m.groups[1]) - 1)
	m.isOffsetFromNamedDay = true
	return true
}

// parseDuration parses "for 7 days" and "连续7天".
func parseDuration(m *ruleMatch) bool {
	m.confidence = confidenceWeak
	m.setSpan(&m.duration, m.groups[1])
	return true
}

// parseEnglishUnmarkedSpan parses a span with no preposition. It is a delay only in "remind me 5
// minutes to ..." and "5 minute timer".
func parseEnglishUnmarkedSpan(m *ruleMatch) bool {
	followsRequest := m.isPrecededBy("remind me") && m.isAtPhraseEnd()
	if !followsRequest && !m.isFollowedBy("timer") {
		m.confidence = confidenceModifier
	}
	m.setSpan(&m.offset, m.groups[0])
	return true
}

// parseDelayWithoutUnit rejects "in 5".
func parseDelayWithoutUnit(m *ruleMatch) bool {
	m.errorCause = CauseVague
	return m.isAtPhraseEnd()
}
