package timeexpr

import (
	"strings"

	"systole/backend/base/recurrence"
)

// FindDailyWindow finds a range of hours such as "23:00-08:00", "11pm to 7am" or "晚上11点到早上7点".
// An end of 24:00 is returned as minute 0.
func FindDailyWindow(text string) (recurrence.DailyWindow, bool) {
	if len(text) > maxTextBytes {
		return recurrence.DailyWindow{}, false
	}
	// The words for "next day" would otherwise parse as a vague date.
	text = strings.NewReplacer("次日", "", "第二天", "", "隔天", "").Replace(text)
	for _, candidate := range findPhrases(normalizeText(text)) {
		candidate.normalizeBounds()
		normalizeWindowClocks(candidate.clocks)
		startSecond, endSecond, ok := candidate.resolveClockRange()
		isWholeDay := (startSecond-endSecond)%secondsPerDay == 0
		if ok && candidate.errorCause == "" && !isWholeDay {
			return recurrence.DailyWindow{
				StartMinute: startSecond % secondsPerDay / 60,
				EndMinute:   endSecond % secondsPerDay / 60,
				Zone:        candidate.zone,
			}, true
		}
	}
	return recurrence.DailyWindow{}, false
}

// normalizeWindowClocks puts "1:00-6:00" on the 24-hour clock, unless the other end has am or pm.
// It also clears a day part that a clock time contradicts, as the end does in "深夜 23:00-08:00".
func normalizeWindowClocks(clocks []clockTime) {
	for i, clock := range clocks {
		otherEnd := clocks[len(clocks)-1-i]
		isDigitalRange := clock.hasColon && otherEnd.hasColon && !otherEnd.hasMeridiem
		contradictsDayPart := len(clock.listCandidates(partNone)) == 0
		if isDigitalRange && (clock.dayPart == partNone || contradictsDayPart) {
			clocks[i].is24Hour = true
		}
		if contradictsDayPart {
			clocks[i].dayPart = partNone
		}
	}
}
