// Package deviceapi defines the commands and types for paired devices.
package deviceapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var ListDevices = rpc.Define[heartbeat.None, DeviceList](rpc.Spec{
	Name:    "devices",
	Summary: "Returns the state of the device listener and the paired devices.",
	Access:  rpc.AllowPairedDevices,
})

var SetDeviceListener = rpc.Define[ListenerRequest, DeviceList](rpc.Spec{
	Name:    "devices_set",
	Summary: "Turns the device listener on or off.",
})

var InviteDevice = rpc.Define[InviteRequest, Invitation](rpc.Spec{
	Name:    "device_invite",
	Summary: "Creates a single-use pairing code.",
})

var RevokeDevice = rpc.Define[DeviceRequest, DeviceList](rpc.Spec{
	Name:    "device_revoke",
	Summary: "Revokes a paired device or an unused invitation.",
})

var GetPairing = rpc.Define[heartbeat.None, Pairing](rpc.Spec{
	Name:    "pairing",
	Summary: "Reports whether this machine uses another machine's engine. It is answered locally, also while disconnected.",
})

var Pair = rpc.Define[PairRequest, Pairing](rpc.Spec{
	Name:    "pair",
	Summary: "Pairs this machine with another engine, which then answers all other commands. It ends every event stream.",
})

var Unpair = rpc.Define[heartbeat.None, Pairing](rpc.Spec{
	Name:    "unpair",
	Summary: "Removes this machine's pairing, also while disconnected. It ends every event stream.",
})
