package heartbeat

import (
	"time"

	"systole/backend/base/instant"
)

// QuietWindow is a daily range of wall-clock time, which may cross midnight. Start is inclusive and End is
// exclusive.
type QuietWindow struct {
	// Start and End are minutes since midnight in Zone.
	Start, End int
	Zone       *time.Location
	// PausedUntil, if set, makes the window a pause that contains every earlier time. The other fields are then
	// ignored.
	PausedUntil instant.Time
}

func (w QuietWindow) contains(timestamp instant.Time) bool {
	if w.PausedUntil != 0 {
		return timestamp < w.PausedUntil
	}
	minute := getMinuteOfDay(timestamp.In(w.Zone))
	if w.Start <= w.End {
		return w.Start <= minute && minute < w.End
	}
	return minute >= w.Start || minute < w.End
}

// QuietHours is the union of the windows in which an agent holds its alerts.
type QuietHours []QuietWindow

// GetQuietHours returns the configured quiet hours, or nil if there are none.
func (c Config) GetQuietHours() QuietHours {
	if c.QuietHoursStart == nil || c.QuietHoursEnd == nil {
		return nil
	}
	return QuietHours{{Start: parseMinuteOfDay(*c.QuietHoursStart), End: parseMinuteOfDay(*c.QuietHoursEnd), Zone: c.GetLocation()}}
}

// parseMinuteOfDay converts a validated HH:MM setting to minutes since midnight.
func parseMinuteOfDay(clockTime string) int {
	parsed, _ := time.Parse("15:04", clockTime)
	return getMinuteOfDay(parsed)
}

func getMinuteOfDay(localTime time.Time) int { return localTime.Hour()*60 + localTime.Minute() }

// Contains reports whether timestamp is in any window.
func (q QuietHours) Contains(timestamp instant.Time) bool {
	for _, window := range q {
		if window.contains(timestamp) {
			return true
		}
	}
	return false
}

// GetPauseEnd returns the latest PausedUntil, or zero if no window is a pause.
func (q QuietHours) GetPauseEnd() (end instant.Time) {
	for _, window := range q {
		end = max(end, window.PausedUntil)
	}
	return end
}

// FindEnd returns the end of the quiet period that contains timestamp, or zero if none does. It searches minute by
// minute, which is also correct when a daylight saving transition skips the configured end time.
func (q QuietHours) FindEnd(timestamp instant.Time) instant.Time {
	const (
		millisecondsPerMinute = 60_000
		maxDayLength          = 25 * time.Hour // Bounds the search when the windows cover the whole day.
	)
	if !q.Contains(timestamp) {
		return 0
	}
	searchStart := max(timestamp, q.GetPauseEnd())
	if !q.Contains(searchStart) {
		return searchStart
	}
	end := searchStart - searchStart%millisecondsPerMinute
	for q.Contains(end) && end.Sub(searchStart) < maxDayLength {
		end = end.Add(time.Minute)
	}
	return end
}
