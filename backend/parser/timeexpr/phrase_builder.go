package timeexpr

import (
	"slices"
	"strings"
	"time"

	"systole/backend/base/recurrence"
)

// phraseBuilder merges connected tokens into phrases. A token that conflicts with the current
// phrase starts a new one.
type phraseBuilder struct {
	text    string
	phrases []*phrase
	current *phrase
	// target receives the next token's fields. It is the fields of current, or one of their bounds.
	target *timeFields
	// previous is the last token added to current, or nil.
	previous *token
	// pendingDayPart applies to the clock times that follow it: "早上8点", "in the morning at 7".
	pendingDayPart dayPart
}

func buildPhrases(text string, tokens []*token) []*phrase {
	builder := phraseBuilder{text: text}
	builder.beginPhrase(tokens[0])
	for i, next := range tokens {
		if next.marker == markerNone {
			builder.selectTarget(tokens[i:])
			builder.addToken(next)
		} else if !builder.applyMarker(next, tokens[i+1:]) {
			continue
		}
		builder.current.end = next.end
		builder.current.confidence = combineConfidence(builder.current.confidence, next.confidence)
		builder.previous = next
	}
	return slices.DeleteFunc(builder.phrases, isEmptyPhrase)
}

func isEmptyPhrase(candidate *phrase) bool {
	hasContent := candidate.hasAny(allFields) || candidate.errorCause != ""
	return candidate.end == candidate.start || !hasContent
}

// combineConfidence makes a phrase certain if any of its tokens is certain.
func combineConfidence(first, second confidence) confidence {
	if first == confidenceCertain || second == confidenceCertain {
		return confidenceCertain
	}
	return max(first, second)
}

func (b *phraseBuilder) beginPhrase(first *token) {
	b.current = &phrase{start: first.start, end: first.start, confidence: confidenceWeak, conflictsWithPrevious: b.current != nil}
	b.phrases = append(b.phrases, b.current)
	b.target = &b.current.timeFields
	b.previous = nil
	b.pendingDayPart = partNone
}

func (b *phraseBuilder) beginStartBound() {
	b.target = &timeFields{}
	b.current.startBound = b.target
}

func (b *phraseBuilder) beginEndBound() {
	b.target = &timeFields{}
	b.current.endBound = b.target
}

// applyMarker opens or closes the bound that markerToken marks. It returns false if the word, such
// as "from", marks no bound here.
func (b *phraseBuilder) applyMarker(markerToken *token, following []*token) bool {
	if markerToken.marker == markerStartSuffix || markerToken.marker == markerEndSuffix {
		b.target = &b.current.timeFields
		return b.previous != nil
	}
	if len(following) == 0 || !following[0].hasAny(timeOfDayFields|dateFields) {
		return false
	}
	if b.isRangeSeparator(markerToken, following[0]) {
		// The marker becomes part of the gap, which addToken treats as a range connector.
		return false
	}
	if markerToken.marker == markerEndPrefix {
		b.beginEndBound()
		return true
	}
	// In "from 9 to 5" and "from Monday to Friday", the marker introduces a range.
	introducesRange := len(following) > 1 && following[0].getMask()&following[1].getMask()&(clockField|weekdayField) != 0
	if !introducesRange {
		b.beginStartBound()
	}
	return true
}

// isRangeSeparator matches the marker in "9am until 5pm" and "Monday through Friday".
func (b *phraseBuilder) isRangeSeparator(markerToken, next *token) bool {
	if b.previous == nil || markerToken.marker != markerEndPrefix {
		return false
	}
	sharedFields := b.previous.getMask() & next.getMask()
	if sharedFields&clockField != 0 {
		return true
	}
	// In "every Monday until Friday", Friday ends the recurrence.
	canBeWeekdayRange := !b.current.isRecurring() || startsWithAny(b.text[markerToken.start:], "through|thru")
	return sharedFields&weekdayField != 0 && canBeWeekdayRange
}

// selectTarget sets the target for remaining[0]. It looks ahead for a suffix marker, such as 起 in
// "明天起" and 为止 in "到周五为止".
func (b *phraseBuilder) selectTarget(remaining []*token) {
	if remaining[0].isRecurring() {
		b.target = &b.current.timeFields
		return
	}
	if b.target != &b.current.timeFields {
		return
	}
	markerIndex := slices.IndexFunc(remaining, func(candidate *token) bool {
		return candidate.marker != markerNone || candidate.isRecurring()
	})
	if markerIndex < 0 {
		return
	}
	switch marker := remaining[markerIndex].marker; {
	case marker == markerStartSuffix && b.current.startBound == nil:
		b.beginStartBound()
	case marker == markerEndSuffix && b.current.endBound == nil && endsWithAny(b.text[:remaining[0].start], "到|至"):
		b.beginEndBound()
	}
}

