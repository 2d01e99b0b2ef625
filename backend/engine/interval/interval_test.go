package interval

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"systole/backend/api/heartbeat"
)

func TestComputeNext_StaysWithinBoundsAndHasReason(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		minMinutes := rapid.IntRange(1, 100).Draw(t, "minMinutes")
		config := heartbeat.Config{AdaptiveInterval: true, IntervalMinutes: rapid.IntRange(1, 500).Draw(t, "intervalMinutes"),
			AdaptiveMinMinutes: minMinutes, AdaptiveMaxMinutes: rapid.IntRange(minMinutes, 400).Draw(t, "maxMinutes")}
		durations := rapid.Map(rapid.IntRange(0, 40_000), func(seconds int) time.Duration { return time.Duration(seconds) * time.Second })
		state := NewState(config)
		for range 30 {
			isWithinBounds := minMinutes <= state.Minutes && state.Minutes <= config.AdaptiveMaxMinutes
			if !isWithinBounds || state.DescribeReason(config) == "" {
				t.Fatalf("actual state %+v, expected an interval within bounds and a reason", state)
			}
			state = state.ComputeNext(Signals{
				IsUserActive:        rapid.Bool().Draw(t, "isUserActive"),
				HasUserReturned:     rapid.Bool().Draw(t, "hasUserReturned"),
				EvidenceDigest:      rapid.SampledFrom([]string{"a", "b"}).Draw(t, "evidenceDigest"),
				HasUnevaluatedItems: rapid.Bool().Draw(t, "hasUnevaluatedItems"),
				UntilItemDue:        durations.Draw(t, "untilItemDue"),
				UntilQuietHoursEnd:  durations.Draw(t, "untilQuietHoursEnd"),
			}, config)
		}
		for range 20 {
			state = state.ComputeNext(Signals{EvidenceDigest: "a"}, config)
		}
		if state.Minutes != config.AdaptiveMaxMinutes {
			t.Fatalf("actual state after idle beats %+v, expected the maximum interval", state)
		}
	})
}

func TestComputeNext_UnevaluatedItemsResetInterval(t *testing.T) {
	config := heartbeat.Config{AdaptiveInterval: true, IntervalMinutes: 30, AdaptiveMinMinutes: 10, AdaptiveMaxMinutes: 120}
	state := State{Minutes: 120, BaseMinutes: 120}.ComputeNext(Signals{HasUnevaluatedItems: true}, config)
	if state.Minutes != 30 || state.Reason != ReasonUnevaluated {
		t.Fatalf("actual state %+v, expected 30 minutes and ReasonUnevaluated", state)
	}
}
