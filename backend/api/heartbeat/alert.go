package heartbeat

import (
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
)

// Urgency is the priority of an alert.
type Urgency string

// Urgencies, in ascending order.
const (
	UrgencyLow    Urgency = "low"
	UrgencyMedium Urgency = "medium"
	UrgencyHigh   Urgency = "high"
)

// GetRank returns 1 for low to 3 for high, and 0 for an unknown urgency.
func (u Urgency) GetRank() int {
	switch u {
	case UrgencyLow:
		return 1
	case UrgencyMedium:
		return 2
	case UrgencyHigh:
		return 3
	}
	return 0
}

// ValidateOrDefault returns u, UrgencyMedium if u is empty, or an error if u is unknown.
func (u Urgency) ValidateOrDefault() (Urgency, error) {
	switch {
	case u == "":
		return UrgencyMedium, nil
	case u.GetRank() == 0:
		return u, apperror.CodeInvalid.Errorf("urgency must be low, medium or high, not %q", "紧急程度必须是 low、medium 或 high，而不是 %q", textutil.Truncate(string(u), 40))
	}
	return u, nil
}

// AlertState is the lifecycle state of an alert.
type AlertState string

// Alert states.
const (
	AlertOpen         AlertState = "open"
	AlertAcknowledged AlertState = "acknowledged"
	AlertSnoozed      AlertState = "snoozed"
	AlertResolved     AlertState = "resolved"
)

// Source identifies the component that raised an alert.
type Source string

// Alert sources.
const (
	SourceChecklist Source = "checklist"
	SourceModel     Source = "model"
	SourceBudget    Source = "budget"
	SourceQuota     Source = "quota"
	SourceGrant     Source = "grant"
	SourceReminder  Source = "task-reminder"
	SourceEvent     Source = "event"
	SourceCheckIn   Source = "checkin"
	SourceGateway   Source = "gateway"
	SourceUpdate    Source = "update"
	SourceSystem    Source = "system"
	// SourceContext recommends compacting a conversation.
	SourceContext Source = "context"
	// SourceMCP reports that an MCP server in use does not respond.
	SourceMCP Source = "mcp"
	// SourceMemory reports the outcome of a memory run.
	SourceMemory Source = "memory"
	// SourceProposal reports that a reflection created proposals to review.
	SourceProposal Source = "proposal"
	// SourceAutonomy reports suggestions and the outcomes of actions.
	SourceAutonomy Source = "autonomy"
)

// Alert is an entry in an agent's inbox.
type Alert struct {
	ID      int64  `json:"id" gorm:"column:id"`
	AgentID string `json:"agent" gorm:"column:agent_id"`
	// The deduplication key, "agent/source/subject". It does not depend on the wording of the alert.
	Key string `json:"key" gorm:"column:key"`
	// The component that raised the alert.
	Source  Source     `json:"source" gorm:"column:source"`
	Title   string     `json:"title" gorm:"column:title"`
	Content string     `json:"content" gorm:"column:content"`
	Urgency Urgency    `json:"urgency" gorm:"column:urgency"`
	State   AlertState `json:"state" gorm:"column:state"`
	// When the alert was raised.
	Timestamp instant.Time `json:"timestamp" ts_type:"string" gorm:"column:timestamp"`
	// When the alert was last sent, or null if it has not been sent.
	SentAt instant.Time `json:"sent_at" ts_type:"string | null" gorm:"column:sent_at"`
	// When the snooze ends, or null.
	SnoozedUntil instant.Time `json:"snoozed_until" ts_type:"string | null" gorm:"column:snoozed_until"`
	// When the alert was resolved, or null.
	ResolvedAt instant.Time `json:"resolved_at" ts_type:"string | null" gorm:"column:resolved_at"`
	// Why the alert is in the inbox but has not been sent. Omitted unless the alert is held.
	HoldReason Reason `json:"held,omitempty" gorm:"column:held"`
	// The ID of the task, if the alert is a reminder.
	TaskID int64 `json:"task_id,omitempty" gorm:"column:task_id"`

	// ReleaseAt is when a held alert is sent, unless a beat sends it earlier.
	ReleaseAt instant.Time `json:"-" gorm:"column:release_at"`
	// IsActive is true if the most recent check still found the cause.
	IsActive bool `json:"-" gorm:"column:active"`
	// SentUrgency is the urgency that the alert had when it was last sent.
	SentUrgency Urgency `json:"-" gorm:"column:sent_urgency"`
	// FlapCount counts recurrences shortly after a resolution.
	FlapCount int `json:"-" gorm:"column:flaps"`
	// Scope is copied from Finding.Scope.
	Scope []string `json:"-" gorm:"column:scope;serializer:json"`
	AlertFlags
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Alert) TableName() string { return "alerts" }

// AlertFlags controls how the alert policy treats an alert.
type AlertFlags struct {
	// BypassesQuietHours is true if the user requested the alert for an explicit time.
	BypassesQuietHours bool `json:"-" gorm:"column:punctual"`
	// IsOneShot marks a single occurrence, which is sent once and never repeated.
	IsOneShot bool `json:"-" gorm:"column:once"`
	// NotifiesRecovery requests a notification when the cause is cleared.
	NotifiesRecovery bool `json:"-" gorm:"column:recovers"`
}

// Finding is an observation of a check, before deduplication and quiet hours are applied.
type Finding struct {
	Source Source
	// Subject identifies the finding within Source.
	Subject string
	Title   string
	Content string
	Urgency Urgency
	// Scope lists what the finding is about. The alert is resolved when every entry is cleared.
	Scope  []string
	TaskID int64
	// IsCached is true if the finding comes from a cached verdict instead of a new evaluation.
	IsCached bool
	// UnreachableHost is the remote host, if the finding reports a network failure.
	UnreachableHost string
	AlertFlags
}

// BuildKey returns the deduplication key of the finding's alert, which does not depend on its wording.
func (f Finding) BuildKey(agentID string) string {
	return agentID + "/" + string(f.Source) + "/" + f.Subject
}

// Delivery is a queued notification of one alert on one channel.
type Delivery struct {
	ID      int64   `gorm:"column:id"`
	AgentID string  `gorm:"column:agent_id"`
	AlertID int64   `gorm:"column:alert_id"`
	Channel Channel `gorm:"column:channel"`
	// GroupKey is equal for deliveries that are sent as one notification.
	GroupKey string `gorm:"column:bundle"`
	// OmittedCount is the number of alerts over the per-beat cap, which the notification's last line reports.
	OmittedCount int          `gorm:"column:more"`
	QueuedAt     instant.Time `gorm:"column:queued_at"`
	DueAt        instant.Time `gorm:"column:due_at"`
	Attempts     int          `gorm:"column:attempts"`
	LastError    string       `gorm:"column:last_error"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Delivery) TableName() string { return "deliveries" }
