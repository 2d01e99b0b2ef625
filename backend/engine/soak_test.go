package engine_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/instant"
	"systole/backend/integration/llm/llmtest"
)

const soakDailyTokenBudget = 12_000

// soakAgent generates the random workload of one agent and records what to verify afterwards.
type soakAgent struct {
	env    *testEnv
	id     string
	random *rand.Rand
	// markers are unique strings, each of which must be delivered in exactly one alert.
	markers []string
	// checklistText is the last text written to HEARTBEAT.md.
	checklistText   string
	timezoneChanges []timezoneChange
}

// timezoneChange records the timezone that applies from the notification at notificationIndex onwards.
type timezoneChange struct {
	notificationIndex int
	timezone          string
}

// TestEngine_FaultInjectionSoak simulates SYSTOLE_DAYS days (default: 21) with the random seed
// SYSTOLE_SEED. `make faults` simulates one year.
func TestEngine_FaultInjectionSoak(t *testing.T) {
	runAsLongSimulation(t)
	dayCount, _ := strconv.Atoi(cmp.Or(os.Getenv("SYSTOLE_DAYS"), "21"))
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("SYSTOLE_SEED"), "1"), 10, 64)
	runWithFakeClock(t, func(env *testEnv) {
		random := rand.New(rand.NewPCG(seed, 0))
		oracle := llmtest.NewOracle(nil, false)
		env.modelServer.SetScript(oracle)
		var agents []*soakAgent
		for _, id := range []string{"home", "work", "lab"} {
			agents = append(agents, newSoakAgent(env, id, random))
		}

		endTime := env.readClock().AddDate(0, 0, dayCount)
		for env.readClock().Before(endTime) {
			switch random.IntN(30) {
			case 0, 1:
				env.shiftWallClock(time.Duration(random.IntN(600)) * time.Minute)
			case 2:
				env.shiftWallClock(-time.Duration(random.IntN(120)) * time.Minute)
			case 3, 4:
				env.restartEngine(time.Duration(random.IntN(300)) * time.Minute)
			case 5:
				env.modelServer.SetReply(llmtest.Reply{Status: []int{401, 429, 500}[random.IntN(3)]})
			case 6, 7, 8, 9:
				env.modelServer.SetScript(oracle)
			case 10:
				env.desktop.injectFailures(random.IntN(20), 0)
			default:
				agents[random.IntN(len(agents))].runRandomAction()
			}
			env.advanceTime(time.Duration(1+random.IntN(120)) * time.Minute)
		}

		// Remove all faults, so that pending work can finish.
		env.modelServer.SetScript(oracle)
		env.desktop.injectFailures(0, 0)
		env.advanceTime(4 * day)
		for _, agent := range agents {
			agent.assertInvariants(dayCount)
		}
		env.assertEqual("database integrity error", env.Store.CheckIntegrity(), nil)
	})
}

func newSoakAgent(env *testEnv, id string, random *rand.Rand) *soakAgent {
	agent := &soakAgent{env: env, id: id, random: random, timezoneChanges: []timezoneChange{{0, "UTC"}}}
	agent.rewriteChecklist()
	must(env.Agents.Init(env.t.Context(), agentapi.ConfigRequest{Agent: id, Config: heartbeat.Patch{
		"workspace":          env.workspace + "/" + id,
		"model.base_url":     env.modelServer.BaseURL(),
		"model.name":         "scripted",
		"daily_token_budget": soakDailyTokenBudget,
		"notify_channel":     "desktop",
	}}))
	must(env.Agents.Start(env.t.Context(), heartbeat.AgentRequest{Agent: id}))
	return agent
}

func (a *soakAgent) runRandomAction() {
	env := a.env
	ctx := env.t.Context()
	switch a.random.IntN(12) {
	case 0, 1, 2:
		text := fmt.Sprintf("in %d minutes %s", 1+a.random.IntN(2000), a.newMarker())
		must(env.Tasks.Remind(ctx, taskapi.RemindRequest{Agent: a.id, Text: text}))
	case 3, 4, 5:
		mode := []string{"now", "next-heartbeat"}[a.random.IntN(2)]
		must(env.Alerts.Wake(ctx, alertapi.WakeRequest{Agent: a.id, Text: a.newMarker(), Mode: mode}))
	case 6, 7:
		a.appendLogFailure()
	case 8, 9:
		a.rewriteChecklist()
	case 10:
		a.resolveObsoleteAlerts()
	case 11:
		timezone := []string{"UTC", "Asia/Shanghai", "America/New_York", "Australia/Lord_Howe"}[a.random.IntN(4)]
		a.timezoneChanges = append(a.timezoneChanges, timezoneChange{len(env.desktop.listRecords()), timezone})
		must(env.Agents.UpdateConfig(ctx, agentapi.ConfigRequest{Agent: a.id, Config: heartbeat.Patch{"timezone": timezone}}))
	}
}

// rewriteChecklist simulates another program saving HEARTBEAT.md.
func (a *soakAgent) rewriteChecklist() {
	a.checklistText = fmt.Sprintf("- Check job.log for failures\r\n- Daily at 06:30, remind me to stretch\r\n\r\n<!-- edit %d -->\r\n", a.random.Int())
	a.env.writeFile(a.id+"/HEARTBEAT.md", a.checklistText)
}

