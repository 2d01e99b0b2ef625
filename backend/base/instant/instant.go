// Package instant defines the timestamp type that is stored in the database and sent through the API.
package instant

import (
	"encoding/json"
	"time"
)

// Time is a timestamp in Unix milliseconds; zero means unset. As an integer it sorts correctly in SQLite and has
// no monotonic clock reading, which would exclude system sleep from a difference. In JSON it is RFC 3339, or null.
type Time int64

// FromTime converts value. The zero time.Time becomes the zero Time.
func FromTime(value time.Time) Time {
	if value.IsZero() {
		return 0
	}
	return Time(value.UnixMilli())
}

// In returns t as a time.Time in location.
func (t Time) In(location *time.Location) time.Time { return time.UnixMilli(int64(t)).In(location) }

// Add returns t plus duration.
func (t Time) Add(duration time.Duration) Time { return t + Time(duration.Milliseconds()) }

// Sub returns the duration from earlier to t.
func (t Time) Sub(earlier Time) time.Duration {
	return time.Duration(t-earlier) * time.Millisecond
}

// IsReached reports whether t is set and not after now.
func (t Time) IsReached(now Time) bool { return t != 0 && t <= now }

// FindEarliest returns the earliest of the timestamps that are set, or zero if none is.
func FindEarliest(timestamps ...Time) Time {
	var earliest Time
	for _, timestamp := range timestamps {
		if timestamp != 0 && (earliest == 0 || timestamp < earliest) {
			earliest = timestamp
		}
	}
	return earliest
}

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return t.In(time.Local).MarshalJSON()
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(data []byte) error {
	var parsed time.Time
	err := json.Unmarshal(data, &parsed)
	*t = FromTime(parsed)
	return err
}

// missedThreshold separates ordinary scheduling latency from sleep or downtime.
const missedThreshold = 2 * time.Minute

// IsMissed reports whether work scheduled for due is late by more than missedThreshold at now.
func IsMissed(due, now Time) bool { return now.Sub(due) > missedThreshold }
