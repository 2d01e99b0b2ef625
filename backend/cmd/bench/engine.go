package main

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/alertapi"
	"systole/backend/api/checklistapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/recurrence"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/store"
)

// startAgentWithModel returns a running instance whose agent is started, uses model and has the five-item checklist.
func (b *benchmarkRun) startAgentWithModel(model *llmtest.Server) *instance {
	inst := b.createInstance("model.base_url="+model.BaseURL(), "model.name=scripted")
	newTypicalWeek().writeWorkspace(inst.workspace)
	inst.startEngine()
	callAPI(inst, agentapi.Start, mainAgent)
	return inst
}

// measureStartup times from exec until the checklist is loaded and the timers are armed. Starting an
// agent that is already running changes nothing, but returns only after its timers are set.
func (b *benchmarkRun) measureStartup() {
	model := llmtest.New()
	defer model.Close()
	inst := b.startAgentWithModel(model)
	defer inst.stopEngine()
	samples := make([]time.Duration, 21)
	for i := range samples {
		inst.stopEngine()
		startedAt := time.Now()
		inst.startEngine()
		checklist := callAPI(inst, checklistapi.GetChecklist, checklistapi.ChecklistRequest{Agent: "main"})
		callAPI(inst, agentapi.Start, heartbeat.AgentRequest{Agent: "main"})
		samples[i] = time.Since(startedAt)
		if len(checklist.Items) == 0 {
			panic("the checklist has no items after start-up")
		}
	}
	printRow("Start-up, until the checklist is loaded and timers are armed", "15 ms", "%s", formatMilliseconds(computeMedian(samples)))
}

func (b *benchmarkRun) measureEngine() {
	model := llmtest.New()
	defer model.Close()
	inst := b.startAgentWithModel(model)
	defer inst.stopEngine()
	inst.stopEngine()
	inst.startEngine()

	inst.runBeat()
	printRow("Memory just after a start and a beat", "", "%s", readMemoryUsage(inst.getPID()))
	time.Sleep(time.Minute)
	printRow("Memory 60 s after a start and a beat", "17 MiB", "%s", readMemoryUsage(inst.getPID()))
	printRow("Idle CPU in a minute", "0.01 s", "%.4f s", inst.measureIdleCPU().Seconds())
	printMedianRow("A beat without the model: five items and the system checks", "5 ms", 201, inst.runBeat)
	inst.measureHeapGrowth()

	inst.stopEngine()
	inst.addBeats(1_000_000)
	inst.startEngine()
	inst.measureHistoryQueries()
}

func (inst *instance) runBeat() {
	callAPI(inst, agentapi.Tick, agentapi.TickRequest{Agent: "main", Scheduled: true})
}

// measureHeapGrowth detects a leak by sampling anonymous memory over 100,000 beats.
func (inst *instance) measureHeapGrowth() {
	var samples []float64
	for _, beatCount := range []int{5_000, 45_000, 50_000} {
		for range beatCount {
			inst.runBeat()
		}
		samples = append(samples, readMemoryUsage(inst.getPID()).anonymous)
	}
	printRow("Anonymous memory after 5,000, 50,000 and 100,000 beats", "flat", "%.1f, %.1f and %.1f MiB", samples[0], samples[1], samples[2])
}

func (inst *instance) measureHistoryQueries() {
	pages := []struct {
		name  string
		query heartbeat.HistoryQuery
	}{
		{"newest", heartbeat.HistoryQuery{Limit: 50}},
		{"middle", heartbeat.HistoryQuery{Limit: 50, Before: 500_000}},
		{"alerts only", heartbeat.HistoryQuery{Limit: 50, Filter: "alerts"}},
	}
	for _, page := range pages {
		printMedianRow("A page of 50 out of a million beats: "+page.name, "10 ms", 51, func() {
			callAPI(inst, agentapi.GetHistory, agentapi.HistoryRequest{Agent: "main", HistoryQuery: page.query})
		})
	}
	printMedianRow("A search of a million beats that finds nothing", "", 5, func() {
		callAPI(inst, agentapi.GetHistory, agentapi.HistoryRequest{Agent: "main", Search: "no such words"})
	})
}

