package memoryapi

import (
	"encoding/json"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

// ConversationSource is a directory in which another application stores conversations.
type ConversationSource struct {
	// 0 for a source that was detected but not added.
	ID      int64  `json:"id" gorm:"column:id"`
	AgentID string `json:"agent" gorm:"column:agent_id"`
	// The application: `openclaw`, `claude-code` or `codex`.
	Kind string `json:"kind" gorm:"column:kind"`
	Path string `json:"path" gorm:"column:path"`
	// Limits the source to conversations in these project directories. An empty list means all.
	Projects []string `json:"projects" gorm:"column:projects;serializer:json"`
	// The context size of its conversations, in tokens. If absent, the size is detected from each transcript.
	ContextTokens int          `json:"context_tokens,omitempty" gorm:"column:context_tokens"`
	AddedAt       instant.Time `json:"added_at" ts_type:"string | null" gorm:"column:added_at"`
	// The number of transcripts. Omitted until the source is added.
	ConversationCount int `json:"conversations" gorm:"-"`
	// The projects that can be identified without reading a conversation.
	AvailableProjects []string `json:"choices" gorm:"-"`
	// Why the source cannot be read.
	Problem string `json:"problem,omitempty" gorm:"-"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (ConversationSource) TableName() string { return "conversation_sources" }

// MarshalJSON omits ConversationCount for a source that has not been added. Such a source has not been opened, so
// its count is unknown, not 0.
func (s ConversationSource) MarshalJSON() ([]byte, error) {
	type plainSource ConversationSource // Has no MarshalJSON method, which would recurse.
	encoded := struct {
		plainSource
		Conversations *int `json:"conversations,omitempty"`
	}{plainSource: plainSource(s)}
	if s.ID != 0 {
		encoded.Conversations = &s.ConversationCount
	}
	return json.Marshal(encoded)
}

// SourceList lists an agent's conversation sources.
type SourceList struct {
	// The sources that are synced.
	Added []ConversationSource `json:"added"`
	// The sources that were detected on this machine but not added.
	Found []ConversationSource `json:"found"`
	// States where the text of an added source is sent.
	Disclosure string `json:"disclosure"`
}

// SourceRequest adds a conversation source, or replaces the projects and context size of an existing one.
type SourceRequest struct {
	Agent string `json:"agent"`
	Kind  string `json:"kind"`
	Path  string `json:"path"`
	// Limits the source to conversations in these project directories. An empty list means all.
	Projects []string `json:"projects,omitempty"`
	// Overrides the context size that is detected from each transcript: 1,000 to 100,000,000 tokens, or 0 for no override.
	ContextTokens int `json:"context_tokens,omitempty"`
}

// AddedSource is the reply to adding a source.
type AddedSource struct {
	Source ConversationSource `json:"source"`
	// States where the text of the source is sent.
	Disclosure string `json:"disclosure"`
}

// Settings is the content of memory/heartbeat-memory-config.json, with the same keys.
type Settings struct {
	Enabled bool `json:"enabled"`
	// Earlier conversations are ignored. Null until the first sync detects a start date.
	ProcessSessionsAfter instant.Time `json:"processSessionsAfter" ts_type:"string | null"`
	// The maximum number of conversations in one sync.
	MaxSessionsPerRun int `json:"maxSessionsPerRun"`
	// The number of conversations that are summarized between writes of the notes.
	BatchSize int `json:"batchSize"`
	// The timeout of a memory model request.
	TimeoutSeconds int `json:"timeoutSeconds"`
	// The number of retries after a failed model request.
	MaxRetries int `json:"maxRetries"`
	// Whether to read the archives of deleted and reset conversations too.
	ScanFileSystem bool `json:"scanFileSystem"`
	// The maximum age of those archives. 0 means no limit.
	ScanFileSystemDays int            `json:"scanFileSystemDays"`
	RefineSchedule     RefineSchedule `json:"refineSchedule"`
	// Selects the remote channels that are notified when a run finishes.
	NotifyTarget string `json:"notifyTarget"`
}

// RefineSchedule specifies when the daily notes are refined into MEMORY.md.
type RefineSchedule struct {
	// `weekly` or `interval`.
	Type string `json:"type"`
	// For `weekly`: the day, such as `sunday`.
	DayOfWeek string `json:"dayOfWeek"`
	// For `weekly`: the time as HH:MM.
	Time string `json:"time"`
	// For `interval`: the number of days between refinements.
	Days int `json:"days"`
}

// SettingsRequest changes memory settings. Validation errors are returned in the error's `fields`.
type SettingsRequest struct {
	Agent string `json:"agent"`
	// The settings to change. A nested key is written with a dot, as in `refineSchedule.time`.
	Settings heartbeat.Patch `json:"settings"`
}

// Status summarizes the state of an agent's memory.
type Status struct {
	Settings Settings `json:"settings"`
	// An invalid value in the configuration or state file. Nothing runs until it is fixed.
	Problem string `json:"problem,omitempty"`
	// The number of added conversation sources.
	Sources int `json:"sources"`
	// Whether a model is configured. Without one, notes consist of excerpts.
	HasModel bool `json:"model"`
	// The number of conversations that have changed since they were last synced.
	Pending int `json:"pending"`
	// The number of daily notes.
	Notes      int          `json:"notes"`
	LastRefine instant.Time `json:"last_refine" ts_type:"string | null"`
	NextRefine instant.Time `json:"next_refine" ts_type:"string | null"`
	Progress   Progress     `json:"progress"`
	// The latest sync that found new content. Its `at` is null if there was none.
	LastSync SyncReport `json:"last_sync"`
}

// Progress describes the memory run in progress.
type Progress struct {
	// `sync`, `refine`, or "" if nothing is running.
	Phase string `json:"phase"`
	// The number of completed steps, out of Total.
	Done  int `json:"done"`
	Total int `json:"total"`
	// The tokens used so far.
	Tokens int `json:"tokens"`
}

// Estimate is the estimated cost of syncing all unsynced conversations.
type Estimate struct {
	Conversations int `json:"conversations"`
	Messages      int `json:"messages"`
	Requests      int `json:"requests"`
	Tokens        int `json:"tokens"`
	// The number of syncs required at `maxSessionsPerRun` conversations each.
	Runs int `json:"runs"`
	// The number of days required under the daily token budget.
	Days int `json:"days"`
}

// SyncRequest starts a sync.
type SyncRequest struct {
	Agent string `json:"agent"`
	// Whether to reply immediately instead of waiting for the sync to finish.
	Background bool `json:"background,omitempty"`
}

// SyncReport is the result of one sync.
type SyncReport struct {
	At            instant.Time `json:"at" ts_type:"string | null"`
	Conversations int          `json:"conversations"`
	Messages      int          `json:"messages"`
	// The dates of the notes that were written, as YYYY-MM-DD.
	Days []string `json:"days"`
	// Whether the notes contain excerpts instead of summaries because no model is configured.
	UsesExcerpts bool `json:"excerpts"`
	// The number of new offers.
	Offers int `json:"offers"`
	// The number of conversations that are still unsynced.
	Remaining int `json:"remaining"`
	// Why the sync stopped early: `limit`, `budget`, `cancelled`, `model_error` or `disabled`. Empty if it completed.
	StopReason string `json:"stopped"`
	// The number of records and files that could not be read.
	UnreadableCount int `json:"damaged"`
	// Descriptions of the unreadable records and files.
	Problems []string        `json:"problems"`
	Usage    heartbeat.Usage `json:"usage"`
	// A localized summary of the report.
	Summary string `json:"summary"`
}

// RefineReport is the result of one refinement of MEMORY.md.
type RefineReport struct {
	// The number of daily notes that were read.
	Notes int `json:"notes"`
	// The change to MEMORY.md. Its `id` is 0 if the file is unchanged.
	Change  FileChange      `json:"change"`
	Usage   heartbeat.Usage `json:"usage"`
	Summary string          `json:"summary"`
}

// NoteDay is a day that has a daily note.
type NoteDay struct {
	// The date as YYYY-MM-DD.
	Day           string `json:"day" gorm:"column:day"`
	Conversations int    `json:"conversations" gorm:"column:conversations"`
}

// NoteRequest identifies a daily note or MEMORY.md.
type NoteRequest struct {
	Agent string `json:"agent"`
	// The date as YYYY-MM-DD, or "" for MEMORY.md.
	Day string `json:"day"`
}

// Note is a daily note or MEMORY.md.
type Note struct {
	Day  string `json:"day"`
	Path string `json:"path"`
	// The Markdown source, or "" if the file does not exist.
	Text string `json:"text"`
	// The rendered text. It has no active content, loads no resources, and links only to other notes, as
	// href="#note-YYYY-MM-DD".
	HTML string `json:"html"`
}

// ChangesRequest selects the last Limit file changes (0 means 20), newest first. It covers MEMORY.md, or every
// file if All is set.
type ChangesRequest = heartbeat.ListRequest

// FileChange is one write to a workspace file.
type FileChange struct {
	ID        int64        `json:"id"`
	Timestamp instant.Time `json:"timestamp" ts_type:"string"`
	Path      string       `json:"path"`
	// `sync`, `refine`, `settings`, `undo`, `tidy`, `proposal` or `chat`.
	Reason string               `json:"reason"`
	Undone bool                 `json:"undone"`
	Diff   []heartbeat.DiffLine `json:"diff"`
}

// SearchRequest searches MEMORY.md and the daily notes.
type SearchRequest struct {
	Agent string `json:"agent"`
	// The query. A line matches if it contains every word.
	Text string `json:"text"`
	// The maximum number of hits. 0 means 50.
	Limit int `json:"limit,omitempty"`
}

// SearchHit is a matching line of a note.
type SearchHit struct {
	// The date of the note, or "" for MEMORY.md.
	Day  string `json:"day"`
	Path string `json:"path"`
	Line int    `json:"line"`
	// The heading above the line.
	Heading string `json:"heading"`
	// The line as plain text.
	Text string `json:"text"`
}

// Offer is a reminder or commitment that was detected in a conversation and can be accepted as a task.
type Offer struct {
	ID      int64  `json:"id"`
	AgentID string `json:"agent"`
	Title   string `json:"title"`
	// The user's sentence.
	Quote string `json:"quote"`
	// When the user wrote the sentence. Relative times are resolved against it.
	QuotedAt instant.Time `json:"said_at" ts_type:"string"`
	Due      instant.Time `json:"due" ts_type:"string"`
	// The schedule in natural language.
	ScheduleDescription string `json:"schedule_words"`
	// `open`, `accepted` or `dismissed`.
	State string `json:"state"`
	// The ID of the task that was created when the offer was accepted.
	TaskID int64 `json:"task_id,omitempty"`
}
