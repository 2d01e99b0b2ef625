package grant

import (
	"testing"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
)

func TestApplyDecision_KeepsOrOverridesRequestedMode(t *testing.T) {
	for _, testCase := range []struct {
		kind                        heartbeat.RefKind
		requestedMode, expectedMode grantapi.Mode
		action                      string
	}{
		{heartbeat.RefCommand, grantapi.ModeCheck, grantapi.ModeCheck, "approve"},
		{heartbeat.RefCommand, grantapi.ModeAction, grantapi.ModeAction, "approve"},
		{heartbeat.RefMCP, grantapi.ModeAction, grantapi.ModeAction, "approve"},
		{heartbeat.RefCommand, grantapi.ModeAction, grantapi.ModeCheck, "approve_check"},
		{heartbeat.RefURL, grantapi.ModeCheck, grantapi.ModeAction, "approve_action"},
		{grantapi.KindAutonomy, grantapi.ModeAction, "", "approve_check"},
		{grantapi.KindTask, grantapi.ModeAction, "", "approve_check"},
		{heartbeat.RefFile, grantapi.ModeCheck, "", "approve_action"},
		{heartbeat.RefCommand, grantapi.ModeCheck, "", "yes"},
	} {
		grant, err := ApplyDecision(grantapi.Grant{Kind: testCase.kind, Mode: testCase.requestedMode, State: grantapi.StatePending}, testCase.action, 1)
		expectsApproval := testCase.expectedMode != ""
		isApproved := grant.State == grantapi.StateApproved
		if (err == nil) != expectsApproval || isApproved != expectsApproval {
			t.Errorf("%+v: actual state %s and error %v", testCase, grant.State, err)
		}
		if expectsApproval && grant.Mode != testCase.expectedMode {
			t.Errorf("%+v: actual mode %s", testCase, grant.Mode)
		}
	}
}
