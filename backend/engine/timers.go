package engine

import (
	"maps"
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/engine/timer"
	"systole/backend/store"
)

// resumeDelay lets the network come up after a suspend before the next beat.
const resumeDelay = 20 * time.Second

// rescheduleTimers sets the agent's timers from the due times in the database.
func (e *Engine) rescheduleTimers(agentID string) {
	if !e.runtime.IsDaemon || e.runtime.Context.Err() != nil {
		return
	}
	state := e.getAgentState(agentID)
	state.schedulingMu.Lock()
	defer state.schedulingMu.Unlock()
	dueTimes, err := e.computeDueTimes(agentID)
	if err != nil {
		e.runtime.LogError(agentID, err)
		retryAt := e.runtime.Now().Add(queueErrorDelay)
		dueTimes = [...]instant.Time{retryAt, retryAt, retryAt}
	}
	state.mu.Lock()
	notBefore := state.notBefore
	state.mu.Unlock()
	for queue := range queueCount {
		dueAt := dueTimes[queue]
		if dueAt != 0 {
			dueAt = max(dueAt, notBefore[queue])
		}
		e.timers.Set(timerKey{agentID, queue}, dueAt)
	}
}

// computeDueTimes returns when each queue next has work, or zero for never.
func (e *Engine) computeDueTimes(agentID string) (dueTimes [queueCount]instant.Time, err error) {
	stored, err := e.loadAgentAfterClockCheck(agentID)
	if err != nil {
		return dueTimes, err
	}
	dueTimes[beatQueue] = stored.NextBeat
	storedDueTimes, err := e.runtime.Store.GetDueTimes(agentID)
	if err == nil && storedDueTimes.Delivery != 0 {
		dueTimes[deliveryQueue], err = e.services.Notifications.FindNextDeliveryTime(agentID)
	}
	if err != nil || !stored.Config.Enabled {
		return dueTimes, err
	}
	dueTimes[reminderQueue] = instant.FindEarliest(storedDueTimes.Task, storedDueTimes.Release, storedDueTimes.CheckIn)
	if !stored.Running {
		return dueTimes, nil
	}
	if stored.IsEventPending {
		dueTimes[beatQueue] = instant.FindEarliest(dueTimes[beatQueue], stored.EventAt)
	}
	snapshot, err := e.services.Checklists.LoadSnapshot(stored)
	now := e.runtime.Now()
	dueTimes[beatQueue] = instant.FindEarliest(dueTimes[beatQueue], e.findDeferredBeatTime(stored), snapshot.FindNextTimedRun(stored, now))
	dueTimes[reminderQueue] = instant.FindEarliest(dueTimes[reminderQueue], snapshot.FindNextReminder(stored, now))
	return dueTimes, err
}

// loadAgentAfterClockCheck limits the stored next beat to one interval from now. It is later than
// that only after the clock has been set back.
func (e *Engine) loadAgentAfterClockCheck(agentID string) (store.Agent, error) {
	stored, err := e.runtime.Store.GetAgent(agentID)
	if err != nil {
		return stored, err
	}
	now := e.runtime.Now()
	latest := now.Add(loadIntervalState(e.runtime.Store, stored).GetInterval())
	if stored.NextBeat <= latest {
		return stored, nil
	}
	return e.runtime.Store.UpdateAgent(agentID, func(_ *store.Store, current *store.Agent) error {
		current.NextBeat, current.TimedItemsCheckedAt = min(current.NextBeat, latest), min(current.TimedItemsCheckedAt, now)
		return nil
	})
}

// handleClockSample runs every timer.Sample. It reschedules an agent after its checklist was edited,
// and every agent after the wall clock jumped by jump.
func (e *Engine) handleClockSample(jump time.Duration) {
	e.mu.Lock()
	agentIDs := slices.Collect(maps.Keys(e.agentStates))
	e.mu.Unlock()
	for _, agentID := range agentIDs {
		if jump == 0 && !e.services.Checklists.PollForEdit(agentID) {
			continue
		}
		wasSetBack := jump < 0
		if wasSetBack {
			for queue := range queueCount {
				e.delayQueue(timerKey{agentID, queue}, 0)
			}
		} else if jump > timer.SampleInterval {
			e.delayQueue(timerKey{agentID, beatQueue}, resumeDelay)
		}
		e.runtime.RunInBackground(agentID, func() (err error) {
			if wasSetBack {
				err = e.runtime.Store.MarkHeldWorkDue(agentID, e.runtime.Now())
			}
			e.runtime.PublishChange(agentID, heartbeat.TopicChecklist, heartbeat.TopicStatus)
			return err
		})
	}
}
