package engine

import (
	"context"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/service"
)

// queueKind is one of an agent's serial queues. Queues never wait for each other, so neither a slow
// model nor a slow channel can delay a reminder.
type queueKind int

const (
	beatQueue queueKind = iota
	// reminderQueue fires reminders, releases held alerts and detects late check-ins.
	reminderQueue
	deliveryQueue
	queueCount
)

// queueErrorDelay keeps a queue from spinning on a database error.
const queueErrorDelay = time.Minute

// timerKey identifies the timer of one queue.
type timerKey struct {
	agentID string
	queue   queueKind
}

// agentState is the in-memory state of one agent. Losing it loses no work.
type agentState struct {
	// semaphores have capacity 1, and are full while their queue runs.
	semaphores   [queueCount]chan struct{}
	schedulingMu sync.Mutex

	mu sync.Mutex
	// notBefore is the earliest time at which each queue's timer may fire.
	notBefore [queueCount]instant.Time
	// cancelBeat is nil when no beat is running.
	cancelBeat context.CancelFunc
}

func (e *Engine) getAgentState(agentID string) *agentState {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.agentStates[agentID] == nil {
		state := &agentState{}
		for queue := range state.semaphores {
			state.semaphores[queue] = make(chan struct{}, 1)
		}
		e.agentStates[agentID] = state
	}
	return e.agentStates[agentID]
}

// runInQueue waits for the queue, runs work, and reschedules the agent's timers.
func (e *Engine) runInQueue(key timerKey, work func() error) error {
	semaphore := e.getAgentState(key.agentID).semaphores[key.queue]
	select {
	case semaphore <- struct{}{}:
	case <-e.runtime.Context.Done():
		return e.runtime.Context.Err()
	}
	defer e.rescheduleTimers(key.agentID)
	defer func() { <-semaphore }()
	return service.CallWithRecover(work)
}

// dispatchDueWork runs a queue's due work in the background. A daemon skips a running queue, which
// reschedules its timer when it finishes.
func (e *Engine) dispatchDueWork(key timerKey) {
	if e.runtime.IsDaemon && len(e.getAgentState(key.agentID).semaphores[key.queue]) > 0 {
		return
	}
	e.runtime.RunInBackground(key.agentID, func() error {
		return e.runInQueue(key, func() error {
			err := service.CallWithRecover(func() error { return e.runDueWork(key) })
			if err != nil && e.runtime.Context.Err() == nil {
				e.delayQueue(key, queueErrorDelay)
				e.services.Notifications.NotifyStorageFailure(key.agentID, err)
			}
			return err
		})
	})
}

func (e *Engine) runDueWork(key timerKey) error {
	switch key.queue {
	case beatQueue:
		return e.runBeatIfDue(key.agentID)
	case reminderQueue:
		return e.ReportFindings(key.agentID, heartbeat.Report{})
	default:
		return e.services.Notifications.StartDeliveryWorkers(key.agentID)
	}
}

// delayQueue sets the earliest time of the queue's next timer to delay from now.
func (e *Engine) delayQueue(key timerKey, delay time.Duration) {
	state := e.getAgentState(key.agentID)
	state.mu.Lock()
	defer state.mu.Unlock()
	state.notBefore[key.queue] = e.runtime.Now().Add(delay)
}

// DispatchDeliveries starts the agent's due deliveries.
func (e *Engine) DispatchDeliveries(agentID string) {
	e.dispatchDueWork(timerKey{agentID, deliveryQueue})
}

// DelayDeliveries postpones the agent's next delivery timer.
func (e *Engine) DelayDeliveries(agentID string, delay time.Duration) {
	e.delayQueue(timerKey{agentID, deliveryQueue}, delay)
}

// DispatchHeldWork releases due alerts and deliveries if there are no timers to do so.
func (e *Engine) DispatchHeldWork(agentID string) {
	if !e.runtime.IsDaemon {
		e.dispatchDueWork(timerKey{agentID, reminderQueue})
		e.dispatchDueWork(timerKey{agentID, deliveryQueue})
	}
}

// registerBeat marks a beat as running, and returns a context that InterruptBeat cancels.
func (e *Engine) registerBeat(agentID string) (ctx context.Context, unregister func()) {
	ctx, cancel := context.WithCancel(e.runtime.Context)
	state := e.getAgentState(agentID)
	setCancelBeat := func(cancelBeat context.CancelFunc) {
		state.mu.Lock()
		state.cancelBeat = cancelBeat
		state.mu.Unlock()
		e.runtime.Publish(heartbeat.Event{Agent: agentID, Topic: heartbeat.TopicStatus})
	}
	setCancelBeat(cancel)
	return ctx, func() { cancel(); setCancelBeat(nil) }
}

// IsBeatRunning reports whether a beat of the agent is running.
func (e *Engine) IsBeatRunning(agentID string) bool {
	state := e.getAgentState(agentID)
	state.mu.Lock()
	defer state.mu.Unlock()
	return state.cancelBeat != nil
}

// InterruptBeat cancels the agent's running beat, if any.
func (e *Engine) InterruptBeat(agentID string) {
	state := e.getAgentState(agentID)
	state.mu.Lock()
	defer state.mu.Unlock()
	if state.cancelBeat != nil {
		state.cancelBeat()
	}
}
