package chat

import (
	"time"

	"systole/backend/base/instant"
	"systole/backend/store"
)

const (
	// requiredIdleTime is how long the user must be inactive before deferred work runs.
	requiredIdleTime = 2 * time.Minute
	// maxDeferral limits how long work waits for requiredIdleTime.
	maxDeferral = 30 * time.Minute
	// deferralGracePeriod is how long a deferral stays active after Until.
	deferralGracePeriod = time.Minute
)

// Deferral records that work is postponed while the user is in a conversation.
type Deferral struct {
	Since instant.Time `json:"since"`
	// Until is when to check the user's activity again.
	Until instant.Time `json:"until"`
	// BeatPending means that a beat's model work was postponed, so a beat runs when the deferral ends.
	BeatPending bool `json:"owed"`
}

// DeferralRecords stores each agent's deferral under the empty name.
const DeferralRecords store.RecordKind[Deferral] = "chat-wait"

// IsActive reports whether d still applies at now. A pending beat extends it by beatInterval,
// because externally triggered beats check it only once per interval.
func (d Deferral) IsActive(now instant.Time, beatInterval time.Duration) bool {
	gracePeriod := deferralGracePeriod
	if d.BeatPending {
		gracePeriod += beatInterval
	}
	return d.Since != 0 && d.Since <= now && now <= d.Until.Add(gracePeriod)
}

// Extend returns the deferral for a user who was last active at lastActivity. If work can run at
// now, it returns d unchanged and false.
func (d Deferral) Extend(now, lastActivity instant.Time, beatInterval time.Duration) (extended Deferral, isDeferred bool) {
	extended = d
	if !d.IsActive(now, beatInterval) {
		extended = Deferral{Since: now}
	}
	extended.Until = min(lastActivity.Add(requiredIdleTime), extended.Since.Add(maxDeferral))
	if extended.Until <= now {
		return d, false
	}
	return extended, true
}
