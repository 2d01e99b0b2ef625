package agentapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
)

// ConfigRequest changes the settings of an agent.
type ConfigRequest struct {
	Agent string `json:"agent"`
	// A preset to apply before Config: `developer`, `production` or `autonomous`.
	Preset string `json:"preset,omitempty"`
	// The settings to change, by key. A nested key may be written with dots.
	Config heartbeat.Patch `json:"config,omitempty"`
	// The default time zone and language of a new agent.
	Locale locale.Locale `json:"locale"`
}

// InitResult describes an initialized agent.
type InitResult struct {
	Agent string `json:"agent"`
	// Whether this request created the agent.
	Created bool `json:"created"`
	// The path of HEARTBEAT.md.
	ChecklistPath string `json:"checklist"`
	// Whether this request created HEARTBEAT.md from the template.
	WroteTemplate bool             `json:"template"`
	Config        heartbeat.Config `json:"config"`
}

// TickRequest runs one beat.
type TickRequest struct {
	Agent string `json:"agent"`
	// Whether to apply every gate, as a scheduled beat does. The agent need not be started.
	Scheduled bool `json:"scheduled,omitempty"`
	// Whether to ignore cached verdicts.
	BypassesCache bool `json:"fresh,omitempty"`
}

// HistoryRequest selects a page of an agent's beat results.
type HistoryRequest struct {
	Agent string `json:"agent"`
	heartbeat.HistoryQuery
}

// Status summarizes the state of an agent.
type Status struct {
	Agent     string          `json:"agent"`
	Workspace string          `json:"workspace"`
	Timezone  string          `json:"timezone"`
	Language  locale.Language `json:"language"`
	// The value of the `enabled` setting.
	Enabled bool `json:"enabled"`
	// Whether the agent is started.
	Running bool `json:"running"`
	// Whether a beat is in progress.
	IsBeatRunning bool `json:"beating"`
	// The current interval, including any adaptive adjustment.
	IntervalMinutes int `json:"interval_minutes"`
	// Why the adaptive interval has its current value.
	IntervalReason string `json:"interval_reason,omitempty"`
	// When the next beat is scheduled, or null.
	NextBeat instant.Time `json:"next_beat" ts_type:"string | null"`
	// When the last beat ran, or null.
	LastBeat instant.Time `json:"last_beat" ts_type:"string | null"`
	// The end of the current quiet hours or pause, or null.
	QuietUntil instant.Time `json:"quiet_until" ts_type:"string | null"`
	// The end of the current pause, or null.
	PausedUntil instant.Time `json:"paused_until" ts_type:"string | null"`
	// The process ID of the engine, or null unless an engine with timers is running.
	EnginePID *int `json:"engine_pid"`
	// The number of open alerts.
	OpenAlerts int `json:"open_alerts"`
	// The checks of the last full beat.
	Checks []heartbeat.Check `json:"checks"`
	// Today's model usage and beat count.
	Today  heartbeat.DayUsage `json:"today"`
	Budget int                `json:"daily_token_budget"`
	// Where the model's API key is stored: `keyring`, `file`, `env`, or "" if there is no key.
	KeyBackend string `json:"key"`
	// The same as `key`, for the fallback model's own key.
	FallbackKeyBackend string `json:"fallback_key"`
	// Whether the fallback model replaces a failing primary model.
	UsesFallbackModel bool `json:"uses_fallback_model"`
}

// Preview shows the effect of settings without saving them.
type Preview struct {
	// The invalid settings.
	Problems []apperror.FieldError `json:"problems"`
	// The next beats under these settings.
	Beats []PlannedBeat `json:"beats"`
}

// PlannedBeat is a future beat.
type PlannedBeat struct {
	At instant.Time `json:"at" ts_type:"string"`
	// Whether the beat is in quiet hours.
	Quiet bool `json:"quiet"`
}

// Pause is a manually started period of quiet hours that applies to every agent.
type Pause struct {
	// The end of the pause, or null if there is none.
	Until instant.Time `json:"paused_until" ts_type:"string | null"`
}

// PauseRequest starts a pause, replacing any current one.
type PauseRequest struct {
	// The duration, at most 30 days. 0 means 60.
	Minutes int `json:"minutes,omitempty"`
}
