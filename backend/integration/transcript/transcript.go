// Package transcript reads user and assistant messages from the conversation stores of OpenClaw,
// Claude Code and Codex. It never writes to those stores.
package transcript

import (
	"context"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

// MaxRecordBytes is the size limit of one record, after decompression.
const MaxRecordBytes = 64 << 20

// Source is a store of conversations. It is not safe for concurrent use.
type Source interface {
	// Scan lists the transcripts without reading them. On error it still returns those that it found.
	Scan() ([]Transcript, error)
	// Read yields the messages of entry after cursor, and stops at the first error from yield.
	// A rewritten transcript is read from its start, so callers must deduplicate by Message.ID.
	Read(ctx context.Context, entry Transcript, cursor Cursor, yield func(Message) error) (ReadResult, error)
	Close() error
}

// State is the lifecycle state of a transcript.
type State string

// The values of State.
const (
	StateActive  State = "active"
	StateDeleted State = "deleted"
	StateReset   State = "reset"
)

// Transcript describes one JSONL file, or one session in a database.
type Transcript struct {
	// Key is the transcript's location. It is unique on this machine.
	Key string
	// Name does not change when the transcript is archived or compressed.
	Name  string
	State State
	// Size is in bytes, or in events for a session in a database.
	Size int64
	// Modified is in Unix nanoseconds. For an archive, it is the time of archiving.
	Modified int64
}

// Role identifies the author of a message.
type Role string

// The values of Role.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
)

// Message is one user or assistant message, without the context that the tool injected into it.
type Message struct {
	// ID is equal in all copies of the message, and differs between messages.
	ID   int64
	Role Role
	Text string
	// Cursor resumes reading after this message. It contains the message's conversation and time.
	Cursor
}

// Cursor is a position in a transcript, with the parser state at that position. The zero value is
// the start. It is stored as JSON, so its keys and those of its parts must not change.
type Cursor struct {
	Conversation string `json:"conversation,omitempty"`
	// Project is the working directory at the start of the conversation.
	Project string `json:"project,omitempty"`
	// At is the timestamp of the latest record.
	At instant.Time `json:"at,omitempty"`
	// LastUserMessageAt is the timestamp of the last message that a person wrote.
	LastUserMessageAt instant.Time `json:"user_at,omitempty"`
	Position          position     `json:"place"`
	Turn              turnState    `json:"turn"`
	// PasswordAsked is set by the caller if the next message may answer a question about a password.
	PasswordAsked bool `json:"password_asked,omitempty"`
}

// position is the range of the last record read: byte offsets in a file, or sequence numbers in a database.
type position struct {
	Start int64 `json:"start,omitempty"`
	End   int64 `json:"end,omitempty"`
	Line  int   `json:"line,omitempty"`
	// Checksum covers the start of the record. A mismatch means that the transcript was rewritten.
	Checksum uint32 `json:"check,omitempty"`
}

// turnState is the state that earlier records contribute to the parsing of later ones.
type turnState struct {
	// SessionID is the tool's own ID for the session.
	SessionID  string `json:"session,omitempty"`
	ResetCount int    `json:"resets,omitempty"`
	// MessageCount is the number of messages so far.
	MessageCount  int          `json:"said,omitempty"`
	LastMessageAt instant.Time `json:"said_at,omitempty"`
	// IsAutomatedSession means that no person takes part, so the whole transcript is skipped.
	IsAutomatedSession bool `json:"foreign,omitempty"`
	// SkipsReplies means that a program wrote the last prompt, so the replies to it are skipped.
	SkipsReplies bool `json:"muted,omitempty"`
	// FollowsSystolePrompt means that the last system prompt was Systole's, so the next user prompt is too.
	FollowsSystolePrompt bool `json:"ours,omitempty"`
	// IsHumanPrompt means that a person is known to have written the last prompt.
	IsHumanPrompt bool `json:"personal,omitempty"`
	// MarksHeartbeats means that the tool labels heartbeat prompts, so every other prompt is a person's.
	MarksHeartbeats bool `json:"marks_heartbeats,omitempty"`
	codexTurnState
}

// ReadResult is the outcome of Source.Read.
type ReadResult struct {
	Cursor Cursor
	// Resets lists the conversations that a reset record in the transcript ended.
	Resets []string
	// CorruptCount is the number of unreadable records. Errors describes at most maxReportedErrors of them.
	CorruptCount int
	Errors       []*apperror.Error
}
