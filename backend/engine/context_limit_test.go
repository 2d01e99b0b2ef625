package engine_test

import (
	"fmt"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/integration/transcript"
)

func TestContextCheck_UsesExternalModelLimitOrSourceOverride(t *testing.T) {
	for model, expectedDetail := range map[string]string{
		"claude-sonnet-5": "1 live, the fullest at 17% of its context",
		"unknown-model":   "1 live; 1 with an unknown context size",
	} {
		runWithFakeClock(t, func(env *testEnv) {
			external := env.addExternalSession(transcript.ClaudeCode)
			setOverride := func(contextTokens int) error {
				request := memoryapi.SourceRequest{Agent: "main", Kind: transcript.ClaudeCode, Path: external.directory, ContextTokens: contextTokens}
				_, err := env.Memory.AddSource(env.t.Context(), request)
				return err
			}
			assertCheck := func(detail string, adviceCount int) {
				env.advanceTime(time.Minute)
				env.assertContains(model, env.findCheck(env.runTick(), "context").Detail, detail)
				env.assertEqual(model+": advice count", len(env.listAlertsFromSource(heartbeat.SourceContext)), adviceCount)
			}
			external.appendExchange()
			external.appendRecords(fmt.Sprintf(`{"type":"assistant","message":{"model":%q,"content":[],"usage":{"input_tokens":170000}}}`+"\n", model))
			assertCheck(expectedDetail, 0)

			for _, invalid := range []int{-1, heartbeat.MinContextTokens - 1, heartbeat.MaxContextTokens + 1} {
				env.assertContains("error", fmt.Sprint(setOverride(invalid)), "the context size must be")
			}
			// The override applies although the transcript has not changed.
			must(0, setOverride(1_700_000))
			assertCheck("the fullest at 10%", 0)
			must(0, setOverride(0))
			assertCheck(expectedDetail, 0)
			must(0, setOverride(200_000))
			assertCheck("the fullest at 85%", 1)
		})
	}
}
