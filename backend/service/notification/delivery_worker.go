package notification

import (
	"maps"
	"slices"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/service"
)

// storageErrorDelay keeps the delivery queue from spinning after a database error.
const storageErrorDelay = time.Minute

// agentState is the in-memory state of one agent.
type agentState struct {
	mu sync.Mutex
	// activeChannels holds the channels that have a running delivery worker.
	activeChannels   map[string]bool
	storageWarningAt instant.Time
}

// claimChannel marks channel as active. It returns false if it already was.
func (a *agentState) claimChannel(channel heartbeat.Channel) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.activeChannels[string(channel)] {
		return false
	}
	if a.activeChannels == nil {
		a.activeChannels = map[string]bool{}
	}
	a.activeChannels[string(channel)] = true
	return true
}

func (a *agentState) releaseChannel(channel heartbeat.Channel) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.activeChannels, string(channel))
}

func (a *agentState) listActiveChannels() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Collect(maps.Keys(a.activeChannels))
}

// claimStorageWarning returns true at most once per storageWarningInterval.
func (a *agentState) claimStorageWarning(now instant.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now.Sub(a.storageWarningAt).Abs() < storageWarningInterval {
		return false
	}
	a.storageWarningAt = now
	return true
}

// StartDeliveryWorkers starts a worker for each channel that has due deliveries and no worker. It
// does not wait for them, so a slow channel delays no other.
func (s *Service) StartDeliveryWorkers(agentID string) error {
	dueChannels, err := s.Store.ListDueChannels(agentID, s.Now())
	for _, channel := range dueChannels {
		if s.states.GetOrCreate(agentID).claimChannel(channel) {
			s.RunInBackground(agentID, func() error { return s.runDeliveryWorker(agentID, channel) })
		}
	}
	return err
}

// FindNextDeliveryTime ignores channels with a running worker, which reschedules when it ends.
func (s *Service) FindNextDeliveryTime(agentID string) (instant.Time, error) {
	return s.Store.FindNextDeliveryTime(agentID, s.states.GetOrCreate(agentID).listActiveChannels())
}

func (s *Service) runDeliveryWorker(agentID string, channel heartbeat.Channel) error {
	err := service.CallWithRecover(func() error { return s.sendDueDeliveries(agentID, channel) })
	if err != nil && s.Context.Err() == nil {
		s.Scheduler.DelayDeliveries(agentID, storageErrorDelay)
		s.NotifyStorageFailure(agentID, err)
	}
	s.states.GetOrCreate(agentID).releaseChannel(channel)
	s.PublishChange(agentID, heartbeat.TopicAlerts)
	if err == nil && !s.IsDaemon {
		s.Scheduler.DispatchDeliveries(agentID) // No timer will fire for deliveries queued in the meantime.
	}
	return err
}
