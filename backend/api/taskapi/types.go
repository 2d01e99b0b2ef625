package taskapi

import (
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
)

// Task is a to-do entry with an optional schedule.
type Task struct {
	ID      int64             `json:"id"`
	AgentID string            `json:"agent"`
	Title   string            `json:"title"`
	Urgency heartbeat.Urgency `json:"urgency"`
	// The due time of a one-time task, the next occurrence of a recurring task, or null for an undated task.
	Due       instant.Time `json:"due" ts_type:"string | null"`
	Recurring bool         `json:"recurring"`
	// The schedule in canonical notation, or "" for an undated task.
	Schedule string `json:"schedule"`
	// The schedule in natural language, or "" for an undated task.
	ScheduleDescription string `json:"schedule_words"`
	// `pending`, `overdue` or `done`.
	State        string       `json:"state"`
	SnoozedUntil instant.Time `json:"snoozed_until" ts_type:"string | null"`
	CreatedAt    instant.Time `json:"created_at" ts_type:"string"`
	DoneAt       instant.Time `json:"done_at" ts_type:"string | null"`
}

// Reminder is the parsed form of a reminder sentence.
type Reminder struct {
	// The ID of the new task. Omitted in a dry run.
	ID    int64  `json:"id,omitempty"`
	Title string `json:"title"`
	// The schedule in canonical notation.
	Schedule string `json:"schedule"`
	// The schedule in natural language.
	ScheduleDescription string `json:"schedule_words"`
	// The first occurrence, or the first three of a recurring reminder.
	Next []time.Time `json:"next" ts_type:"string[]"`
}

// CheckIn is an external job that is expected to report periodically.
type CheckIn struct {
	AgentID string `json:"agent" gorm:"column:agent_id;primaryKey"`
	Name    string `json:"name" gorm:"column:name;primaryKey"`
	// The expected time between reports.
	EveryMinutes int `json:"every_minutes" gorm:"column:every_minutes"`
	// How late a report may be before an alert is raised.
	GraceMinutes int `json:"grace_minutes" gorm:"column:grace_minutes"`
	// When the job last reported, or null.
	LastSeen instant.Time `json:"last_seen" ts_type:"string | null" gorm:"column:last_seen"`
	// When an alert is raised unless the job reports.
	Deadline instant.Time `json:"deadline" ts_type:"string" gorm:"column:deadline"`
	// Whether the job has missed its deadline.
	IsLate bool `json:"late" gorm:"column:late"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (CheckIn) TableName() string { return "check_ins" }

// RemindRequest creates a task from a natural-language sentence.
type RemindRequest struct {
	Agent   string            `json:"agent"`
	Text    string            `json:"text"`
	Urgency heartbeat.Urgency `json:"urgency,omitempty"`
	// Whether to use the whole text as the title of a task without a schedule.
	Undated bool `json:"undated,omitempty"`
	// Whether to parse the text without creating a task. A dry run requires no agent.
	DryRun bool `json:"dry_run,omitempty"`
	// The time zone and language to use when there is no agent.
	Locale locale.Locale `json:"locale"`
}

// EditTaskRequest updates a task. Omitted fields are unchanged.
type EditTaskRequest struct {
	Agent string `json:"agent"`
	ID    int64  `json:"id"`
	Title string `json:"title,omitempty"`
	// The new schedule as a natural-language time expression.
	When string `json:"when,omitempty"`
	// Whether to remove the schedule.
	Undated bool              `json:"undated,omitempty"`
	Urgency heartbeat.Urgency `json:"urgency,omitempty"`
}

// CheckInRequest records a report from a job, unless EveryMinutes or Remove is set.
type CheckInRequest struct {
	Agent string `json:"agent"`
	Name  string `json:"name"`
	// Sets the expected time between reports.
	EveryMinutes int `json:"every_minutes,omitempty"`
	// How late a report may be. Defaults to a tenth of EveryMinutes, and at least 5.
	GraceMinutes *int `json:"grace_minutes,omitempty"`
	// Whether to delete the check-in.
	Remove bool `json:"remove,omitempty"`
}
