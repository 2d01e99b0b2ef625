package engine

import "systole/backend/api/heartbeat"

// gatesByPriority orders the gates by which one best explains a beat.
var gatesByPriority = []heartbeat.Reason{
	heartbeat.ReasonDisabled, heartbeat.ReasonInterrupted, heartbeat.ReasonChecklistError, heartbeat.ReasonModelError, heartbeat.ReasonBackoff,
	heartbeat.ReasonQuietHours, heartbeat.ReasonBusy, heartbeat.ReasonBudget, heartbeat.ReasonEmptyChecklist, heartbeat.ReasonUnchanged,
	heartbeat.ReasonNoModel, heartbeat.ReasonNotDue,
}

// evaluateGates decides whether the beat runs, and whether it may call the model. A manual beat passes every gate.
func (e *Engine) evaluateGates(run *beatRun) {
	if !run.IsManual() && !run.Agent.Config.Enabled {
		run.BlockingGate, run.Result.Outcome = heartbeat.ReasonDisabled, heartbeat.OutcomeSkipped
		run.RecordGate(heartbeat.ReasonDisabled)
		return
	}
	if run.FindQuietEnd(run.StartedAt) != 0 {
		run.RecordGate(heartbeat.ReasonQuietHours)
		if !run.isDeferredSincePreviousQuietHours() {
			run.BlockingGate = heartbeat.ReasonQuietHours
		}
	}
	e.evaluateBusyGate(run)
	run.RecordGate(run.BlockingGate)
}

// isDeferredSincePreviousQuietHours reports whether no beat ran between two periods of quiet hours.
// The checklist is then evaluated anyway, and its alerts are held.
func (r *beatRun) isDeferredSincePreviousQuietHours() bool {
	return r.Agent.DeferredAt != 0 && r.QuietHours.FindEnd(r.Agent.DeferredAt).IsReached(r.StartedAt)
}

// selectReason returns the one reason that best explains why the beat did or did not notify.
func (r *beatRun) selectReason() heartbeat.Reason {
	for _, gate := range gatesByPriority {
		if r.HasGate(gate) && !r.isGateIrrelevant(gate) {
			return gate
		}
	}
	switch {
	case len(r.Result.Alerts) > 0:
		return heartbeat.ReasonNews
	case len(r.Result.Suppressed) > 0:
		return r.Result.Suppressed[0].Reason
	default:
		return heartbeat.ReasonNothingToReport
	}
}

// isGateIrrelevant reports whether the beat did what gate would suggest that it did not.
func (r *beatRun) isGateIrrelevant(gate heartbeat.Reason) bool {
	hasAlerts := len(r.Result.Alerts) > 0
	switch gate {
	case heartbeat.ReasonNoModel, heartbeat.ReasonNotDue:
		return hasAlerts
	case heartbeat.ReasonQuietHours:
		return hasAlerts && !r.IsFull()
	case heartbeat.ReasonUnchanged:
		return r.Result.Usage.Requests > 0
	default:
		return false
	}
}
