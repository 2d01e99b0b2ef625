package grantapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

// State is the user's decision on a grant request.
type State string

// Grant states. A revoked grant is not requested again.
const (
	StatePending  State = "pending"
	StateApproved State = "approved"
	StateRevoked  State = "revoked"
)

// Mode specifies how an approved command or URL may be used.
type Mode string

// Grant modes. A check is read-only and may be repeated on any beat. An action
// runs only at the autonomous level, when its item is due.
const (
	ModeCheck  Mode = "check"
	ModeAction Mode = "action"
)

// Grant kinds that do not refer to evidence. Their mode is always ModeAction.
const (
	// KindAutonomy allows a built-in action. Target is TargetCleanUpMemory or TargetCompactContext.
	KindAutonomy heartbeat.RefKind = "autonomy"
	// KindTask allows one task to run its command when it is due. Target identifies the task and the command.
	KindTask heartbeat.RefKind = "task"
)

// Targets of a KindAutonomy grant.
const (
	TargetCleanUpMemory  = "tidy_memory"
	TargetCompactContext = "compact_context"
)

// Grant is a permission for one exact command, URL, MCP tool or path outside the workspace, or for a built-in
// action.
type Grant struct {
	ID      int64             `json:"id" gorm:"column:id"`
	AgentID string            `json:"agent" gorm:"column:agent_id"`
	Kind    heartbeat.RefKind `json:"kind" gorm:"column:kind"`
	// The command, URL, tool, path or action that the grant covers.
	Target string `json:"target" gorm:"column:target"`
	// A revoked grant is not requested again.
	State State `json:"state" gorm:"column:state"`
	// `check` is read-only and may run on any beat; `action` runs only at the autonomous level, when its item is due.
	// Before approval this is the requested mode. `approve` keeps it; `approve_check` and `approve_action` override it
	// for a command or URL.
	Mode Mode `json:"mode" gorm:"column:mode"`
	// The title of the checklist item or task that first requested the grant. For the kind `autonomy`: what the grant
	// allows, in the agent's language.
	ItemTitle   string       `json:"item" gorm:"column:item"`
	RequestedAt instant.Time `json:"requested_at" ts_type:"string" gorm:"column:requested_at"`
	DecidedAt   instant.Time `json:"decided_at" ts_type:"string | null" gorm:"column:decided_at"`
	// ItemID is the checklist item that requested the grant. An action grant applies only to that item.
	ItemID string `json:"-" gorm:"column:item_id"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Grant) TableName() string { return "grants" }

// AuditEntry records one unattended operation.
type AuditEntry struct {
	ID        int64        `json:"id" gorm:"column:id"`
	AgentID   string       `json:"agent" gorm:"column:agent_id"`
	Timestamp instant.Time `json:"timestamp" ts_type:"string" gorm:"column:timestamp"`
	// The kind of the grant that allowed it, or `file`.
	Kind string `json:"kind" gorm:"column:kind"`
	// The target of that grant, or the file path.
	Target string `json:"target" gorm:"column:target"`
	Mode   Mode   `json:"mode" gorm:"column:mode"`
	// `unknown` until the operation has finished, and after a crash.
	Outcome string `json:"outcome" gorm:"column:outcome"`
	// True for a file change, memory cleanup or compaction that is still in effect.
	Undoable bool `json:"undoable" gorm:"column:undoable;->"`
	Undone   bool `json:"undone" gorm:"column:undone"`

	// ChangeID, ArchivedDays and CompactionID identify what an undo reverts: a file change, the days whose notes were
	// archived, and a compaction.
	ChangeID     int64    `json:"-" gorm:"column:change_id"`
	ArchivedDays []string `json:"-" gorm:"column:archived;serializer:json"`
	CompactionID int64    `json:"-" gorm:"column:compaction_id"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (AuditEntry) TableName() string { return "audit_entries" }

// OutcomeUnknown is the outcome of an audit entry whose operation is still running or was interrupted by a crash.
const OutcomeUnknown = "unknown"
