package device

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/instant"
)

// The commands that only a paired device's relay calls. All but JoinCommand require a device token.
var (
	// JoinCommand redeems an invitation.
	JoinCommand = rpc.Define[JoinRequest, JoinResponse](rpc.Spec{Name: "device_join", Access: rpc.AllowPairedDevices})
	// LeaveCommand revokes the calling device.
	LeaveCommand = rpc.Define[heartbeat.None, heartbeat.None](rpc.Spec{Name: "device_leave", Access: rpc.AllowPairedDevices})
	// PollCommand is the long poll for the calling device's notifications.
	PollCommand = rpc.Define[PollRequest, PollResponse](rpc.Spec{Name: "device_collect", Access: rpc.AllowPairedDevices})
)

// JoinRequest is the request of JoinCommand.
type JoinRequest struct {
	// Secret is PairingCode.Secret.
	Secret []byte `json:"secret"`
	// Token is the bearer token that the device generated for its later requests.
	Token string `json:"token"`
}

// JoinResponse is the reply of JoinCommand.
type JoinResponse struct {
	// Name is the device name given in the invitation.
	Name string `json:"name"`
	// Server is the host name of the engine's machine.
	Server string `json:"server"`
}

// PollRequest reports a device's notification state. Sending the same request twice is harmless.
type PollRequest struct {
	// ShownIDs lists the notifications shown since the last response.
	ShownIDs []string `json:"shown"`
	// VisibleAlerts lists the alerts whose notifications may still be displayed.
	VisibleAlerts []AlertRef     `json:"on_screen"`
	Actions       []ButtonAction `json:"presses"`
}

// PollResponse lists the notifications that a device must show and those that it must close.
type PollResponse struct {
	Notifications []QueuedNotification `json:"letters"`
	ClosedAlerts  []AlertRef           `json:"withdraw"`
}

// AlertRef identifies an alert.
type AlertRef struct {
	Agent   string `json:"agent"`
	AlertID int64  `json:"alert_id"`
}

// ButtonAction is a click on a button of an alert's notification.
type ButtonAction struct {
	AlertRef
	Action string `json:"action"`
}

// QueuedNotification is a notification that one device has not shown yet. Its JSON is also a stored format.
type QueuedNotification struct {
	ID                 string                 `json:"id"`
	QueuedAt           instant.Time           `json:"posted_at"`
	Notification       heartbeat.Notification `json:"notice"`
	AlertIDs           []int64                `json:"alert_ids"`
	BypassesQuietHours bool                   `json:"punctual"`
}

const pingTimeout = 8 * time.Second

// NewKeepaliveConfig makes a connection send a ping after idleInterval without traffic, so that
// either side detects a connection lost without a close, as after a suspend or an unplugged cable.
func NewKeepaliveConfig(idleInterval time.Duration) *http.HTTP2Config {
	return &http.HTTP2Config{SendPingTimeout: idleInterval, PingTimeout: pingTimeout}
}

// ComputeDigest returns the hex SHA-256 of a token, an invitation secret or a certificate.
func ComputeDigest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
