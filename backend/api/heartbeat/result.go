package heartbeat

import "systole/backend/base/instant"

// Trigger is the cause of a beat.
type Trigger string

// Beat triggers.
const (
	TriggerTimer   Trigger = "scheduled"
	TriggerCatchUp Trigger = "catch_up"
	TriggerManual  Trigger = "manual"
	TriggerEvent   Trigger = "event"
	// TriggerTimed runs the checklist items that are scheduled for the current clock time.
	TriggerTimed Trigger = "timed"
	// TriggerDue sends due reminders and held alerts without waiting for a running beat.
	TriggerDue Trigger = "due"
)

// Outcome is the completion status of a beat.
type Outcome string

// Beat outcomes.
const (
	OutcomeCompleted Outcome = "completed"
	OutcomeSkipped   Outcome = "skipped"
	OutcomeFailed    Outcome = "failed"
)

// Reason explains why a beat did or did not notify, or why an alert was suppressed.
type Reason string

// Gates, in evaluation order.
const (
	ReasonDisabled        Reason = "disabled"
	ReasonQuietHours      Reason = "quiet_hours"
	ReasonBusy            Reason = "busy"
	ReasonEmptyChecklist  Reason = "empty_checklist"
	ReasonUnchanged       Reason = "unchanged"
	ReasonBudget          Reason = "budget"
	ReasonNothingToReport Reason = "nothing_to_report"
	ReasonDuplicate       Reason = "duplicate"
)

// Beat reasons that are not gates.
const (
	ReasonNews           Reason = "news"
	ReasonNoModel        Reason = "no_model"
	ReasonNotDue         Reason = "not_due"
	ReasonModelError     Reason = "model_error"
	ReasonBackoff        Reason = "backoff"
	ReasonChecklistError Reason = "checklist_error"
	ReasonInterrupted    Reason = "interrupted"
)

// Suppression reasons that are not gates.
const (
	ReasonCap          Reason = "cap"
	ReasonAcknowledged Reason = "acknowledged"
	ReasonSnoozed      Reason = "snoozed"
	ReasonFlapping     Reason = "flapping"
	ReasonFlood        Reason = "flood"
	ReasonQueued       Reason = "queued"
)

// Result is the record of one beat.
type Result struct {
	ID      int64  `json:"id"`
	AgentID string `json:"agent"`
	// When the beat started.
	Timestamp instant.Time `json:"timestamp" ts_type:"string"`
	// The cause of the beat. `timed` runs the items scheduled for a clock time; `due` sends reminders and held alerts.
	Trigger Trigger `json:"trigger"`
	// `alert` if Alerts is not empty, otherwise `ok`.
	Status  string  `json:"status"`
	Outcome Outcome `json:"outcome"`
	// Why the beat did or did not notify.
	Reason Reason `json:"reason"`
	// The gates that blocked the beat or a part of it.
	Gates []Reason `json:"gates"`
	// The outcome of each gate that the beat reached, in evaluation order. Derived from the other fields and not
	// stored.
	GateResults []GateResult `json:"gate_results,omitempty"`
	// The number of checklist items that were checked.
	CheckedItems int `json:"checked_items"`
	// The alerts that the beat sent.
	Alerts []Alert `json:"alerts"`
	// The alerts that the beat did not send, each with its reason.
	Suppressed []Suppressed `json:"suppressed"`
	Checks     []Check      `json:"checks"`
	// The raw model replies.
	Replies []string `json:"replies"`
	Usage   Usage    `json:"usage"`
	// The duration of the beat in milliseconds.
	DurationMS int64 `json:"duration_ms"`
}

// Suppressed is an alert that a beat did not send.
type Suppressed struct {
	Alert
	// Why the alert was not sent.
	Reason Reason `json:"reason"`
}

// Usage counts model requests and tokens.
type Usage struct {
	Requests     int `json:"requests" gorm:"column:requests"`
	InputTokens  int `json:"input_tokens" gorm:"column:input_tokens"`
	OutputTokens int `json:"output_tokens" gorm:"column:output_tokens"`
	// The part of InputTokens that the provider read from its prompt cache.
	CachedTokens int `json:"cached_tokens" gorm:"column:cached_tokens"`
	// The part of OutputTokens that the model used for reasoning.
	ReasoningTokens int `json:"reasoning_tokens" gorm:"column:reasoning_tokens"`
	// Whether the counts include an estimate for a request whose usage the server did not report.
	Estimated bool `json:"estimated" gorm:"column:estimated"`
}

// CountTokens returns the sum of the input and output tokens.
func (u Usage) CountTokens() int { return u.InputTokens + u.OutputTokens }

// Add returns the sum of u and other.
func (u Usage) Add(other Usage) Usage {
	return Usage{
		Requests:        u.Requests + other.Requests,
		InputTokens:     u.InputTokens + other.InputTokens,
		OutputTokens:    u.OutputTokens + other.OutputTokens,
		CachedTokens:    u.CachedTokens + other.CachedTokens,
		ReasoningTokens: u.ReasoningTokens + other.ReasoningTokens,
		Estimated:       u.Estimated || other.Estimated,
	}
}

// DayUsage is the model usage and the beat count of one day.
type DayUsage struct {
	// The date in the agent's time zone, as YYYY-MM-DD.
	Day string `json:"day" gorm:"column:day"`
	Usage
	// The number of beats.
	Beats int `json:"beats" gorm:"column:beats"`
	// The number of beats that made no model request.
	ZeroTokenBeats int `json:"free_beats" gorm:"column:free_beats"`
}

// HistoryQuery selects a page of beat results, newest first.
type HistoryQuery struct {
	// The page size. 0 means 20.
	Limit int `json:"limit,omitempty"`
	// The ID of the last result of the previous page.
	Before int64 `json:"before,omitempty"`
	// Selects only the beats that sent alerts (`alerts`), failed (`failed`) or called the model (`model`).
	Filter string `json:"filter,omitempty"`
	// Text to find in alerts, model replies and error messages.
	Search string `json:"search,omitempty"`
}
