package engine_test

import (
	"testing"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

func (env *testEnv) pauseForDuration(duration time.Duration) {
	must(env.Agents.PauseAgents(env.t.Context(), agentapi.PauseRequest{Minutes: int(duration.Minutes())}))
}

func (env *testEnv) getPauseEnd() instant.Time {
	return must(env.Agents.GetStatus(env.t.Context(), mainAgentRequest)).PausedUntil
}

func TestPause_HoldsAlertsAcrossRestartUntilExpiry(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Is anything wrong in notes.md?")
		env.startAgent()
		env.addReminder("at 09:20 take the tablets")
		env.advanceTime(30 * time.Second)
		env.pauseForDuration(0)
		before := env.countModelRequests()
		env.sendEvent("The export failed", "now")
		env.restartEngine(time.Minute)
		env.assertEqual("pause end", env.getPauseEnd(), instant.FromTime(testStartTime.Add(time.Hour+30*time.Second)))
		env.writeFile("notes.md", "changed")
		env.advanceTime(58*time.Minute + 59*time.Second)
		env.assertNotifications("09:20:00…take the tablets")
		env.assertEqual("model request count", env.countModelRequests(), before)
		env.advanceTime(time.Second)
		env.assertNotifications("10:00:30…The export failed")
		env.assertEqual("pause end", env.getPauseEnd(), instant.Time(0))
		env.advanceTime(time.Hour)
		env.assertEqual("model requests resume", env.countModelRequests() > before, true)
	})
}

func TestPause_EndingInQuietHoursKeepsAlertsHeld(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableQuietHours()
		env.pauseForDuration(3*24*time.Hour + 14*time.Hour)
		env.sendEvent("The export failed", "now")
		env.advanceTime(5 * 24 * time.Hour)
		env.assertNotifications("Fri 08:00:00…The export failed")
	})
}

func TestResume_ReleasesHeldAlertsAndKeepsRecurrence(t *testing.T) {
	for name, addRecurringReminder := range map[string]func(*testEnv){
		"task":      func(env *testEnv) { env.addReminder("every 2 hours drink water") },
		"checklist": func(env *testEnv) { env.writeChecklist("- Every 2 hours remind me to drink water") },
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				env.unsetModel()
				addRecurringReminder(env)
				env.startAgent()
				env.pauseForDuration(7 * 24 * time.Hour)
				env.advanceTime(30*time.Hour + 30*time.Minute)
				env.assertNoNotifications()
				must(env.Agents.ResumeAgents(t.Context(), heartbeat.None{}))
				env.advanceTime(time.Second)
				env.assertNotifications("Tue 15:30:00…drink water")
				env.advanceTime(2 * time.Hour)
				env.assertNotifications("drink water")
			})
		})
	}
}

func TestPause_RejectsDurationOutOfRange(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		for _, minutes := range []int{-1, 30*24*60 + 1} {
			_, err := env.Agents.PauseAgents(t.Context(), agentapi.PauseRequest{Minutes: minutes})
			env.assertContains("error", err.Error(), "30 days")
		}
		env.assertEqual("pause end", env.getPauseEnd(), instant.Time(0))
	})
}
