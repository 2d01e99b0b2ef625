package llm

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"systole/backend/base/locale"
	"systole/backend/integration/llm/llmtest"
)

func TestDiagnose_NamesTheMissingPart(t *testing.T) {
	for _, test := range []struct {
		name              string
		configureServer   func(*testEnv)
		statuses, message string
	}{
		{"complete", func(*testEnv) {}, "passed passed passed passed", "json_schema"},
		{"wrong key", func(env *testEnv) { env.server.SetReply(llmtest.Reply{Status: 401}) }, "failed skipped skipped skipped", "refused the key"},
		{"only reasoning", func(env *testEnv) { env.server.SetReplyText("<think>hm</think>") }, "failed skipped skipped skipped", "only reasoning"},
		{"ignores instructions", func(env *testEnv) { env.server.SetReplyText("HEARTBEAT_OK") }, "passed limited limited passed", "did not call"},
		{"no tools", func(env *testEnv) { env.rejectField("tools", "does not support tools") }, "passed limited passed passed", "accepts no tools"},
		{"tool results rejected", func(env *testEnv) { env.rejectField("messages.3", "missing a thought_signature") }, "passed failed passed passed", "thought_signature"},
		{"no output format", func(env *testEnv) { env.rejectField("response_format", "no response_format") }, "passed passed passed passed", "does not enforce"},
		{"small context", func(env *testEnv) { env.server.EmulateOllama(4096) }, "passed passed passed limited", "OLLAMA_CONTEXT_LENGTH"},
		{"unusable context", func(env *testEnv) { env.server.EmulateLlamaCpp(512) }, "passed passed passed failed", "--ctx-size"},
	} {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t, unknownProvider)
			env.client.Capabilities.saveProtocol(Protocol{ToolsUnsupported: true})
			env.server.SetScript(llmtest.AnswerDiagnosis)
			test.configureServer(env)
			diagnosis := copyThroughJSON(t, env.client.Diagnose(t.Context()))
			var statuses []string
			for _, check := range diagnosis.Checks {
				statuses = append(statuses, string(check.Status))
				assertEqual(t, "is translated", check.MessageZh != check.Message && check.MessageZh != "", true)
			}
			assertEqual(t, "statuses", strings.Join(statuses, " "), test.statuses)
			assertEqual(t, "usable", diagnosis.IsUsable(), !strings.Contains(test.statuses, "failed"))
			assertContains(t, diagnosis.Localize(locale.English), test.message)
		})
	}
}

func TestPresets_AreCompleteAndPassDiagnosis(t *testing.T) {
	assertEqual(t, "preset count", len(ListPresets()), 12)
	for _, preset := range ListPresets() {
		assertEqual(t, preset.ID+" has a model", preset.ExampleModel != "", true)
		assertEqual(t, preset.ID+" has a key variable", preset.KeyVariable != "", preset.isHosted())
		assertEqual(t, preset.ID+" is found by URL", FindProvider(preset.BaseURL).ID == preset.ID, preset.isHosted())
		env := newTestEnv(t, preset.ID)
		env.server.SetScript(llmtest.AnswerDiagnosis)
		diagnosis := env.client.Diagnose(t.Context())
		assertEqual(t, preset.ID+" is usable", diagnosis.IsUsable(), true)
		assertEqual(t, preset.ID+" request count", diagnosis.Usage.Requests, 4)
	}
	assertEqual(t, "provider of a similar host", FindProvider("https://api.openai.com.example.test/v1").ID, "")
}

func TestListModels_FollowsTheProviderTable(t *testing.T) {
	env := newTestEnv(t, "gemini")
	env.server.SetDocument("/v1beta/openai/models", `{"data":[{"id":"models/gemini-flash-latest"}]}`)
	models, err := env.client.ListModels(t.Context())
	assertEqual(t, "Gemini models", []any{models, err}, []any{[]string{"gemini-flash-latest"}, nil})

	anthropic := &llmtest.Server{Server: httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != testKey || r.Header.Get("Anthropic-Version") == "" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write([]byte(`{"data":[{"id":"claude"}]}`))
	}))}
	defer anthropic.Close()
	env = newTestEnv(t, "anthropic")
	env.client.Transport = anthropic.NewTransport()
	models, err = env.client.ListModels(t.Context())
	assertEqual(t, "Anthropic models", []any{models, err}, []any{[]string{"claude"}, nil})
}
