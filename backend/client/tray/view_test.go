package tray

import (
	"testing"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
)

func TestBuildView_MergesAgents(t *testing.T) {
	now := instant.FromTime(time.Date(2027, 3, 1, 23, 0, 0, 0, time.UTC))
	addMinutes := func(minutes time.Duration) instant.Time { return now.Add(minutes * time.Minute) }
	enableAgent := func(status agentapi.Status) agentapi.Status {
		status.Enabled = true
		status.Running = status.NextBeat != 0
		status.Timezone = "UTC"
		return status
	}
	midnight := addMinutes(60)
	activeAgent := enableAgent(agentapi.Status{NextBeat: addMinutes(20)})
	quietAgent := enableAgent(agentapi.Status{NextBeat: addMinutes(10), QuietUntil: addMinutes(540)})
	stoppedAgent := enableAgent(agentapi.Status{})
	pausedAgent := enableAgent(agentapi.Status{PausedUntil: addMinutes(45), OpenAlerts: 1})
	for _, testCase := range []struct {
		agents         []agentapi.Status
		expectedText   string
		expectedIcon   iconName
		expectedExpiry instant.Time
	}{
		{nil, "尚未设置", iconStopped, 0},
		{[]agentapi.Status{stoppedAgent, {Running: true, NextBeat: addMinutes(5)}}, "Stopped", iconStopped, midnight},
		{[]agentapi.Status{activeAgent, quietAgent}, "Next beat at 23:10", iconBeating, midnight},
		{[]agentapi.Status{quietAgent, stoppedAgent}, "Quiet until Mar 2 08:00", iconPaused, midnight},
		{[]agentapi.Status{activeAgent, {IsBeatRunning: true}}, "Beating now", iconBeating, midnight},
		{[]agentapi.Status{activeAgent, {OpenAlerts: 2}}, "Next beat at 23:20 · open alerts: 2", iconAttention, midnight},
		{[]agentapi.Status{pausedAgent}, "Paused until 23:45 · open alerts: 1", iconPaused, addMinutes(45)},
	} {
		actual := buildView(testCase.agents, locale.Locale{Language: locale.Chinese}, now)
		if actual.statusText != testCase.expectedText || actual.icon != testCase.expectedIcon {
			t.Errorf("actual %+v, expected %q with the icon %s", actual, testCase.expectedText, testCase.expectedIcon)
		}
		if actual.expiresAt != testCase.expectedExpiry {
			t.Errorf("%q expires at %d, expected %d", actual.statusText, actual.expiresAt, testCase.expectedExpiry)
		}
		if len(loadIcon(actual.icon)) == 0 {
			t.Errorf("the icon %s has no file", actual.icon)
		}
	}
}
