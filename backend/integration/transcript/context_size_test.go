package transcript_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/integration/transcript"
)

func formatClaudeUsage(model string, tokenCount int) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"model":%q,"usage":{"input_tokens":%d}}}`, model, tokenCount)
}

// readContextSize returns the size of the only transcript under root.
func readContextSize(t *testing.T, kind, root string, previous transcript.ContextSize) transcript.ContextSize {
	t.Helper()
	source, err := transcript.Open(kind, root, nil)
	requireNoError(t, err)
	defer source.Close()
	transcripts, err := source.Scan()
	requireNoError(t, err)
	if len(transcripts) != 1 {
		t.Fatalf("found %d transcripts, expected 1", len(transcripts))
	}
	return transcript.ReadContextSize(source, transcripts[0], previous)
}

func TestReadContextSize_InfersLimitFromModel(t *testing.T) {
	for _, test := range []struct {
		model                     string
		tokenCount, expectedLimit int
	}{
		{"claude-sonnet-5", 150_000, 1_000_000},
		{"claude-fable-5", 150_000, 1_000_000},
		{"claude-haiku-5-5", 150_000, 1_000_000},
		{"claude-3-5-haiku-20241022", 150_000, 200_000},
		{"claude-sonnet-4-20250514", 150_000, 200_000},
		{"us.anthropic.claude-opus-4-5-20251101-v1:0", 150_000, 200_000},
		{"claude-sonnet-4-5-20250929", 250_000, 1_000_000},
		{"claude-opus-4-8", 190_000, 0},
		{"anthropic/claude-opus-4.6", 190_000, 0},
		{"claude-opus-4-8", 250_000, 1_000_000},
		{"claude-opus-9", 250_000, 0},
		{"glm-5", 250_000, 0},
		{"", 150_000, 0},
	} {
		root := t.TempDir()
		writeFile(t, filepath.Join(root, "s.jsonl"), formatClaudeUsage(test.model, test.tokenCount)+"\n")
		// The limit of the previous model must not carry over.
		actual := readContextSize(t, transcript.ClaudeCode, root, transcript.ContextSize{Window: 5000})
		if actual.Tokens != test.tokenCount || actual.Window != test.expectedLimit {
			t.Errorf("%+v: actual %+v", test, actual)
		}
	}
}

func TestReadContextSize_UsesRecordedLimit(t *testing.T) {
	const (
		codexUsage    = `{"type":"event_msg","payload":{"info":{"last_token_usage":{"total_tokens":900},"model_context_window":%s}}}`
		openClawUsage = `{"type":"message","message":{"model":"claude-sonnet-5","usage":{"input":900}}}`
		previousLimit = 5000
	)
	for name, test := range map[string]struct {
		kind, fileName string
		records        []string
		expectedLimit  int
	}{
		"codex":                 {transcript.Codex, "s1.jsonl", []string{fmt.Sprintf(codexUsage, "272000")}, 272_000},
		"codex without a limit": {transcript.Codex, "s1.jsonl", []string{fmt.Sprintf(codexUsage, "null")}, previousLimit},
		"compaction":            {transcript.Codex, "s1.jsonl", []string{`{"type":"compacted"}`}, previousLimit},
		"openclaw index":        {transcript.OpenClaw, "s1.jsonl", []string{openClawUsage}, 32_768},
		"openclaw topic":        {transcript.OpenClaw, "s1-topic-7.jsonl", []string{openClawUsage}, 32_768},
		"openclaw not in index": {transcript.OpenClaw, "s2.jsonl", []string{openClawUsage}, 1_000_000},
	} {
		root := t.TempDir()
		writeFile(t, filepath.Join(root, "sessions.json"), `{"agent:main:main":{"sessionId":"s1","contextTokens":32768}}`)
		writeFile(t, filepath.Join(root, test.fileName), strings.Join(test.records, "\n")+"\n")
		if actual := readContextSize(t, test.kind, root, transcript.ContextSize{Window: previousLimit}); actual.Window != test.expectedLimit {
			t.Errorf("%s: actual %+v, expected limit %d", name, actual, test.expectedLimit)
		}
	}
}

func TestReadContextSize_UsesLimitInDatabase(t *testing.T) {
	gateway := startFakeGateway(t)
	if actual := readContextSize(t, transcript.OpenClaw, gateway.root, transcript.ContextSize{}); actual.Window != 0 {
		t.Errorf("actual %+v, expected no limit", actual)
	}
	gateway.executeSQL(`INSERT INTO session_nodes VALUES ('agent:main:main', 's1', '{"contextTokens":64000}')`)
	if actual := readContextSize(t, transcript.OpenClaw, gateway.root, transcript.ContextSize{}); actual.Window != 64_000 {
		t.Errorf("actual %+v, expected limit 64000", actual)
	}
}
