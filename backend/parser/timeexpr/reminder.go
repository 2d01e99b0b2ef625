package timeexpr

import (
	"strings"
	"time"

	"systole/backend/base/recurrence"
)

// Reminder is a task title and its schedule.
type Reminder struct {
	Title    string
	Schedule recurrence.Schedule
}

// reminderRequestPattern matches the words that request a reminder.
var reminderRequestPattern = compileGrammarPattern(`\b(?:(?:hey|please|pls|can you|could you|would you|will you),? )*` +
	`(?:(?:remind|ping|alert|notify|nudge) (?:me|us)|(?:set|add|create|make)(?: me| up)? (?:a |an )?reminder|(?:don'?t|do not)(?: let me)? forget)\b(?: please\b)?|` +
	`^(?:reminder|remind|remember|tell me)\b|` +
	`(?:请你?|麻烦你?|帮我|帮忙|记得|到时候?|各|你|能不能|可以)*(?:提醒一?下?我们?(?:一下|一声|一次)?|提醒一下|(?:设置?|定|加|添加)一?个?提醒|通知我)|` +
	`^(?:请?记得|别忘了|不要忘了|不要忘记|提醒)`)

// ParseReminder splits a sentence into a title and a schedule, in the location of now. The title
// is empty if text is only a time. Every error is an *Error, which matches ErrNoTime if text
// contains no time.
func ParseReminder(text string, now time.Time) (Reminder, error) {
	if len(text) > maxTextBytes {
		return Reminder{}, newParseError(CauseTooLong, maxTextSizeLabel)
	}
	source := normalizeReminderText(text)
	selector := phraseSelector{source: source, request: findRequestRange(source), hint: findDayPartHint(source.normalized)}
	if err := selector.selectPhrases(findPhrases(source)); err != nil {
		return Reminder{}, err
	}
	schedule, cause := resolver{now: now, isReminder: true, hint: selector.hint}.resolveSchedule(selector.fields)
	countsBeats := schedule.Kind == recurrence.KindEachBeat || schedule.Kind == recurrence.KindBeats
	if cause == "" && countsBeats {
		cause = CauseUnsupported
	}
	if cause != "" {
		return Reminder{}, selector.newPhraseError(cause, selector.selected...)
	}
	return Reminder{Title: buildTitle(source, append(selector.removedRanges, selector.request)), Schedule: schedule}, nil
}

// FindReminderRequest finds the words that request a reminder, outside any quotation. It returns
// them with the text before and after, all normalized (lowercase, half-width). All three results
// are empty if text has no request.
func FindReminderRequest(text string) (before, request, after string) {
	if len(text) > maxTextBytes {
		return "", "", ""
	}
	source := normalizeReminderText(text)
	bounds := findRequestRange(source)
	if bounds.end == 0 {
		return "", "", ""
	}
	return source.normalized[:bounds.start], source.normalized[bounds.start:bounds.end], source.normalized[bounds.end:]
}

// normalizeReminderText masks literals and quotations, which belong to the task.
func normalizeReminderText(text string) sourceText {
	return normalizeText(text).maskMatches(literalPattern()).maskMatches(quotationPattern())
}

// findRequestRange returns the first reminder request in source, or the zero range.
func findRequestRange(source sourceText) textRange {
	offsets := reminderRequestPattern().FindStringIndex(source.normalized)
	if offsets == nil {
		return textRange{}
	}
	return textRange{offsets[0], offsets[1]}
}

// dayPartHints lists the activities that imply a day part. The first match wins.
var dayPartHints = [...]struct {
	part     dayPart
	wordList string
}{
	{partMorning, "wake me|wake up|get up|breakfast|起床|叫醒|早餐|早饭|晨跑|晨练"},
	{partDusk, "dinner|night|supper|晚饭|晚餐|下班"},
	{partNight, "to bed|bedtime|睡觉|睡前"},
}

// findDayPartHint returns the day part that an activity in text implies, or partNone.
func findDayPartHint(text string) dayPart {
	for _, hint := range dayPartHints {
		for word := range strings.SplitSeq(hint.wordList, "|") {
			before, after, found := strings.Cut(text, word)
			if found && !isInsideWord(before, word) && !isInsideWord(word, after) {
				return hint.part
			}
		}
	}
	return partNone
}
