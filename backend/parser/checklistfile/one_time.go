package checklistfile

import (
	"errors"
	"slices"
	"strings"
	"time"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
	"systole/backend/parser/timeexpr"
)

var (
	leadingTagsPattern = textmatch.CompileLazily(`^(?:[\[【][^\]】]{1,20}[\]】] *)+`)
	yearPattern        = textmatch.CompileLazily(`20\d\d`)
	doNotForgetPattern = textmatch.CompileLazily(`(?i)^(?:(?:don['’]t|do not) forget(?: to |: *)|remember to |(?:别忘了|别忘记|不要忘了|不要忘记|记得)[:：]? *)`)
)

// parseOneTime parses a relative time, as in "remind me tomorrow at 3pm". Unless allowsTrailingTime is set,
// the time must precede the task, because "pack for tomorrow" can be under a recurring schedule.
func parseOneTime(text string, now time.Time, allowsTrailingTime bool) *lineTiming {
	key := buildKey(text)
	isCandidate := terms.RemindWords.occursIn(key) || terms.RelativeDays.matchesPrefix(key)
	if !isCandidate || len(text) > maxRuleBytes || terms.LeadTimes.occursIn(key) {
		return nil
	}
	reminder, err := parseReminder(text, now)
	if err != nil || reminder.Title == "" || len(reminder.Title) >= len(text) {
		return nil
	}
	const terminators = " .。!！"
	task := reminder.Title
	prefix, isTimeFirst := strings.CutSuffix(strings.TrimRight(text, terminators), strings.TrimRight(task, terminators))
	isStatement := !isQuestion(buildKey(task)) || isInstruction(buildKey(task))
	isAccepted := isTimeFirst && isStatement && hasExactTime(reminder.Schedule)
	if request := findReminderRequest(text); request != nil {
		task = formatReminderRequest(task, terms.AboutWords.matchesSuffix(normalizeText(prefix)) || terms.AboutWords.matchesPrefix(request.after))
		isPlainReminder := findReminderRequest(task).classify() == KindReminder && slices.Contains([]Kind{KindReminder, KindReport}, request.classify())
		isAccepted = isTimeFirst || allowsTrailingTime && isPlainReminder
	}
	if !isAccepted {
		return nil
	}
	return &lineTiming{isFound: true, schedule: reminder.Schedule, remainder: task, key: buildKey(task), isLeading: true, isRelative: true}
}

func hasExactTime(schedule recurrence.Schedule) bool {
	return schedule.HasExplicitTime() && !schedule.UsesDefaultTime
}

// extractSentence returns the text of n without its action label or leading tags.
func extractSentence(n *node) string {
	if n.field == fieldAction {
		return n.value
	}
	return n.text[len(leadingTagsPattern().FindString(n.text)):]
}

// formatReminderRequest prefixes task with "remind me", which timeexpr.ParseReminder removes.
func formatReminderRequest(task string, isTopic bool) string {
	key := normalizeText(task)
	switch {
	case task[0] > '~':
		return "提醒我" + task
	case terms.ConditionPrefixes.matchesPrefix(key), terms.LookupPrefixes.matchesPrefix(key) && !isTopic:
		return "Remind me " + task
	case isTopic:
		return "Remind me of " + task
	default:
		return "Remind me to " + task
	}
}

// parseReminder also accepts a past time, because the line stays in the file after the reminder fires.
func parseReminder(text string, now time.Time) (reminder timeexpr.Reminder, err error) {
	year, month, day := now.Date()
	referenceTimes := []time.Time{now, time.Date(year, month, day, 0, 0, 0, 0, now.Location())}
	if yearStart, err := time.ParseInLocation("2006", yearPattern().FindString(text), now.Location()); err == nil {
		referenceTimes = append(referenceTimes, yearStart.Add(-time.Hour))
	}
	for _, referenceTime := range referenceTimes {
		reminder, err = timeexpr.ParseReminder(text, referenceTime)
		parseErr, isParseErr := errors.AsType[*timeexpr.Error](err)
		if !isParseErr || parseErr.Cause != timeexpr.CausePast && parseErr.Cause != timeexpr.CauseNeedsTime {
			break
		}
	}
	return reminder, err
}

// reparseTrailingTime lets an otherwise unscheduled reminder end with its time: "remind me to call Li tomorrow".
func reparseTrailingTime(j job, isReminderList bool) {
	n := j.findInstruction()
	timing := n.getTiming()
	hasOtherSchedule := slices.ContainsFunc(j.lines, isScheduleLine) || n != j.head && j.head.getTiming().isFound
	isComplete := timing.isFound && (!timing.schedule.IsTimeOnly || timing.isLeading)
	if hasOtherSchedule || isComplete || timing.unparsed != "" {
		return
	}
	text, isImplicit := cutImplicitReminder(n)
	hasRelativeDay := terms.RelativeDays.occursIn(n.key)
	hasTime := text != "" && (hasRelativeDay || strings.ContainsAny(n.key, "0123456789"))
	lacksRequest := (isReminderList || isImplicit) && !terms.RemindWords.occursIn(n.key)
	if lacksRequest && hasTime && !isCheckInstruction(n.key) {
		text = formatReminderRequest(text, false)
	}
	once := parseOneTime(text, n.now, true)
	if once == nil {
		return
	}
	// A clock time alone is daily, unless the line's relative day belongs to it.
	consumesDay := hasRelativeDay && !terms.RelativeDays.occursIn(once.key) && !terms.ObjectPrepositions.occursIn(timing.key)
	if !timing.isFound || consumesDay {
		n.timing = once
	}
}

// cutImplicitReminder detects a personal task without the word "remind", and removes "don't forget".
// A date without a time needs those words and must not be today, or "note what is due today" would fire once and end.
func cutImplicitReminder(n *node) (task string, isReminder bool) {
	sentence := extractSentence(n)
	task = sentence[len(doNotForgetPattern().FindString(sentence)):]
	key, hasRequest := buildKey(task), task != sentence
	features := kindFeatures{instruction: key, isAboutWorkspace: terms.WorkspaceNouns.occursIn(key)}
	isPersonal := features.isPersonalTask() || hasRequest && features.isNote()
	isShortLine := !n.isLong() && n.isLeaf()
	if !isPersonal || !isShortLine || hasReferences(n) {
		return sentence, false
	}
	reminder, err := parseReminder(task, n.now)
	hasTime := reminder.Schedule.HasExplicitTime() || hasRequest && !terms.TodayWords.occursIn(key)
	isCheck := terms.ConditionWords.occursIn(key) || terms.CheckVerbs.occursIn(key)
	if err != nil || !hasTime || isCheck {
		return sentence, false
	}
	return task, true
}
