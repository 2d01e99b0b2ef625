package memory

import (
	"context"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/rpc"
	"systole/backend/integration/llm"
	"systole/backend/integration/transcript"
	"systole/backend/service"
	"systole/backend/service/alert"
	"systole/backend/service/grant"
	"systole/backend/service/model"
	"systole/backend/service/notification"
	"systole/backend/store"
)

// BudgetReserver says how much of the daily token budget memory must leave for the checklist.
type BudgetReserver interface {
	ComputeReservedTokens(agent store.Agent) int
}

// Service is the memory service: conversation sources, daily notes and MEMORY.md.
type Service struct {
	*service.Runtime
	Alerts        *alert.Service
	Grants        *grant.Service
	Models        *model.Service
	Notifications *notification.Service
	Reporter      service.FindingReporter
	Budget        BudgetReserver
	// OpenChatSource returns the agent's own conversations as a source.
	OpenChatSource func(agentID string) Source

	// runLocks is keyed by workspace, because agents can share one.
	runLocks service.StateMap[runLock]
	gcTuner  gcTuner
}

// RegisterCommands registers the handlers of memoryapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	memoryapi.ListSources.Handle(server, s.ListSources)
	memoryapi.AddSource.Handle(server, s.AddSource)
	memoryapi.RemoveSource.Handle(server, s.RemoveSource)
	memoryapi.GetMemoryStatus.Handle(server, s.GetMemoryStatus)
	memoryapi.UpdateMemorySettings.Handle(server, s.UpdateMemorySettings)
	memoryapi.EstimateMemorySync.Handle(server, s.EstimateMemorySync)
	memoryapi.SyncMemory.Handle(server, s.SyncMemory)
	memoryapi.CancelMemoryRun.Handle(server, s.CancelMemoryRun)
	memoryapi.RefineMemory.Handle(server, s.RefineMemory)
	memoryapi.ListNoteDays.Handle(server, s.ListNoteDays)
	memoryapi.ReadNote.Handle(server, s.ReadNote)
	memoryapi.ListFileChanges.Handle(server, s.ListFileChanges)
	memoryapi.UndoFileChange.Handle(server, s.UndoFileChange)
	memoryapi.SearchMemory.Handle(server, s.SearchMemory)
	memoryapi.ListOffers.Handle(server, s.ListOffers)
	memoryapi.ActOnOffer.Handle(server, s.ActOnOffer)
	memoryapi.CleanUpMemory.Handle(server, s.CleanUpMemory)
}

// OpenFiles returns the agent's memory without sources or a model, for work on its files only.
func (s *Service) OpenFiles(agent store.Agent) *Memory {
	return &Memory{AgentID: agent.ID, Config: agent.Config, Workspace: s.OpenWorkspace(agent.Config), Store: s.Store, Now: s.Now}
}

// WithMemory calls use with the agent's memory, and closes its sources afterwards.
func WithMemory[T any](s *Service, agentID string, use func(*Memory, store.Agent) (T, error)) (zero T, err error) {
	agent, err := s.Store.GetAgent(agentID)
	if err != nil {
		return zero, err
	}
	memory := s.OpenFiles(agent)
	if agent.Config.Model.IsConfigured() {
		memory.Model = &runModel{service: s, client: s.Models.NewClient(agent), memory: memory}
	}
	addedSources, err := s.Store.ListSources(agent.ID)
	if err != nil {
		return zero, err
	}
	for _, added := range addedSources {
		source, err := transcript.Open(added.Kind, added.Path, added.Projects)
		if err != nil {
			return zero, err
		}
		defer source.Close()
		memory.Sources = append(memory.Sources, Source{Kind: added.Kind, Path: added.Path, Projects: added.Projects, Source: source})
	}
	hasChatMessages, err := s.Store.HasMessagesForMemory(agent.ID)
	if err != nil {
		return zero, err
	}
	if hasChatMessages {
		memory.Sources = append(memory.Sources, s.OpenChatSource(agent.ID))
	}
	return use(memory, agent)
}

// HasConversations reports whether the agent has an added source or a conversation of its own.
func (s *Service) HasConversations(agentID string) (bool, error) {
	addedSources, err := s.Store.ListSources(agentID)
	if err != nil || len(addedSources) > 0 {
		return err == nil, err
	}
	return s.Store.HasMessagesForMemory(agentID)
}

// GetMemoryStatus returns the state of the agent's memory and the progress of the current run.
func (s *Service) GetMemoryStatus(_ context.Context, request heartbeat.AgentRequest) (memoryapi.Status, error) {
	return WithMemory(s, request.Agent, func(memory *Memory, agent store.Agent) (memoryapi.Status, error) {
		status, err := memory.GetStatus()
		status.Progress = s.getRunLock(agent).getProgress()
		return status, err
	})
}

// UpdateMemorySettings changes the workspace's settings file. Without changes it only validates the file.
func (s *Service) UpdateMemorySettings(ctx context.Context, request memoryapi.SettingsRequest) (memoryapi.Status, error) {
	return WithMemory(s, request.Agent, func(memory *Memory, agent store.Agent) (memoryapi.Status, error) {
		if err := memory.UpdateSettings(request.Settings); err != nil {
			return memoryapi.Status{}, err
		}
		if len(request.Settings) > 0 {
			s.CancelRun(agent) // The run would continue with the old settings.
			s.PublishChange(agent.ID, heartbeat.TopicMemory)
		}
		return s.GetMemoryStatus(ctx, heartbeat.AgentRequest{Agent: agent.ID})
	})
}

