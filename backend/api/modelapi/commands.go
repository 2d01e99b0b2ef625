// Package modelapi defines the commands and types for model servers, keys and token usage.
package modelapi

import (
	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var SetKey = rpc.Define[KeyRequest, agentapi.Status](rpc.Spec{
	Name:    "set_key",
	Summary: "Stores the API key for the agent's primary or fallback model server. An empty key deletes it.",
	Access:  rpc.AllowPairedDevices,
})

var TestModel = rpc.Define[TestRequest, ModelTestResult](rpc.Spec{
	Name:    "test_model",
	Summary: "Tests a reply, a tool round, structured output and the context size, without saving the settings.",
	Access:  rpc.AllowPairedDevices,
})

var ListProviders = rpc.Define[heartbeat.None, []Provider](rpc.Spec{
	Name:    "model_providers",
	Summary: "Returns the presets for well-known model servers, in display order.",
	Access:  rpc.AllowPairedDevices,
})

var ListUsage = rpc.Define[heartbeat.ListRequest, []heartbeat.DayUsage](rpc.Spec{
	Name:    "usage",
	Summary: "Returns tokens and beats for the last limit days (default 14), oldest first and without gaps.",
	Access:  rpc.AllowPairedDevices,
})
