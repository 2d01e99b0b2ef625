// Package taskapi defines the commands and types for tasks, reminders and check-ins.
package taskapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var Remind = rpc.Define[RemindRequest, Reminder](rpc.Spec{
	Name:         "remind",
	Summary:      "Adds a task from a sentence. A dry run only returns how it was parsed.",
	Access:       rpc.AllowPairedDevices,
	MaxTextBytes: heartbeat.MaxTextBytes,
})

var ListTasks = rpc.Define[heartbeat.ListRequest, []Task](rpc.Spec{
	Name:    "tasks",
	Summary: "Lists pending tasks, soonest first.",
	Access:  rpc.AllowPairedDevices,
})

var ActOnTask = rpc.Define[heartbeat.ActionRequest, Task](rpc.Spec{
	Name:    "task_act",
	Summary: "Completes (done), reopens, snoozes or deletes (rm) a task, and resolves its reminders.",
	Access:  rpc.AllowPairedDevices,
})

var EditTask = rpc.Define[EditTaskRequest, Task](rpc.Spec{
	Name:         "task_edit",
	Summary:      "Changes the title, time or urgency of a task.",
	Access:       rpc.AllowPairedDevices,
	MaxTextBytes: heartbeat.MaxTextBytes,
})

var RecordCheckIn = rpc.Define[CheckInRequest, CheckIn](rpc.Spec{
	Name:    "checkin",
	Summary: "Records a report from a job, sets its expected period, or deletes it.",
	Access:  rpc.AllowPairedDevices,
})

var ListCheckIns = rpc.Define[heartbeat.AgentRequest, []CheckIn](rpc.Spec{
	Name:    "checkins",
	Summary: "Lists the jobs that are expected to report.",
	Access:  rpc.AllowPairedDevices,
})
