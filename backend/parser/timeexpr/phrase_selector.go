package timeexpr

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"systole/backend/base/recurrence"
)

// phraseSelector separates the phrases that schedule a reminder from those that belong to its task.
type phraseSelector struct {
	source sourceText
	// request is the range of "remind me", or the zero range.
	request textRange
	hint    dayPart

	// selected lists the phrases that schedule the reminder, and fields is their merged content.
	selected []*phrase
	fields   timeFields
	// removedRanges lists the text to omit from the title.
	removedRanges []textRange
}

func (s *phraseSelector) getTextBefore(target *phrase) string {
	return s.source.normalized[:target.start]
}

func (s *phraseSelector) getText(target *phrase) string {
	return s.source.normalized[target.start:target.end]
}

func (s *phraseSelector) getTextAfter(target *phrase) string { return s.source.normalized[target.end:] }

// newPhraseError returns an error that quotes phrases.
func (s *phraseSelector) newPhraseError(cause ErrorCause, phrases ...*phrase) error {
	fragments := make([]string, len(phrases))
	for i, quoted := range phrases {
		fragments[i] = s.source.getOriginalText(quoted.textRange)
	}
	return newParseError(cause, strings.Join(fragments, " … "))
}

// selectPhrase adds chosen to the schedule and leaves its text in the title.
func (s *phraseSelector) selectPhrase(chosen *phrase) {
	s.fields.mergeFields(&chosen.timeFields)
	s.selected = append(s.selected, chosen)
}

// consumePhrase adds chosen to the schedule and removes its text from the title.
func (s *phraseSelector) consumePhrase(chosen *phrase) {
	s.selectPhrase(chosen)
	s.removedRanges = append(s.removedRanges, includeParticles(s.source.normalized, chosen.textRange))
}

// selectPhrases classifies phrases and selects those that schedule the reminder.
func (s *phraseSelector) selectPhrases(phrases []*phrase) error {
	var primary, objects, modifiers, uncertain []*phrase
	for _, candidate := range phrases {
		switch {
		case candidate.isUncertain():
			uncertain = append(uncertain, candidate)
		case s.isAdjacentToRequest(candidate):
			primary = append(primary, candidate)
		case describesTask(candidate, s.getTextBefore(candidate), s.getTextAfter(candidate)):
			modifiers = append(modifiers, candidate)
		case s.isPrepositionalObject(candidate):
			objects = append(objects, candidate)
		default:
			primary = append(primary, candidate)
		}
	}
	if len(primary) == 0 {
		primary, objects = objects, nil
	}
	if err := s.selectPrimaryPhrases(primary); err != nil {
		return err
	}
	if err := s.selectTaskPhrases(slices.Concat(modifiers, objects)); err != nil {
		return err
	}
	if err := s.selectUncertainPhrases(uncertain); err != nil {
		return err
	}
	if len(s.selected) == 0 {
		return newParseError(CauseNoTime, "")
	}
	return nil
}

// isAdjacentToRequest reports whether candidate is directly before or after the request, which is
// the usual position of the reminder's time.
func (s *phraseSelector) isAdjacentToRequest(candidate *phrase) bool {
	if s.request.end == 0 || candidate.confidence == confidenceModifier {
		return false
	}
	text := s.source.normalized
	bounds := includeParticles(text, candidate.textRange)
	after := text[bounds.end:]
	modifiesNoun := startsWithAny(text[bounds.start:], "about|the") && !isPhraseEnd(after)
	if modifiesNoun || startsWithAny(after, "的|'s") {
		return false
	}
	gapStart := min(bounds.end, s.request.end)
	gap := text[gapStart:max(bounds.start, s.request.start, gapStart)]
	return len(gap) <= len(", ") && !containsAlphabetic(gap)
}

// isPrepositionalObject matches the time in "a table for Friday" and "move it to 3pm". Such a
// phrase schedules the reminder only if no other phrase does.
func (s *phraseSelector) isPrepositionalObject(candidate *phrase) bool {
	if candidate.isRecurring() {
		return false
	}
	if startsWithAny(s.getText(candidate), "from") && !candidate.isRange {
		return true
	}
	const prepositions = "for|to|about|of|due|due on|by|before|after|since|改到|改成|改为|推迟到|延到|关于"
	before := s.getTextBefore(candidate)
	return endsWithAny(strings.TrimSuffix(before, "the "), prepositions) && !endsWithAny(before, "alarm for|reminder for|at about")
}

