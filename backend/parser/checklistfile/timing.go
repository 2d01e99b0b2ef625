package checklistfile

import (
	"strings"

	"systole/backend/base/recurrence"
	"systole/backend/parser/timeexpr"
)

// maxCadenceBytes is the length of the prefix of a line that is searched for a cadence.
const maxCadenceBytes = 800

// lineTiming is the schedule that one line states.
type lineTiming struct {
	isFound  bool
	schedule recurrence.Schedule
	// phrase is the cadence as written. remainder is the line without it, and key is the key of remainder.
	phrase, remainder, key string
	// residual is the line without its cadence, references and descriptive clauses.
	residual string
	// unparsed is text that has the form of a schedule and could not be parsed.
	unparsed string
	// isLeading is set if the cadence starts the line or is in brackets, so that it is certainly a schedule.
	isLeading bool
	// isRelative is set if the schedule depends on the reference time, as "tomorrow" does.
	isRelative bool
	// hasQualifiedLabel is set for a label such as "Check frequency". Item IDs ignore such a line's schedule.
	hasQualifiedLabel bool
}

func (t *lineTiming) isRecurring() bool {
	return t.isFound && t.schedule.IsRecurring() && t.schedule.Kind != recurrence.KindEachBeat
}

func (n *node) getTiming() *lineTiming {
	if n.timing == nil {
		n.timing = parseTiming(n)
	}
	return n.timing
}

// isScheduleLine reports whether n has a schedule and no instruction.
func isScheduleLine(n *node) bool {
	timing := n.getTiming()
	if !timing.isFound || !n.isLeaf() {
		return false
	}
	return !hasWords(timing.key) || terms.ScheduleVerbs.matchesName(timing.key) && !strings.Contains(timing.key, placeholder)
}

func parseTiming(n *node) *lineTiming {
	absent := &lineTiming{remainder: n.text, key: n.key}
	if n.kind == nodeCode || n.kind == nodeTable || n.hasField(fieldState, fieldProbe) {
		return absent
	}
	if timing := parseScheduleField(n); timing != nil {
		return timing
	}
	text, _, _ := cutProbe(n.text)
	text = maskDescriptions(maskReferences(strings.ToValidUTF8(text[:min(len(text), maxCadenceBytes)], "")), n)
	match, isFound := timeexpr.FindSchedule(strings.ReplaceAll(text, "+ ", "  "), n.now)
	if !isFound && n.isHeading() {
		match, isFound = findTrailingTime(text, n)
	}
	absent.residual, absent.unparsed = text, findMalformedSchedule(buildKey(text), n.key, match, isFound)
	if absent.unparsed != "" {
		return absent
	}
	if !isFound || match.IsTimeOnly && terms.RelativeDays.occursIn(n.key) {
		once := parseOneTime(extractSentence(n), n.now, false)
		consumesDay := once != nil && (!terms.RelativeDays.occursIn(once.key) || terms.RelativeDays.matchesPrefix(n.key))
		if consumesDay || once != nil && !isFound {
			return once
		}
	}
	if !isFound {
		return absent
	}
	absent.residual = text[:match.Start] + ", " + text[match.End:]
	if isDayRestriction(n, match) {
		return absent
	}
	before, phrase, after := n.text[:match.Start], n.text[match.Start:match.End], n.text[match.End:]
	timing := &lineTiming{isFound: true, schedule: match.Schedule, phrase: phrase, remainder: joinAroundCadence(before, after), residual: absent.residual}
	prefix, _ := cutEnumerator(buildKey(before))
	timing.isLeading = !hasWords(prefix) || endsWithAny(strings.TrimSpace(before), "(（[【") || startsWithAny(phrase, "(（[【")
	timing.key, _ = cutEnumerator(buildKey(timing.remainder))
	return timing
}

