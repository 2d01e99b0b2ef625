// Package systemapi defines the commands and types for the engine process: diagnostics, start at login and the webhook listener.
package systemapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var Quit = rpc.Define[heartbeat.None, heartbeat.None](rpc.Spec{
	Name:    "quit",
	Summary: "Shuts the engine down.",
})

var RunDiagnostics = rpc.Define[heartbeat.AgentRequest, []heartbeat.Diagnostic](rpc.Spec{
	Name:    "doctor",
	Summary: "Runs the checks of the doctor command. It changes nothing and uses no tokens. The agent need not exist.",
	Access:  rpc.AllowPairedDevices,
})

var GetAutostart = rpc.Define[heartbeat.None, Autostart](rpc.Spec{
	Name:    "autostart",
	Summary: "Reports whether the engine starts at login.",
	Access:  rpc.AllowPairedDevices,
})

var SetAutostart = rpc.Define[AutostartRequest, Autostart](rpc.Spec{
	Name:    "autostart_set",
	Summary: "Turns start at login on or off. It takes effect at the next login.",
})

var GetWebhookListener = rpc.Define[heartbeat.None, WebhookListener](rpc.Spec{
	Name:    "hooks",
	Summary: "Returns the state of the HTTP listener for inbound events.",
	Access:  rpc.AllowPairedDevices,
})

var SetWebhookListener = rpc.Define[WebhookListenerRequest, WebhookListener](rpc.Spec{
	Name:    "hooks_set",
	Summary: "Turns the HTTP listener for inbound events on or off.",
})