// selectPrimaryPhrases merges the phrases whose position suggests that they schedule the reminder.
func (s *phraseSelector) selectPrimaryPhrases(phrases []*phrase) error {
	if len(phrases) == 0 {
		return nil
	}
	for i := 1; i < len(phrases); i++ {
		if phrases[i].conflictsWithPrevious {
			return s.newPhraseError(CauseConflict, phrases[i-1], phrases[i])
		}
	}
	anchorIndex, isAnchorAtRequest := s.findAnchorPhrase(phrases)
	anchor := phrases[anchorIndex]
	s.consumePhrase(anchor)
	for _, candidate := range phrases {
		if candidate == anchor {
			continue
		}
		if err := s.mergeWithAnchor(candidate, anchor, isAnchorAtRequest); err != nil {
			return err
		}
	}
	return nil
}

// findAnchorPhrase returns the index of the phrase that takes precedence: the one adjacent to the
// request, or else the first.
func (s *phraseSelector) findAnchorPhrase(phrases []*phrase) (index int, isAtRequest bool) {
	index = slices.IndexFunc(phrases, s.isAdjacentToRequest)
	if index < 0 {
		return 0, false
	}
	// In "it starts at 6, remind me at 5", the comma separates the first phrase from the request.
	isNextAlsoAdjacent := index+1 < len(phrases) && s.isAdjacentToRequest(phrases[index+1])
	if isNextAlsoAdjacent && startsWithAny(s.getTextAfter(phrases[index]), ",|.|。") {
		index++
	}
	return index, true
}

// mergeWithAnchor selects candidate, leaves it to the task, or returns an error if its role is unclear.
func (s *phraseSelector) mergeWithAnchor(candidate, anchor *phrase, isAnchorAtRequest bool) error {
	if len(s.selected) > maxPhraseTokens {
		return s.newPhraseError(CauseConflict, anchor, candidate)
	}
	if s.belongsToTask(candidate, anchor) {
		return nil
	}
	if !s.isCompatible(candidate) {
		return s.validateIgnoredPhrase(candidate, anchor, isAnchorAtRequest)
	}
	if candidate.isRecurring() && s.fields.hasAny(clockField) && s.fields.hasDayShift() {
		return s.newPhraseError(CauseConflict, anchor, candidate)
	}
	isVaguePeriod := candidate.hasAny(shiftField) && !candidate.specifiesDay()
	if isVaguePeriod && s.fields.specifiesDay() && candidate.start > anchor.start {
		return s.newPhraseError(CauseUnparsedText, candidate)
	}
	s.consumePhrase(candidate)
	return nil
}

// validateIgnoredPhrase returns CauseConflict unless candidate, which is incompatible with the
// selected fields, can safely be left to the task.
func (s *phraseSelector) validateIgnoredPhrase(candidate, anchor *phrase, isAnchorAtRequest bool) error {
	// "My flight is on Friday at 6, remind me at 3" may mean today or Friday.
	if candidate.start < anchor.start && candidate.specifiesDay() && !s.fields.specifiesDay() {
		return s.newPhraseError(CauseConflict, candidate, anchor)
	}
	text := s.source.normalized
	addsRecurrence := candidate.isRecurring() && !s.fields.isRecurring()
	isSecondReminderTime := endsWithAny(text[:includeParticles(text, candidate.textRange).start], "and|again|or|then")
	if !isAnchorAtRequest || addsRecurrence || isSecondReminderTime {
		return s.newPhraseError(CauseConflict, anchor, candidate)
	}
	return nil
}

