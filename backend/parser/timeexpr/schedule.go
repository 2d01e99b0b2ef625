// Package timeexpr parses times, dates and recurrences written in English or in simplified or
// traditional Chinese into a recurrence.Schedule. It rejects text whose meaning is uncertain.
//
// Parsing has four steps:
//  1. normalizeText converts the input to one spelling.
//  2. scanTokens applies the grammar rules of both languages (english_*.go, chinese_*.go, zone.go).
//  3. findPhrases merges connected tokens into phrases.
//  4. The entry point selects phrases, and a resolver converts their fields to a schedule.
package timeexpr

import (
	"strings"
	"time"

	"systole/backend/base/recurrence"
)

const (
	maxTextBytes = 256 << 10
	// maxTextSizeLabel is maxTextBytes as shown in an error message.
	maxTextSizeLabel = "256 KiB"
)

// ScheduleMatch is a schedule and the byte offsets of its expression in the text.
type ScheduleMatch struct {
	recurrence.Schedule
	Start, End int
}

// ParseSchedule parses text that contains only a schedule: the notation of Schedule.String, a
// phrase, a duration such as "30m", or five cron fields. A KindOnce result may be in the past.
func ParseSchedule(text string, now time.Time) (recurrence.Schedule, error) {
	if len(text) > maxTextBytes {
		return recurrence.Schedule{}, newParseError(CauseTooLong, maxTextSizeLabel)
	}
	text = strings.Trim(text, " \t\r\n\"'`“”\uFEFF")
	if cronExpressionPattern().MatchString(text) {
		schedule, cause := parseCron(text, now.Location())
		return schedule, newParseError(cause, text)
	}
	source := normalizeText(text)
	phrases := findPhrases(source)
	if len(phrases) == 0 {
		return recurrence.Schedule{}, newParseError(CauseNoTime, text)
	}
	fields, err := mergeAllPhrases(source, phrases)
	if err != nil {
		return recurrence.Schedule{}, err
	}
	// A duration with no preposition, such as "30m", is an interval.
	if phrases[0].confidence == confidenceModifier && fields.hasAny(offsetField) {
		fields.interval = fields.offset
		fields.offset = timeSpan{}
	}
	schedule, cause := resolver{now: now}.resolveSchedule(fields)
	return schedule, newParseError(cause, text)
}

// mergeAllPhrases merges phrases. It fails if they conflict or if source contains other words.
func mergeAllPhrases(source sourceText, phrases []*phrase) (timeFields, error) {
	var fields timeFields
	offset := 0
	for _, current := range phrases {
		if err := validateGap(source, textRange{offset, current.start}); err != nil {
			return timeFields{}, err
		}
		if fields.findConflicts(&current.timeFields) != 0 {
			return timeFields{}, newParseError(CauseConflict, source.original)
		}
		fields.mergeFields(&current.timeFields)
		offset = current.end
	}
	return fields, validateGap(source, textRange{offset, len(source.normalized)})
}

// validateGap returns CauseUnparsedText unless gap contains only connectors or one filler phrase.
func validateGap(source sourceText, gap textRange) error {
	text := strings.Trim(source.normalized[gap.start:gap.end], " .。!")
	isFiller := findPrefixWord(text, "run|max|at most|no more than|执行|运行|之间|左右") == text
	if isFiller || classifyConnector(text) != connectorNone {
		return nil
	}
	return newParseError(CauseUnparsedText, strings.TrimSpace(source.getOriginalText(gap)))
}

// FindSchedule finds the schedule in a checklist heading, line, table cell or field. It ignores
// thresholds, lookback periods, ranges of hours and relative days, which describe what to check
// rather than when. It also ignores a duration such as "30m": a caller that knows that the text
// is a schedule uses ParseSchedule.
func FindSchedule(text string, now time.Time) (ScheduleMatch, bool) {
	if len(text) > maxTextBytes {
		return ScheduleMatch{}, false
	}
	if match, ok := findCronSchedule(text, now.Location()); ok {
		return match, true
	}
	source := normalizeText(text).maskMatches(literalPattern())
	fields, bounds := mergeSchedulePhrases(source)
	isOnlyClockRange := fields.isRange && !fields.isRecurring() && !fields.hasAny(dateFields)
	if bounds.end == 0 || isOnlyClockRange {
		return ScheduleMatch{}, false
	}
	schedule, cause := resolver{now: now}.resolveSchedule(fields)
	start, end := source.mapToOriginal(bounds)
	return ScheduleMatch{Schedule: schedule, Start: start, End: end}, cause == ""
}

