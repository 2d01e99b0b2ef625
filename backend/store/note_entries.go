package store

import (
	"systole/backend/api/memoryapi"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
)

// NoteEntry is the section of a daily note that covers one segment of a conversation.
type NoteEntry struct {
	ID           int64        `gorm:"column:id"`
	Workspace    string       `gorm:"column:workspace"`
	Day          string       `gorm:"column:day"`
	Conversation string       `gorm:"column:conversation"`
	State        string       `gorm:"column:state"`
	StartedAt    instant.Time `gorm:"column:began"`
	EndedAt      instant.Time `gorm:"column:ended"`
	MessageCount int          `gorm:"column:messages"`
	// IsDirty is true if the entry changed after the note file was last written.
	IsDirty bool `gorm:"column:unwritten"`
	// NeedsSummary is true until a model has summarized SourceTurns.
	NeedsSummary bool            `gorm:"column:excerpted"`
	Language     locale.Language `gorm:"column:language"`
	// Kind and Source identify the conversation source, and Origin is the transcript key.
	Kind        string           `gorm:"column:kind"`
	Source      string           `gorm:"column:source"`
	Origin      string           `gorm:"column:origin"`
	Project     string           `gorm:"column:project"`
	Content     NoteSummary      `gorm:"column:digest;serializer:json"`
	SourceTurns []TranscriptTurn `gorm:"column:material;serializer:json"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (NoteEntry) TableName() string { return "note_entries" }

// NoteSummary is the content of a NoteEntry. An entry with neither Summary nor Excerpts is not rendered.
type NoteSummary struct {
	Title string `json:"title,omitempty"`
	// FallbackTitle is used when no model has generated a Title.
	FallbackTitle string           `json:"opening,omitempty"`
	Tags          []string         `json:"tags,omitempty"`
	Summary       string           `json:"summary,omitempty"`
	Decisions     []string         `json:"decisions,omitempty"`
	Findings      []string         `json:"findings,omitempty"`
	Excerpts      []TranscriptTurn `json:"excerpts,omitempty"`
}

// TranscriptTurn is one conversation turn with secrets redacted.
type TranscriptTurn struct {
	IsUser bool         `json:"user,omitempty"`
	At     instant.Time `json:"at"`
	Text   string       `json:"text"`
}

// noteEntryColumns omits the large column that stores SourceTurns.
const noteEntryColumns = "id, workspace, day, conversation, state, began, ended, messages, unwritten, excerpted, language, kind, source, origin, project, digest"

// SaveNoteEntry inserts or replaces entry.
func (s *Store) SaveNoteEntry(entry *NoteEntry) error { return s.saveRow(entry) }

// GetNoteEntry returns entry id including SourceTurns, or the zero value if it does not exist.
func (s *Store) GetNoteEntry(id int64) (NoteEntry, error) {
	return queryOrZero[NoteEntry](s, "SELECT * FROM note_entries WHERE id = ?", id)
}

// ListNoteEntries returns the entries of day, sorted by start time, without SourceTurns.
func (s *Store) ListNoteEntries(workspace, day string) ([]NoteEntry, error) {
	return queryRows[NoteEntry](s, "SELECT "+noteEntryColumns+" FROM note_entries WHERE workspace = ? AND day = ? ORDER BY began, id", workspace, day)
}

// FindPreviousNoteEntry returns the latest summarized entry of conversation that started at or before startedBy.
func (s *Store) FindPreviousNoteEntry(workspace, conversation string, startedBy instant.Time) (NoteEntry, error) {
	return queryOrZero[NoteEntry](s, "SELECT "+noteEntryColumns+` FROM note_entries
		WHERE workspace = ? AND conversation = ? AND began <= ? AND NOT excerpted ORDER BY began DESC, id DESC LIMIT 1`, workspace, conversation, startedBy)
}

// ListUnsummarizedEntries returns the entries that need a model summary, newest day first. Only the ID, start
// time and provenance fields are set.
func (s *Store) ListUnsummarizedEntries(workspace string) ([]NoteEntry, error) {
	return queryRows[NoteEntry](s, `SELECT id, conversation, began, source, origin, project FROM note_entries INDEXED BY entries_excerpted
		WHERE workspace = ? AND excerpted ORDER BY day DESC, conversation, id`, workspace)
}

// ListDirtyNoteDays returns the days whose note file is out of date.
func (s *Store) ListDirtyNoteDays(workspace string) ([]string, error) {
	return queryRows[string](s, "SELECT DISTINCT day FROM note_entries INDEXED BY entries_unwritten WHERE workspace = ? AND unwritten", workspace)
}

// MarkNoteWritten clears the dirty flag of all entries of day.
func (s *Store) MarkNoteWritten(workspace, day string) error {
	return s.execSQL("UPDATE note_entries SET unwritten = 0 WHERE workspace = ? AND day = ? AND unwritten", workspace, day)
}

// UpdateNoteEntryStates sets state on the entries from origin, and on the entries of conversation that ended at
// or before endedBy. Entries in the terminal state "reset" are not changed.
func (s *Store) UpdateNoteEntryStates(workspace, origin, conversation string, endedBy instant.Time, state string) error {
	return s.execSQL(`UPDATE note_entries SET state = @state, unwritten = 1 WHERE state NOT IN ('reset', @state) AND id IN (
		SELECT id FROM note_entries WHERE workspace = @workspace AND origin = @origin UNION ALL
		SELECT id FROM note_entries WHERE workspace = @workspace AND conversation = @conversation AND ended <= @by)`,
		map[string]any{"workspace": workspace, "origin": origin, "conversation": conversation, "by": endedBy, "state": state})
}

// SumSessionEntries aggregates the written entries of session and of its continuations after a reset, which are
// named "session#n". Only EndedAt, State and MessageCount are set.
func (s *Store) SumSessionEntries(workspace, session string) (NoteEntry, error) {
	return queryOrZero[NoteEntry](s, `SELECT max(ended) AS ended, state, sum(messages) AS messages FROM note_entries
		WHERE workspace = ? AND conversation >= ? AND conversation < ? AND NOT unwritten`, workspace, session, session+"$")
}

// ListNoteDays returns the conversation count of each day that has note content.
func (s *Store) ListNoteDays(workspace string) ([]memoryapi.NoteDay, error) {
	return queryRows[memoryapi.NoteDay](s, `SELECT day, count(DISTINCT conversation) AS conversations FROM note_entries
		WHERE workspace = ? AND digest <> '{}' GROUP BY day`, workspace)
}

// FilterSeenMessages returns the message IDs among ids that a note entry already covers.
func (s *Store) FilterSeenMessages(workspace string, ids []int64) ([]int64, error) {
	return queryRows[int64](s, "SELECT id FROM seen_messages WHERE workspace = ? AND id IN (SELECT value FROM json_each(?))", workspace, encodeJSONArray(ids))
}

// MarkMessagesSeen records that a note entry covers the messages with the given ids.
func (s *Store) MarkMessagesSeen(workspace string, ids []int64) error {
	return s.execSQL("INSERT OR IGNORE INTO seen_messages SELECT ?, value FROM json_each(?)", workspace, encodeJSONArray(ids))
}
