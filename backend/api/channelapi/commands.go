// Package channelapi defines the commands and types for notification channels.
package channelapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var ListChannelKinds = rpc.Define[heartbeat.None, []ChannelKind](rpc.Spec{
	Name:    "channel_kinds",
	Summary: "Describes the supported notification services and their fields.",
	Access:  rpc.AllowPairedDevices,
})

var ListChannels = rpc.Define[heartbeat.AgentRequest, ChannelList](rpc.Spec{
	Name:    "channels",
	Summary: "Lists the agent's remote channels with their delivery status.",
	Access:  rpc.AllowPairedDevices,
})

var SaveChannel = rpc.Define[ChannelRequest, RemoteChannel](rpc.Spec{
	Name:    "channel_save",
	Summary: "Adds or changes a remote channel. It sends no test message; pending deliveries are retried.",
	Access:  rpc.AllowPairedDevices,
})

var RemoveChannel = rpc.Define[ChannelNameRequest, ChannelList](rpc.Spec{
	Name:    "channel_remove",
	Summary: "Deletes a remote channel, its secrets and its pending deliveries.",
	Access:  rpc.AllowPairedDevices,
})

var TestChannel = rpc.Define[ChannelNameRequest, heartbeat.TestResult](rpc.Spec{
	Name:    "channel_test",
	Summary: "Sends one message through a channel regardless of level, urgency and quiet hours. It can take 30 seconds.",
	Access:  rpc.AllowPairedDevices,
})

var TestNotification = rpc.Define[heartbeat.AgentRequest, heartbeat.TestResult](rpc.Spec{
	Name:    "test_notification",
	Summary: "Sends a test notification through each of the agent's channels.",
	Access:  rpc.AllowPairedDevices,
})