// seedDatabase calls insertRows in a transaction on the database. The engine must be stopped.
func (inst *instance) seedDatabase(insertRows func(tx *store.Store)) {
	db := must(store.Open(inst.dir.DatabasePath()))
	panicOnError(db.RunInTransaction(func(tx *store.Store) error {
		insertRows(tx)
		return nil
	}))
	panicOnError(db.Close())
}

// addBeats inserts count copies of the latest result. Every hundredth copy has an alert.
func (inst *instance) addBeats(count int) {
	const batchSize = 1000
	inst.seedDatabase(func(tx *store.Store) {
		latest := must(tx.ListResults("main", heartbeat.HistoryQuery{Limit: 1}))[0]
		for range count / batchSize {
			batch := make([]*heartbeat.Result, batchSize)
			for i := range batch {
				batch[i] = new(latest)
				if i%100 == 0 {
					batch[i].Status = "alert"
					batch[i].Alerts = []heartbeat.Alert{{Title: "The backup failed", Content: "The nightly backup failed: disk full"}}
				}
			}
			panicOnError(tx.AddResults(batch...))
		}
	})
}

// addTasks inserts count reminders. Reminder i is due at getDueTime(i).
func (inst *instance) addTasks(count int, getDueTime func(i int) time.Time) {
	inst.seedDatabase(func(tx *store.Store) {
		for i := range count {
			dueAt := getDueTime(i)
			panicOnError(tx.SaveTask(&store.Task{
				AgentID: "main", Title: fmt.Sprint("Reminder number ", i), Urgency: heartbeat.UrgencyMedium,
				Schedule: recurrence.Schedule{Kind: recurrence.KindOnce, At: dueAt}, Due: instant.FromTime(dueAt), FireAt: instant.FromTime(dueAt),
			}))
		}
	})
}

// measureReminders measures delivery latency and memory with 10,000 pending reminders.
func (b *benchmarkRun) measureReminders() {
	const firingCount = 30 // The reminders that become due during the measurement.
	idle, loaded := b.createInstance(), b.createInstance()
	firstDueAt := time.Now().Add(10 * time.Second)
	getDueTime := func(i int) time.Time {
		if i < firingCount {
			return firstDueAt.Add(time.Duration(i) * 700 * time.Millisecond)
		}
		return firstDueAt.Add(time.Duration(i) * time.Hour)
	}
	loaded.addTasks(10_000, getDueTime)
	var mu sync.Mutex
	var latencies []time.Duration
	loaded.onEvent = func(event heartbeat.Event) {
		mu.Lock()
		defer mu.Unlock()
		if event.Topic == heartbeat.TopicNotification && event.Notification.TaskID != 0 {
			latencies = append(latencies, time.Since(getDueTime(int(event.Notification.TaskID)-1)))
		}
	}

	// The engines run one after the other, because PSS would split the executable's pages between two processes.
	loaded.startEngine()
	time.Sleep(time.Minute)
	loadedMemory := readMemoryUsage(loaded.getPID())
	wakeLatency := measureMedian(21, loaded.sendEventToInbox)
	loaded.stopEngine()

	idle.startEngine()
	time.Sleep(time.Minute)
	idleMemory := readMemoryUsage(idle.getPID())
	idle.stopEngine()

	mu.Lock()
	defer mu.Unlock()
	printRow("The latest of 30 reminders, among 10,000 pending", "1 s", "%s late; %d arrived", formatMilliseconds(slices.Max(latencies)), len(latencies))
	printRow("Memory with 10,000 pending reminders, over idle", "10 MiB", "%s",
		memoryUsage{pss: loadedMemory.pss - idleMemory.pss, anonymous: loadedMemory.anonymous - idleMemory.anonymous})
	printRow("Wake to inbox", "50 ms", "%s", formatMilliseconds(wakeLatency))
}

// sendEventToInbox stores an event and verifies that it is the newest alert.
func (inst *instance) sendEventToInbox() {
	alertID := callAPI(inst, alertapi.Wake, alertapi.WakeRequest{Agent: "main", Text: "The export finished"}).ID
	if callAPI(inst, alertapi.ListAlerts, heartbeat.ListRequest{Agent: "main", Limit: 1})[0].ID != alertID {
		panic("the event is not in the inbox")
	}
}
