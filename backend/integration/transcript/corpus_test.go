package transcript_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/integration/transcript"
)

func TestRead_CorpusYieldsExpectedMessages(t *testing.T) {
	corpus := os.Getenv("SYSTOLE_CORPUS")
	if corpus == "" {
		t.Skip("set SYSTOLE_CORPUS to the directory of public test data")
	}
	for _, test := range []struct {
		kind, directory           string
		userCount, assistantCount int
	}{
		{transcript.OpenClaw, "openclaw/sqlite/agents/main", 6, 6},
		{transcript.OpenClaw, "openclaw/jsonl/agents/main", 5, 5},
		{transcript.OpenClaw, "transcripts/openclaw/synthetic", 5, 7},
		{transcript.ClaudeCode, "transcripts/claude-code/projects", 5, 21},
		{transcript.ClaudeCode, "transcripts/claude-code/synthetic", 14, 9},
		{transcript.Codex, "transcripts/codex", 8, 8},
	} {
		t.Run(test.directory, func(t *testing.T) {
			root := t.TempDir()
			requireNoError(t, os.CopyFS(root, os.DirFS(filepath.Join(corpus, test.directory))))
			initialHashes := hashFiles(t, root)
			reader := newIncrementalReader(test.kind, root)
			texts := reader.readNewMessages(t)
			userCount := 0
			for _, text := range texts {
				if strings.HasPrefix(text, "u:") {
					userCount++
				}
				for _, injectedText := range []string{"u:<", "u:[Mon", "u:System:", "u:Caveat", "HEARTBEAT", "NO_REPLY", "message_id", "Garden plan", "renewal is due"} {
					if strings.Contains(text, injectedText) {
						t.Errorf("injected text was not removed: %.80q", text)
					}
				}
			}
			if userCount != test.userCount || len(texts)-userCount != test.assistantCount {
				t.Errorf("%d user and %d assistant messages, expected %d and %d", userCount, len(texts)-userCount, test.userCount, test.assistantCount)
			}
			assertStrings(t, reader.readNewMessages(t))
			assertStrings(t, hashFiles(t, root), initialHashes...)
		})
	}
}
