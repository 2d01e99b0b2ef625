//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/alertapi"
	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/rpc"
	"systole/backend/api/taskapi"
)

// getEnvInt returns the environment variable name as an integer, or defaultValue if it is unset, 0 or invalid.
func getEnvInt(name string, defaultValue int) int {
	value, _ := strconv.Atoi(os.Getenv(name))
	return cmp.Or(value, defaultValue)
}

// acknowledgedWrites records the writes that the engine confirmed to its caller.
type acknowledgedWrites struct {
	reminderIDs []int64
	eventIDs    []int64
	ackedIDs    []int64
	// settingValue is the last confirmed max_verdict_age_minutes. Each update writes requestCount,
	// and an unconfirmed update may also be stored, so the stored value lies between the two.
	settingValue int
	requestCount int
}

// sendRandomWrite sends one random request that stores data, and records it if it succeeds.
func (w *acknowledgedWrites) sendRandomWrite(ctx context.Context, client *rpc.Client, random *rand.Rand) error {
	w.requestCount++
	// Only every second event is acknowledged, so that the others must be delivered.
	nextAckIndex := 2 * len(w.ackedIDs)
	switch kind := random.IntN(4); {
	case kind == 0:
		text := fmt.Sprintf("in 1 minute fetch r%dq", w.requestCount)
		reminder, err := taskapi.Remind.Call(ctx, client, taskapi.RemindRequest{Agent: "main", Text: text})
		return appendOnSuccess(&w.reminderIDs, reminder.ID, err)
	case kind == 1:
		patch := heartbeat.Patch{"max_verdict_age_minutes": w.requestCount}
		_, err := agentapi.UpdateConfig.Call(ctx, client, agentapi.ConfigRequest{Agent: "main", Config: patch})
		if err == nil {
			w.settingValue = w.requestCount
		}
		return err
	case kind == 2 && nextAckIndex < len(w.eventIDs):
		alert, err := alertapi.ActOnAlert.Call(ctx, client, heartbeat.ActionRequest{Agent: "main", ID: w.eventIDs[nextAckIndex], Action: "ack"})
		return appendOnSuccess(&w.ackedIDs, alert.ID, err)
	}
	alert, err := alertapi.Wake.Call(ctx, client, alertapi.WakeRequest{Agent: "main", Text: fmt.Sprintf("Event e%dq", w.requestCount)})
	return appendOnSuccess(&w.eventIDs, alert.ID, err)
}

// appendOnSuccess appends id to ids if err is nil, and returns err.
func appendOnSuccess(ids *[]int64, id int64, err error) error {
	if err == nil {
		*ids = append(*ids, id)
	}
	return err
}

// crashScenario starts a series of engines on one data directory and kills each while it works.
type crashScenario struct {
	*cliHarness
	acknowledgedWrites
	random        *rand.Rand
	source        *transcriptSource
	simulatedTime time.Time
	// killsByOperation counts the kills by the name of the operation that they interrupted.
	killsByOperation map[string]int
}

// startEngine starts the next engine two simulated minutes later, so that a beat and reminders are
// due. It verifies that the last acknowledged setting was persisted.
func (s *crashScenario) startEngine() (client *rpc.Client, killEngine func()) {
	s.simulatedTime = s.simulatedTime.Add(2 * time.Minute)
	serve := s.newCommand("serve", "--now", s.simulatedTime.Format(time.RFC3339))
	client = s.startForegroundEngine(serve)
	config, err := agentapi.GetConfig.Call(s.Context(), client, heartbeat.AgentRequest{Agent: "main"})
	s.assertNoError(err)
	if actual := config.MaxVerdictAgeMinutes; actual < s.settingValue || actual > s.requestCount {
		s.Fatalf("max_verdict_age_minutes is %d, expected %d to %d", actual, s.settingValue, s.requestCount)
	}
	return client, func() {
		s.assertNoError(serve.Process.Kill())
		_ = serve.Wait()
		client.Close()
	}
}

// runKillRound kills an engine up to 40 ms into its first, second or third beat or sync.
func (s *crashScenario) runKillRound() {
	client, killEngine := s.startEngine()
	operationCount := 1 + s.random.IntN(3)
	killDelay := time.Duration(s.random.IntN(40_000)) * time.Microsecond
	writeRandom := rand.New(rand.NewPCG(s.random.Uint64(), 0))
	operationRandom := rand.New(rand.NewPCG(s.random.Uint64(), 0))
	operationStarted := make(chan struct{}, 1000)
	var callers sync.WaitGroup
	callers.Go(func() {
		for range 8 {
			time.Sleep(killDelay / 4)
			if err := s.sendRandomWrite(s.Context(), client, writeRandom); err != nil {
				s.assertDisconnectError(err)
				return
			}
		}
	})
	callers.Go(func() {
		defer close(operationStarted)
		for {
			operationStarted <- struct{}{}
			if name, err := s.runRandomOperation(client, operationRandom); err != nil {
				s.killsByOperation[name]++
				s.assertDisconnectError(err)
				return
			}
		}
	})
	for range operationCount {
		<-operationStarted
	}
	time.Sleep(killDelay)
	killEngine()
	callers.Wait()
}

