package transcript_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

// fakeGateway is the writer of an OpenClaw database. While it is open, all changes remain in the WAL.
type fakeGateway struct {
	*sql.DB
	t            *testing.T
	root         string
	nextSequence int
}

func startFakeGateway(t *testing.T) *fakeGateway {
	gateway := &fakeGateway{t: t, root: filepath.Join(t.TempDir(), "my agent #1")}
	requireNoError(t, os.MkdirAll(filepath.Join(gateway.root, "agent"), 0o755))
	var err error
	gateway.DB, err = sql.Open("sqlite3", filepath.Join(gateway.root, "agent", "openclaw-agent.sqlite")+"?_journal_mode=WAL")
	requireNoError(t, err)
	t.Cleanup(func() { gateway.Close() })
	gateway.executeSQL(`CREATE TABLE session_nodes (session_key, current_session_id, entry_json);
		CREATE TABLE session_windows (session_id, session_key, transcript_updated_at);
		CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq));
		CREATE TABLE session_transcript_archives (session_id, session_key, reason, encoding, archive_blob, archive_name, created_at);
		INSERT INTO session_windows VALUES ('s1', 'agent:main:main', 1), ('beat', 'agent:main:main:heartbeat', 1)`)
	return gateway
}

func (g *fakeGateway) executeSQL(statement string, args ...any) {
	_, err := g.Exec(statement, args...)
	requireNoError(g.t, err)
}

// insertEvents compresses long events, as OpenClaw does.
func (g *fakeGateway) insertEvents(sessionID, records string) {
	for record := range strings.Lines(records) {
		if len(record) > 1000 {
			g.executeSQL(`INSERT INTO transcript_events VALUES (?, ?, NULL, ?)`, sessionID, g.nextSequence, []byte(compressText(record)))
		} else {
			g.executeSQL(`INSERT INTO transcript_events VALUES (?, ?, ?, NULL)`, sessionID, g.nextSequence, record)
		}
		g.nextSequence++
	}
}

func TestDatabase_IsReadIncrementallyDuringWrites(t *testing.T) {
	gateway := startFakeGateway(t)
	session := &transcripttest.Session{Kind: transcript.OpenClaw, ID: "s1"}
	longText := strings.Repeat("长", 900)
	gateway.insertEvents("s1", session.FormatUserMessage(baseTime, "one")+session.FormatAssistantMessage(baseTime, longText))
	gateway.insertEvents("beat", session.FormatUserMessage(baseTime, "an isolated heartbeat"))
	reader := newIncrementalReader(session.Kind, gateway.root)
	assertStrings(t, reader.readNewMessages(t), "u:one", "a:"+longText)

	gateway.insertEvents("s1", `{"type":"reset"}`+"\n"+session.FormatUserMessage(baseTime, "two"))
	assertStrings(t, reader.readNewMessages(t), "u:two")
	assertStrings(t, reader.readNewMessages(t))
	if reader.duplicateCount > 0 || reader.messages[2].Conversation == reader.messages[0].Conversation {
		t.Errorf("read %d again; after the reset the conversation is %q", reader.duplicateCount, reader.messages[2].Conversation)
	}

	gateway.nextSequence--
	gateway.executeSQL(`DELETE FROM transcript_events WHERE seq = ?`, gateway.nextSequence)
	gateway.insertEvents("s1", session.FormatUserMessage(baseTime, "replacement"))
	deletedSession := &transcripttest.Session{Kind: transcript.OpenClaw, ID: "s2"}
	gateway.executeSQL(`INSERT INTO session_transcript_archives VALUES ('s2', 'agent:main:trip', 'deleted', 'zstd', ?, 's2.zst', 1)`, []byte(compressText(deletedSession.FormatUserMessage(baseTime, "archived"))))
	assertStrings(t, reader.readNewMessages(t), "u:archived", "u:replacement")
}

func TestDatabase_FilesAreNotModified(t *testing.T) {
	for name, suffixes := range map[string][]string{"crashed": {"", "-wal", "-shm"}, "copied without its index": {"", "-wal"}, "closed": {""}} {
		t.Run(name, func(t *testing.T) {
			gateway := startFakeGateway(t)
			session := &transcripttest.Session{Kind: transcript.OpenClaw, ID: "s1"}
			root := t.TempDir()
			gateway.insertEvents("s1", session.FormatUserMessage(baseTime, "one"))
			if len(suffixes) == 1 {
				gateway.Close()
			}
			for _, suffix := range suffixes {
				data, err := os.ReadFile(filepath.Join(gateway.root, "agent", "openclaw-agent.sqlite"+suffix))
				requireNoError(t, err)
				writeFile(t, filepath.Join(root, "agent", "openclaw-agent.sqlite"+suffix), string(data))
			}
			initialHashes := hashFiles(t, root)
			assertStrings(t, newIncrementalReader(session.Kind, root).readNewMessages(t), "u:one")
			assertStrings(t, hashFiles(t, root), initialHashes...)
		})
	}
}