// newMarker records and returns a unique string. It has no digits, which could be parsed as a time.
func (a *soakAgent) newMarker() string {
	letters := strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(len(a.markers)))
	marker := "marker-" + letters + "-" + a.id
	a.markers = append(a.markers, marker)
	return marker
}

func (a *soakAgent) readJobLog() string { return a.env.readFile(a.id + "/job.log") }

// appendLogFailure adds a failure to job.log. A line is removed only after it has raised an alert,
// so every failure must eventually be delivered, regardless of injected faults.
func (a *soakAgent) appendLogFailure() {
	lines := strings.SplitAfter(a.readJobLog(), "\n")
	if len(lines) > 3 && len(a.listAlertsContaining(strings.TrimSpace(lines[0]))) > 0 {
		lines = lines[1:]
	}
	a.env.writeFile(a.id+"/job.log", strings.Join(lines, "")+a.newMarker()+" FAILED\n")
}

// resolveObsoleteAlerts resolves the delivered checklist alerts whose line is no longer in job.log.
func (a *soakAgent) resolveObsoleteAlerts() {
	env := a.env
	for _, alert := range must(env.Store.ListAlerts(a.id, false, 0)) {
		isObsolete := alert.Source == heartbeat.SourceChecklist && !strings.Contains(a.readJobLog(), alert.Title)
		if isObsolete && env.desktop.countDeliveries(a.id, alert.ID) > 0 {
			must(env.Alerts.ActOnAlert(env.t.Context(), heartbeat.ActionRequest{Agent: a.id, ID: alert.ID, Action: "resolve"}))
		}
	}
}

func (a *soakAgent) listAlertsContaining(substring string) []heartbeat.Alert {
	env := a.env
	alerts := must(env.Store.ListAlerts(a.id, true, 0))
	return slices.DeleteFunc(alerts, func(alert heartbeat.Alert) bool { return !strings.Contains(alert.Content, substring) })
}

func (a *soakAgent) assertInvariants(dayCount int) {
	env := a.env
	alerts := must(env.Store.ListAlerts(a.id, true, 0))
	a.assertMarkersDeliveredOnce(alerts)
	a.assertNotificationTimes(alerts)
	for _, dayUsage := range must(env.Models.ListUsage(env.t.Context(), heartbeat.ListRequest{Agent: a.id, Limit: dayCount + 6})) {
		tokens := dayUsage.CountTokens()
		env.assertEqual(fmt.Sprint(tokens, " tokens on ", dayUsage.Day, " are within the budget"), tokens <= soakDailyTokenBudget, true)
	}
	env.assertEqual("HEARTBEAT.md", env.readFile(a.id+"/HEARTBEAT.md"), a.checklistText)
	env.t.Logf("%s: %d beats, %d alerts, %d markers delivered", a.id, must(env.Store.GetAgent(a.id)).BeatCount, len(alerts), len(a.markers))
}

// assertMarkersDeliveredOnce requires exactly one delivered alert per marker. Only an alert that is
// not one-shot may be delivered again.
func (a *soakAgent) assertMarkersDeliveredOnce(alerts []heartbeat.Alert) {
	for _, marker := range a.markers {
		var deliveryCounts []int
		for _, alert := range alerts {
			if !strings.Contains(alert.Content, marker) {
				continue
			}
			deliveryCount := a.env.desktop.countDeliveries(a.id, alert.ID)
			if !alert.IsOneShot {
				deliveryCount = min(deliveryCount, 1)
			}
			deliveryCounts = append(deliveryCounts, deliveryCount)
		}
		a.env.assertEqual("delivery counts of "+marker, fmt.Sprint(deliveryCounts), "[1]")
	}
}

// assertNotificationTimes requires that notifications respect the default quiet hours, and that no
// checklist alert is repeated within one day.
func (a *soakAgent) assertNotificationTimes(alerts []heartbeat.Alert) {
	alertsByID := map[int64]heartbeat.Alert{}
	for _, alert := range alerts {
		alertsByID[alert.ID] = alert
	}
	lastSentByKey := map[string]time.Time{}
	for i, record := range a.env.desktop.listRecords() {
		zone := a.findTimezone(i)
		quietHours := heartbeat.QuietHours{{Start: 22 * 60, End: 8 * 60, Zone: zone}}
		isQuietTime := quietHours.Contains(instant.FromTime(record.sentAt))
		for _, alertID := range record.alertIDs {
			alert, belongsToAgent := alertsByID[alertID]
			if !belongsToAgent {
				continue
			}
			if isQuietTime && !alert.BypassesQuietHours {
				a.env.t.Fatalf("%q was sent during quiet hours at %s", alert.Title, record.sentAt.In(zone))
			}
			lastSentAt, isRepeat := lastSentByKey[alert.Key]
			isEarlyRepeat := isRepeat && record.sentAt.Sub(lastSentAt) < day
			if isEarlyRepeat && alert.Source == heartbeat.SourceChecklist {
				a.env.t.Fatalf("%q was sent at %s and again at %s", alert.Title, lastSentAt, record.sentAt)
			}
			lastSentByKey[alert.Key] = record.sentAt
		}
	}
}

// findTimezone returns the agent's timezone at the time of the notification at notificationIndex.
func (a *soakAgent) findTimezone(notificationIndex int) *time.Location {
	var timezone string
	for _, change := range a.timezoneChanges {
		if change.notificationIndex <= notificationIndex {
			timezone = change.timezone
		}
	}
	return instant.LoadZone(timezone)
}
