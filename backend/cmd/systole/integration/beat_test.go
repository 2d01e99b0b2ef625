//go:build integration && unix

package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// ollamaDefaultContextTokens applies on a machine with less than 24 GiB of video memory.
const ollamaDefaultContextTokens = 4096

func TestLlamaCpp_BeatRunsToolRound(t *testing.T) { runBeatWithToolRound(t, startLlamaCpp(t)) }

func TestOllama_BeatRunsToolRound(t *testing.T) {
	runBeatWithToolRound(t, startOllama(t, requireVariable(t, "MODEL_GGUF")))
}

// runBeatWithToolRound asserts that the server accepts a tool result and that the beat completes.
// It does not assert the verdict, which depends on the model.
func runBeatWithToolRound(t *testing.T, serverOrigin string) {
	const fileName = "FAILED-nightly-backup"
	env := newTestEnv(t, serverOrigin)
	env.writeFile(fileName, "")
	env.writeFile("HEARTBEAT.md", "- Call the list_dir tool with the path \".\", and tell me if a file name there starts with FAILED.\n")
	result := env.runSystole("tick")
	t.Logf("beat: %s", result.Get("@ugly").Raw)

	hasAcceptedToolResult := slices.ContainsFunc(env.listExchanges(), func(candidate exchange) bool {
		toolResults := gjson.Get(candidate.requestBody, `messages.#(role=="tool")#.content`).Raw
		return candidate.status == http.StatusOK && strings.Contains(toolResults, fileName)
	})
	if !hasAcceptedToolResult {
		t.Error("the server accepted no request with the result of list_dir")
	}
	if outcome := result.Get("outcome").Str; outcome != "completed" {
		t.Errorf("actual outcome %q, expected completed", outcome)
	}
}

// The model always replies HEARTBEAT_OK, so only Systole can prevent a false all-clear.
func TestOllama_DefaultContextRecordsNoOKFromTruncatedPrompt(t *testing.T) {
	const jobCount = 8
	env := newTestEnv(t, startOllama(t, requireVariable(t, "ALL_CLEAR_GGUF")))
	// Under a JSON grammar, the generated model would produce random tokens.
	env.editRequest = func(fields map[string]json.RawMessage) { delete(fields, "response_format") }
	var checklist strings.Builder
	for i := range jobCount {
		env.writeFile(fmt.Sprintf("service%d.log", i), strings.Repeat("the worker finished another batch of records and is now waiting\n", 110))
		fmt.Fprintf(&checklist, "- Check `service%d.log` and tell me if anything looks unusual\n", i)
	}
	env.writeFile("HEARTBEAT.md", checklist.String())
	result := env.runSystole("tick")

	// Ollama truncates a prompt to the context size, so a smaller count means a complete prompt.
	var completePrompts strings.Builder
	for _, candidate := range env.listExchanges() {
		promptTokens := gjson.Get(candidate.responseBody, "usage.prompt_tokens").Int()
		if promptTokens > 0 && promptTokens < ollamaDefaultContextTokens-1 {
			completePrompts.WriteString(candidate.requestBody)
		}
	}
	okCount := 0
	for i, job := range env.runSystole("checklist").Get("items").Array() {
		if job.Get("state").Str != "ok" {
			continue
		}
		okCount++
		if !strings.Contains(completePrompts.String(), fmt.Sprintf("service%d.log", i)) {
			t.Errorf("job %d is OK, but it was in no complete prompt", i)
		}
	}
	if okCount != jobCount {
		t.Errorf("%d of %d jobs were evaluated; beat: %s", okCount, jobCount, result.Get("@ugly").Raw)
	}
	modelCheck := env.runSystole("doctor").Get(`#(name=="model")`)
	if modelCheck.Get("state").Str != "problem" || !strings.Contains(modelCheck.Get("detail").Str, "OLLAMA_CONTEXT_LENGTH") {
		t.Errorf("doctor does not report the small context: %s", modelCheck.Raw)
	}
}
