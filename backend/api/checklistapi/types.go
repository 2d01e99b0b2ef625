package checklistapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
)

// Checklist is the parsed form of HEARTBEAT.md.
type Checklist struct {
	// Whether the file contains no work.
	Empty bool `json:"empty"`
	// The quiet hours that the file declares, or null.
	QuietHours *string `json:"quiet_hours"`
	Items      []Item  `json:"items"`
	// The file's general rules, which are included in each model request.
	Guidance []string `json:"guidance"`
	// The parts of the file that were ignored.
	Skipped []SkippedText `json:"skipped"`
	// A problem in the file that did not prevent parsing.
	Warning string `json:"warning,omitempty"`
}

// Item is a checklist item with its schedule and latest verdict.
type Item struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// The item's source text.
	Text string `json:"text"`
	// The line number in the file.
	Line int `json:"line"`
	// `check`, `probe`, `report`, `reminder` or `chore`.
	Kind string `json:"kind"`
	// The schedule in canonical notation.
	Schedule string `json:"schedule"`
	// The schedule in natural language.
	ScheduleDescription string `json:"schedule_words"`
	// Text that appears to be a schedule but could not be parsed.
	UnparsedSchedule string `json:"doubt,omitempty"`
	// Whether the parser is unsure how to read the item.
	NeedsReview bool `json:"needs_review"`
	// What to check, in the agent's language. Empty if UnparsedSchedule is the only reason.
	ReviewNote string `json:"review_note,omitempty"`
	// The name of the parser rule that decided Kind.
	ReadBy string `json:"read_by"`
	// The commands that change something. They never run to collect evidence.
	Actions []Action `json:"actions"`
	// Whether the user has overridden the schedule in the file.
	IsScheduleOverridden bool `json:"corrected"`
	// Whether the verdict depends on the current time.
	ClockDependent bool         `json:"clock_dependent"`
	NextRun        instant.Time `json:"next_run" ts_type:"string | null"`
	// The evidence that the item depends on.
	WatchedRefs []heartbeat.Ref `json:"watches"`
	// The empty string until the item has been evaluated.
	State heartbeat.CheckState `json:"state"`
	// The text of the latest verdict.
	Verdict string `json:"verdict"`
	// When the item was last evaluated, or null.
	EvaluatedAt instant.Time `json:"judged_at" ts_type:"string | null"`
	// The item's share of the tokens of its last evaluation.
	LastTokens int `json:"last_tokens"`
	// The item's share of the tokens of all its evaluations.
	TotalTokens int `json:"total_tokens"`
}

// Action is a command that a checklist item runs for its effect.
type Action struct {
	Command string `json:"command"`
	// The condition in the file's own words. Empty if the file states none.
	Condition string `json:"condition"`
}

// SkippedText is a part of HEARTBEAT.md that was not parsed as an item.
type SkippedText struct {
	Text string `json:"text"`
	Line int    `json:"line"`
	// `done`, `disabled`, `example`, `log`, `cron`, `event`, `comment`, `state` or `reference`.
	Reason string `json:"why"`
}

// Forecast estimates the next seven days, assuming that no evidence changes.
type Forecast struct {
	Beats int `json:"beats"`
	// The number of model requests.
	Calls  int           `json:"calls"`
	Tokens int           `json:"tokens"`
	Days   []ForecastDay `json:"days"`
	// The first 200 occurrences of timed items and reminders.
	Notifications []ScheduledNotification `json:"notices"`
}

// ForecastDay is one day of a Forecast.
type ForecastDay struct {
	// The date as YYYY-MM-DD.
	Day   string `json:"day"`
	Beats int    `json:"beats"`
	// The number of model requests.
	Calls  int `json:"calls"`
	Tokens int `json:"tokens"`
}

// ScheduledNotification is a future occurrence of a timed item or reminder.
type ScheduledNotification struct {
	At    instant.Time `json:"at" ts_type:"string"`
	Title string       `json:"title"`
}

// SaveRequest replaces the content of a file.
type SaveRequest struct {
	Agent string `json:"agent"`
	Text  string `json:"text"`
	// The version that the client read. The request fails if the file has changed since.
	Version string `json:"version"`
}

// ChecklistRequest selects the checklist to parse.
type ChecklistRequest struct {
	Agent string `json:"agent"`
	// A file to parse instead of the agent's checklist. No agent is required then.
	Path string `json:"path,omitempty"`
	// The time zone and language to use when there is no agent.
	Locale locale.Locale `json:"locale"`
}

// ScheduleRequest overrides the schedule of a checklist item.
type ScheduleRequest struct {
	Agent string `json:"agent"`
	// The item ID.
	Item string `json:"item"`
	// The new schedule. The empty string restores the schedule in the file.
	Schedule string `json:"schedule"`
}

// Document is the content of a workspace file.
type Document struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Pass this value when saving, so that a concurrent change is detected.
	Version string `json:"version"`
}
