package deviceapi

import (
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

// DeviceList is the server side of pairing: the listener and the devices that may connect to it.
type DeviceList struct {
	Enabled bool `json:"enabled"`
	// The listen address as HOST:PORT.
	Listen string `json:"listen"`
	// Why the listener is enabled but not listening.
	Problem *apperror.Error `json:"problem,omitempty"`
	Devices []Device        `json:"devices"`
}

// DeviceState is the connection state of a device.
type DeviceState string

// Device states. An invited device has not used its code yet.
const (
	DeviceInvited DeviceState = "invited"
	DeviceOnline  DeviceState = "online"
	DeviceOffline DeviceState = "offline"
)

// Device is a paired or invited machine, identified by its name.
type Device struct {
	Name string `json:"name"`
	// `invited` means that the device has not used its pairing code yet.
	State    DeviceState  `json:"state"`
	PairedAt instant.Time `json:"paired_at" ts_type:"string | null"`
	LastSeen instant.Time `json:"last_seen" ts_type:"string | null"`
	// The number of notifications queued for the device.
	PendingCount int `json:"waiting"`
}

// ListenerRequest enables or disables the device listener.
type ListenerRequest struct {
	Enabled bool `json:"enabled"`
	// HOST:PORT. If empty, the previous address is kept; the initial default is all interfaces.
	Listen string `json:"listen,omitempty"`
}

// DeviceRequest identifies a device.
type DeviceRequest struct {
	Name string `json:"name"`
}

// InviteRequest creates a pairing code.
type InviteRequest struct {
	// The name of the new device.
	Name string `json:"name"`
	// The HOST or HOST:PORT at which the device reaches this machine. Defaults to this machine's IP addresses.
	Address string `json:"address,omitempty"`
}

// Invitation is a single-use pairing code. It cannot be retrieved again.
type Invitation struct {
	Name string `json:"name"`
	Code string `json:"code"`
	// The addresses at which the device will try to connect.
	Addresses []string     `json:"addresses"`
	ExpiresAt instant.Time `json:"expires_at" ts_type:"string"`
}

// PairRequest pairs this machine with a remote engine.
type PairRequest struct {
	// The pairing code of an invitation.
	Code string `json:"code"`
	// Whether to suspend this machine's started agents and pending reminders until it is unpaired. If it has any and
	// this is false, the request fails with `conflict`.
	SuspendLocalAgents bool `json:"set_aside,omitempty"`
}

// Pairing is the device side of pairing.
type Pairing struct {
	// Whether this machine uses a remote engine.
	Paired bool `json:"paired"`
	// The name of this device.
	Name string `json:"name"`
	// The host name of the remote engine's machine.
	Server string `json:"server"`
	// The addresses of the remote engine.
	Addresses []string `json:"addresses"`
	Connected bool     `json:"connected"`
	// Why the device is not connected or, after unpairing, why the server could not be notified.
	Problem *apperror.Error `json:"problem,omitempty"`
}
