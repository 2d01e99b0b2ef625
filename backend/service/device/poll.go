package device

import (
	"context"
	"slices"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
)

// quietHoursRecheckInterval is how often a poll with deferred notifications checks whether quiet hours have ended.
const quietHoursRecheckInterval = time.Minute

// pollNotifications blocks until the caller has a notification to show or to close. It responds at
// once to a request with actions, which acknowledges them. The response comes from stored state and
// not from events, so a device that was offline needs no other request to catch up.
func (s *Server) pollNotifications(ctx context.Context, request PollRequest) (PollResponse, error) {
	if err := s.applyButtonActions(request.Actions); err != nil {
		return PollResponse{}, err
	}
	for {
		wakeup := s.pollWakeup.getWaitChannel() // Before reading, so that no change is missed.
		pending, err := s.acknowledgeAndListQueue(getCaller(ctx), request.ShownIDs)
		if err != nil {
			return PollResponse{}, err
		}
		hasPending := len(pending) > 0
		response := PollResponse{
			Notifications: slices.DeleteFunc(pending, func(queued QueuedNotification) bool { return s.isDeferredByQuietHours(ctx, queued) }),
		}
		response.ClosedAlerts, err = s.filterClosedAlerts(request.VisibleAlerts)
		if err != nil {
			return response, err
		}
		hasUpdates := len(response.Notifications) > 0 || len(response.ClosedAlerts) > 0
		if hasUpdates || len(request.Actions) > 0 {
			return response, nil
		}
		var recheck <-chan time.Time
		if hasPending {
			recheck = time.After(quietHoursRecheckInterval)
		}
		select {
		case <-wakeup:
		case <-recheck:
		case <-ctx.Done():
			return response, ctx.Err()
		}
	}
}

// applyButtonActions skips an action whose alert was closed while the device was offline.
func (s *Server) applyButtonActions(actions []ButtonAction) error {
	for _, action := range actions {
		openAlerts, err := s.Store.FilterOpenAlerts(action.Agent, []int64{action.AlertID})
		if err != nil {
			return err
		}
		for _, alert := range openAlerts {
			s.engine.HandleNotificationAction(heartbeat.Notification{Agent: alert.AgentID, AlertID: alert.ID, TaskID: alert.TaskID}, action.Action)
		}
	}
	return nil
}

// acknowledgeAndListQueue removes shownIDs from caller's queue and returns a copy of the rest.
func (s *Server) acknowledgeAndListQueue(caller authenticatedDevice, shownIDs []string) ([]QueuedNotification, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session := caller.session
	if err := session.authorization.Err(); err != nil {
		return nil, err
	}
	previousLength := len(session.queue)
	session.queue = slices.DeleteFunc(session.queue, func(queued QueuedNotification) bool { return slices.Contains(shownIDs, queued.ID) })
	if err := s.compactQueue(session); err != nil {
		return nil, err
	}
	if len(session.queue) != previousLength {
		// A write error is ignored, so that the notification about a full disk is still delivered.
		_ = queueRecords.Put(s.Store, "", caller.record.ID, session.queue)
	}
	return slices.Clone(session.queue), nil
}

func (s *Server) filterClosedAlerts(refs []AlertRef) ([]AlertRef, error) {
	alertIDsByAgent := map[string][]int64{}
	for _, ref := range refs {
		alertIDsByAgent[ref.Agent] = append(alertIDsByAgent[ref.Agent], ref.AlertID)
	}
	isOpen := map[AlertRef]bool{}
	for agentID, alertIDs := range alertIDsByAgent {
		openAlerts, err := s.Store.FilterOpenAlerts(agentID, alertIDs)
		if err != nil {
			return nil, err
		}
		for _, alert := range openAlerts {
			isOpen[AlertRef{Agent: agentID, AlertID: alert.ID}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(refs), func(ref AlertRef) bool { return isOpen[ref] }), nil
}

// HandleEvent wakes the long polls if event may have changed an alert or quiet hours.
func (s *Server) HandleEvent(event heartbeat.Event) {
	switch event.Topic {
	case heartbeat.TopicAlerts, heartbeat.TopicTasks, heartbeat.TopicBeat, heartbeat.TopicStatus, heartbeat.TopicGrants:
		s.pollWakeup.wakeAll()
	}
}

// broadcastSignal is a condition variable that can be used in a select. The zero value is ready to use.
type broadcastSignal struct {
	mu          sync.Mutex
	waitChannel chan struct{}
}

// getWaitChannel returns a channel that the next wakeAll closes.
func (b *broadcastSignal) getWaitChannel() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waitChannel == nil {
		b.waitChannel = make(chan struct{})
	}
	return b.waitChannel
}

func (b *broadcastSignal) wakeAll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waitChannel != nil {
		close(b.waitChannel)
		b.waitChannel = nil
	}
}