// addToken merges next into target, or into a new phrase if it conflicts with target.
func (b *phraseBuilder) addToken(next *token) {
	kind := b.classifyConnectorBefore(next)
	if kind == connectorRange && b.endsDateRange(next) {
		b.beginEndBound()
		if next.getMask() == dayOfMonthField {
			next.months = b.current.startBound.months
		}
	}
	conflicts := b.target.findConflicts(&next.timeFields) &^ dayPartField
	switch {
	case next.hasAny(zoneField):
		// A zone applies to the whole phrase, even if it is inside a bound.
		b.current.zone = next.zone
		next.zone = ""
	case next.isExclusion && conflicts == weekdayField:
		b.target.weekdays = slices.DeleteFunc(b.target.weekdays, func(weekday time.Weekday) bool {
			return !slices.Contains(next.weekdays, weekday)
		})
		return
	case conflicts != 0 && !b.extendListOrRange(next, conflicts, kind):
		b.beginPhrase(next)
	}
	if kind == connectorRange && next.hasAny(dayPartField) && b.target.hasAny(clockField) {
		b.target.isRange = true
	}
	b.assignDayParts(next, kind)
	b.target.mergeFields(&next.timeFields)
}

func (b *phraseBuilder) classifyConnectorBefore(next *token) connector {
	if b.previous == nil {
		return connectorAdjacent
	}
	kind := classifyConnector(b.text[b.previous.end:next.start])
	if kind == connectorNone {
		// The tokens are connected, so the gap contains a marker that applyMarker skipped.
		return connectorRange
	}
	return kind
}

// endsDateRange reports whether next is the second date in "from March 3 to March 9".
func (b *phraseBuilder) endsDateRange(next *token) bool {
	isInStartBound := b.target == b.current.startBound && b.current.endBound == nil
	return isInStartBound && next.hasAny(dateFields) && b.target.hasAny(dateFields)
}

// extendListOrRange handles a token that sets fields which target already has. It returns true if
// next continues a list or a range, and false if next must start a new phrase.
func (b *phraseBuilder) extendListOrRange(next *token, conflicts fieldMask, kind connector) bool {
	target, previousMask := b.target, b.previous.getMask()
	canContinueClocks := previousMask&timeOfDayFields != 0 || previousMask == 0
	isSameMonth := conflicts == dayOfMonthField|monthField && slices.Equal(target.months, next.months)
	switch {
	case kind == connectorAlternative:
		b.current.errorCause = CauseConflict
	case conflicts == clockField && canContinueClocks:
		precedingText := b.text[max(b.current.start-len("between "), 0):next.start]
		if kind == connectorRange || strings.Contains(precedingText, "between") {
			target.isRange = true
		}
	case conflicts&previousMask != conflicts || next.weekdayOrdinal != 0:
		return false
	case conflicts == weekdayField && kind == connectorRange:
		target.weekdays = fillWeekdayRange(target.weekdays, next.weekdays[0])
	case conflicts == dayOfMonthField || isSameMonth:
		if kind == connectorRange {
			target.daysOfMonth = fillDayRange(target.daysOfMonth, next.daysOfMonth[0])
		}
	case conflicts == weekdayField:
		return target.shift == next.shift || next.shift.unit == 0
	default:
		return conflicts == monthField
	}
	return true
}

// fillWeekdayRange appends the weekdays from the last element of weekdays up to, but excluding, end.
func fillWeekdayRange(weekdays []time.Weekday, end time.Weekday) []time.Weekday {
	for weekday := weekdays[len(weekdays)-1]; weekday != end; weekday = (weekday + 1) % recurrence.DaysPerWeek {
		weekdays = append(weekdays, weekday)
	}
	return weekdays
}

// fillDayRange appends the days from the last element of daysOfMonth up to, but excluding, end.
func fillDayRange(daysOfMonth []int, end int) []int {
	for day := daysOfMonth[len(daysOfMonth)-1]; day > 0 && day < min(end, maxDayOfMonth); day++ {
		daysOfMonth = append(daysOfMonth, day)
	}
	return daysOfMonth
}

// assignDayParts associates each clock time with its own day part, whether the day part comes
// first ("早上8点和晚上9点") or second ("8 in the morning and 9 at night").
func (b *phraseBuilder) assignDayParts(next *token, kind connector) {
	if len(next.dayParts) > 0 {
		b.applyDayPart(next.dayParts[0], kind)
	}
	for i := range next.clocks {
		next.clocks[i].dayPart = b.pendingDayPart
	}
	// "早晚8点" is one clock time in each of two day parts.
	if b.previous != nil && len(b.previous.dayParts) == 2 && len(next.clocks) == 1 {
		b.pendingDayPart = b.previous.dayParts[1]
		next.clocks = append(next.clocks, next.clocks[0])
		next.clocks[1].dayPart = b.pendingDayPart
	}
}

// applyDayPart assigns part to the preceding clock times that have no day part. If there are none,
// part applies to the clock times that follow.
func (b *phraseBuilder) applyDayPart(part dayPart, kind connector) {
	clocks := b.target.clocks
	hasUnassignedClock := len(clocks) > 0 && clocks[len(clocks)-1].dayPart == partNone
	if hasUnassignedClock && (kind == connectorAdjacent || !b.previous.hasAny(clockField)) {
		for i := len(clocks) - 1; i >= 0 && clocks[i].dayPart == partNone; i-- {
			if len(clocks) == 1 || len(clocks[i].listCandidatesInPart(part)) > 0 {
				clocks[i].dayPart = part
			}
		}
		b.pendingDayPart = partNone
		return
	}
	// "今晚凌晨2点" is on the next date.
	if b.pendingDayPart >= partEvening && part == partEarlyHours && b.previous.hasAny(dayPartField) {
		part = partMidnight
	}
	b.pendingDayPart = part
}