// parseScheduleField parses the value of a field, where "30m" or a cron expression is also a schedule.
func parseScheduleField(n *node) *lineTiming {
	label, value := cutLabel(n.text)
	hasQualifiedLabel := n.field == fieldNone && isQualifiedScheduleLabel(label)
	value = strings.Trim(value, "` ")
	isSchedule := hasQualifiedLabel || n.hasField(fieldSchedule, fieldTrigger)
	if !isSchedule || value == "" || len(value) > maxCadenceBytes {
		return nil
	}
	if strings.EqualFold(label, "between") {
		value = label + " " + value // "08:00 and 20:00" alone is a list and not a range.
	}
	timing := &lineTiming{isFound: true, phrase: value, isLeading: true, hasQualifiedLabel: hasQualifiedLabel}
	var err error
	if timing.schedule, err = timeexpr.ParseSchedule(value, n.now); err == nil {
		return timing
	}
	match, isFound := timeexpr.FindSchedule(value, n.now)
	if !isFound || isInstruction(buildKey(value[match.End:])) {
		return nil
	}
	timing.schedule, timing.phrase = match.Schedule, value[match.Start:match.End]
	timing.residual = value[:match.Start] + ", " + value[match.End:]
	return timing
}

func isQualifiedScheduleLabel(label string) bool {
	noun := terms.ScheduleQualifiers.trimPrefixes(normalizeText(label))
	return terms.ScheduleNouns.matchesExactly(noun)
}

// isDayRestriction matches the days in "tell me if the site is down, but not on weekends".
// As a cadence, they would reduce a continuous check to one run per day.
func isDayRestriction(n *node, match timeexpr.ScheduleMatch) bool {
	const minWeekdayCount = 5
	namesMostDays := match.UsesDefaultTime && len(match.Weekdays) >= minWeekdayCount
	if !namesMostDays || n.isHeading() || hasExplicitProbe(n) {
		return false
	}
	before, days, after := buildKey(n.text[:match.Start]), buildKey(n.text[match.Start:match.End]), buildKey(n.text[match.End:])
	isExclusion := terms.ExceptWords.matchesPrefix(days) || terms.ExceptWords.matchesSuffix(days)
	isExclusive := terms.OnlyOnWords.matchesSuffix(before) || terms.OnlyOnWords.occursIn(days) || terms.OnlyOnWords.matchesExactly(after)
	isRestriction := (isExclusion || isExclusive) && !terms.EveryWords.occursIn(days)
	isCheck := isCheckInstruction(before+after) || terms.ConditionWords.occursIn(before+" "+after)
	if !isRestriction || !isCheck {
		return false
	}
	_, hasCadence := timeexpr.FindSchedule(n.text[match.End:], n.now)
	// A probe has no model to apply the restriction.
	return !hasCadence && parseProbeSentence(joinAroundCadence(n.text[:match.Start], n.text[match.End:])) == nil
}

// findTrailingTime parses the time in a heading such as "Morning greeting 08:00".
func findTrailingTime(title string, n *node) (timeexpr.ScheduleMatch, bool) {
	start := strings.LastIndex(title, " ") + 1
	before := normalizeText(title[:start])
	if !timeStampPattern().MatchString(title[start:]) || timeStampPattern().MatchString(before) || terms.TimeComparisons.matchesSuffix(before) {
		return timeexpr.ScheduleMatch{}, false
	}
	schedule, err := timeexpr.ParseSchedule(title[start:], n.now)
	return timeexpr.ScheduleMatch{Schedule: schedule, Start: start, End: len(title)}, err == nil && schedule.HasExplicitTime()
}

// joinAroundCadence joins the text on both sides of a cadence, without the punctuation that enclosed it.
func joinAroundCadence(before, after string) string {
	const separators = " ,，:：、-–—"
	before = strings.TrimRight(before, separators)
	if before != "" && strings.HasPrefix(after, ": ") {
		return before + after
	}
	after = strings.TrimLeft(after, separators)
	if endsWithAny(before, "(（[【") && startsWithAny(after, ")）]】") {
		before, after = strings.TrimRight(before, " (（[【"), strings.TrimLeft(after, ")）]】"+separators)
	}
	return strings.TrimSpace(before + " " + after)
}
