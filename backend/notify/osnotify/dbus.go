//go:build !darwin && !windows

package osnotify

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/platform/launcher"
)

const (
	busName          = "org.freedesktop.Notifications"
	busPath          = "/org/freedesktop/Notifications"
	signalBufferSize = 16
)

// Values of the expire_timeout argument of Notify.
const (
	expireNever           int32 = 0
	expireByServerDefault int32 = -1
)

// platformBackend is a client of the freedesktop.org notification protocol.
type platformBackend struct {
	onAction func(heartbeat.Notification, string)

	// mu is held for a whole send, so that an immediate click finds its notification in tracker.
	mu      sync.Mutex
	conn    *dbus.Conn
	tracker notificationTracker
}

func newPlatformBackend(onAction func(heartbeat.Notification, string)) *platformBackend {
	return &platformBackend{onAction: onAction}
}

func (b *platformBackend) checkAvailability(ctx context.Context) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, err := b.fetchCapabilities(ctx)
	return err
}

func (b *platformBackend) showNotification(ctx context.Context, notification heartbeat.Notification, title, body string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	capabilities, err := b.fetchCapabilities(ctx)
	if err != nil {
		return err
	}
	// Only the body is parsed as markup, and only by servers with this capability.
	if slices.Contains(capabilities, "body-markup") {
		body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	}
	actions := []string{}
	if b.onAction != nil && slices.Contains(capabilities, "actions") {
		actions = listActions(notification)
	}
	const replacesID, iconName = uint32(0), "systole"
	var id uint32
	err = b.callServer(ctx, "Notify", appName, replacesID, iconName, title, body, actions, buildHints(notification), getExpireTimeout(notification)).Store(&id)
	if err != nil {
		return apperror.CodeFailed.Errorf("the notification service did not accept the notification: %v", "通知服务未接受通知：%v", err)
	}
	needsTracking := len(actions) > 0 || notification.AlertID != 0
	if !needsTracking {
		return nil
	}
	var serverName string
	if b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, busName).Store(&serverName) == nil {
		b.tracker.trackNotification(displayedNotification{serverName: serverName, id: id, notification: notification, actions: actions})
	}
	return nil
}

// listActions returns alternating action keys and button labels, as Notify expects them.
func listActions(notification heartbeat.Notification) []string {
	lang := notification.Language
	actions := []string{}
	if launcher.IsWindowInstalled() {
		actions = append(actions, defaultAction, lang.Sprintf("Open", "打开"))
	}
	snoozeLabel := lang.Sprintf("Snooze", "稍后提醒")
	switch {
	case notification.TaskID != 0:
		return append(actions, "done", lang.Sprintf("Done", "完成"), "snooze", snoozeLabel)
	case notification.AlertID != 0:
		return append(actions, "ack", lang.Sprintf("Got it", "知道了"), "snooze", snoozeLabel)
	}
	return actions
}

// buildHints maps low (or unset), medium and high urgency to the protocol's levels 0, 1 and 2.
func buildHints(notification heartbeat.Notification) map[string]dbus.Variant {
	level := max(notification.Urgency.GetRank(), 1) - 1
	return map[string]dbus.Variant{"urgency": dbus.MakeVariant(byte(level))}
}

// getExpireTimeout keeps a reminder displayed until the user dismisses it.
func getExpireTimeout(notification heartbeat.Notification) int32 {
	if notification.TaskID != 0 {
		return expireNever
	}
	return expireByServerDefault
}

// withdrawNotifications addresses the server instance that showed each notification, because a
// replacement may have reused the ID. It does not wait for replies.
func (b *platformBackend) withdrawNotifications(agentID string, alertID int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, entry := range b.tracker.removeAlert(agentID, alertID) {
		b.conn.Object(entry.serverName, busPath).Go(busName+".CloseNotification", dbus.FlagNoReplyExpected, nil, entry.id)
	}
}

func (b *platformBackend) callServer(ctx context.Context, method string, args ...any) *dbus.Call {
	return b.conn.Object(busName, busPath).CallWithContext(ctx, busName+"."+method, 0, args...)
}

// fetchCapabilities connects if needed. The result is not cached, since the server may be replaced.
func (b *platformBackend) fetchCapabilities(ctx context.Context) ([]string, error) {
	if b.conn == nil || !b.conn.Connected() {
		if err := b.connectToBus(ctx); err != nil {
			return nil, apperror.CodeFailed.Errorf("there is no desktop session to notify: cannot reach the D-Bus session bus (%v)",
				"没有可通知的桌面会话：无法连接 D-Bus 会话总线（%v）", err)
		}
	}
	var capabilities []string
	if err := b.callServer(ctx, "GetCapabilities").Store(&capabilities); err != nil {
		return nil, apperror.CodeFailed.Errorf("no notification service responds on the session bus (%v)", "会话总线上没有通知服务应答（%v）", err)
	}
	return capabilities, nil
}

func (b *platformBackend) connectToBus(ctx context.Context) error {
	// Signals must stay in order, or NotificationClosed could be handled before ActionInvoked.
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return err
	}
	// The handshake takes no context, so cancellation closes the connection.
	stopCloseOnCancel := context.AfterFunc(ctx, func() { conn.Close() })
	defer stopCloseOnCancel()
	if err := performHandshake(conn); err != nil {
		conn.Close()
		return err
	}
	signals := make(chan *dbus.Signal, signalBufferSize)
	conn.Signal(signals)
	b.conn = conn
	b.tracker = notificationTracker{}
	go b.dispatchSignals(signals)
	return nil
}

func performHandshake(conn *dbus.Conn) error {
	if err := conn.Auth(nil); err != nil {
		return err
	}
	if err := conn.Hello(); err != nil {
		return err
	}
	return conn.AddMatchSignal(dbus.WithMatchInterface(busName), dbus.WithMatchObjectPath(busPath))
}

func (b *platformBackend) dispatchSignals(signals <-chan *dbus.Signal) {
	for signal := range signals {
		b.mu.Lock()
		notification, action := b.tracker.handleSignal(signal)
		b.mu.Unlock()
		if action == defaultAction {
			if err := launcher.OpenWindow(notification.Agent, notification.AlertID); err != nil {
				slog.Error("cannot open the window", "error", err)
			}
		} else if action != "" {
			b.onAction(notification, action)
		}
	}
}

func (b *platformBackend) closeConnection() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.conn != nil {
		b.conn.Close()
	}
}
