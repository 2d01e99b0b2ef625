// Package osnotify shows desktop notifications through the operating system.
package osnotify

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode"

	"systole/backend/api/heartbeat"
	"systole/backend/base/textutil"
)

const (
	appName = "Systole"
	// The inbox has the full text, so a notification can be short.
	maxTitleLength = 120
	maxBodyLength  = 1000
	// callTimeout makes a call to a hung notification service fail, so that it is retried.
	callTimeout = 15 * time.Second
)

// Notifier shows desktop notifications.
type Notifier struct{ backend *platformBackend }

// NewNotifier returns a notifier that connects on first use. onAction is called for each button
// click with "done", "ack" or "snooze". If it is nil, notifications have no buttons, which suits a
// process that is about to exit. A click on the notification itself opens the window instead.
func NewNotifier(onAction func(notification heartbeat.Notification, action string)) *Notifier {
	return &Notifier{backend: newPlatformBackend(onAction)}
}

// Send returns once the system has accepted notification.
func (n *Notifier) Send(ctx context.Context, notification heartbeat.Notification) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	title := strings.Join(strings.Fields(sanitizeText(notification.Title, maxTitleLength)), " ")
	body := sanitizeText(notification.Body, maxBodyLength)
	return n.backend.showNotification(ctx, notification, cmp.Or(title, appName), body)
}

// CheckAvailability returns the reason that notifications cannot be shown, or nil.
func (n *Notifier) CheckAvailability(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return n.backend.checkAvailability(ctx)
}

// Withdraw closes the notifications of an alert, if they are still shown and the system supports it.
func (n *Notifier) Withdraw(agentID string, alertID int64) {
	if alertID != 0 {
		n.backend.withdrawNotifications(agentID, alertID)
	}
}

// Close stops listening for button clicks.
func (n *Notifier) Close() { n.backend.closeConnection() }

// sanitizeText truncates text to limit characters, and drops the characters that are invalid in
// D-Bus strings, XML or process arguments.
func sanitizeText(text string, limit int) string {
	return strings.Map(func(char rune) rune {
		isDisallowedControl := unicode.IsControl(char) && char != '\n' && char != '\t'
		isNoncharacter := char == 0xFFFE || char == 0xFFFF
		if isDisallowedControl || isNoncharacter {
			return -1
		}
		return char
	}, textutil.Truncate(text, limit))
}
