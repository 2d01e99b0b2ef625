package backoff

import (
	"context"
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"
)

func TestComputeDelay_DoublesUpToMax(t *testing.T) {
	policy := Exponential{Initial: 15 * time.Second, Max: 15 * time.Minute}
	expectedByRetryCount := map[int]time.Duration{
		-1: 15 * time.Second, 0: 15 * time.Second, 1: 30 * time.Second, 5: 8 * time.Minute, 6: 15 * time.Minute, math.MaxInt: 15 * time.Minute,
	}
	for retryCount, expected := range expectedByRetryCount {
		if actual := policy.ComputeDelay(retryCount); actual != expected {
			t.Errorf("ComputeDelay(%d) = %v, expected %v", retryCount, actual, expected)
		}
	}
}

func TestSleep_ReturnsOnCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := Sleep(ctx, time.Second); err != nil {
			t.Errorf("Sleep before the deadline returned %v", err)
		}
		if err := Sleep(ctx, time.Hour); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Sleep past the deadline returned %v", err)
		}
	})
}
