// Package checklistapi defines the commands and types for HEARTBEAT.md and its forecast.
package checklistapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

// MaxChecklistBytes is the size limit of HEARTBEAT.md.
const MaxChecklistBytes = 1 << 20

var GetChecklist = rpc.Define[ChecklistRequest, Checklist](rpc.Spec{
	Name:                  "checklist",
	Summary:               "Returns the parsed checklist. A paired device cannot set path.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var SetSchedule = rpc.Define[ScheduleRequest, Checklist](rpc.Spec{
	Name:    "checklist_schedule",
	Summary: "Overrides the schedule of one item without changing the file.",
	Access:  rpc.AllowPairedDevices,
})

var ReadChecklist = rpc.Define[heartbeat.AgentRequest, Document](rpc.Spec{
	Name:    "checklist_read",
	Summary: "Returns the text of HEARTBEAT.md and its version.",
	Access:  rpc.AllowPairedDevices,
})

var SaveChecklist = rpc.Define[SaveRequest, Document](rpc.Spec{
	Name:         "checklist_save",
	Summary:      "Replaces HEARTBEAT.md, unless the file no longer has the given version.",
	Access:       rpc.AllowPairedDevices,
	MaxTextBytes: MaxChecklistBytes,
})

var GetForecast = rpc.Define[heartbeat.AgentRequest, Forecast](rpc.Spec{
	Name:    "forecast",
	Summary: "Predicts the beats, model calls and tokens of the next seven days, assuming that no evidence changes.",
	Access:  rpc.AllowPairedDevices,
})
