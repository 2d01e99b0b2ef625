package timer

import (
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

// ComputeNextBeat returns the time of the beat after one that was scheduled for due and ran at now. Beats keep a
// fixed rate from due, except that a missed beat (after sleep or downtime) restarts the schedule at now.
func ComputeNextBeat(due, now instant.Time, interval time.Duration, quietHours heartbeat.QuietHours) instant.Time {
	nextBeat := due.Add(interval)
	if instant.IsMissed(due, now) || nextBeat <= now {
		nextBeat = now.Add(interval)
	}
	// With a long interval every beat could fall in quiet hours, and the checklist would never be evaluated.
	quietEnd := quietHours.FindEnd(now)
	quietEndsBeforeNextBeat := quietEnd != 0 && quietEnd < nextBeat
	if quietEndsBeforeNextBeat && quietHours.Contains(nextBeat) {
		return quietEnd
	}
	return nextBeat
}

// RescheduleBeat returns the time of the next beat after the interval changes from oldInterval to newInterval.
// The time since the last beat counts toward newInterval. If the interval changed, the result is after now, so
// no extra beat runs.
func RescheduleBeat(nextBeat, now instant.Time, oldInterval, newInterval time.Duration) instant.Time {
	if oldInterval == newInterval {
		return nextBeat
	}
	lastBeat := min(nextBeat.Add(-oldInterval), now)
	elapsedIntervalCount := now.Sub(lastBeat) / newInterval
	return lastBeat.Add((elapsedIntervalCount + 1) * newInterval)
}
