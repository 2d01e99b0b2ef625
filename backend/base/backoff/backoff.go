// Package backoff computes retry delays.
package backoff

import (
	"context"
	"time"
)

// Exponential is a delay that starts at Initial and doubles with each retry, up to Max.
type Exponential struct {
	Initial time.Duration
	Max     time.Duration
}

// ComputeDelay returns Initial * 2^retryCount, limited to Max. retryCount is the number of retries
// already made, so the first retry passes 0. A negative retryCount counts as 0.
func (e Exponential) ComputeDelay(retryCount int) time.Duration {
	delay := e.Initial
	for range retryCount {
		if delay <= 0 || delay > e.Max/2 {
			return e.Max
		}
		delay *= 2
	}
	return min(delay, e.Max)
}

// Sleep blocks for duration. It returns ctx.Err() if ctx is cancelled first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
