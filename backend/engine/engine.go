// Package engine decides when work runs. It owns each agent's queues and timers, the gates of a
// beat, and the one transaction in which a beat is committed. The services do the work itself.
package engine

import (
	"errors"
	"sync"

	"systole/backend/api/agentapi"
	"systole/backend/api/rpc"
	"systole/backend/engine/timer"
	"systole/backend/service"
	"systole/backend/service/agent"
	"systole/backend/service/alert"
	"systole/backend/service/chat"
	"systole/backend/service/checklist"
	"systole/backend/service/grant"
	"systole/backend/service/memory"
	"systole/backend/service/model"
	"systole/backend/service/notification"
	"systole/backend/service/reflection"
	"systole/backend/service/systemcheck"
	"systole/backend/service/task"
)

// Services are the services that take part in a beat.
type Services struct {
	Agents        *agent.Service
	Alerts        *alert.Service
	Chat          *chat.Service
	Checklists    *checklist.Service
	Grants        *grant.Service
	Memory        *memory.Service
	Models        *model.Service
	Notifications *notification.Service
	Reflections   *reflection.Service
	SystemChecks  *systemcheck.Service
	Tasks         *task.Service
}

// Engine schedules all agents of one data directory.
type Engine struct {
	runtime  *service.Runtime
	services Services
	// extraChecks run on each full beat beside the built-in ones.
	extraChecks []systemcheck.Check
	// timers is nil unless the runtime is a daemon.
	timers *timer.Timers[timerKey]

	mu          sync.Mutex
	agentStates map[string]*agentState
}

// New returns an engine that does nothing until Start. Services can already hold it as their scheduler.
func New(runtime *service.Runtime) *Engine {
	engine := &Engine{runtime: runtime, agentStates: map[string]*agentState{}}
	runtime.OnChange = engine.rescheduleTimers
	return engine
}

// Start reports the work that the previous process left unfinished, and arms the timers.
func (e *Engine) Start(services Services) error {
	e.services = services
	agents, err := e.runtime.Store.ListAgents()
	if err != nil {
		return err
	}
	for _, stored := range agents {
		if err := errors.Join(services.Grants.ReportInterruptedActions(stored), services.Chat.ReportInterruptedCommands(stored)); err != nil {
			return err
		}
	}
	if !e.runtime.IsDaemon {
		return nil
	}
	e.mu.Lock() // handleClockSample must not run before e.timers is set.
	e.timers, err = timer.Start(e.runtime.Now, e.dispatchDueWork, e.handleClockSample)
	e.mu.Unlock()
	if err != nil {
		return err
	}
	for _, stored := range agents {
		// Scheduling reads the checklist, so a large file or a slow disk would otherwise delay every client.
		e.runtime.RunInBackground(stored.ID, func() error {
			e.rescheduleTimers(stored.ID)
			return nil
		})
	}
	return nil
}

// Close cancels all work and waits for it. An engine without timers first lets its work finish,
// because no later timer would resume it.
func (e *Engine) Close() {
	if e.timers != nil {
		e.timers.Stop()
	} else {
		e.runtime.WaitUntilIdle()
	}
	e.runtime.Close()
}

// RegisterCommands registers the tick command.
func (e *Engine) RegisterCommands(server *rpc.Server) { agentapi.Tick.Handle(server, e.Tick) }
