package device

import (
	"context"
	"time"

	"systole/backend/api/heartbeat"
)

// localRetryDelays are the delays before each attempt of RetryLocalDelivery.
var localRetryDelays = []time.Duration{15 * time.Second, time.Minute, 4 * time.Minute}

// RetryLocalDelivery calls send in the background, up to three times, for a notification that only
// devices have accepted so far. The local notification service may start after the engine does. The
// attempts are limited because a headless server never has one.
func (s *Server) RetryLocalDelivery(notification heartbeat.Notification, send func(context.Context, heartbeat.Notification) error) {
	s.scheduleLocalRetry(newQueuedNotification(notification, s.getCurrentTime()), localRetryDelays, send)
}

func (s *Server) scheduleLocalRetry(queued QueuedNotification, delays []time.Duration, send func(context.Context, heartbeat.Notification) error) {
	if len(delays) == 0 {
		return
	}
	time.AfterFunc(delays[0], func() {
		if !s.isRunning() {
			return
		}
		ctx := context.Background()
		remaining, _ := s.dropStaleNotifications([]QueuedNotification{queued})
		if len(remaining) == 0 || s.isDeferredByQuietHours(ctx, remaining[0]) {
			return
		}
		if err := send(ctx, remaining[0].Notification); err != nil {
			s.scheduleLocalRetry(queued, delays[1:], send)
		}
	})
}

func (s *Server) isRunning() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.IsDaemon
}
