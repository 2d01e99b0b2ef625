package relay

import (
	"context"
	"slices"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/base/backoff"
	"systole/backend/platform/datadir"
	"systole/backend/service/device"
)

const (
	// maxVisibleAlerts limits the notifications that are tracked for withdrawal.
	maxVisibleAlerts  = 256
	pollRetryInterval = 15 * time.Second
)

// Notifier shows notifications on this machine.
type Notifier interface {
	Send(ctx context.Context, notification heartbeat.Notification) error
	// CheckAvailability returns the reason that notifications cannot be shown, or nil.
	CheckAvailability(ctx context.Context) error
	Withdraw(agentID string, alertID int64)
}

// NotificationClient shows the remote engine's notifications and reports button clicks to it.
type NotificationClient struct {
	Notifier Notifier

	mu sync.Mutex
	// nextRequest accumulates the state that the next poll reports.
	nextRequest device.PollRequest
	// cancelPoll ends the current long poll or retry delay.
	cancelPoll context.CancelFunc
}

// HandleAction reports a button click to the engine: at once if connected, otherwise on reconnection.
func (c *NotificationClient) HandleAction(notification heartbeat.Notification, action string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nextRequest.Actions = append(c.nextRequest.Actions, device.ButtonAction{Agent: notification.Agent, AlertID: notification.AlertID, Action: action})
	if c.cancelPoll != nil {
		c.cancelPoll()
	}
}

// runPollLoop polls until ctx ends. A notification that cannot be shown stays in the server's queue.
func (c *NotificationClient) runPollLoop(ctx context.Context, engineClient *rpc.Client) {
	for ctx.Err() == nil {
		pollCtx, cancelPoll := context.WithCancel(ctx)
		request := c.beginPoll(cancelPoll)
		response, err := device.PollCommand.Call(pollCtx, engineClient, request)
		if err == nil {
			c.clearAcknowledgedState(request)
			err = c.applyResponse(ctx, response)
		}
		if err != nil {
			_ = backoff.Sleep(pollCtx, pollRetryInterval) // A button click ends the delay.
		}
		cancelPoll()
	}
}

func (c *NotificationClient) beginPoll(cancelPoll context.CancelFunc) device.PollRequest {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancelPoll = cancelPoll
	return c.nextRequest
}

// clearAcknowledgedState keeps the actions that were added after sent was built.
func (c *NotificationClient) clearAcknowledgedState(sent device.PollRequest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nextRequest.ShownIDs = nil
	c.nextRequest.Actions = c.nextRequest.Actions[len(sent.Actions):]
}

func (c *NotificationClient) applyResponse(ctx context.Context, response device.PollResponse) error {
	for _, closed := range response.ClosedAlerts {
		c.Notifier.Withdraw(closed.Agent, closed.AlertID)
		c.recordWithdrawn(closed)
	}
	for _, queued := range response.Notifications {
		// Send is not cancelled on disconnection, or a notification that was shown could count as failed.
		if err := c.Notifier.Send(context.WithoutCancel(ctx), queued.Notification); err != nil {
			return err
		}
		c.recordShown(queued)
	}
	return nil
}

func (c *NotificationClient) recordWithdrawn(closed device.AlertRef) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nextRequest.VisibleAlerts = slices.DeleteFunc(c.nextRequest.VisibleAlerts, func(visible device.AlertRef) bool { return visible == closed })
}

func (c *NotificationClient) recordShown(queued device.QueuedNotification) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nextRequest.ShownIDs = append(c.nextRequest.ShownIDs, queued.ID)
	if queued.Notification.AlertID == 0 {
		return
	}
	visibleAlerts := c.nextRequest.VisibleAlerts
	visibleAlerts = append(visibleAlerts, device.AlertRef{Agent: queued.Notification.Agent, AlertID: queued.Notification.AlertID})
	c.nextRequest.VisibleAlerts = visibleAlerts[max(0, len(visibleAlerts)-maxVisibleAlerts):]
}

// notifyRevoked shows cause, because the user could not otherwise tell that notifications have stopped.
func (c *NotificationClient) notifyRevoked(ctx context.Context, cause *apperror.Error) {
	lang := datadir.DetectLocale().Language
	_ = c.Notifier.Send(ctx, heartbeat.Notification{
		Title:    lang.Sprintf("Systole no longer reaches this device", "Systole 不再通知此设备"),
		Body:     cause.Localize(lang),
		Urgency:  heartbeat.UrgencyMedium,
		Language: lang,
	})
}
