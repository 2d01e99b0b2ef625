package notify

import (
	"slices"
	"time"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

// RateLimit allows Count messages in any period of length Window, which is at most one minute.
type RateLimit struct {
	Count  int
	Window time.Duration
}

const (
	// latencyMargin extends each window, because one request may take longer to arrive than the next.
	latencyMargin = 200 * time.Millisecond
	// maxWindow and maxRecordedAttempts cover the largest Window and Count of any provider.
	maxWindow           = time.Minute
	maxRecordedAttempts = 100
)

// ChannelState is a channel's recent delivery history. Its JSON is a stored format.
type ChannelState struct {
	LastSent instant.Time `json:"last_sent"`
	// Failure is the last error. The next successful attempt clears it.
	Failure  *apperror.Error `json:"failure,omitempty"`
	FailedAt instant.Time    `json:"failed_at"`
	// BlockedUntil is FailedAt plus the delay that the server asked for.
	BlockedUntil instant.Time `json:"held_until"`
	// Attempts holds the times of the attempts within maxWindow, oldest first.
	Attempts []instant.Time `json:"tries,omitempty"`
}

// FindNextAllowedTime returns the earliest time, not before now, that BlockedUntil and limits allow
// for a message. It ignores events recorded after now, which exist if the clock was set back.
func (s ChannelState) FindNextAllowedTime(limits []RateLimit, now instant.Time) instant.Time {
	allowedAt := now
	if s.FailedAt <= now {
		allowedAt = max(allowedAt, s.BlockedUntil)
	}
	attempts := s.listRecentAttempts(now)
	for _, limit := range limits {
		if len(attempts) >= limit.Count {
			windowStart := attempts[len(attempts)-limit.Count]
			allowedAt = max(allowedAt, windowStart.Add(limit.Window+latencyMargin))
		}
	}
	return allowedAt
}

func (s ChannelState) listRecentAttempts(now instant.Time) []instant.Time {
	return slices.DeleteFunc(slices.Clone(s.Attempts), func(attemptedAt instant.Time) bool {
		return attemptedAt > now || now.Sub(attemptedAt) > maxWindow+latencyMargin
	})
}

// RecordAttempt records an attempt that ended at now. failure is nil if it succeeded.
func (s *ChannelState) RecordAttempt(failure *Failure, now instant.Time) {
	attempts := append(s.listRecentAttempts(now), now)
	attempts = attempts[max(len(attempts)-maxRecordedAttempts, 0):]
	if failure == nil {
		*s = ChannelState{LastSent: now, Attempts: attempts}
		return
	}
	s.Failure = failure.Cause
	s.FailedAt = now
	s.BlockedUntil = now.Add(failure.RetryAfter)
	s.Attempts = attempts
}
