package engine_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/host/wiring"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/platform/datadir"
	"systole/backend/service"
	"systole/backend/store"
)

// testEnv is a real engine, database and workspace on a fake clock, with a model server on loopback.
// It starts at testStartTime with the agent "main" and no quiet hours.
type testEnv struct {
	*wiring.Application
	t           *testing.T
	dataDir     datadir.Dir
	workspace   string
	modelServer *llmtest.Server
	desktop     *fakeDesktop
	secrets     fakeSecretStore
	// clockOffset is the wall clock minus the synctest clock, in nanoseconds. It simulates system
	// suspend and clock changes, which do not affect timers.
	clockOffset atomic.Int64
	// modelDelay is the duration of each model request on the fake clock, in nanoseconds.
	modelDelay atomic.Int64
	// networkHandler serves all hosts except loopback. If it is nil, they are unreachable.
	networkHandler      atomic.Value
	uiNotificationCount atomic.Int64
}

const day = 24 * time.Hour

// testStartTime is a Monday.
var testStartTime = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)

var mainAgentRequest = heartbeat.AgentRequest{Agent: "main"}

// runWithFakeClock runs scenario in a synctest bubble. The model server starts outside the bubble,
// because a goroutine that blocks on a socket inside it would stop the fake clock.
func runWithFakeClock(t *testing.T, scenario func(env *testEnv)) {
	t.Helper()
	modelServer := llmtest.New()
	defer modelServer.Close()
	synctest.Test(t, func(t *testing.T) { scenario(newTestEnv(t, modelServer)) })
}

func newTestEnv(t *testing.T, modelServer *llmtest.Server) *testEnv {
	env := &testEnv{t: t, dataDir: datadir.Dir(t.TempDir()), workspace: t.TempDir(), modelServer: modelServer}
	env.clockOffset.Store(int64(time.Until(testStartTime)))
	env.desktop = &fakeDesktop{readClock: env.readClock}
	env.openEngine()
	t.Cleanup(env.closeEngine)
	must(env.Agents.Init(t.Context(), agentapi.ConfigRequest{Agent: "main", Config: heartbeat.Patch{
		"workspace":         env.workspace,
		"quiet_hours_start": nil,
		"quiet_hours_end":   nil,
		"model.base_url":    modelServer.BaseURL(),
		"model.name":        "scripted",
	}}))
	return env
}

// must returns value, or panics if err is not nil.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (env *testEnv) openEngine() {
	env.Application = must(wiring.Start(context.Background(), service.Options{
		Dir:       env.dataDir,
		Store:     must(store.Open(env.dataDir.DatabasePath())),
		Secrets:   &env.secrets,
		Transport: env,
		Clock:     env.readClock,
		IsDaemon:  true,
		Publish: func(event heartbeat.Event) {
			if event.Topic == heartbeat.TopicNotification {
				env.uiNotificationCount.Add(1)
			}
		},
	}, env.desktop))
}

func (env *testEnv) closeEngine() {
	env.Close()
	_ = env.Store.Close()
}

// restartEngine closes the engine and reopens it after downtime.
func (env *testEnv) restartEngine(downtime time.Duration) {
	env.closeEngine()
	time.Sleep(downtime)
	env.openEngine()
	synctest.Wait()
}

func (env *testEnv) setNetworkHandler(handler http.HandlerFunc) { env.networkHandler.Store(handler) }