// belongsToTask reports whether candidate is part of the task, even if it is compatible with the
// selected fields.
func (s *phraseSelector) belongsToTask(candidate, anchor *phrase) bool {
	addsRecurrence := candidate.isRecurring() && !s.fields.isRecurring()
	if addsRecurrence || candidate.hasAny(leadTimeField|boundFields) {
		return false
	}
	isPastOrVague := candidate.errorCause == CausePast || candidate.errorCause == CauseVague || candidate.shift.days < 0
	if isPastOrVague && s.fields.specifiesDay() {
		return true
	}
	if candidate.start < anchor.start {
		// In "the exam is on Friday, remind me at 8pm", the day may apply to both.
		return false
	}
	// "Every Friday plan next week" is not limited to one week.
	isCalendarRecurrence := s.fields.isRecurring() && s.fields.interval.exact == 0
	shiftsExplicitDays := candidate.hasAny(shiftField) && s.fields.hasAny(weekdayField|dayOfMonthField)
	if isCalendarRecurrence && (candidate.hasDayShift() || shiftsExplicitDays) {
		return true
	}
	if containsHan(s.getText(candidate)) {
		return s.startsChineseTaskClause(candidate, anchor)
	}
	afterAnchor := s.source.normalized[max(anchor.end, s.request.end):]
	return s.isAdjacentToRequest(anchor) && s.fields.hasAny(timeOfDayFields|offsetField) && startsWithAny(afterAnchor, "that|about")
}

// startsChineseTaskClause applies Chinese word order, in which the day precedes the hour. A day
// that follows anchor therefore starts a new clause, unless it is appended after a final comma.
func (s *phraseSelector) startsChineseTaskClause(candidate, anchor *phrase) bool {
	if endsWithAny(s.getTextBefore(candidate), ",") && s.getTextAfter(candidate) == "" {
		return false
	}
	isDate := candidate.hasAny(dateFields) || candidate.errorCause != ""
	hasSelectedTime := s.fields.hasAny(timeOfDayFields) || s.fields.specifiesDay()
	if !isDate || !hasSelectedTime {
		return false
	}
	return s.isAdjacentToRequest(anchor) || s.isCompatible(candidate) || !candidate.hasAny(clockField)
}

// isCompatible reports whether candidate can be merged into the selected fields.
func (s *phraseSelector) isCompatible(candidate *phrase) bool {
	var merged timeFields
	merged.mergeFields(&s.fields)
	merged.mergeFields(&candidate.timeFields)
	_, hasValidTimes := merged.listTimesOfDay(partNone)
	switch {
	case !hasValidTimes || s.fields.findConflicts(&candidate.timeFields) != 0:
		return false
	case candidate.hasAny(leadTimeField|boundFields) || s.fields.hasAny(leadTimeField):
		return true
	case s.fields.offset.exact != 0 || candidate.offset.exact != 0:
		return merged.isRecurring()
	}
	return !s.fields.specifiesDay() || !candidate.specifiesDay() || merged.isRecurring()
}

// selectTaskPhrases uses the task's time where the reminder needs it: "10 minutes before my 3pm call".
func (s *phraseSelector) selectTaskPhrases(phrases []*phrase) error {
	for _, candidate := range phrases {
		isOnlyAdjective := candidate.confidence == confidenceModifier && !candidate.hasAny(weekdayField)
		if isOnlyAdjective || !s.isCompatible(candidate) {
			continue
		}
		if s.completesLeadTime(candidate) || s.suppliesClockTime(candidate) {
			s.selectPhrase(candidate)
			continue
		}
		if s.mayBeReminderDay(candidate) {
			return s.newPhraseError(CauseConflict, candidate, s.selected[0])
		}
	}
	return nil
}

// completesLeadTime reports whether candidate supplies the time or the day that a selected lead time counts from.
func (s *phraseSelector) completesLeadTime(candidate *phrase) bool {
	suppliesDay := !s.fields.specifiesDay() && !candidate.hasAny(timeOfDayFields)
	return s.fields.hasAny(leadTimeField) && (!s.fields.specifiesTimeOfDay() || suppliesDay)
}

// suppliesClockTime reports whether the clock time of candidate replaces the default time.
func (s *phraseSelector) suppliesClockTime(candidate *phrase) bool {
	if s.fields.specifiesTimeOfDay() || !candidate.hasAny(clockField) {
		return false
	}
	if len(s.selected) == 0 {
		return true
	}
	anchor := s.selected[0]
	if candidate.start < anchor.start && !s.isAdjacentToRequest(anchor) {
		return true
	}
	// The default time would be too late for "the 7:15 train" and too early for "after 5pm".
	timesOfDay, ok := candidate.listTimesOfDay(s.hint)
	isBeforeDefaultTime := ok && timesOfDay[0][0] < defaultSecondOfDay
	return isBeforeDefaultTime || endsWithAny(s.getTextBefore(candidate), "after")
}