// runRandomOperation appends two messages to the transcript source and then runs a beat or a memory sync.
func (s *crashScenario) runRandomOperation(client *rpc.Client, random *rand.Rand) (name string, err error) {
	for range 2 {
		if err := s.source.appendMessage(); err != nil {
			return "", err
		}
	}
	if random.IntN(2) == 0 {
		_, err = agentapi.Tick.Call(s.Context(), client, agentapi.TickRequest{Agent: "main", BypassesCache: true})
		return "beat", err
	}
	_, err = memoryapi.SyncMemory.Call(s.Context(), client, memoryapi.SyncRequest{Agent: "main"})
	return "sync", err
}

// assertDisconnectError fails the test unless err reports a lost connection to the engine.
func (s *crashScenario) assertDisconnectError(err error) {
	if !strings.Contains(err.Error(), "did not answer") && !strings.Contains(err.Error(), "EOF") {
		s.Error(err)
	}
}

// finishPendingWork runs one last engine until the work of the killed engines is complete.
func (s *crashScenario) finishPendingWork() {
	client, killEngine := s.startEngine()
	defer killEngine()
	s.runCommand("tick")
	s.runCommand("memory", "sync")
	s.waitUntil("the pending deliveries", func() bool {
		reply, err := channelapi.ListChannels.Call(s.Context(), client, heartbeat.AgentRequest{Agent: "main"})
		return err == nil && reply.Channels[0].PendingCount == 0
	})
}

// assertWritesPersisted checks each acknowledged write against the inbox and against deliveredText,
// the concatenated webhook payloads.
func (s *crashScenario) assertWritesPersisted(deliveredText string) {
	alertsByID := map[int64]heartbeat.Alert{}
	alertCountByTask := map[int64]int{}
	for _, alert := range queryJSON[[]heartbeat.Alert](s.cliHarness, "alerts", "--all") {
		alertsByID[alert.ID] = alert
		alertCountByTask[alert.TaskID]++
		isEventOrReminder := alert.Source == heartbeat.SourceEvent || alert.Source == heartbeat.SourceReminder
		requiresDelivery := isEventOrReminder && alert.State == heartbeat.AlertOpen
		if requiresDelivery && !strings.Contains(deliveredText, alert.Title) {
			s.Errorf("alert was never delivered: %+v", alert)
		}
	}
	for _, id := range s.reminderIDs {
		if alertCountByTask[id] != 1 {
			s.Errorf("reminder %d fired %d times, expected 1", id, alertCountByTask[id])
		}
	}
	for _, id := range s.eventIDs {
		s.assertEqual(alertsByID[id].Source, heartbeat.SourceEvent)
	}
	for _, id := range s.ackedIDs {
		if alertsByID[id].State == heartbeat.AlertOpen {
			s.Errorf("acknowledged alert %d is open again", id)
		}
	}
}

func TestCrashRecovery_KeepsAcknowledgedWrites(t *testing.T) {
	killCount := getEnvInt("SYSTOLE_KILLS", 15)
	seed := getEnvInt("SYSTOLE_SEED", 1)
	cli := newCLIHarness(t).initAgent("interval_minutes=1", "max_verdict_age_minutes=0", "max_alerts_per_tick=100", "daily_token_budget=1000000000")
	cli.startModelServer().SetScript(newEchoModel())
	receiver := cli.addWebhookReceiver()
	scenario := &crashScenario{
		cliHarness:       cli,
		random:           rand.New(rand.NewPCG(uint64(seed), 0)),
		source:           cli.addTranscriptSource(),
		simulatedTime:    time.Now(),
		killsByOperation: map[string]int{},
	}
	cli.runCommand("start", "--now", scenario.simulatedTime.Format(time.RFC3339))
	maxTemporaryFiles := 0
	for range killCount {
		scenario.runKillRound()
		maxTemporaryFiles = max(maxTemporaryFiles, len(cli.listTemporaryFiles()))
	}
	scenario.finishPendingWork()

	cli.assertDatabaseIntact()
	cli.assertMessagesNotedOnce(scenario.source)
	deliveredText, notificationCount, duplicateCount := receiver.summarizeDeliveries()
	scenario.assertWritesPersisted(deliveredText)
	if paths := cli.listTemporaryFiles(); len(paths) > 1 {
		t.Errorf("temporary files remain in the workspace: %q, expected at most 1", paths)
	}
	if duplicateCount > killCount {
		t.Errorf("%d duplicate deliveries, expected at most %d", duplicateCount, killCount)
	}
	t.Logf("seed %d, %d kills, by operation: %v", seed, killCount, scenario.killsByOperation)
	t.Logf("persisted %d reminders, %d events, %d acknowledgements and %d messages",
		len(scenario.reminderIDs), len(scenario.eventIDs), len(scenario.ackedIDs), scenario.source.messageCount)
	t.Logf("%d notifications delivered, %d duplicates, at most %d temporary files at once", notificationCount, duplicateCount, maxTemporaryFiles)
}