// RoundTrip opens connections to loopback only. Requests for other hosts go to env.networkHandler.
func (env *testEnv) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Hostname() != "127.0.0.1" {
		handler, _ := env.networkHandler.Load().(http.HandlerFunc)
		return serveInProcess(handler, request)
	}
	if request.Method == http.MethodPost {
		select {
		case <-time.After(time.Duration(env.modelDelay.Load())):
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
}

// readClock returns the simulated wall clock time in UTC.
func (env *testEnv) readClock() time.Time {
	return time.Now().Add(time.Duration(env.clockOffset.Load())).UTC()
}

// advanceTime advances the fake clock by duration and waits until all goroutines are blocked.
func (env *testEnv) advanceTime(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// advanceTo advances the fake clock to the next occurrence of timeOfDay, given as "15:04" in UTC.
func (env *testEnv) advanceTo(timeOfDay string) {
	parsed := must(time.Parse("15:04", timeOfDay))
	now := env.readClock()
	next := time.Date(now.Year(), now.Month(), now.Day(), parsed.Hour(), parsed.Minute(), 0, 0, time.UTC)
	if !next.After(now) {
		next = next.AddDate(0, 0, 1)
	}
	env.advanceTime(next.Sub(now))
}

// shiftWallClock moves the wall clock by offset without advancing timers, as a system suspend or a
// clock change does.
func (env *testEnv) shiftWallClock(offset time.Duration) { env.clockOffset.Add(int64(offset)) }

// writeFile writes a workspace file and sets its modification time to the simulated wall clock.
func (env *testEnv) writeFile(name, text string) {
	path := filepath.Join(env.workspace, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, []byte(text), 0o644))
	must(0, os.Chtimes(path, env.readClock(), env.readClock()))
}

// readFile returns the content of a workspace file, or "" if it cannot be read.
func (env *testEnv) readFile(name string) string {
	text, _ := os.ReadFile(filepath.Join(env.workspace, name))
	return string(text)
}

func (env *testEnv) writeChecklist(lines ...string) {
	env.writeFile("HEARTBEAT.md", strings.Join(lines, "\n")+"\n")
}

// setConfig updates the main agent's settings from alternating keys and values.
func (env *testEnv) setConfig(keysAndValues ...any) {
	patch := heartbeat.Patch{}
	for pair := range slices.Chunk(keysAndValues, 2) {
		patch[pair[0].(string)] = pair[1]
	}
	must(env.Agents.UpdateConfig(env.t.Context(), agentapi.ConfigRequest{Agent: "main", Config: patch}))
}

func (env *testEnv) enableQuietHours() {
	env.setConfig("quiet_hours_start", "22:00", "quiet_hours_end", "08:00")
}

func (env *testEnv) unsetModel() { env.setConfig("model.base_url", nil, "model.name", nil) }
func (env *testEnv) startAgent() { must(env.Agents.Start(env.t.Context(), mainAgentRequest)) }
func (env *testEnv) stopAgent()  { must(env.Agents.Stop(env.t.Context(), mainAgentRequest)) }

// runTickRequest runs one beat of the main agent and waits until its background work is blocked or done.
func (env *testEnv) runTickRequest(request agentapi.TickRequest) heartbeat.Result {
	request.Agent = "main"
	result := must(env.Engine.Tick(env.t.Context(), request))
	synctest.Wait()
	return result
}

func (env *testEnv) runTick() heartbeat.Result { return env.runTickRequest(agentapi.TickRequest{}) }

func (env *testEnv) runScheduledTick() heartbeat.Result {
	return env.runTickRequest(agentapi.TickRequest{Scheduled: true})
}

func (env *testEnv) runFreshTick() heartbeat.Result {
	return env.runTickRequest(agentapi.TickRequest{BypassesCache: true})
}

// listResults returns all beat results of the main agent, oldest first.
func (env *testEnv) listResults() []heartbeat.Result {
	results := must(env.Store.ListResults("main", heartbeat.HistoryQuery{Limit: 1 << 20}))
	slices.Reverse(results)
	return results
}

// listInbox returns the unresolved alerts of the main agent, newest first.
func (env *testEnv) listInbox() []heartbeat.Alert {
	return must(env.Store.ListAlerts("main", false, 0))
}

// listAlertsFromSource returns all alerts from source, including resolved ones, newest first.
func (env *testEnv) listAlertsFromSource(source heartbeat.Source) []heartbeat.Alert {
	alerts := must(env.Store.ListAlerts("main", true, 0))
	return slices.DeleteFunc(alerts, func(alert heartbeat.Alert) bool { return alert.Source != source })
}

func (env *testEnv) countModelRequests() int { return len(env.modelServer.ListRequests()) }

func (env *testEnv) getLastPrompt() string {
	requests := env.modelServer.ListRequests()
	return requests[len(requests)-1].JoinMessages()
}

func (env *testEnv) addReminder(text string) taskapi.Reminder {
	return must(env.Tasks.Remind(env.t.Context(), taskapi.RemindRequest{Agent: "main", Text: text}))
}

func (env *testEnv) sendEvent(text, mode string) {
	must(env.Alerts.Wake(env.t.Context(), alertapi.WakeRequest{Agent: "main", Text: text, Mode: mode}))
}

// decideAllGrants applies action to every grant of the main agent, including revoked ones.
func (env *testEnv) decideAllGrants(action string) {
	for _, storedGrant := range must(env.Store.ListGrants("main", true)) {
		must(env.Grants.ActOnGrant(env.t.Context(), heartbeat.ActionRequest{Agent: "main", ID: storedGrant.ID, Action: action}))
	}
}

// findCheck returns the check called name in result. It panics if there is none.
func (env *testEnv) findCheck(result heartbeat.Result, name string) heartbeat.Check {
	index := slices.IndexFunc(result.Checks, func(check heartbeat.Check) bool { return check.Name == name })
	return result.Checks[index]
}

func (env *testEnv) assertEqual(label string, actual, expected any) {
	env.t.Helper()
	if actual != expected {
		notifications := strings.Join(env.desktop.listNotifications(), "\n")
		env.t.Fatalf("%s: actual %v, expected %v\nnotifications:\n%s", label, actual, expected, notifications)
	}
}

func (env *testEnv) assertContains(label, text, substring string) {
	env.t.Helper()
	if !strings.Contains(text, substring) {
		env.t.Fatalf("%s does not contain %q:\n%s", label, substring, text)
	}
}

func (env *testEnv) assertNotContains(label, text, substring string) {
	env.t.Helper()
	if strings.Contains(text, substring) {
		env.t.Fatalf("%s contains %q:\n%s", label, substring, text)
	}
}

// assertNotifications drains the desktop notifications and compares them with expected, in order.
// A notification has the form "Mon 15:04:05 title | body". Each element of expected lists, separated
// by "…", the substrings that its notification must contain.
func (env *testEnv) assertNotifications(expected ...string) {
	env.t.Helper()
	actual := env.desktop.drainNotifications()
	if len(actual) != len(expected) {
		env.t.Fatalf("received %d notifications, expected %q:\n%s", len(actual), expected, strings.Join(actual, "\n"))
	}
	for i := range expected {
		for substring := range strings.SplitSeq(expected[i], "…") {
			env.assertContains("notification", actual[i], substring)
		}
	}
}

// assertNoNotifications fails if a desktop notification was sent since they were last drained.
func (env *testEnv) assertNoNotifications() {
	env.t.Helper()
	if actual := env.desktop.drainNotifications(); len(actual) > 0 {
		env.t.Fatalf("received %d notifications, expected none:\n%s", len(actual), strings.Join(actual, "\n"))
	}
}

// runAsLongSimulation runs a test of several simulated weeks in parallel, and skips it with -short.
func runAsLongSimulation(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("a long simulation")
	}
	t.Parallel()
}
