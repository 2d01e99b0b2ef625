package timeexpr

import (
	"slices"
	"strings"
)

// numeralContext is a confidenceNumeral token with its adjacent tokens. At either end of the text,
// previous or next is an empty token.
type numeralContext struct {
	numeral, previous, next       *token
	leftConnector, rightConnector connector
	before, after                 string
	// isComplete is true if no noun that the numeral could count follows it.
	isComplete bool
}

// resolveNumerals interprets each confidenceNumeral token as a clock time or a day of the month,
// according to its adjacent tokens. It drops the numerals that are neither.
func resolveNumerals(text string, tokens []*token) []*token {
	var resolved []*token
	previous := &token{}
	for i, current := range tokens {
		if current.confidence == confidenceNumeral {
			next := &token{start: len(text), end: len(text)}
			if i+1 < len(tokens) {
				next = tokens[i+1]
			}
			if !resolveNumeral(text, previous, current, next) {
				continue
			}
		}
		resolved = append(resolved, current)
		previous = current
	}
	return resolved
}

// resolveNumeral updates numeral, which was scanned as a clock time, and reports whether to keep it.
func resolveNumeral(text string, previous, numeral, next *token) bool {
	context := newNumeralContext(text, previous, numeral, next)
	numeral.confidence = confidenceCertain
	switch {
	case context.continuesDayList(), context.isDayAfterWeekday():
		numeral.timeFields = timeFields{daysOfMonth: []int{numeral.numeralValue}}
		return true
	case numeral.errorCause != "":
		return false
	case context.mayBeDose():
		markUnparsed(numeral)
		return true
	case context.startsClockList(), context.precedesDayPartOrZone(text), context.continuesClockList():
		return true
	case !context.followsDayWithoutClock():
		return false
	}
	digits := text[numeral.start:numeral.end]
	if context.isComplete || strings.ContainsAny(digits, ".h") || digits[0] == '0' {
		return true
	}
	// "Tomorrow 9 call Ann" and "tomorrow 9 boxes arrive" cannot be distinguished.
	markUnparsed(numeral)
	return !startsWithAny(context.after, chineseClassifiers)
}

func markUnparsed(numeral *token) {
	numeral.timeFields = timeFields{errorCause: CauseUnparsedText}
	numeral.confidence = confidenceAmbiguous
}

func newNumeralContext(text string, previous, numeral, next *token) numeralContext {
	context := numeralContext{
		numeral:        numeral,
		previous:       previous,
		next:           next,
		leftConnector:  classifyConnector(text[previous.end:numeral.start]),
		rightConnector: classifyConnector(text[numeral.end:next.start]),
		before:         text[:numeral.start],
		after:          text[numeral.end:],
	}
	if previous.confidence == confidenceModifier {
		context.leftConnector = connectorNone
	}
	isConnectedToNext := context.rightConnector != connectorNone && next.hasAny(allFields)
	context.isComplete = isConnectedToNext || isPhraseEnd(context.after)
	return context
}

// continuesDayList matches the 17 in "March 16-17" and "March 16 and 17".
func (c numeralContext) continuesDayList() bool {
	if c.leftConnector < connectorList || !c.previous.hasAny(dayOfMonthField) || !c.isComplete {
		return false
	}
	isLaterDay := c.numeral.numeralValue > c.previous.daysOfMonth[0] && c.numeral.numeralValue <= maxDayOfMonth
	return isLaterDay && (c.leftConnector == connectorRange || endsWithAny(c.before, "and|&"))
}

// isDayAfterWeekday matches "Friday 19" and "Friday the 5".
func (c numeralContext) isDayAfterWeekday() bool {
	followsWeekday := c.leftConnector != connectorNone && c.previous.getMask()&^shiftField == weekdayField
	if !followsWeekday || !c.isComplete || c.numeral.numeralValue > maxDayOfMonth {
		return false
	}
	return c.numeral.numeralValue > 12 || endsWithAny(c.before, "the")
}

// mayBeDose matches "take 2 tonight".
func (c numeralContext) mayBeDose() bool {
	precedesNight := c.rightConnector != connectorNone && slices.Contains(c.next.dayParts, partNight)
	isSmallCount := c.numeral.numeralValue > 0 && c.numeral.numeralValue < 5
	return precedesNight && isSmallCount && !startsWithAny(c.after, "in|at")
}

// startsClockList matches the 9 in "9 and 5pm", "from 9 to 5" and "daily 9, 12".
func (c numeralContext) startsClockList() bool {
	if c.rightConnector < connectorList || !c.next.hasAny(clockField) {
		return false
	}
	followsRecurrence := c.leftConnector != connectorNone && c.previous.isRecurring()
	return c.next.confidence != confidenceNumeral || endsWithAny(c.before, "from|between") || followsRecurrence
}

// precedesDayPartOrZone matches "8 in the morning" and "9 PT". Chinese has no such word order.
func (c numeralContext) precedesDayPartOrZone(text string) bool {
	isConnected := c.rightConnector == connectorAdjacent || c.rightConnector == connectorList
	return isConnected && c.next.hasAny(dayPartField|zoneField) && !containsHan(text[c.next.start:c.next.end])
}

// continuesClockList matches the 5 in "9am and 5" and "9am to 5".
func (c numeralContext) continuesClockList() bool {
	if c.leftConnector < connectorList || !c.previous.hasAny(clockField) {
		return false
	}
	endsRange := endsWithAny(c.before, "to") && c.numeral.numeralValue <= 12
	return c.isComplete || endsRange || endsWithAny(c.before, "and|&|or|-")
}

// followsDayWithoutClock matches "tomorrow 9", "tonight 9" and "daily 9".
func (c numeralContext) followsDayWithoutClock() bool {
	followsDay := c.leftConnector != connectorNone && c.previous.hasAny(dateFields|dayPartField|intervalField)
	return followsDay && !c.previous.hasAny(clockField) && c.previous.offset.exact == 0
}
