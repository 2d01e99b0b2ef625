package checklistfile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
	"systole/backend/parser/timeexpr"
)

var (
	// scheduleFormPattern matches text that is meant as a schedule even if misspelled, but not "every invoice".
	scheduleFormPattern = textmatch.CompileLazily(`\b(?:every|each) (?:\d*[a-z]+ ){1,2}(?:at |@ ?)\d{1,2}(?:[:.]\d\d)?(?: ?[ap]m)?(?:$|[ ,:;)]|\.$)|` +
		`\bevery (?:other )?[a-z]+da?ys?\b|^every (?:\d+|few|couple of) [a-z]+|^every [a-z]+,? remind|^e[a-z]+ day at \S+|` +
		`^(?:daily|weekly|monthly|weekdays|[a-z]+days)(?: on [a-z]+)? at \S+|^每(?:隔|逢|个?(?:天|日|周|星期|礼拜|月|季度|年))(?: ?[初中底末\d一二三四五六七八九十号日点:])*`)
	ordinalCountPattern = textmatch.CompileLazily(`^(every \d+(?:st|nd|rd|th) [a-z]+)(?:[,:]| (.*))`)
	clockPattern        = textmatch.CompileLazily(`\b\d{1,2}:[0-5]\d\b(?: ?[ap]m\b)?|\b\d{1,2}(?:\.\d\d)? ?[ap]m\b|\d{1,2} ?点(?:半|钟|[前后,]|$)|[上下]午 ?[\d一二两三四五六七八九十]+ ?点`)
	// conditionClausePattern matches a condition or a quotation, whose times say what to look for.
	conditionClausePattern = textmatch.CompileLazily(`(?:\b(?:if|whether|that|unless)\b|如果|是否|有没有|有无|若)[^,;()。]*|["“「][^"”」]*["”」]`)
)

// findMalformedSchedule returns the part of maskedKey that was meant as a schedule and that match does not cover.
// A partial schedule is rejected: with a misspelled day, "every … at 9" must not become "daily at 9".
func findMalformedSchedule(maskedKey, key string, match timeexpr.ScheduleMatch, isFound bool) string {
	isPartial := !isFound || match.IsTimeOnly || match.Kind == recurrence.KindOnce
	if span := scheduleFormPattern().FindStringIndex(maskedKey); span != nil && isPartial {
		before, after := maskedKey[:span[0]], maskedKey[span[1]:]
		isPossessive := strings.HasPrefix(after, "的") || strings.HasPrefix(after, "'s")
		if !isPossessive && !terms.ConditionWords.occursIn(before) && !terms.RateWords.matchesSuffix(before) {
			return strings.TrimRight(strings.TrimSuffix(maskedKey[span[0]:span[1]], "remind"), " ,:;).")
		}
	}
	// "Every 10th commit" counts commits and names no day of the month.
	groups := ordinalCountPattern().FindStringSubmatch(key)
	isDayOfMonth := isFound && groups != nil && match.DaysOfMonth != nil
	if isDayOfMonth && match.End < len(groups[1]) {
		if groups[2] == "" || isInstruction(groups[2]) {
			return groups[1]
		}
	}
	return ""
}

// findUnparsedSchedule returns the text of n that was meant as a schedule and was not applied.
func findUnparsedSchedule(n *node) string {
	timing := n.getTiming()
	if timing.unparsed != "" || n.kind == nodeCode || len(n.text) > maxRuleBytes {
		return timing.unparsed
	}
	if timing.isFound {
		return cmp.Or(findSecondCadence(n), terms.MonthBoundaries.findFirst(buildResidualKey(n)))
	}
	label, value := cutLabel(n.text)
	isScheduleField := n.field == fieldSchedule && !terms.AmbiguousScheduleLabels.matchesPrefix(n.key) || isQualifiedScheduleLabel(label)
	valueKey := buildKey(value)
	if isScheduleField && !isInstruction(valueKey) && !terms.WorkHours.occursIn(valueKey) {
		return value
	}
	if phrase := vagueCadences.findFirst(buildResidualKey(n)); phrase != "" {
		return phrase
	}
	return findUnparsedReminderTime(n)
}

// findSecondCadence finds "every Friday" in "hourly, and every Friday in depth".
func findSecondCadence(n *node) string {
	key := buildResidualKey(n)
	if !terms.TimePrepositions.occursIn(key) {
		return ""
	}
	match, isFound := timeexpr.FindSchedule(key, n.now)
	if !isFound || !match.IsRecurring() {
		return ""
	}
	// "Weekly review (Sundays)" states one schedule in two phrases.
	first := n.timing.schedule
	isCovered := match.Interval == first.Interval || hasTimeOfDay(first) && match.Interval >= oneDay
	if hasTimeOfDay(match.Schedule) {
		hasSameTimes := match.UsesDefaultTime || isSubset(match.MinutesOfDay, first.MinutesOfDay)
		isCovered = hasTimeOfDay(first) && hasSameTimes && isSubset(match.Weekdays, first.Weekdays)
	}
	if isCovered {
		return ""
	}
	return key[match.Start:match.End]
}

func isSubset[T comparable](subset, set []T) bool {
	return !slices.ContainsFunc(subset, func(element T) bool { return !slices.Contains(set, element) })
}

func findUnparsedReminderTime(n *node) string {
	request := findReminderRequest(n.text)
	if request == nil || terms.LeadTimes.occursIn(n.key) || terms.ConditionWords.occursIn(request.before) {
		return ""
	}
	if kind := request.classify(); kind == KindReport || kind == KindCheck && !hasWords(request.before) {
		return ""
	}
	_, err := timeexpr.ParseReminder(n.text, n.now)
	if parseErr, isParseErr := errors.AsType[*timeexpr.Error](err); isParseErr && parseErr.Cause != timeexpr.CauseNoTime {
		return parseErr.Fragment
	}
	return ""
}

func buildResidualKey(n *node) string {
	return conditionClausePattern().ReplaceAllString(buildKey(n.getTiming().residual), ",")
}