// EstimateMemorySync estimates the token cost of the unsynced conversations.
func (s *Service) EstimateMemorySync(ctx context.Context, request heartbeat.AgentRequest) (memoryapi.Estimate, error) {
	restoreGC := s.gcTuner.lowerGCPercent()
	defer restoreGC()
	return WithMemory(s, request.Agent, func(memory *Memory, agent store.Agent) (memoryapi.Estimate, error) {
		return memory.EstimateBacklog(ctx, agent.Config.DailyTokenBudget-s.Budget.ComputeReservedTokens(agent))
	})
}

// ListNoteDays returns the days that have a note.
func (s *Service) ListNoteDays(_ context.Context, request heartbeat.AgentRequest) ([]memoryapi.NoteDay, error) {
	return WithMemory(s, request.Agent, func(memory *Memory, _ store.Agent) ([]memoryapi.NoteDay, error) { return memory.ListNoteDays() })
}

// ReadNote returns a daily note or MEMORY.md.
func (s *Service) ReadNote(_ context.Context, request memoryapi.NoteRequest) (memoryapi.Note, error) {
	return WithMemory(s, request.Agent, func(memory *Memory, _ store.Agent) (memoryapi.Note, error) { return memory.ReadNote(request.Day) })
}

// SearchMemory searches MEMORY.md and the daily notes.
func (s *Service) SearchMemory(_ context.Context, request memoryapi.SearchRequest) ([]memoryapi.SearchHit, error) {
	return WithMemory(s, request.Agent, func(memory *Memory, _ store.Agent) ([]memoryapi.SearchHit, error) {
		return memory.Search(request.Text, request.Limit)
	})
}

// ListFileChanges returns changes to the workspace's files, with their diffs.
func (s *Service) ListFileChanges(_ context.Context, request memoryapi.ChangesRequest) ([]memoryapi.FileChange, error) {
	return WithMemory(s, request.Agent, func(memory *Memory, _ store.Agent) ([]memoryapi.FileChange, error) {
		return memory.ListChanges(request.All, request.Limit)
	})
}

// UndoFileChange reverts a change.
func (s *Service) UndoFileChange(_ context.Context, request heartbeat.IDRequest) (memoryapi.FileChange, error) {
	return WithMemory(s, request.Agent, func(memory *Memory, agent store.Agent) (memoryapi.FileChange, error) {
		defer s.PublishChange(agent.ID, heartbeat.TopicMemory)
		return memory.UndoChange(request.ID)
	})
}

// ListOffers returns the open task offers whose time is in the future.
func (s *Service) ListOffers(_ context.Context, request heartbeat.AgentRequest) ([]memoryapi.Offer, error) {
	return WithMemory(s, request.Agent, func(memory *Memory, _ store.Agent) ([]memoryapi.Offer, error) { return memory.ListOffers() })
}

// ActOnOffer accepts an offer as a task, or dismisses it.
func (s *Service) ActOnOffer(_ context.Context, request heartbeat.ActionRequest) (memoryapi.Offer, error) {
	return WithMemory(s, request.Agent, func(memory *Memory, agent store.Agent) (memoryapi.Offer, error) {
		if err := service.RequireEnabled(agent); err != nil && request.Action == "accept" {
			return memoryapi.Offer{}, err
		}
		defer s.PublishChange(agent.ID, heartbeat.TopicMemory, heartbeat.TopicTasks)
		return memory.DecideOffer(request.ID, request.Action)
	})
}

// Diagnose adds no line for memory that is valid and has no sources.
func (s *Service) Diagnose(_ context.Context, diagnostics *service.Diagnostics, agent store.Agent) error {
	_, err := WithMemory(s, agent.ID, func(memory *Memory, _ store.Agent) (heartbeat.None, error) {
		if err := memory.ValidateFiles(); err != nil {
			diagnostics.AddFailure("memory", err, diagnostics.Sprintf("Fix the file; memory does not run until then.", "请修正该文件；在此之前记忆功能不会运行。"))
		} else if err := memory.CheckRefinement(); err != nil || len(memory.Sources) > 0 {
			diagnostics.AddResult("memory", err, diagnostics.Sprintf("sources: %d", "来源：%d 个", len(memory.Sources)),
				diagnostics.Sprintf("Try `systole memory refine`, with another model if it fails again.", "请运行 `systole memory refine` 重试；若仍失败，请更换模型。"))
		}
		return heartbeat.None{}, nil
	})
	if err != nil {
		diagnostics.AddFailure("memory", err, "")
	}
	return nil
}

// runModel is the agent's model client as one memory run uses it.
type runModel struct {
	service *Service
	client  *model.BudgetedClient
	memory  *Memory
}

// DiscoverContextWindow returns the context size to which memory fits its requests.
func (m *runModel) DiscoverContextWindow(ctx context.Context) llm.ContextWindow {
	return m.client.DiscoverContextWindow(ctx)
}

// Complete returns context.Canceled if, since the run began, the user has changed the model or the
// workspace or has disabled the agent.
func (m *runModel) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	agent, err := m.service.Store.GetAgent(m.client.AgentID)
	if err != nil {
		return llm.Reply{}, err
	}
	initial, current := m.client.Config, agent.Config
	wasDisabled := initial.Enabled && !current.Enabled
	if wasDisabled || current.Model != initial.Model || current.Workspace != initial.Workspace {
		return llm.Reply{}, context.Canceled
	}
	if m.client.ReservedTokens == 0 || current.DailyTokenBudget != initial.DailyTokenBudget {
		m.client.Config, m.client.ReservedTokens = current, m.service.Budget.ComputeReservedTokens(agent)
	}
	// After the run's first request, maxRetries limits its retries instead of the model's backoff.
	m.client.Manual = m.memory.IsManual || m.client.Usage.Requests > 0
	return m.client.Complete(ctx, request)
}