// findCronSchedule requires a "*", so that it does not match any five numbers.
func findCronSchedule(text string, location *time.Location) (ScheduleMatch, bool) {
	offsets := embeddedCronPattern().FindStringSubmatchIndex(text)
	if offsets == nil {
		return ScheduleMatch{}, false
	}
	start, end := offsets[2], offsets[3]
	if !strings.Contains(text[start:end], "*") {
		return ScheduleMatch{}, false
	}
	schedule, cause := parseCron(text[start:end], location)
	return ScheduleMatch{Schedule: schedule, Start: start, End: end}, cause == ""
}

// mergeSchedulePhrases merges the compatible schedule phrases of source. bounds covers the first
// one and those that directly follow it, and is empty if there is none.
func mergeSchedulePhrases(source sourceText) (fields timeFields, bounds textRange) {
	text := source.normalized
	for _, current := range findPhrases(source) {
		if !isSchedulePhrase(current, text[:current.start], text[current.end:]) || !canExtendSchedule(&fields, current) {
			continue
		}
		if bounds.end == 0 {
			bounds = includeParticles(text, current.textRange)
		} else if !containsAlphabetic(text[min(bounds.end, current.start):current.start]) {
			bounds.end = current.end
		}
		fields.mergeFields(&current.timeFields)
	}
	return fields, bounds
}

// canExtendSchedule reports whether candidate can be merged into fields. Nothing extends a beat
// count, and only a range of hours or weekdays extends an exact interval.
func canExtendSchedule(fields *timeFields, candidate *phrase) bool {
	if fields.findConflicts(&candidate.timeFields) != 0 || fields.beatCount != 0 {
		return false
	}
	return fields.interval.exact == 0 || candidate.isRange || candidate.hasAny(weekdayField)
}

// isSchedulePhrase reports whether candidate, between the text before and after, specifies when a
// checklist item runs.
func isSchedulePhrase(candidate *phrase, before, after string) bool {
	if candidate.errorCause != "" || candidate.hasAny(shiftField|offsetField|leadTimeField) || candidate.isUncertain() {
		return false
	}
	startsCell := strings.HasSuffix(strings.TrimSpace(before), "|")
	isLeading := isTextStart(before) || endsWithAny(before, "(|:|[|-") || startsCell
	if candidate.confidence == confidenceModifier {
		return candidate.isRecurring() && isLeading
	}
	if candidate.isRecurring() {
		return !isEventRate(candidate, before, after) && (isLeading || !describesTask(candidate, before, after))
	}
	hasDayWithoutMonth := candidate.hasAny(dayOfMonthField) && !candidate.hasAny(monthField)
	if isThreshold(before, after) || candidate.hasAny(boundFields) || hasDayWithoutMonth {
		return false
	}
	if isLeading {
		return candidate.hasAny(clockField | weekdayField | dayOfMonthField)
	}
	if describesTask(candidate, before, after) || endsInsideCondition(before) {
		return false
	}
	if candidate.hasAny(clockField) {
		return candidate.hasAny(dateFields) || endsWithAny(before, "at|@|在|于") || startsWithAny(after, "提醒|执行|运行|发送")
	}
	return candidate.hasAny(weekdayField) && endsWithAny(before, "on")
}

// isThreshold reports whether the time between before and after is compared with something or is
// an attribute of it: "after 18:00", "expires 2027-06-01".
func isThreshold(before, after string) bool {
	return endsWithAny(before, "after|before|since|until|by|than|past|is|was|it's|of|for|due|expires|超过|早于|晚于|过了|截至|>|<") ||
		startsWithAny(after, "'s|之后|以后|之前|以前|以来|前|后")
}

// isEventRate reports whether candidate is the frequency of some other event: "fails more than
// twice a day", "每小时超过100次".
func isEventRate(candidate *phrase, before, after string) bool {
	isRunLimit := endsWithAny(before, "no more than|not more than|never more than|不超过")
	if !isRunLimit && endsWithAny(before, "runs|fires|exceed|exceeds|than|over|超过|>") {
		return true
	}
	if startsWithAny(after, "超过|大于|多于|少于|低于|达到") {
		return true
	}
	return candidate.runsPerInterval > 1 && endsInsideCondition(before)
}

var openConditionPattern = compileGrammarPattern(`(?:\b(?:if|whether|that|when|unless)\b|如果|是否|有没有|若)[^,.;:()。]*$`)

// endsInsideCondition reports whether before ends inside a clause that states what to check, as
// before the time in "check that it ran at 02:00".
func endsInsideCondition(before string) bool {
	return openConditionPattern().MatchString(before[max(len(before)-maxTokenBytes, 0):])
}
