//go:build !darwin && !windows

package osnotify

import (
	"slices"

	"github.com/godbus/dbus/v5"

	"systole/backend/api/heartbeat"
)

// maxTrackedNotifications bounds memory if the server never sends NotificationClosed.
const maxTrackedNotifications = 256

// defaultAction is the protocol's action key for a click on the notification itself.
const defaultAction = "default"

// notificationTracker maps D-Bus signals to the notifications that are displayed.
type notificationTracker struct {
	displayed []displayedNotification
}

type displayedNotification struct {
	// serverName is the server's unique bus name. A restarted server reuses IDs from 1.
	serverName   string
	id           uint32
	notification heartbeat.Notification
	// actions is the list that was passed to Notify.
	actions []string
}

// trackNotification evicts the oldest entry beyond maxTrackedNotifications.
func (t *notificationTracker) trackNotification(entry displayedNotification) {
	t.displayed = append(t.displayed, entry)
	t.displayed = t.displayed[max(0, len(t.displayed)-maxTrackedNotifications):]
}

// removeAlert stops tracking the notifications of one alert and returns them.
func (t *notificationTracker) removeAlert(agentID string, alertID int64) []displayedNotification {
	var removed, remaining []displayedNotification
	for _, entry := range t.displayed {
		if entry.notification.Agent == agentID && entry.notification.AlertID == alertID {
			removed = append(removed, entry)
		} else {
			remaining = append(remaining, entry)
		}
	}
	t.displayed = remaining
	return removed
}

// handleSignal returns the notification and the action if signal reports a click on an action of a
// tracked notification. Otherwise the action is "".
func (t *notificationTracker) handleSignal(signal *dbus.Signal) (heartbeat.Notification, string) {
	if len(signal.Body) != 2 { // Both signals have the notification ID and one other argument.
		return heartbeat.Notification{}, ""
	}
	index := slices.IndexFunc(t.displayed, func(entry displayedNotification) bool {
		return entry.serverName == signal.Sender && signal.Body[0] == any(entry.id)
	})
	if index < 0 {
		return heartbeat.Notification{}, ""
	}
	entry := t.displayed[index]
	action, _ := signal.Body[1].(string)
	isClicked := signal.Name == busName+".ActionInvoked" && slices.Contains(entry.actions, action)
	isButtonClicked := isClicked && action != defaultAction
	if isButtonClicked || signal.Name == busName+".NotificationClosed" {
		t.displayed = slices.Delete(t.displayed, index, index+1)
	}
	if !isClicked {
		return heartbeat.Notification{}, ""
	}
	return entry.notification, action
}