// mayBeReminderDay reports whether candidate is a day at the start of a clause, before a selected
// time that has no day. It is then unclear whether the day also applies to the reminder.
func (s *phraseSelector) mayBeReminderDay(candidate *phrase) bool {
	if !s.fields.specifiesTimeOfDay() || s.fields.specifiesDay() || !candidate.specifiesDay() {
		return false
	}
	return candidate.start < s.selected[0].start && isClauseStart(strings.TrimSuffix(s.getTextBefore(candidate), "about "))
}

// selectUncertainPhrases selects the weak or ambiguous phrases that complete the schedule. It
// returns an error for an ambiguous phrase that could change the schedule.
func (s *phraseSelector) selectUncertainPhrases(phrases []*phrase) error {
	for _, candidate := range phrases {
		switch {
		case s.isRecurrenceDuration(candidate), s.isZoneOfSelectedClock(candidate):
			s.consumePhrase(candidate)
		case s.isMissingChineseDayPart(candidate):
			if startsWithAny(s.getTextAfter(candidate), "的") {
				s.selectPhrase(candidate)
			} else {
				s.consumePhrase(candidate)
			}
		case candidate.confidence != confidenceAmbiguous, s.isRedundant(candidate):
			continue
		case candidate.errorCause == CauseVague:
			return s.newPhraseError(CauseVague, candidate)
		default:
			return s.newPhraseError(CauseUnparsedText, candidate)
		}
	}
	return nil
}

// isRecurrenceDuration distinguishes "every day for a week" from "every day, walk for 20 minutes":
// the duration of a recurrence is longer than the time between its runs.
func (s *phraseSelector) isRecurrenceDuration(candidate *phrase) bool {
	if candidate.getMask() != durationField || s.fields.hasAny(durationField) {
		return false
	}
	// "8点提醒我吃药，连续3天" implies a daily recurrence.
	isImplicitlyDaily := s.fields.hasAny(timeOfDayFields) && !s.fields.hasAny(dateFields) && containsHan(s.getText(candidate))
	if !s.fields.isRecurring() && !isImplicitlyDaily {
		return false
	}
	defaultGap := recurrence.Day
	if weekdayCount := len(s.fields.weekdays); weekdayCount > 0 {
		defaultGap = recurrence.Week / time.Duration(weekdayCount)
	}
	return candidate.duration.getDuration() > cmp.Or(s.fields.interval.getDuration(), defaultGap)
}

// isZoneOfSelectedClock accepts a separate zone phrase only if it is explicit: "北京时间", "UTC", "London time".
func (s *phraseSelector) isZoneOfSelectedClock(candidate *phrase) bool {
	needsZone := s.fields.hasAny(clockField) && !s.fields.hasAny(zoneField)
	return needsZone && candidate.getMask() == zoneField && endsWithAny(s.source.normalized[:candidate.end], "时间|utc|time")
}

// isMissingChineseDayPart reports whether candidate is a separate Chinese day part that completes the selected fields.
func (s *phraseSelector) isMissingChineseDayPart(candidate *phrase) bool {
	if candidate.getMask() != dayPartField || !containsHan(s.getText(candidate)) {
		return false
	}
	if len(s.selected) == 0 || s.fields.hasAny(dayPartField) || !s.isCompatible(candidate) {
		return false
	}
	return !s.fields.specifiesTimeOfDay() || candidate.start < s.selected[0].start
}

// isRedundant reports whether the selected fields already determine what the ambiguous candidate could specify.
func (s *phraseSelector) isRedundant(candidate *phrase) bool {
	if candidate.specifiesDay() {
		return s.fields.specifiesDay()
	}
	// An unparsed number could be the hour within a selected day part.
	mayBeMissingHour := candidate.errorCause == CauseUnparsedText && s.fields.hasAny(dayPartField) && !s.fields.hasAny(clockField)
	return s.fields.specifiesTimeOfDay() && !mayBeMissingHour
}
