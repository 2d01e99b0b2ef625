package memory

import (
	"context"
	"errors"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/service"
	"systole/backend/store"
)

const cancelPollInterval = 5 * time.Millisecond

// runLock allows one run at a time on a workspace, independently of beats and reminders.
type runLock struct {
	mu sync.Mutex
	// semaphore has capacity 1 and is full during a run.
	semaphore chan struct{}
	cancel    context.CancelFunc
	progress  memoryapi.Progress
}

func (s *Service) getRunLock(agent store.Agent) *runLock {
	lock := s.runLocks.GetOrCreate(agent.Config.Workspace)
	lock.mu.Lock()
	defer lock.mu.Unlock()
	if lock.semaphore == nil {
		lock.semaphore = make(chan struct{}, 1)
	}
	return lock
}

func (l *runLock) isHeld() bool { return len(l.semaphore) > 0 }

func (l *runLock) getProgress() memoryapi.Progress {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.progress
}

func (l *runLock) setRunState(cancel context.CancelFunc, progress memoryapi.Progress) (hasProgressChanged bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	hasProgressChanged = progress != l.progress
	l.cancel, l.progress = cancel, progress
	return hasProgressChanged
}

// CancelRun cancels the current run on the agent's workspace, without waiting for it.
func (s *Service) CancelRun(agent store.Agent) {
	lock := s.getRunLock(agent)
	lock.mu.Lock()
	defer lock.mu.Unlock()
	if lock.cancel != nil {
		lock.cancel()
	}
}

// runExclusively waits for the workspace's run lock, then calls work with the settings and sources as they are by then.
func runExclusively[T any](s *Service, agentID string, isManual bool, work func(context.Context, *Memory) (T, error)) (zero T, err error) {
	agent, err := s.Store.GetAgent(agentID)
	if err != nil {
		return zero, err
	}
	done, err := s.TrackWork()
	if err != nil {
		return zero, err
	}
	defer done()
	lock := s.getRunLock(agent)
	lock.semaphore <- struct{}{} // The holder is cancelled on shutdown, so this cannot block Close.
	defer func() { <-lock.semaphore }()

	publishRunState := func(cancel context.CancelFunc, progress memoryapi.Progress) {
		if lock.setRunState(cancel, progress) {
			s.Publish(heartbeat.Event{Agent: agentID, Topic: heartbeat.TopicMemory})
		}
	}
	ctx, cancel := context.WithCancel(s.Context)
	publishRunState(cancel, memoryapi.Progress{})
	defer publishRunState(nil, memoryapi.Progress{})
	defer cancel()

	var restoreGC func()
	defer func() {
		if restoreGC != nil {
			restoreGC()
		}
	}()
	return WithMemory(s, agentID, func(memory *Memory, current store.Agent) (T, error) {
		if current.Config.Workspace != agent.Config.Workspace {
			return zero, apperror.CodeConflict.Errorf("the workspace has just changed; try again", "工作区刚刚更改，请重试")
		}
		memory.IsManual = isManual
		memory.OnProgress = func(progress memoryapi.Progress) {
			publishRunState(cancel, progress)
			if restoreGC == nil {
				restoreGC = s.gcTuner.lowerGCPercent() // Only a run that has work reports progress.
			}
		}
		return work(ctx, memory)
	})
}

// StartSync starts the sync, and a refinement if one is due, that follow a full beat. A gate that
// blocks model calls blocks them too. onFinish is called after a run.
func (s *Service) StartSync(beat *service.Beat, onFinish func()) {
	agent := beat.Agent
	isModelBlocked := beat.IsBlocked() && agent.Config.Model.IsConfigured()
	if isModelBlocked || beat.BlockingGate == heartbeat.ReasonDisabled || beat.HasGate(heartbeat.ReasonInterrupted) {
		return
	}
	s.RunInBackground(agent.ID, func() error {
		hasConversations, err := s.HasConversations(agent.ID)
		if !hasConversations || s.getRunLock(agent).isHeld() {
			return err
		}
		defer onFinish()
		_, err = runExclusively(s, agent.ID, beat.IsManual(), func(ctx context.Context, memory *Memory) (heartbeat.None, error) {
			syncReport, err := memory.Sync(ctx)
			wasInterrupted := syncReport.StopReason != "" && syncReport.StopReason != StopLimit
			var refineReport memoryapi.RefineReport
			if err == nil && !wasInterrupted && memory.IsRefinementDue() {
				refineReport, err = memory.Refine(ctx)
			}
			return heartbeat.None{}, s.reportRun(memory, syncReport, refineReport, err)
		})
		return err
	})
}

