package reflectionapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

// ProposalState is the review state of a proposal.
type ProposalState string

// Proposal states. A pending proposal accepts approve, edit and reject. A stale proposal, whose file has changed
// since it was created, accepts only reject. An applied proposal accepts rollback.
const (
	ProposalPending    ProposalState = "pending"
	ProposalStale      ProposalState = "stale"
	ProposalApplied    ProposalState = "applied"
	ProposalRejected   ProposalState = "rejected"
	ProposalRolledBack ProposalState = "rolled_back"
)

// Proposal is a change to SOUL.md, AGENTS.md, USER.md or HEARTBEAT.md that requires the user's approval.
type Proposal struct {
	ID      int64  `json:"id" gorm:"column:id"`
	AgentID string `json:"agent" gorm:"column:agent_id"`
	File    string `json:"file" gorm:"column:file"`
	// `pending` accepts `approve`, `edit` and `reject`. `stale` means that the file has changed since, and accepts
	// only `reject`. `applied` accepts `rollback`.
	State ProposalState `json:"state" gorm:"column:state"`
	// The model's rationale.
	Reason string `json:"reason" gorm:"column:reason"`
	// The text to write, which the user may edit.
	Text string `json:"text" gorm:"column:text"`
	// The lines that Text replaces. If empty, Text is appended to the file.
	Replaces string `json:"replaces" gorm:"column:replaces"`
	// Whether the user has edited Text.
	Edited bool                 `json:"edited" gorm:"column:edited"`
	Diff   []heartbeat.DiffLine `json:"diff" gorm:"column:diff;serializer:json"`
	// Supporting sentences from the user's messages.
	Quotes []Quote `json:"quotes" gorm:"column:quotes;serializer:json"`
	// Supporting alert dismissals. Quotes and Dismissals are never both empty.
	Dismissals []Dismissal  `json:"dismissals" gorm:"column:dismissals;serializer:json"`
	ProposedAt instant.Time `json:"proposed_at" ts_type:"string" gorm:"column:proposed_at"`
	DecidedAt  instant.Time `json:"decided_at" ts_type:"string | null" gorm:"column:decided_at"`

	// Workspace and Version identify the file content that the proposal is based on. ChangeID identifies the file
	// change that applied it.
	Workspace string `json:"-" gorm:"column:workspace"`
	Version   string `json:"-" gorm:"column:version"`
	ChangeID  int64  `json:"-" gorm:"column:change_id"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Proposal) TableName() string { return "proposals" }

// Quote is a sentence from the user's own messages, with secrets redacted.
type Quote struct {
	Text string `json:"text"`
	// The time of the latest occurrence.
	LastSeenAt instant.Time `json:"said_at" ts_type:"string | null"`
	// The number of occurrences.
	Count int `json:"times"`
}

// Dismissal is a checklist item whose alerts the user repeatedly acknowledges or resolves.
type Dismissal struct {
	Item string `json:"item"`
	// The number of dismissals.
	Count int `json:"times"`
}

// ProposalRequest applies an action to a proposal.
type ProposalRequest struct {
	Agent string `json:"agent"`
	ID    int64  `json:"id"`
	// `approve`, `edit`, `reject` or `rollback`.
	Action string `json:"action"`
	// The new text. `edit` stores it and leaves the proposal pending; `approve` stores it before applying the
	// proposal.
	Text string `json:"text,omitempty"`
}

// Report is the result of one reflection.
type Report struct {
	// The number of conversations that were read.
	Conversations int        `json:"conversations"`
	Proposals     []Proposal `json:"proposals"`
	// The number of suggestions that were discarded as unsupported, not applicable to their file, or duplicates.
	DiscardedCount int             `json:"dropped"`
	Usage          heartbeat.Usage `json:"usage"`
	// A localized summary of the report.
	Summary string `json:"summary"`
}

// Status shows the progress towards the next reflection.
type Status struct {
	// Whether a reflection is in progress.
	Running bool `json:"running"`
	// When the last reflection ran, or null.
	LastRunAt instant.Time `json:"last" ts_type:"string | null"`
	// The number of conversations since LastRunAt, as of the latest beat that counted them.
	Conversations int `json:"conversations"`
	// The number of conversations that triggers a reflection. 0 disables the trigger.
	Threshold int `json:"after"`
	// The error of the last attempt, if it failed.
	Problem string `json:"problem,omitempty"`
}
