package transcript

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
)

const (
	// eventPageBytes is the approximate size of the events that are in memory at once.
	eventPageBytes = 4 << 20
	// The Key of a transcript in a database is the database path, a separator, and the session ID
	// or archive name.
	sessionKeySeparator = "#"
	archiveKeySeparator = "#/"
)

// listTranscripts returns the sessions, and the archives that are not also in fileTranscripts.
func (d *sessionDatabase) listTranscripts(fileTranscripts []Transcript) ([]Transcript, error) {
	if d.isMissing() {
		return nil, nil
	}
	tables, err := d.listTables()
	if err != nil {
		return nil, err
	}
	if !slices.Contains(tables, "transcript_events") {
		return nil, nil // Older OpenClaw versions store only other state in the database.
	}
	sessions, err := d.listSessions()
	if err != nil || !slices.Contains(tables, "session_transcript_archives") {
		return sessions, err
	}
	archives, err := d.listArchives(fileTranscripts)
	return append(sessions, archives...), err
}

func (d *sessionDatabase) listTables() (names []string, err error) {
	err = d.queryRows(func(rows *sql.Rows) (bool, error) {
		var name string
		err := rows.Scan(&name)
		names = append(names, name)
		return true, err
	}, `SELECT name FROM sqlite_master WHERE type = 'table'`)
	return names, err
}

func (d *sessionDatabase) listSessions() (sessions []Transcript, err error) {
	err = d.queryRows(func(rows *sql.Rows) (bool, error) {
		var sessionKey string
		var entry Transcript
		err := rows.Scan(&entry.Name, &sessionKey, &entry.State, &entry.Modified, &entry.Size)
		entry.Key = d.path + sessionKeySeparator + entry.Name
		if !isAutomatedSessionKey(sessionKey) {
			sessions = append(sessions, entry)
		}
		return true, err
	}, `SELECT w.session_id, w.session_key, iif(n.current_session_id != w.session_id, 'reset', 'active'),
			coalesce(w.transcript_updated_at, 0) * 1000000,
			coalesce((SELECT max(seq) + 1 FROM transcript_events e WHERE e.session_id = w.session_id), 0)
		FROM session_windows w LEFT JOIN session_nodes n ON n.session_key = w.session_key`)
	return sessions, err
}

func (d *sessionDatabase) listArchives(fileTranscripts []Transcript) (archives []Transcript, err error) {
	fileNames := map[string]bool{}
	for _, entry := range fileTranscripts {
		fileNames[filepath.Base(entry.Key)] = true
	}
	err = d.queryRows(func(rows *sql.Rows) (bool, error) {
		var archiveName, sessionKey string
		var entry Transcript
		err := rows.Scan(&archiveName, &entry.Name, &sessionKey, &entry.State, &entry.Modified, &entry.Size)
		entry.Key = d.path + archiveKeySeparator + archiveName
		if !fileNames[archiveName] && !isAutomatedSessionKey(sessionKey) {
			archives = append(archives, entry)
		}
		return true, err
	}, `SELECT archive_name, session_id, session_key, reason, created_at * 1000000, length(archive_blob) FROM session_transcript_archives`)
	return archives, err
}

// readContextLimit returns the context limit of a current session, or 0 if it cannot be read.
func (d *sessionDatabase) readContextLimit(sessionID string) int {
	var session string
	err := d.queryRows(func(rows *sql.Rows) (bool, error) { return false, rows.Scan(&session) },
		`SELECT entry_json FROM session_nodes WHERE current_session_id = ?`, sessionID)
	if err != nil {
		return 0
	}
	return parseContextLimit(gjson.Parse(session))
}

func (d *sessionDatabase) readTranscript(ctx context.Context, entry Transcript, cursor Cursor, yield func(Message) error) (ReadResult, error) {
	if archiveName, isArchive := strings.CutPrefix(entry.Key, d.path+archiveKeySeparator); isArchive {
		return d.readArchive(ctx, entry, archiveName, yield)
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxRecordBytes))
	if err != nil {
		return ReadResult{}, err
	}
	defer decoder.Close()
	events, cursor, err := d.resumeSession(entry.Name, cursor)
	r := d.files.newReader(entry, cursor, yield)
	for err == nil && len(events) > 0 {
		for _, event := range events {
			r.processEvent(event, decoder)
			if err := errors.Join(r.yieldErr, ctx.Err()); err != nil {
				return r.ReadResult, err
			}
		}
		events, err = d.readEventPage(entry.Name, r.Cursor.Position.End)
	}
	if err != nil {
		return r.ReadResult, err
	}
	return r.finishRead()
}

// resumeSession returns the first page of events after cursor, and cursor. If the event at cursor has
// been rewritten, it returns the session's first page and the zero Cursor.
func (d *sessionDatabase) resumeSession(sessionID string, cursor Cursor) ([]eventRow, Cursor, error) {
	events, err := d.readEventPage(sessionID, cursor.Position.Start)
	if err != nil || cursor.Position.End <= 0 {
		return events, cursor, err
	}
	if len(events) == 0 || events[0].computePosition() != cursor.Position {
		return d.resumeSession(sessionID, Cursor{})
	}
	if len(events) > 1 {
		return events[1:], cursor, nil
	}
	events, err = d.readEventPage(sessionID, cursor.Position.End)
	return events, cursor, err
}

// eventRow is one row of transcript_events.
type eventRow struct {
	sequence     int64
	data         []byte
	isCompressed bool
}

func (e eventRow) computePosition() position {
	return position{Start: e.sequence, End: e.sequence + 1, Line: int(e.sequence) + 1, Checksum: computeChecksum(e.data)}
}

// readEventPage returns about eventPageBytes of a session's events, starting at firstSequence.
func (d *sessionDatabase) readEventPage(sessionID string, firstSequence int64) (events []eventRow, err error) {
	totalBytes := 0
	err = d.queryRows(func(rows *sql.Rows) (bool, error) {
		var event eventRow
		err := rows.Scan(&event.sequence, &event.data, &event.isCompressed)
		events = append(events, event)
		totalBytes += len(event.data)
		return totalBytes < eventPageBytes, err
	}, `SELECT seq, coalesce(CAST(event_json AS BLOB), event_zstd), event_json IS NULL
		FROM transcript_events WHERE session_id = ? AND seq >= ? ORDER BY seq`, sessionID, firstSequence)
	return events, err
}

func (r *reader) processEvent(event eventRow, decoder *zstd.Decoder) {
	r.Cursor.Position = event.computePosition()
	record := event.data
	var err error
	if event.isCompressed {
		record, err = decoder.DecodeAll(event.data, nil)
	}
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), len(record) > MaxRecordBytes:
		r.reportOversizedRecord()
	case err != nil:
		r.reportCorruptRecord("cannot be decompressed", "无法解压")
	default:
		r.processRecord(record)
	}
}

func (d *sessionDatabase) readArchive(ctx context.Context, entry Transcript, archiveName string, yield func(Message) error) (ReadResult, error) {
	var blob []byte
	var encoding string
	err := d.queryRows(func(rows *sql.Rows) (bool, error) { return false, rows.Scan(&blob, &encoding) },
		`SELECT archive_blob, encoding FROM session_transcript_archives WHERE archive_name = ?`, archiveName)
	if err != nil {
		return ReadResult{}, err
	}
	if encoding == "zstd" {
		return d.files.readCompressed(ctx, entry, bytes.NewReader(blob), yield)
	}
	return d.files.readLines(ctx, d.files.newReader(entry, Cursor{}, yield), bytes.NewReader(blob))
}
