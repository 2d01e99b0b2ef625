package timeexpr

import "systole/backend/base/recurrence"

const (
	secondsPerHour     = 3600
	secondsPerDay      = 24 * secondsPerHour
	defaultSecondOfDay = recurrence.DefaultMinuteOfDay * 60
	// firstWakingHour is the earliest hour that a time without am or pm is assumed to mean.
	firstWakingHour = 6
)

// dayPart is a named period of the day.
type dayPart int

const (
	partNone dayPart = iota
	partEarlyHours
	partDawn
	partMorning
	partNoon
	partAfternoon
	partDusk
	partEvening
	partNight
	partMidnight
)

var dayPartDefinitions = [...]struct {
	// defaultHour applies if the text has no clock time.
	defaultHour int
	// firstHour and lastHour limit the clock times in the day part. Hours from 24 are on the next date.
	firstHour, lastHour int
	names               string
}{
	partNone:       {defaultSecondOfDay / secondsPerHour, 0, 24, ""},
	partEarlyHours: {3, 0, 7, "凌晨"},
	partDawn:       {6, 1, 9, "dawn|sunrise|清晨|一大早|大清早|清早|黎明"},
	partMorning:    {9, 0, 12, "morning|forenoon|breakfast|早|上午|晨|朝"},
	partNoon:       {12, 10, 14, "noon|noontime|midday|lunch|lunchtime|中午|正午|午间"},
	partAfternoon:  {15, 12, 23, "afternoon|arvo|下午|午后"},
	partDusk:       {18, 15, 21, "dusk|dinner|dinnertime|傍晚|黄昏"},
	partEvening:    {20, 16, 27, "evening|晚|晩"},
	partNight:      {21, 17, 29, "night|nite|夜|深夜"},
	partMidnight:   {24, 22, 29, "midnight|半夜|午夜"},
}

// parseDayPart returns the day part whose name starts text, or partNone.
func parseDayPart(text string) dayPart {
	for part, definition := range dayPartDefinitions {
		if startsWithAny(text, definition.names) {
			return dayPart(part)
		}
	}
	return partNone
}

// getDefaultSecond returns the second of the day that the day part means without a clock time.
func (p dayPart) getDefaultSecond() int { return dayPartDefinitions[p].defaultHour * secondsPerHour }

// clockTime is a time of day as written, which may not yet distinguish am from pm.
type clockTime struct {
	hour int
	// secondsPastHour is negative for "ten to".
	secondsPastHour int
	// is24Hour is true if hour is on the 24-hour clock.
	is24Hour bool
	// isCurrentTime means the current time of day, as in "same time tomorrow".
	isCurrentTime bool
	// hasMeridiem is true if the text had am or pm.
	hasMeridiem bool
	// hasColon is true for the form 6:40.
	hasColon  bool
	isChinese bool
	dayPart   dayPart
}

// newClockTime builds a clockTime. meridiem is empty or starts with "a" or "p". isValid is false
// for a time that does not exist, such as 25:00 or 13am.
func newClockTime(hourText string, minute, second int, meridiem string) (clock clockTime, isValid bool) {
	hour := parseNumber(hourText)
	isOutside12HourClock := hour == 0 || hour > 12
	clock = clockTime{hour: hour, secondsPastHour: minute*60 + second, hasMeridiem: meridiem != ""}
	clock.is24Hour = clock.hasMeridiem || isOutside12HourClock || hourText[0] == '0'
	isWithinDay := hour <= 24 && clock.getSecondOfDay() <= secondsPerDay
	isValid = isWithinDay && minute < 60 && second < 60
	if !clock.hasMeridiem {
		return clock, isValid
	}
	switch {
	case meridiem[0] == 'p' && hour < 12:
		clock.hour += 12
	case meridiem[0] == 'a' && hour == 12:
		clock.hour = 0
	case meridiem[0] == 'a' && hour > 12:
		isValid = false
	}
	return clock, isValid
}

func (c clockTime) getSecondOfDay() int { return c.hour*secondsPerHour + c.secondsPastHour }

// listCandidates returns the seconds of the day that the clock time can mean, most likely first.
// The result is empty if the time contradicts its day part. hint applies only to a time that is
// otherwise ambiguous.
func (c clockTime) listCandidates(hint dayPart) []int {
	if c.dayPart != partNone {
		return c.listCandidatesInPart(c.dayPart)
	}
	if c.is24Hour {
		return []int{c.getSecondOfDay()}
	}
	if c.matchesHint(hint) {
		return c.listCandidatesInPart(hint)
	}
	amSecond := c.getSecondOfDay()
	pmSecond := amSecond + secondsPerDay/2
	// Users rarely mean an early hour without saying so. "6:40" and "6点" are am, but "at 6" is pm.
	isPlainSix := c.hour == firstWakingHour && !c.hasColon && !c.isChinese
	if c.hour < firstWakingHour || isPlainSix {
		return []int{pmSecond, amSecond}
	}
	return []int{amSecond, pmSecond}
}

// matchesHint reports whether the hour, on the 12-hour clock, is typical of hint.
func (c clockTime) matchesHint(hint dayPart) bool {
	switch hint {
	case partMorning:
		return c.hour >= 5 && c.hour <= 11
	case partDusk:
		return c.hour >= 6 && c.hour <= 8
	case partNight:
		return c.hour >= 9
	default:
		return false
	}
}

// listCandidatesInPart returns the one second of the day in part that the clock time can mean, or nil.
func (c clockTime) listCandidatesInPart(part dayPart) []int {
	definition := dayPartDefinitions[part]
	hour, hourStep := c.hour%12, 12
	// "上午12点" is noon.
	isChineseNoon := c.isChinese && c.hour == 12 && part == partMorning
	if c.is24Hour || isChineseNoon {
		hour, hourStep = c.hour, 24
	}
	for ; hour <= definition.lastHour; hour += hourStep {
		if hour >= definition.firstHour {
			return []int{hour*secondsPerHour + c.secondsPastHour}
		}
	}
	return nil
}

// findShortestRange resolves a range such as "2 to 4pm", "9 to 5" or "11pm to 7" to its shortest
// interpretation. ok is false if start or end has no candidate.
func findShortestRange(start, end clockTime) (startSecond, endSecond int, ok bool) {
	startCandidates := start.listCandidates(partNone)
	endCandidates := end.listCandidates(partNone)
	if len(endCandidates) == 0 && end.dayPart == start.dayPart {
		// The range ends outside the day part that it starts in.
		end.dayPart = partNone
		endCandidates = end.listCandidates(partNone)
	}
	if len(endCandidates) > 1 {
		startCandidates = startCandidates[:min(len(startCandidates), 1)]
	}
	shortestLength := secondsPerDay + 1
	for _, startCandidate := range startCandidates {
		for _, endCandidate := range endCandidates {
			// Equal ends span a whole day.
			length := wrapSecondOfDay(endCandidate-startCandidate-1) + 1
			if length < shortestLength {
				shortestLength = length
				startSecond, endSecond, ok = startCandidate, endCandidate, true
			}
		}
	}
	return startSecond, endSecond, ok
}

// wrapSecondOfDay reduces second, which may be negative, to the range [0, secondsPerDay).
func wrapSecondOfDay(second int) int { return (second%secondsPerDay + secondsPerDay) % secondsPerDay }
