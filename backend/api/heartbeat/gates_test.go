package heartbeat

import (
	"slices"
	"testing"
)

func TestGateResults_OmitGatesThatWereNotReached(t *testing.T) {
	testCases := []struct {
		result   Result
		expected []GateResult
	}{
		{
			Result{Outcome: OutcomeSkipped, Gates: []Reason{ReasonDisabled}, Reason: ReasonDisabled},
			[]GateResult{{ReasonDisabled, GateBlocked}},
		},
		{
			Result{Trigger: TriggerManual, CheckedItems: 2, Gates: []Reason{ReasonNoModel}, Reason: ReasonNoModel},
			[]GateResult{{ReasonEmptyChecklist, GatePassed}, {ReasonNoModel, GateBlocked}},
		},
		{
			Result{Trigger: TriggerManual, Usage: Usage{Requests: 1}, Gates: []Reason{ReasonUnchanged}, Reason: ReasonNothingToReport},
			[]GateResult{{ReasonEmptyChecklist, GatePassed}, {ReasonUnchanged, GatePartial}, {ReasonBudget, GatePassed}, {ReasonNothingToReport, GateBlocked}},
		},
	}
	for _, testCase := range testCases {
		if actual := testCase.result.WithGateResults().GateResults; !slices.Equal(actual, testCase.expected) {
			t.Errorf("reason %s: actual %v, expected %v", testCase.result.Reason, actual, testCase.expected)
		}
	}
}

func TestGateResults_BeatWithAlertPassesAllGates(t *testing.T) {
	actual := Result{Trigger: TriggerTimer, Reason: ReasonNews, Usage: Usage{Requests: 1}, Alerts: []Alert{{}}}.WithGateResults().GateResults
	if len(actual) != 8 || slices.ContainsFunc(actual, func(result GateResult) bool { return result.State != GatePassed }) {
		t.Errorf("expected 8 passed gates, actual %v", actual)
	}
}
