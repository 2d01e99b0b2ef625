package chatapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

// SendRequest adds a user message to the live conversation, starting one if none is live.
type SendRequest struct {
	Agent string `json:"agent"`
	Text  string `json:"text"`
	// The ID of the alert that the message replies to.
	AlertID int64 `json:"alert_id,omitempty"`
	// Whether to start a new conversation even if one is live.
	New bool `json:"new,omitempty"`
	// A short correlation ID that is repeated in the streamed chunks of the reply.
	Ref string `json:"ref,omitempty"`
}

// Role identifies the author of a message.
type Role string

// Message roles. RoleEvent is a message from Systole itself, such as the exit of a background command.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleEvent     Role = "event"
)

// ReplyState is the completion status of a reply.
type ReplyState string

// Reply states. A cancelled or failed reply keeps the text that had been received.
const (
	ReplyDone      ReplyState = "done"
	ReplyCancelled ReplyState = "cancelled"
	ReplyFailed    ReplyState = "failed"
)

// Message is one message of a conversation.
type Message struct {
	ID             int64  `json:"id" gorm:"column:id"`
	AgentID        string `json:"agent" gorm:"column:agent_id"`
	ConversationID int64  `json:"conversation" gorm:"column:conversation_id"`
	// `event` is a message from Systole itself, such as the exit of a background command.
	Role Role `json:"role" gorm:"column:role"`
	// Plain text, never markup.
	Text      string       `json:"text" gorm:"column:text"`
	Timestamp instant.Time `json:"timestamp" ts_type:"string" gorm:"column:timestamp"`
	// A cancelled or failed reply keeps the text that had been received.
	State ReplyState `json:"state" gorm:"column:state"`
	// The error message of a failed reply.
	Problem string `json:"problem,omitempty" gorm:"column:problem"`
	// The ID of the alert that a user message replies to.
	AlertID int64 `json:"alert_id,omitempty" gorm:"column:alert_id"`
	// The title and content of that alert.
	Quote string `json:"quote,omitempty" gorm:"column:quote"`
	// The actions that were executed for a reply, regardless of what its text claims.
	Actions []Action `json:"deeds" gorm:"column:deeds;serializer:json"`
	// Whether the model receives a summary instead of this message.
	Compacted bool `json:"compacted" gorm:"-"`

	// IncludeInMemory is true if memory sync reads this message.
	IncludeInMemory bool `json:"-" gorm:"column:memorable"`
	Tokens          int  `json:"-" gorm:"column:tokens"`
	// ProviderData is opaque data that the model provider requires when this reply is sent back as history.
	ProviderData string `json:"-" gorm:"column:provider_data"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Message) TableName() string { return "chat_messages" }

// ActionKind is the type of an Action.
type ActionKind string

// Action kinds, each with the meaning of Action.ID.
const (
	ActionReminder ActionKind = "reminder" // the task that was added
	ActionDone     ActionKind = "done"     // the task that was completed
	ActionAlert    ActionKind = "alert"    // the alert that was updated
	ActionRead     ActionKind = "read"     // none: a file was read, or memory searched
	ActionSync     ActionKind = "sync"     // none
	ActionEdit     ActionKind = "edit"     // the ChecklistEdit that awaits approval
	ActionCommand  ActionKind = "command"  // none: a command was started
	ActionGrant    ActionKind = "grant"    // the grant that a command requires
)

// Action is an operation that was executed during a reply.
type Action struct {
	Kind ActionKind `json:"kind"`
	// The ID of the task (`reminder`, `done`), alert (`alert`), checklist edit (`edit`) or grant (`grant`). Omitted
	// for other kinds.
	ID int64 `json:"id,omitempty"`
	// A description in the agent's language.
	Text string `json:"text"`
}

// Conversation is a conversation in Systole's built-in chat.
type Conversation struct {
	ID        int64        `json:"id" gorm:"column:id"`
	AgentID   string       `json:"agent" gorm:"column:agent_id"`
	Title     string       `json:"title" gorm:"column:title"`
	StartedAt instant.Time `json:"started_at" ts_type:"string | null" gorm:"column:started_at"`
	// The time of the user's last message.
	LastUserMessageAt instant.Time `json:"user_at" ts_type:"string | null" gorm:"column:user_at"`
	// Whether new messages are added to this conversation. Only the newest conversation can be live.
	Live bool `json:"live" gorm:"-"`
	// `chat_idle_minutes` after LastUserMessageAt.
	ExpiresAt instant.Time `json:"expires_at" ts_type:"string | null" gorm:"-"`
	// The estimated size of the next model request.
	Tokens int `json:"tokens" gorm:"-"`
	// The size of the model's context window.
	ContextTokens int `json:"context_tokens" gorm:"-"`
	// Whether Tokens is close enough to ContextTokens that compaction is recommended.
	NearLimit bool `json:"near_limit" gorm:"-"`

	// PreambleTokens is the token count of the instructions and tool definitions in the last request.
	PreambleTokens int `json:"-" gorm:"column:preamble"`
	// HasUntrustedInput is true if the conversation contains text from a file, an alert or a command.
	HasUntrustedInput bool `json:"-" gorm:"column:exposed"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Conversation) TableName() string { return "conversations" }

