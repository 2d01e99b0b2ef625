// Package agentapi defines the commands and types for agents, their settings, beats and history.
package agentapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var Init = rpc.Define[ConfigRequest, InitResult](rpc.Spec{
	Name:                  "heartbeat_init",
	Summary:               "Creates an agent, or changes the given settings of an existing one. It never overwrites a file.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var Start = rpc.Define[heartbeat.AgentRequest, Status](rpc.Spec{
	Name:                  "heartbeat_start",
	Summary:               "Starts the agent's beats. The first one runs after one interval.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var Stop = rpc.Define[heartbeat.AgentRequest, Status](rpc.Spec{
	Name:                  "heartbeat_stop",
	Summary:               "Stops the agent's beats and cancels a running one. Reminders still fire.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var Tick = rpc.Define[TickRequest, heartbeat.Result](rpc.Spec{
	Name:                  "heartbeat_tick",
	Summary:               "Runs one beat, after any beat that is already running.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var GetConfig = rpc.Define[heartbeat.AgentRequest, heartbeat.Config](rpc.Spec{
	Name:                  "heartbeat_get_config",
	Summary:               "Returns the agent's settings.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var UpdateConfig = rpc.Define[ConfigRequest, heartbeat.Config](rpc.Spec{
	Name:                  "heartbeat_update_config",
	Summary:               "Changes the given settings. If one is invalid, none is changed.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var GetHistory = rpc.Define[HistoryRequest, []heartbeat.Result](rpc.Spec{
	Name:                  "heartbeat_get_history",
	Summary:               "Returns one page of beat results, newest first.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var ListAgents = rpc.Define[heartbeat.None, []Status](rpc.Spec{
	Name:    "agents",
	Summary: "Returns the status of every agent.",
	Access:  rpc.AllowPairedDevices,
})

var GetStatus = rpc.Define[heartbeat.AgentRequest, Status](rpc.Spec{
	Name:    "status",
	Summary: "Returns the status of one agent.",
	Access:  rpc.AllowPairedDevices,
})

var PreviewConfig = rpc.Define[ConfigRequest, Preview](rpc.Spec{
	Name:                  "preview",
	Summary:               "Validates settings and lists the beats that they would schedule, without saving. The agent need not exist.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var PauseAgents = rpc.Define[PauseRequest, Pause](rpc.Spec{
	Name:    "pause",
	Summary: "Pauses every agent as in quiet hours. A pause expires without an event.",
	Access:  rpc.AllowPairedDevices,
})

var ResumeAgents = rpc.Define[heartbeat.None, Pause](rpc.Spec{
	Name:    "resume",
	Summary: "Ends the pause and releases the alerts that it held.",
	Access:  rpc.AllowPairedDevices,
})

var GetPause = rpc.Define[heartbeat.None, Pause](rpc.Spec{
	Name:    "paused",
	Summary: "Returns the current pause.",
	Access:  rpc.AllowPairedDevices,
})
