package model

import (
	"errors"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/integration/llm"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/store"
)

// testEnv is a database and a model server on loopback, with a clock that the test sets.
type testEnv struct {
	t      *testing.T
	db     *store.Store
	config heartbeat.Config
	server *llmtest.Server
	now    instant.Time
}

func newTestEnv(t *testing.T) *testEnv {
	db, err := store.Open(filepath.Join(t.TempDir(), "systole.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	env := &testEnv{t: t, db: db, config: heartbeat.NewDefaultConfig(locale.Locale{}), server: llmtest.New()}
	t.Cleanup(env.server.Close)
	env.now = instant.FromTime(time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC))
	env.config.Model.BaseURL = env.server.BaseURL()
	env.config.Model.Name = "scripted"
	return env
}

func (env *testEnv) newClient() *BudgetedClient {
	return &BudgetedClient{Store: env.db, AgentID: "main", Config: env.config, Now: func() instant.Time { return env.now }}
}

func (env *testEnv) advanceTime(duration time.Duration) { env.now = env.now.Add(duration) }

func (env *testEnv) sendRequest(client *BudgetedClient) error {
	_, err := client.Complete(env.t.Context(), llm.NewRequest("Instructions.", "Input."))
	return err
}

func (env *testEnv) assertError(label string, actual, expected error) {
	env.t.Helper()
	if !errors.Is(actual, expected) {
		env.t.Fatalf("%s: actual error %v, expected %v", label, actual, expected)
	}
}

func TestComplete_BackoffDoublesAndEndsOnSuccess(t *testing.T) {
	env := newTestEnv(t)
	env.server.SetReply(llmtest.Reply{Status: http.StatusInternalServerError})
	for i, delay := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
		_ = env.sendRequest(env.newClient())
		env.advanceTime(delay - 10*time.Second)
		env.assertError("before the retry time", env.sendRequest(env.newClient()), ErrBackoff)
		env.advanceTime(10 * time.Second)
		if requestCount := len(env.server.ListRequests()); requestCount != i+1 {
			t.Fatalf("actual request count %d, expected %d", requestCount, i+1)
		}
	}
	env.server.SetReplyText("OK")
	env.assertError("first request after recovery", env.sendRequest(env.newClient()), nil)
	env.assertError("second request after recovery", env.sendRequest(env.newClient()), nil)
}

func TestComplete_RequestSpecificResultStartsNoBackoff(t *testing.T) {
	replies := map[string]llmtest.Reply{
		"rejected":       {Status: http.StatusBadRequest},
		"too large":      {Status: http.StatusRequestEntityTooLarge},
		"empty":          {},
		"only reasoning": {Reasoning: "Thinking."},
	}
	for name, reply := range replies {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			env.server.SetReply(reply)
			_ = env.sendRequest(env.newClient())
			if health, _ := env.newClient().GetHealth(); health.Failure != nil {
				t.Fatalf("the model is marked as failing: %v", health.Failure)
			}
			env.server.SetReplyText("OK")
			env.assertError("next request", env.sendRequest(env.newClient()), nil)
		})
	}
}

func TestComplete_BudgetExcludesInteractiveWork(t *testing.T) {
	env := newTestEnv(t)
	env.config.DailyTokenBudget = 1
	env.assertError("background request", env.sendRequest(env.newClient()), ErrBudgetExhausted)
	client := env.newClient()
	client.Interactive = true
	env.assertError("interactive request", env.sendRequest(client), nil)
	if usage, _ := env.db.GetDayUsage("main", client.GetCurrentDay()); usage.CountTokens() != 0 {
		t.Fatalf("an interactive request was charged %d tokens", usage.CountTokens())
	}
}

func TestGetContextWindow_ReadsNoKey(t *testing.T) {
	env := newTestEnv(t)
	env.server.EmulateLlamaCpp(4096)
	env.newClient().DiscoverContextWindow(t.Context())
	client := env.newClient()
	client.LoadKey = func(Role) (string, error) {
		t.Error("LoadKey was called")
		return "", nil
	}
	if tokens, provider := client.GetContextWindow().Tokens, client.GetCapabilities().Provider; tokens != 4096 || provider != "llamacpp" {
		t.Fatalf("actual context size %d and provider %q, expected 4096 and llamacpp", tokens, provider)
	}
}
