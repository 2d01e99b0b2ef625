package transcript

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// openClawSource reads one agent's directory, which contains a database, JSONL files, or both.
type openClawSource struct {
	files    *directorySource
	database *sessionDatabase
	// automatedSessionIDs contains the sessions that sessions.json attributes to a program.
	automatedSessionIDs map[string]bool
}

func newOpenClawSource(root string, projects []string) *openClawSource {
	format := recordFormat{isIgnorableOpenClawRecord, decodeOpenClawRecord}
	files := &directorySource{root: root, projects: projects, format: format, isExcluded: isExcludedOpenClawEntry}
	return &openClawSource{files: files, database: &sessionDatabase{path: buildDatabasePath(root), files: files}}
}

func buildDatabasePath(root string) string {
	return filepath.Join(root, "agent", "openclaw-agent.sqlite")
}

func isOpenClawAgentDirectory(root string) bool {
	return isDirectory(filepath.Join(root, "sessions")) || isDirectory(filepath.Join(root, "agent"))
}

// isExcludedOpenClawEntry limits a scan to the transcripts in the root and in sessions/.
func isExcludedOpenClawEntry(name string, isDirectory bool) bool {
	if isDirectory {
		return name != "sessions"
	}
	return strings.Contains(name, ".trajectory.") || strings.Contains(name, ".checkpoint.")
}

// isAutomatedSessionKey matches the session key of a heartbeat, cron job, hook or sub-agent.
func isAutomatedSessionKey(key string) bool {
	if suffix, ok := strings.CutPrefix(key, "agent:"); ok {
		_, key, _ = strings.Cut(suffix, ":")
	}
	return strings.HasSuffix(":"+key, ":heartbeat") || hasAnyPrefix(key, "cron:", "hook:", "subagent:")
}

func (s *openClawSource) Close() error { return s.database.closeConnection() }

func (s *openClawSource) Scan() ([]Transcript, error) {
	fileTranscripts, filesErr := s.files.Scan()
	databaseTranscripts, databaseErr := s.database.listTranscripts(fileTranscripts)
	return slices.Concat(fileTranscripts, databaseTranscripts), errors.Join(filesErr, databaseErr)
}

func (s *openClawSource) Read(ctx context.Context, entry Transcript, cursor Cursor, yield func(Message) error) (ReadResult, error) {
	if s.isInDatabase(entry) {
		return s.database.readTranscript(ctx, entry, cursor, yield)
	}
	if s.automatedSessionIDs == nil {
		s.automatedSessionIDs = readAutomatedSessionIDs(entry)
	}
	if s.automatedSessionIDs[entry.Name] {
		return ReadResult{}, nil
	}
	return s.files.Read(ctx, entry, cursor, yield)
}

func (s *openClawSource) isInDatabase(entry Transcript) bool {
	return strings.HasPrefix(entry.Key, s.database.path+sessionKeySeparator)
}

// readContextLimit returns the contextTokens value that OpenClaw records for the session of entry, or 0.
func (s *openClawSource) readContextLimit(entry Transcript) int {
	if s.isInDatabase(entry) {
		return s.database.readContextLimit(entry.Name)
	}
	for _, session := range readSessionIndex(entry).Map() {
		// The file of a topic session is named <session ID>-topic-<topic ID>.
		sessionID := session.Get("sessionId").Str
		if entry.Name == sessionID || strings.HasPrefix(entry.Name, sessionID+"-topic-") {
			return parseContextLimit(session)
		}
	}
	return 0
}

func parseContextLimit(session gjson.Result) int {
	return max(int(session.Get("contextTokens").Int()), 0)
}

// readSessionIndex parses the sessions.json beside the file of entry. A missing index is empty.
func readSessionIndex(entry Transcript) gjson.Result {
	data, _ := os.ReadFile(filepath.Join(filepath.Dir(entry.Key), "sessions.json"))
	return gjson.ParseBytes(data)
}

// readAutomatedSessionIDs reads the session index. OpenClaw prunes the index, so the result is
// incomplete and prompts are classified as well.
func readAutomatedSessionIDs(entry Transcript) map[string]bool {
	sessionIDs := map[string]bool{}
	readSessionIndex(entry).ForEach(func(key, session gjson.Result) bool {
		if isAutomatedSessionKey(key.Str) {
			sessionIDs[session.Get("sessionId").Str] = true
		}
		return true
	})
	return sessionIDs
}
