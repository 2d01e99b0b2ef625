package service

import (
	"slices"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/store"
)

// Beat is the state of one beat. The engine creates it and passes it to each service that takes part.
type Beat struct {
	// Agent is the agent as it was at StartedAt.
	Agent     store.Agent
	StartedAt instant.Time
	Trigger   heartbeat.Trigger
	// QuietHours combines the windows from the settings, from HEARTBEAT.md and from a pause.
	QuietHours heartbeat.QuietHours
	// BlockingGate is the gate that blocks model calls, or "".
	BlockingGate heartbeat.Reason
	// BusyUntil is when the user's conversation is expected to end, or zero if there is none.
	BusyUntil instant.Time
	// Report accumulates the findings and cleared scopes of all checks.
	Report heartbeat.Report
	// Result is the history record being built.
	Result heartbeat.Result
}

// IsFull reports whether the beat runs every check. Other beats handle only timed items, or only
// reminders and held alerts.
func (b *Beat) IsFull() bool {
	return b.Trigger != heartbeat.TriggerTimed && b.Trigger != heartbeat.TriggerDue
}

// IsManual reports whether the user requested the beat. A manual beat ignores the gates.
func (b *Beat) IsManual() bool { return b.Trigger == heartbeat.TriggerManual }

// IsAutonomous reports whether the agent may run granted actions by itself.
func (b *Beat) IsAutonomous() bool {
	return b.Agent.Config.ProactivityLevel == heartbeat.LevelAutonomous
}

// IsBlocked reports whether a gate blocks model calls.
func (b *Beat) IsBlocked() bool { return b.BlockingGate != "" }

// IsHalted reports whether the beat must not start background work.
func (b *Beat) IsHalted() bool {
	return !b.Agent.Config.Enabled || b.HasGate(heartbeat.ReasonInterrupted)
}

// IsStoppedAgentRelease reports whether the beat only releases due work of a stopped agent.
func (b *Beat) IsStoppedAgentRelease() bool {
	return b.Trigger == heartbeat.TriggerDue && !b.Agent.Running
}

// FindQuietEnd returns the end of the quiet hours that contain at, or zero if they do not apply.
func (b *Beat) FindQuietEnd(at instant.Time) instant.Time {
	if b.IsManual() {
		return 0
	}
	return b.QuietHours.FindEnd(at)
}

// HasGate reports whether RecordGate was called with gate.
func (b *Beat) HasGate(gate heartbeat.Reason) bool { return slices.Contains(b.Result.Gates, gate) }

// RecordGate records that gate blocked part of the beat. It ignores "".
func (b *Beat) RecordGate(gate heartbeat.Reason) {
	if gate != "" && !b.HasGate(gate) {
		b.Result.Gates = append(b.Result.Gates, gate)
	}
}

// RecordFailure marks the beat as failed for reason.
func (b *Beat) RecordFailure(reason heartbeat.Reason) {
	b.Result.Outcome = heartbeat.OutcomeFailed
	b.RecordGate(reason)
}

// AddCheckReports merges the findings of reports into Report and lists their checks in Result.
func (b *Beat) AddCheckReports(reports ...heartbeat.Report) {
	for _, report := range reports {
		b.Report.Merge(report)
		b.Result.Checks = append(b.Result.Checks, report.Check)
	}
}

// FindingReporter applies the alert policy to findings made outside a beat. The engine implements it.
type FindingReporter interface {
	ReportFindings(agentID string, report heartbeat.Report) error
}
