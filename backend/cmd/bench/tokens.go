package main

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tiktoken-go/tokenizer"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/host/wiring"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/platform/datadir"
	"systole/backend/service"
	"systole/backend/store"
)

// baselineTokensPerBeat is the input token count of one OpenClaw beat in its cheapest configuration.
const baselineTokensPerBeat = 2566

// weekResult is the outcome of a simulated week.
type weekResult struct {
	requests []llmtest.Request
	// missedCount counts the problems that were not reported on their own beat.
	missedCount int
	// unexpectedCount counts the alerts that correspond to no problem.
	unexpectedCount int
}

func (b *benchmarkRun) measureTokens() {
	codec := must(tokenizer.Get(tokenizer.O200kBase))
	// The JSON syntax around the messages is counted too, which overestimates Systole's usage.
	countTokens := func(body string) int {
		return must(codec.Count(gjson.Get(body, "messages").Raw + gjson.Get(body, "tools").Raw))
	}
	scenarios := []weekScenario{newTypicalWeek(), newBusyWeek(), newClockDependentWeek(true), newClockDependentWeek(false), newLongChecklistWeek(), newGrowingLogWeek()}
	for i, scenario := range scenarios {
		result := b.simulateWeek(scenario)
		totalTokens := 0
		for _, request := range result.requests {
			totalTokens += countTokens(request.Body)
		}
		savingsFactor := float64(beatsPerWeek*baselineTokensPerBeat) / float64(totalTokens)
		printRow(scenario.name, scenario.target,
			"%d input tokens in %d requests, %.1fx fewer than the baseline; %d problems late or missed, %d unexpected alerts",
			totalTokens, len(result.requests), savingsFactor, result.missedCount, result.unexpectedCount)
		if i == 0 {
			evidencePattern := regexp.MustCompile(`(?:<|\\u003c)evidence .*?/evidence(?:>|\\u003e)`)
			printRow("One request for five items, before evidence", "800", "%d tokens", countTokens(evidencePattern.ReplaceAllString(result.requests[0].Body, "")))
		}
	}
}

// simulateWeek runs the engine in process through every beat of scenario, with a fake clock.
func (b *benchmarkRun) simulateWeek(scenario weekScenario) weekResult {
	model := llmtest.New()
	defer model.Close()
	model.SetScript(llmtest.NewOracle(map[string]string{"importer": "importer.log"}, scenario.hasRecheckTimes))
	dir, workspace := datadir.Dir(b.createTempDir()), b.createTempDir()
	scenario.writeWorkspace(workspace)
	db := must(store.Open(dir.DatabasePath()))
	defer db.Close()
	config := heartbeat.Patch{
		"workspace": workspace, "quiet_hours_start": nil, "quiet_hours_end": nil, "notify_channel": "ui",
		"model.base_url": model.BaseURL(), "model.name": "scripted",
	}

	var result weekResult
	for beatIndex := range beatsPerWeek {
		now := getBeatTime(beatIndex)
		app := must(wiring.Start(b.ctx, service.Options{
			Dir: dir, Store: db, Transport: http.DefaultTransport,
			Clock: func() time.Time { return now }, Publish: func(heartbeat.Event) {},
		}, nil))
		if beatIndex == 0 {
			must(app.Agents.Init(b.ctx, agentapi.ConfigRequest{Agent: "main", Config: config}))
		}
		if scenario.growingLog != nil {
			writeFile(workspace, "access.log", scenario.growingLog(beatIndex))
		}
		change := scenario.changes[beatIndex]
		if change.file != "" {
			writeFile(workspace, change.file, scenario.files[change.file]+change.line+"\n")
		}
		alerts := must(app.Engine.Tick(b.ctx, agentapi.TickRequest{Agent: "main", Scheduled: true})).Alerts
		app.Close()
		result.recordAlerts(change, alerts)
	}
	result.requests = model.ListRequests()
	return result
}

// recordAlerts compares the alerts of a beat with the change that preceded it.
func (r *weekResult) recordAlerts(change fileChange, alerts []heartbeat.Alert) {
	isReported := slices.ContainsFunc(alerts, func(alert heartbeat.Alert) bool { return strings.Contains(alert.Content, change.line) })
	switch {
	case !change.isProblem:
		r.unexpectedCount += len(alerts)
	case isReported:
		r.unexpectedCount += len(alerts) - 1
	default:
		r.unexpectedCount += len(alerts)
		r.missedCount++
	}
}
