package engine_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
)

func (env *testEnv) startAdaptiveAgent(checklist ...string) {
	env.writeChecklist(checklist...)
	env.modelServer.SetScript(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "HEARTBEAT_OK"} })
	env.setConfig("adaptive_interval", true)
	env.startAgent()
}

func (env *testEnv) describeInterval() string {
	status := must(env.Agents.GetStatus(env.t.Context(), mainAgentRequest))
	return fmt.Sprint(status.IntervalMinutes, " ", status.IntervalReason)
}

func (env *testEnv) formatTriggerTimes(trigger heartbeat.Trigger) string {
	var times []string
	for _, result := range env.listResults() {
		if result.Trigger == trigger {
			times = append(times, result.Timestamp.In(time.UTC).Format("15:04"))
		}
	}
	return strings.Join(times, " ")
}

func TestAdaptiveInterval_GrowsToMaximumWhenIdleAsForecast(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableQuietHours()
		env.startAdaptiveAgent("- Check build.log for failures")
		env.assertEqual("initial state", env.describeInterval(), "30 it adapts from the next beat on")
		forecast := must(env.Checklists.GetForecast(env.t.Context(), mainAgentRequest))
		env.advanceTo("13:10")
		env.restartEngine(time.Minute)
		env.setConfig("max_alerts_per_tick", 6)
		env.advanceTo("17:10")
		env.assertEqual("beats", env.formatTriggerTimes(heartbeat.TriggerTimer), "09:30 10:15 11:23 13:05 15:05 17:05")
		env.assertEqual("status", env.describeInterval(), "120 you are away and nothing has changed")
		env.advanceTo("09:00")
		env.assertContains("beats after quiet hours", env.formatTriggerTimes(heartbeat.TriggerTimer), "07:05 08:00 08:30")
		env.advanceTime(6 * day)
		env.assertEqual("week's beats", len(strings.Fields(env.formatTriggerTimes(heartbeat.TriggerTimer))), forecast.Beats)
	})
}

func TestAdaptiveInterval_ShrinksWhenEvidenceChanges(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeFile("build.log", "step 0")
		env.startAdaptiveAgent("- Check build.log for failures")
		env.advanceTo("15:00")
		for i := range 16 {
			env.writeFile("build.log", fmt.Sprint("step ", i+1))
			env.advanceTime(5 * time.Minute)
		}
		env.assertContains("beats", env.formatTriggerTimes(heartbeat.TriggerTimer), "13:05 15:05 15:35 15:50 16:00 16:10 16:20")
		env.assertEqual("status", env.describeInterval(), "10 the evidence keeps changing")
		env.advanceTime(time.Hour)
		env.assertContains("beats", env.formatTriggerTimes(heartbeat.TriggerTimer), "16:20 16:30 16:45 17:08")
	})
}

func TestAdaptiveInterval_ShrinksWhenUserIsActive(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		source := env.addOpenClawSource()
		env.startAdaptiveAgent()
		env.advanceTo("15:00")
		must(0, os.Chtimes(source.addConversation("s1", "Are you there?"), env.readClock(), env.readClock()))
		env.advanceTo("15:06")
		env.assertEqual("interval after an external conversation", env.describeInterval(), "10 you are active")
		env.advanceTo("22:00")
		env.assertContains("interval after inactivity", env.describeInterval(), "120")
		must(0, os.Chtimes(source.addConversation("s2", "Good night"), env.readClock(), env.readClock()))
		env.advanceTime(must(env.Agents.GetStatus(env.t.Context(), mainAgentRequest)).NextBeat.Sub(env.Now()))
		env.assertEqual("after a conversation between two beats", env.describeInterval(), "30 you were active since the previous beat")
		env.advanceTime(6*time.Hour + 30*time.Minute)
		must(env.Chat.SendChatMessage(env.t.Context(), chatapi.SendRequest{Agent: "main", Text: "Hello"}))
		env.advanceTime(0)
		env.assertEqual("after a chat message", env.describeInterval(), "10 you are active")
		env.assertEqual("next beat", must(env.Agents.GetStatus(env.t.Context(), mainAgentRequest)).NextBeat, env.Now().Add(10*time.Minute))
	})
}

func TestAdaptiveInterval_PreservesItemSchedules(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.startAdaptiveAgent("- Every day at 16:20 check the calendar for conflicts", "- Every 3 hours check the mail")
		env.addReminder("at 14:07 stretch")
		env.advanceTo("19:00")
		env.assertNotifications("14:07:00")
		env.assertEqual("timed", env.formatTriggerTimes(heartbeat.TriggerTimed), "16:20")
		for _, timeOfDay := range []string{"09:30", "12:30", "15:30", "18:30"} {
			env.assertContains("beats", env.formatTriggerTimes(heartbeat.TriggerTimer), timeOfDay)
		}
	})
}

func TestAdaptiveInterval_FollowsConfigAndClockChanges(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.startAdaptiveAgent()
		env.advanceTo("15:10")
		env.shiftWallClock(-5 * time.Hour)
		env.advanceTime(5 * time.Second)
		env.assertEqual("after the clock went back", must(env.Agents.GetStatus(env.t.Context(), mainAgentRequest)).NextBeat, env.Now().Add(2*time.Hour))
		env.advanceTime(2*time.Hour + time.Minute)
		beats := len(env.listResults())
		env.setConfig("adaptive_max_minutes", 20)
		env.advanceTime(0)
		env.assertEqual("extra beats", len(env.listResults()), beats)
		env.assertEqual("within the new bound", must(env.Agents.GetStatus(env.t.Context(), mainAgentRequest)).NextBeat, env.Now().Add(19*time.Minute))
		env.setConfig("adaptive_interval", false)
		env.advanceTime(3 * time.Hour)
		env.assertEqual("fixed", env.describeInterval(), "30 ")
	})
}
