// Package alertapi defines the commands and types for the alert inbox and inbound events.
package alertapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var ListAlerts = rpc.Define[heartbeat.ListRequest, []heartbeat.Alert](rpc.Spec{
	Name:    "alerts",
	Summary: "Lists open alerts, newest first. With pressing it lists all unresolved alerts by priority.",
	Access:  rpc.AllowPairedDevices,
})

var ActOnAlert = rpc.Define[heartbeat.ActionRequest, heartbeat.Alert](rpc.Spec{
	Name:    "alert_act",
	Summary: "Acknowledges (ack), snoozes or resolves an alert.",
	Access:  rpc.AllowPairedDevices,
})

var Wake = rpc.Define[WakeRequest, heartbeat.Alert](rpc.Spec{
	Name:         "wake",
	Summary:      "Stores an event and delivers it now or with the next beat.",
	Access:       rpc.AllowPairedDevices,
	MaxTextBytes: heartbeat.MaxTextBytes,
})

var ReportCommandExit = rpc.Define[CommandExit, heartbeat.Alert](rpc.Spec{
	Name:    "job_done",
	Summary: "Reports a finished command as an event.",
	Access:  rpc.AllowPairedDevices,
})
