package schedule

import (
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/recurrence"
)

// maxSkippedOccurrences covers a week of occurrences at one per minute.
const maxSkippedOccurrences = 7 * 24 * 60

// findInactiveEnd returns when the item's active window next opens, or 0 if at is inside it. The
// window does not apply to an explicit clock time, or to a schedule that the user has overridden.
func (item Item) findInactiveEnd(at instant.Time, zone *time.Location) instant.Time {
	window := item.ActiveWindow
	if window == nil || item.Override != nil || item.Schedule.HasExplicitTime() {
		return 0
	}
	if window.Zone != "" {
		zone = instant.LoadZone(window.Zone)
	}
	return heartbeat.QuietHours{{Start: window.EndMinute, End: window.StartMinute, Zone: zone}}.FindEnd(at)
}

// moveIntoActiveWindow returns occurrence if it is inside the window. Otherwise a calendar schedule
// with several times a day skips to its next occurrence inside, which keeps its days, and any other
// schedule waits for the window to open.
func (item Item) moveIntoActiveWindow(occurrence instant.Time, zone *time.Location) instant.Time {
	windowStart := item.findInactiveEnd(occurrence, zone)
	if occurrence == 0 || windowStart == 0 {
		return occurrence
	}
	if item.Schedule.Kind != recurrence.KindCalendar || len(item.Schedule.MinutesOfDay) < 2 {
		return windowStart
	}
	for range maxSkippedOccurrences {
		next, _ := item.Schedule.FindNextOccurrence(occurrence.In(zone), zone)
		if occurrence = instant.FromTime(next); occurrence == 0 || item.findInactiveEnd(occurrence, zone) == 0 {
			return occurrence
		}
	}
	return windowStart
}
