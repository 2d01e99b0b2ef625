package heartbeat

import "slices"

// GateState is the outcome of a beat at one gate.
type GateState string

// Gate states. GatePartial means that the gate skipped only some of the items.
const (
	GatePassed  GateState = "passed"
	GateBlocked GateState = "blocked"
	GatePartial GateState = "partial"
)

// GateResult is the outcome of one gate of a beat.
type GateResult struct {
	Gate Reason `json:"gate"`
	// `partial` means that the gate skipped only some of the checklist items.
	State GateState `json:"state" ts_type:"'passed' | 'blocked' | 'partial'"`
}

// orderedGates lists the gates in the order in which a beat reaches them.
var orderedGates = []Reason{
	ReasonDisabled, ReasonQuietHours, ReasonBusy, ReasonEmptyChecklist, ReasonUnchanged, ReasonBudget, ReasonNothingToReport, ReasonDuplicate,
}

// WithGateResults returns r with GateResults derived from its other fields: the gates that the beat
// passed or was blocked at, then any other reason that blocked it. A gate that it never reached is omitted.
func (r Result) WithGateResults() Result {
	blockers := slices.Clone(r.Gates)
	if r.Reason != ReasonNews && !slices.Contains(blockers, r.Reason) {
		blockers = append(blockers, r.Reason)
	}
	r.GateResults = nil
	for _, gate := range orderedGates {
		isBlocker := slices.Contains(blockers, gate)
		switch {
		case isBlocker && gate == ReasonUnchanged && r.Usage.Requests > 0:
			r.GateResults = append(r.GateResults, GateResult{gate, GatePartial})
		case isBlocker:
			r.GateResults = append(r.GateResults, GateResult{gate, GateBlocked})
		case r.hasPassedGate(gate):
			r.GateResults = append(r.GateResults, GateResult{gate, GatePassed})
		}
	}
	for _, blocker := range blockers {
		if !slices.Contains(orderedGates, blocker) {
			r.GateResults = append(r.GateResults, GateResult{blocker, GateBlocked})
		}
	}
	return r
}

// hasPassedGate reports whether r shows that the beat got beyond gate.
func (r Result) hasPassedGate(gate Reason) bool {
	calledModel := r.Usage.Requests > 0
	switch gate {
	case ReasonEmptyChecklist:
		return calledModel || r.CheckedItems > 0
	case ReasonUnchanged, ReasonBudget:
		return calledModel
	case ReasonNothingToReport:
		return len(r.Alerts)+len(r.Suppressed) > 0
	case ReasonDuplicate:
		return len(r.Alerts) > 0
	default:
		return r.Outcome != OutcomeSkipped && r.Trigger != TriggerManual // A manual beat bypasses the first three gates.
	}
}
