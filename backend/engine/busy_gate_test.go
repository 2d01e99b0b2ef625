package engine_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

// externalSession is a conversation in another application's transcript directory.
type externalSession struct {
	env       *testEnv
	directory string
	session   *transcripttest.Session
}

// addExternalSession adds a source of the given kind. It disables memory sync, so that only beats call the model.
func (env *testEnv) addExternalSession(kind string) externalSession {
	added := must(env.Memory.AddSource(env.t.Context(), memoryapi.SourceRequest{Agent: "main", Kind: kind, Path: env.t.TempDir()}))
	env.writeFile("memory/heartbeat-memory-config.json", `{"memorySave": {"enabled": false}}`)
	return externalSession{env: env, directory: added.Source.Path, session: &transcripttest.Session{Kind: kind, ID: "busy-one"}}
}

func (s externalSession) appendRecords(records ...string) {
	now := s.env.readClock()
	must(0, s.session.AppendRecords(s.directory, records...))
	must(0, os.Chtimes(s.session.GetPath(s.directory), now, now))
}

// appendExchange appends one user message and its reply.
func (s externalSession) appendExchange() {
	now := s.env.readClock()
	s.appendRecords(s.session.FormatUserMessage(now, "And then?"), s.session.FormatAssistantMessage(now, "This."))
}

// repeatEveryMinute calls action count times: immediately, and then at intervals of one minute.
func (env *testEnv) repeatEveryMinute(count int, action func()) {
	for i := range count {
		if i > 0 {
			env.advanceTime(time.Minute)
		}
		action()
	}
}

// describeBeatsAfter lists the times of the timer beats after timeOfDay. It marks a beat "busy" if
// the busy gate deferred it, and "evaluated" if it called the model.
func (env *testEnv) describeBeatsAfter(timeOfDay string) string {
	var descriptions []string
	for _, result := range env.listResults() {
		description := result.Timestamp.In(time.UTC).Format("15:04")
		if description <= timeOfDay || result.Trigger != heartbeat.TriggerTimer {
			continue
		}
		if result.Reason == heartbeat.ReasonBusy {
			description += " busy"
		}
		if result.Usage.Requests > 0 {
			description += " evaluated"
		}
		descriptions = append(descriptions, description)
	}
	return strings.Join(descriptions, ", ")
}

func (env *testEnv) startBeatsAtNoon(minutes int) {
	env.setConfig("interval_minutes", minutes, "max_verdict_age_minutes", 0)
	env.writeChecklist("- Tell me if anything is wrong")
	env.advanceTo("12:00")
	env.startAgent()
}

func TestBusyGate_RunsOneBeatWhenUserBecomesIdle(t *testing.T) {
	for _, kind := range []string{transcript.OpenClaw, transcript.ClaudeCode, transcript.Codex, "own"} {
		runWithFakeClock(t, func(env *testEnv) {
			sendMessage := func() { env.sendChatText("And then?") }
			if kind != "own" {
				sendMessage = env.addExternalSession(kind).appendExchange
			}
			env.startBeatsAtNoon(5)
			env.advanceTime(4*time.Minute + time.Second)
			env.repeatEveryMinute(24, sendMessage)
			env.advanceTo("12:35")
			env.assertEqual(kind, env.describeBeatsAfter("12:00"), "12:05 busy, 12:10 busy, 12:15 busy, 12:20 busy, 12:25 busy, 12:29 evaluated, 12:34 evaluated")
		})
	}
}

func TestBusyGate_DefersAtMostThirtyMinutesAcrossRestart(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		external := env.addExternalSession(transcript.ClaudeCode)
		env.startBeatsAtNoon(60)
		env.advanceTime(59*time.Minute + time.Second)
		env.repeatEveryMinute(10, external.appendExchange)
		env.restartEngine(time.Minute)
		env.repeatEveryMinute(45, external.appendExchange)
		env.assertEqual("beats", env.describeBeatsAfter("12:00"), "13:00 busy, 13:30 evaluated")
	})
}

func TestBusyGate_HoldsOnlyNonUrgentAlerts(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		external := env.addExternalSession(transcript.OpenClaw)
		external.appendExchange()
		report := heartbeat.Report{}
		for _, urgency := range []heartbeat.Urgency{heartbeat.UrgencyMedium, heartbeat.UrgencyHigh} {
			report.Findings = append(report.Findings, heartbeat.Finding{Source: heartbeat.SourceSystem, Subject: string(urgency), Title: fmt.Sprint(urgency, " problem"), Urgency: urgency})
		}
		env.assertEqual("scheduled tick", env.runScheduledTick().Reason, heartbeat.ReasonBusy)
		must(0, env.Engine.ReportFindings("main", report))
		env.addReminder("in 3 minutes stretch")
		env.sendEvent("The build finished", "now")
		env.advanceTime(time.Second)
		env.repeatEveryMinute(10, external.appendExchange)
		env.advanceTo("09:20")
		env.assertNotifications("09:00:00 high problem", "09:00:0…build finished", "09:03:00…stretch", "09:11:01 medium problem")
	})
}

func TestBusyGate_BlocksOnlyScheduledTicksDuringChatReply(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Tell me if anything is wrong")
		env.modelDelay.Store(int64(4 * time.Minute))
		go func() {
			must(env.Chat.SendChatMessage(env.t.Context(), chatapi.SendRequest{Agent: "main", Text: "Think hard"}))
		}()
		env.advanceTime(3 * time.Minute)
		env.assertEqual("in flight", env.runScheduledTick().Reason, heartbeat.ReasonBusy)
		env.modelDelay.Store(0)
		env.assertEqual("manual tick's requests", env.runTick().Usage.Requests, 1)
		env.advanceTo("09:05")
		env.assertEqual("just after the reply", env.runScheduledTick().Reason, heartbeat.ReasonBusy)
		env.advanceTo("09:06")
		env.assertEqual("reason once idle", env.runScheduledTick().Reason, heartbeat.ReasonUnchanged)
	})
}

func TestBusyGate_IgnoresExternalHeartbeatsAndFutureTimestamps(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.modelServer.SetReply(llmtest.Reply{Text: "HEARTBEAT_OK"})
		external := env.addExternalSession(transcript.OpenClaw)
		external.appendRecords(external.session.FormatUserMessage(env.readClock(), "Read HEARTBEAT.md if it exists (workspace context). If nothing needs attention, reply HEARTBEAT_OK."), external.session.FormatAssistantMessage(env.readClock(), "HEARTBEAT_OK"))
		env.assertEqual("after a heartbeat", env.runScheduledTick().Reason, heartbeat.ReasonEmptyChecklist)
		external.appendRecords(external.session.FormatUserMessage(env.readClock().Add(48*time.Hour), "Hello from the future"))
		env.assertEqual("after a wrong clock", env.runScheduledTick().Reason, heartbeat.ReasonEmptyChecklist)
	})
}
