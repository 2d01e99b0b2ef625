// Package service holds what all services share: their dependencies, the tracking of background
// work, the state of a beat, and the collector for diagnostics. Each subdirectory is one service.
package service

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/platform/datadir"
	"systole/backend/platform/workspace"
	"systole/backend/store"
)

// SecretStore keeps secrets outside the database. Put returns the backend that it used, which Get
// and Delete need.
type SecretStore interface {
	Put(name, value string) (backend string, err error)
	Get(name, backend string) (string, error)
	Delete(name, backend string) error
}

// Options are the process-wide dependencies. Tests replace Secrets, Transport and Clock.
type Options struct {
	Dir       datadir.Dir
	Store     *store.Store
	Secrets   SecretStore
	Transport http.RoundTripper
	Clock     func() time.Time
	// Publish sends an event to the attached clients.
	Publish func(heartbeat.Event)
	// IsDaemon is false when the engine runs for one CLI command. It then has no timers.
	IsDaemon bool
}

// Runtime is shared by the engine and every service.
type Runtime struct {
	Options
	// Context is cancelled when the engine shuts down.
	Context context.Context
	// OnChange is called by PublishChange. The engine sets it to reschedule the agent's timers.
	OnChange func(agentID string)

	cancel   context.CancelFunc
	work     sync.WaitGroup
	mu       sync.Mutex
	isClosed bool
}

// NewRuntime returns a runtime whose work is cancelled when ctx is.
func NewRuntime(ctx context.Context, options Options) *Runtime {
	runtime := &Runtime{Options: options, OnChange: func(string) {}}
	runtime.Context, runtime.cancel = context.WithCancel(ctx)
	return runtime
}

// Now returns the current time of Clock.
func (r *Runtime) Now() instant.Time { return instant.FromTime(r.Clock()) }

// OpenWorkspace returns the workspace of config. Systole's private files are not reachable through it.
func (r *Runtime) OpenWorkspace(config heartbeat.Config) workspace.Root {
	return workspace.Root{Dir: config.Workspace, ExcludedPaths: r.Dir.ListPrivatePaths()}
}

// PublishChange reschedules the agent's timers from the stored state, and tells clients to reload topics.
func (r *Runtime) PublishChange(agentID string, topics ...heartbeat.Topic) {
	r.OnChange(agentID)
	for _, topic := range topics {
		r.Publish(heartbeat.Event{Agent: agentID, Topic: topic})
	}
}

// RunAgentTransaction runs change in one transaction, and calls PublishChange if it commits.
func (r *Runtime) RunAgentTransaction(agentID string, change func(tx *store.Store, agent store.Agent) error, topics ...heartbeat.Topic) error {
	err := r.Store.RunInTransaction(func(tx *store.Store) error {
		agent, err := tx.GetAgent(agentID)
		if err != nil {
			return err
		}
		return change(tx, agent)
	})
	if err == nil {
		r.PublishChange(agentID, topics...)
	}
	return err
}

// LogError logs an error that no caller can receive. It ignores nil and cancellation.
func (r *Runtime) LogError(agentID string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		slog.Error("background work failed", "agent", agentID, "error", err)
	}
}

// RunInBackground starts work in a goroutine that Close waits for, and logs its error or panic.
// After Close it does nothing.
func (r *Runtime) RunInBackground(agentID string, work func() error) {
	done, err := r.TrackWork()
	if err != nil {
		return
	}
	go func() {
		defer done()
		_ = apperror.RunWithRecover(func() { r.LogError(agentID, work()) })
	}()
}

// TrackWork makes Close wait until done is called. It fails once Close has been called.
func (r *Runtime) TrackWork() (done func(), err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isClosed {
		return nil, apperror.CodeFailed.Errorf("the engine is shutting down", "引擎正在退出")
	}
	r.work.Add(1)
	return r.work.Done, nil
}

// TrackRequest is TrackWork with a child of ctx that is also cancelled on shutdown.
func (r *Runtime) TrackRequest(ctx context.Context) (_ context.Context, done func(), err error) {
	finishWork, err := r.TrackWork()
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := MergeCancellation(ctx, r.Context)
	return ctx, func() { cancel(); finishWork() }, nil
}

// WaitUntilIdle blocks until no tracked work is running.
func (r *Runtime) WaitUntilIdle() { r.work.Wait() }

// Close rejects new work, cancels Context and waits for the running work.
func (r *Runtime) Close() {
	r.mu.Lock()
	r.isClosed = true
	r.mu.Unlock()
	r.cancel()
	r.work.Wait()
}

// MergeCancellation returns a child of ctx that is also cancelled when other is.
func MergeCancellation(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(other, cancel)
	return ctx, func() { stop(); cancel() }
}

// CallWithRecover returns the error of work, or its panic as an error.
func CallWithRecover(work func() error) (err error) {
	if panicErr := apperror.RunWithRecover(func() { err = work() }); panicErr != nil {
		return panicErr
	}
	return err
}

// RequireEnabled returns an error if agent is disabled, since its reminders and events would not be delivered.
func RequireEnabled(agent store.Agent) error {
	if agent.Config.Enabled {
		return nil
	}
	return apperror.CodeFailed.Errorf("the agent %q is disabled, so this would never arrive; run `systole config set enabled=true`",
		"智能体 %q 已停用，因此不会送达；请运行 `systole config set enabled=true`", agent.ID)
}

// GetAgentOrDefault returns the stored agent, or the unsaved agent that init would create with sessionLocale.
func (r *Runtime) GetAgentOrDefault(db *store.Store, agentID string, sessionLocale locale.Locale) (agent store.Agent, isNew bool, err error) {
	agent, err = db.GetAgent(agentID)
	if err == nil || apperror.From(err).Code != apperror.CodeNotFound {
		return agent, false, err
	}
	agent = store.Agent{ID: agentID, Config: heartbeat.NewDefaultConfig(sessionLocale), TimedItemsCheckedAt: r.Now()}
	agent.Config.Workspace = r.Dir.DefaultWorkspacePath(agentID)
	return agent, true, nil
}
