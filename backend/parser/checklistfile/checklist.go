// Package checklistfile parses a HEARTBEAT.md into jobs without a model.
//
// The text is normalized and parsed into an outline. Ordered tables of named rules then classify
// each heading and line (role_rules.go), each job (kind_rules.go) and each uncertain result
// (review_rules.go). The rules match the phrases of one lexicon per language. A line that no rule
// matches is a job, because a dropped job fails silently.
package checklistfile

import (
	"time"

	"systole/backend/base/recurrence"
)

// MaxJobCount is the largest number of jobs that Parse accepts.
const MaxJobCount = 2000

// Checklist is the result of Parse.
type Checklist struct {
	Items []Item
	// Guidance contains the file's instructions to the model.
	Guidance []string
	// QuietHours is the stated quiet hours, or the inverse of ActiveHours.
	QuietHours *recurrence.DailyWindow
	// ActiveHours is set if the file states active hours, which replace the default quiet hours.
	ActiveHours *recurrence.DailyWindow
	Skipped     []SkippedEntry
	// Err is set if the file has more than MaxJobCount jobs. All other fields are then empty.
	Err error
}

// SkippedEntry is a line, a section or a sequence of log entries that is not a job.
type SkippedEntry struct {
	Text          string
	Line, EndLine int
	// Reason is a SkipReason constant, and Rule is the name of the rule that chose it.
	Reason, Rule string
}

// The values of SkippedEntry.Reason.
const (
	SkipReasonDone      = "done"
	SkipReasonDisabled  = "disabled"
	SkipReasonExample   = "example"
	SkipReasonLog       = "log"
	SkipReasonCron      = "cron"
	SkipReasonEvent     = "event"
	SkipReasonComment   = "comment"
	SkipReasonState     = "state"
	SkipReasonReference = "reference"
)

// Item is one job.
type Item struct {
	// ID is a digest of the text, section, references and schedule. It does not depend on the position.
	ID string
	// Title is one short plain line; for KindReminder, the message to deliver.
	Title string
	// Text is the job's source as Markdown.
	Text string
	// Section is the nearest descriptive heading, if Text does not include it.
	Section string
	// Line and EndLine are the first and last source lines, counted from 1.
	Line, EndLine int
	Schedule      recurrence.Schedule
	// ActiveWindow, if set, is the part of each day to which Schedule is restricted.
	ActiveWindow *recurrence.DailyWindow
	// UnparsedSchedule is the time phrase that caused ReviewUnparsedTime.
	UnparsedSchedule string
	Kind             Kind
	// Rule is the name of the rule that chose Kind.
	Rule string
	// ReviewReason is empty unless the user should confirm how the job was parsed.
	ReviewReason ReviewReason
	// Urgency is "low", "medium" or "high" if the job is tagged.
	Urgency string
	// ClockDependent and DateDependent report whether the verdict can change with the time or the date alone.
	ClockDependent, DateDependent bool
	// Files, Commands and URLs are the evidence sources that the job or its heading names.
	// $HOME is replaced by ~. A date placeholder such as YYYY-MM-DD is kept, and sets DateDependent.
	Files, Commands, URLs []string
	// Actions are the commands that must not run to collect evidence. None of them is in Commands.
	Actions []Action
	// Probe is set if the job needs no model.
	Probe *Probe
	// Action is the command of a scheduled job that only runs that command. It is also in Actions.
	Action string
}

// Action is a command that runs only when its job is due and Condition holds.
type Action struct {
	Command string
	// Condition is quoted from the file. It is empty for an unconditional action.
	Condition string
}

// ReviewReason is the reason why the parser is unsure of an Item.
type ReviewReason string

// The values of ReviewReason.
const (
	// ReviewUnparsedTime means that Item.UnparsedSchedule was ignored or approximated.
	ReviewUnparsedTime ReviewReason = "unparsed_time"
	// ReviewAmbiguousTime means that the text allows more than one time of day.
	ReviewAmbiguousTime ReviewReason = "ambiguous_time"
	// ReviewAssumedWindow means that Item.ActiveWindow is the default for a phrase such as "work hours".
	ReviewAssumedWindow ReviewReason = "assumed_window"
	// ReviewUnclearAction means that an action has no Condition, although the job suggests one.
	ReviewUnclearAction ReviewReason = "unclear_action"
	// ReviewUnclearJob means that the text has no recognized instruction.
	ReviewUnclearJob ReviewReason = "unclear_job"
)

// Kind determines when a job notifies the user.
type Kind string

// The values of Kind.
const (
	// KindCheck notifies only of a problem or a change.
	KindCheck Kind = "check"
	// KindReport notifies on every occurrence.
	KindReport Kind = "report"
	// KindReminder delivers Item.Title on every occurrence, without a model.
	KindReminder Kind = "reminder"
	// KindMaintenance sends no notification when it succeeds.
	KindMaintenance Kind = "chore"
)

// ProbeKind is the type of a Probe.
type ProbeKind string

// The values of ProbeKind.
const (
	ProbeURL     ProbeKind = "url"
	ProbeCommand ProbeKind = "run"
	ProbeAge     ProbeKind = "age"
	ProbeDisk    ProbeKind = "disk"
)

// Probe is a test that decides a job without a model.
type Probe struct {
	Kind ProbeKind
	// Target is a URL, a command, a file, or a path on the disk to measure.
	Target string
	// ExpectedStatus is an HTTP status; 0 accepts any 2xx.
	ExpectedStatus int
	MaxAge         time.Duration
	MinFreePercent float64
	MinFreeBytes   uint64
	// ParseError describes a malformed explicit probe. Such a probe must not run.
	ParseError string
}