// SyncMemory writes the new turns of the agent's sources to the daily notes.
func (s *Service) SyncMemory(_ context.Context, request memoryapi.SyncRequest) (memoryapi.SyncReport, error) {
	runSync := func() (memoryapi.SyncReport, error) {
		return runExclusively(s, request.Agent, true, func(ctx context.Context, memory *Memory) (memoryapi.SyncReport, error) {
			report, err := memory.Sync(ctx)
			if err == nil || request.Background { // A waiting caller receives the error directly.
				err = errors.Join(err, s.reportRun(memory, report, memoryapi.RefineReport{}, err))
			}
			return report, err
		})
	}
	if !request.Background {
		return runSync()
	}
	return WithMemory(s, request.Agent, func(memory *Memory, agent store.Agent) (memoryapi.SyncReport, error) {
		if err := memory.ValidateSync(); err != nil {
			return memoryapi.SyncReport{}, err
		}
		s.RunInBackground(agent.ID, func() error {
			_, err := runSync()
			return err
		})
		return memoryapi.SyncReport{Summary: agent.Config.Language.Sprintf("The sync has started.", "已开始同步。")}, nil
	})
}

// SyncOptions configure SyncWithContext.
type SyncOptions struct {
	// IsManual makes the sync ignore the model's backoff.
	IsManual bool
	// OnlyChat limits the sync to the agent's own conversations.
	OnlyChat bool
}

// SyncWithContext runs a sync without an alert. It returns when ctx is cancelled, even while it waits for the run lock.
func (s *Service) SyncWithContext(ctx context.Context, agentID string, options SyncOptions) (memoryapi.SyncReport, error) {
	var report memoryapi.SyncReport
	done := make(chan error, 1)
	s.RunInBackground(agentID, func() error {
		var err error
		defer func() { done <- err }()
		defer s.PublishChange(agentID, heartbeat.TopicMemory)
		report, err = runExclusively(s, agentID, options.IsManual, func(runCtx context.Context, memory *Memory) (memoryapi.SyncReport, error) {
			runCtx, cancel := service.MergeCancellation(runCtx, ctx)
			defer cancel()
			if options.OnlyChat {
				memory.Sources = []Source{s.OpenChatSource(agentID)}
			}
			return memory.Sync(runCtx)
		})
		return nil
	})
	waitCtx, cancel := service.MergeCancellation(ctx, s.Context)
	defer cancel()
	select {
	case err := <-done:
		return report, err
	case <-waitCtx.Done():
		return memoryapi.SyncReport{}, waitCtx.Err()
	}
}

// RefineMemory updates MEMORY.md from the daily notes.
func (s *Service) RefineMemory(_ context.Context, request heartbeat.AgentRequest) (memoryapi.RefineReport, error) {
	return runExclusively(s, request.Agent, true, func(ctx context.Context, memory *Memory) (memoryapi.RefineReport, error) {
		defer s.PublishChange(request.Agent, heartbeat.TopicMemory)
		return memory.Refine(ctx)
	})
}

// CancelMemoryRun cancels the current run and any queued behind it, and waits until their partial results are stored.
func (s *Service) CancelMemoryRun(ctx context.Context, request heartbeat.AgentRequest) (memoryapi.Status, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return memoryapi.Status{}, err
	}
	for lock := s.getRunLock(agent); lock.isHeld() && ctx.Err() == nil; {
		s.CancelRun(agent)
		time.Sleep(cancelPollInterval)
	}
	return s.GetMemoryStatus(ctx, request)
}
