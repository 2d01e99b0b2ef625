package memory

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/integration/llm"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
	"systole/backend/platform/workspace"
	"systole/backend/service/model"
	"systole/backend/store"
)

var mondayNoon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

const (
	todayNotePath = "memory/daily/2026-03-02.md"
	summaryReply  = `{"title":"Trip","tags":["travel"],"summary":"Planned a trip.","decisions":["Go by train"],"findings":["It takes an hour"]}`
)

// testEnv is a workspace with one OpenClaw source, a real store and a loopback model server.
type testEnv struct {
	*Memory
	t               *testing.T
	sourceDirectory string
	now             time.Time
	server          *llmtest.Server
}

func newTestEnv(t *testing.T) *testEnv {
	env := &testEnv{t: t, sourceDirectory: t.TempDir(), now: mondayNoon.Add(6 * time.Hour), server: llmtest.New()}
	t.Cleanup(env.server.Close)
	env.server.SetReplyText(summaryReply)
	env.Memory = &Memory{
		AgentID: "main", Config: heartbeat.NewDefaultConfig(locale.Locale{}), Workspace: workspace.Root{Dir: t.TempDir()},
		Now: func() instant.Time { return instant.FromTime(env.now) }, Model: env,
	}
	env.Config.Model = heartbeat.ModelConfig{BaseURL: env.server.BaseURL(), Name: "small", TimeoutSeconds: 30}
	env.openNewStore()
	env.addSource(transcript.OpenClaw, env.sourceDirectory)
	return env
}

// openNewStore replaces the store with an empty one.
func (env *testEnv) openNewStore() {
	newStore, err := store.Open(filepath.Join(env.t.TempDir(), "systole.db"))
	env.requireNoError(err)
	env.t.Cleanup(func() { newStore.Close() })
	env.Store = newStore
}

// Complete implements Model with the current store and configuration.
func (env *testEnv) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	client := model.BudgetedClient{
		Store: env.Store, AgentID: env.AgentID, Config: env.Config, Now: env.Now, Manual: true,
	}
	return client.Complete(ctx, request)
}

func (env *testEnv) addSource(kind, directory string, projects ...string) {
	source, err := transcript.Open(kind, directory, projects)
	env.requireNoError(err)
	env.t.Cleanup(func() { source.Close() })
	env.Sources = append(env.Sources, Source{Kind: kind, Path: directory, Projects: projects, Source: source})
}

func (env *testEnv) requireNoError(err error) {
	env.t.Helper()
	if err != nil {
		env.t.Fatal(err)
	}
}

// startConversation creates the session id and passes texts to appendMessages.
func (env *testEnv) startConversation(id string, startedAt time.Time, texts ...string) *transcripttest.Session {
	session := &transcripttest.Session{Kind: transcript.OpenClaw, ID: id}
	env.appendMessages(session, startedAt, texts...)
	return session
}

// appendMessages appends texts as alternating user and assistant messages, one second apart.
func (env *testEnv) appendMessages(session *transcripttest.Session, startedAt time.Time, texts ...string) {
	for i, text := range texts {
		formatMessage := session.FormatUserMessage
		if i%2 == 1 {
			formatMessage = session.FormatAssistantMessage
		}
		env.requireNoError(session.AppendRecords(env.sourceDirectory, formatMessage(startedAt.Add(time.Duration(i)*time.Second), text)))
	}
}

func (env *testEnv) runSync() memoryapi.SyncReport {
	env.t.Helper()
	report, err := env.Sync(env.t.Context())
	env.requireNoError(err)
	return report
}

func (env *testEnv) runRefinement() memoryapi.RefineReport {
	env.t.Helper()
	report, err := env.Refine(env.t.Context())
	env.requireNoError(err)
	return report
}

// readFile returns the raw content of the workspace file name, or "" if it cannot be read.
func (env *testEnv) readFile(name string) string {
	content, _ := os.ReadFile(env.Workspace.ResolvePath(name))
	return string(content)
}

func (env *testEnv) writeFile(name, text string) {
	path := env.Workspace.ResolvePath(name)
	env.requireNoError(os.MkdirAll(filepath.Dir(path), 0o755))
	env.requireNoError(os.WriteFile(path, []byte(text), 0o644))
}

func (env *testEnv) replaceInFile(name, oldText, newText string) {
	env.t.Helper()
	env.assertContains(env.readFile(name), oldText)
	env.writeFile(name, strings.Replace(env.readFile(name), oldText, newText, 1))
}

// dumpWorkspace returns the path and content of every workspace file as one string.
func (env *testEnv) dumpWorkspace() string {
	var dump strings.Builder
	env.requireNoError(filepath.WalkDir(env.Workspace.Dir, func(path string, _ os.DirEntry, err error) error {
		dump.WriteString(path + "\n" + env.readFile(path))
		return err
	}))
	return dump.String()
}

// joinRequestsFrom returns the text of the model requests, starting at startIndex.
func (env *testEnv) joinRequestsFrom(startIndex int) string {
	var text strings.Builder
	for _, request := range env.server.ListRequests()[startIndex:] {
		text.WriteString(request.JoinMessages() + "\n")
	}
	return text.String()
}

func (env *testEnv) assertRequestCount(expected int) {
	env.t.Helper()
	env.assertEqual(len(env.server.ListRequests()), expected)
}

// assertEqual compares the default formats of actual and expected.
func (env *testEnv) assertEqual(actual, expected any) {
	env.t.Helper()
	if fmt.Sprint(actual) != fmt.Sprint(expected) {
		env.t.Fatalf("actual   %v\nexpected %v", actual, expected)
	}
}

func (env *testEnv) assertContains(text string, substrings ...string) {
	env.t.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			env.t.Fatalf("expected %q in:\n%.3000s", substring, text)
		}
	}
}

func (env *testEnv) assertNotContains(text string, substrings ...string) {
	env.t.Helper()
	for _, substring := range substrings {
		if strings.Contains(text, substring) {
			env.t.Fatalf("unexpected %q in:\n%.3000s", substring, text)
		}
	}
}