// Chat is a conversation with its messages.
type Chat struct {
	// Its `id` is 0 if no conversation is live; the next message then starts one.
	Conversation Conversation `json:"conversation"`
	// Oldest first, including compacted messages.
	Messages []Message `json:"messages"`
	// The checklist edits proposed in this conversation, and any other pending edit.
	Edits []ChecklistEdit `json:"edits"`
	// The active compaction. Its `id` is 0 if there is none.
	Compaction Compaction `json:"compaction"`
	// Whether a reply is being generated.
	IsReplying bool `json:"answering"`
	// The text of that reply so far.
	Draft string `json:"draft"`
}

// ChecklistEdit is a change to HEARTBEAT.md that the model proposed.
type ChecklistEdit struct {
	ID             int64        `json:"id" gorm:"column:id"`
	AgentID        string       `json:"agent" gorm:"column:agent_id"`
	ConversationID int64        `json:"conversation" gorm:"column:conversation_id"`
	Timestamp      instant.Time `json:"timestamp" ts_type:"string" gorm:"column:timestamp"`
	// `pending`, `applied` or `rejected`.
	State string               `json:"state" gorm:"column:state"`
	Diff  []heartbeat.DiffLine `json:"diff" gorm:"column:diff;serializer:json"`
	// The ID of the file change that applied the edit, which can be undone like a memory change.
	ChangeID int64 `json:"change_id,omitempty" gorm:"column:change_id"`

	// Text replaces the file at Path if the file's version still equals Version.
	Path    string `json:"-" gorm:"column:path"`
	Version string `json:"-" gorm:"column:version"`
	Text    string `json:"-" gorm:"column:text"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (ChecklistEdit) TableName() string { return "checklist_edits" }

// Compaction replaces the older messages of a conversation with a summary in model requests. The messages remain
// stored.
type Compaction struct {
	ID             int64        `json:"id" gorm:"column:id"`
	AgentID        string       `json:"agent" gorm:"column:agent_id"`
	ConversationID int64        `json:"conversation" gorm:"column:conversation_id"`
	Timestamp      instant.Time `json:"timestamp" ts_type:"string | null" gorm:"column:timestamp"`
	// The ID of the last message that Summary covers.
	LastMessageID int64  `json:"through" gorm:"column:through"`
	Summary       string `json:"summary" gorm:"column:summary"`
	// The estimated request size before the compaction.
	TokensBefore int `json:"tokens_before" gorm:"column:tokens_before"`
	// The estimated request size after the compaction.
	TokensAfter int  `json:"tokens_after" gorm:"column:tokens_after"`
	Undone      bool `json:"undone" gorm:"column:undone"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Compaction) TableName() string { return "compactions" }
