package device

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/service/alert/policy"
	"systole/backend/store"
)

const (
	// lateThreshold is the age after which a notification may be merged and waits for quiet hours to end.
	lateThreshold = time.Minute
	// transientLifetime is the age at which a notification without alerts, such as a recovery or a test, is dropped.
	transientLifetime = 10 * time.Minute
	// maxUnmergedCount is how many late notifications of one agent stay separate and keep their buttons.
	maxUnmergedCount = 3
	// A queue is compacted when its length is a multiple of compactionInterval, which bounds the queue of an offline device.
	compactionInterval = 32
)

// queueRecords are keyed by deviceRecord.ID.
const queueRecords store.RecordKind[[]QueuedNotification] = "device-mail"

func newQueuedNotification(notification heartbeat.Notification, queuedAt instant.Time) QueuedNotification {
	queued := QueuedNotification{ID: rand.Text(), QueuedAt: queuedAt, Notification: notification}
	if notification.AlertList != nil {
		queued.AlertIDs = notification.AlertList.AlertIDs
	} else if notification.AlertID != 0 {
		queued.AlertIDs = []int64{notification.AlertID}
	}
	return queued
}

// computeAge is an absolute value, so that setting the clock back cannot keep a notification fresh.
func (s *Server) computeAge(queued QueuedNotification) time.Duration {
	return s.getCurrentTime().Sub(queued.QueuedAt).Abs()
}

func (s *Server) isLate(queued QueuedNotification) bool { return s.computeAge(queued) > lateThreshold }

// EnqueueNotification queues notification for each paired device, replacing any older one for the
// same alert. isAccepted means that a device will receive it: the device is online, or the
// notification is about alerts and so does not expire.
func (s *Server) EnqueueNotification(notification heartbeat.Notification) (isAccepted bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.pollWakeup.wakeAll()
	queued := newQueuedNotification(notification, s.getCurrentTime())
	isSuperseded := func(older QueuedNotification) bool {
		return notification.AlertID != 0 && older.Notification.AlertID == notification.AlertID
	}
	var errs []error
	for _, record := range s.listRecipients() {
		session := s.getSession(record.ID)
		session.queue = append(slices.DeleteFunc(session.queue, isSuperseded), queued)
		if len(session.queue)%compactionInterval == 0 {
			errs = append(errs, s.compactQueue(session))
		}
		errs = append(errs, queueRecords.Put(s.Store, "", record.ID, session.queue))
		if session.activeRequestCount > 0 || len(queued.AlertIDs) > 0 {
			isAccepted = true
		}
	}
	return isAccepted, errors.Join(errs...)
}

func (s *Server) listRecipients() []deviceRecord {
	if !s.settings.Enabled {
		return nil
	}
	return slices.DeleteFunc(s.listDeviceRecords(), func(record deviceRecord) bool { return !record.isPaired() })
}

// HasRecipients reports whether the listener is enabled and has a paired device.
func (s *Server) HasRecipients() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.listRecipients()) > 0
}

// compactQueue leaves session.queue unchanged if it fails.
func (s *Server) compactQueue(session *deviceSession) error {
	queue, err := s.dropStaleNotifications(session.queue)
	if err != nil {
		return err
	}
	queue, err = s.mergeBacklogs(queue)
	if err != nil {
		return err
	}
	session.queue = queue
	return nil
}

// dropStaleNotifications returns queue without expired notifications, and without alerts that were
// closed, on any device, after they were queued.
func (s *Server) dropStaleNotifications(queue []QueuedNotification) ([]QueuedNotification, error) {
	var remaining []QueuedNotification
	for _, queued := range queue {
		if len(queued.AlertIDs) == 0 {
			if s.computeAge(queued) < transientLifetime {
				remaining = append(remaining, queued)
			}
			continue
		}
		openAlerts, err := s.Store.FilterOpenAlerts(queued.Notification.Agent, queued.AlertIDs)
		if err != nil {
			return nil, err
		}
		if len(openAlerts) > 0 {
			remaining = append(remaining, queued.replaceAlerts(openAlerts))
		}
	}
	return remaining, nil
}

// replaceAlerts returns q for alerts, which are sorted by ID. The text is composed again only if
// alerts differ from q.AlertIDs.
func (q QueuedNotification) replaceAlerts(alerts []heartbeat.Alert) QueuedNotification {
	alertIDs := make([]int64, len(alerts))
	for i, alert := range alerts {
		alertIDs[i] = alert.ID
	}
	if !slices.Equal(alertIDs, slices.Sorted(slices.Values(q.AlertIDs))) {
		q.Notification = policy.ComposeNotification(alerts, "", 0, q.Notification.Language)
		q.AlertIDs = alertIDs
	}
	q.BypassesQuietHours = slices.ContainsFunc(alerts, func(alert heartbeat.Alert) bool { return alert.BypassesQuietHours })
	return q
}

// mergeBacklogs replaces an agent's late alert notifications, if there are more than
// maxUnmergedCount, with one notification at the index of the first.
func (s *Server) mergeBacklogs(queue []QueuedNotification) ([]QueuedNotification, error) {
	isInBacklog := func(queued QueuedNotification) bool { return s.isLate(queued) && len(queued.AlertIDs) > 0 }
	backlogsByAgent := map[string][]QueuedNotification{}
	for _, queued := range queue {
		if agentID := queued.Notification.Agent; isInBacklog(queued) {
			backlogsByAgent[agentID] = append(backlogsByAgent[agentID], queued)
		}
	}
	var merged []QueuedNotification
	for _, queued := range queue {
		backlog := backlogsByAgent[queued.Notification.Agent]
		if !isInBacklog(queued) || len(backlog) <= maxUnmergedCount {
			merged = append(merged, queued)
			continue
		}
		if queued.ID != backlog[0].ID {
			continue
		}
		summary, err := s.summarizeBacklog(backlog)
		if err != nil {
			return nil, err
		}
		merged = append(merged, summary...)
	}
	return merged, nil
}

// summarizeBacklog returns one notification for backlog's open alerts, or none if all are closed.
func (s *Server) summarizeBacklog(backlog []QueuedNotification) ([]QueuedNotification, error) {
	var alertIDs []int64
	for _, queued := range backlog {
		alertIDs = append(alertIDs, queued.AlertIDs...)
	}
	newest := backlog[len(backlog)-1]
	openAlerts, err := s.Store.FilterOpenAlerts(newest.Notification.Agent, alertIDs)
	if len(openAlerts) == 0 {
		return nil, err
	}
	summary := QueuedNotification{ID: rand.Text(), QueuedAt: newest.QueuedAt, Notification: newest.Notification}
	return []QueuedNotification{summary.replaceAlerts(openAlerts)}, nil
}

// isDeferredByQuietHours keeps a notification that a device missed earlier from appearing during quiet hours.
func (s *Server) isDeferredByQuietHours(ctx context.Context, queued QueuedNotification) bool {
	if !s.isLate(queued) || queued.BypassesQuietHours {
		return false
	}
	status, err := s.engine.GetStatus(ctx, heartbeat.AgentRequest{Agent: queued.Notification.Agent})
	return err == nil && status.QuietUntil != 0
}
