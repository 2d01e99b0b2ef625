// Package agent creates, configures, starts and stops agents, and reports their status and history.
package agent

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/instant"
	"systole/backend/service"
	"systole/backend/service/checklist"
	"systole/backend/service/grant"
	"systole/backend/service/memory"
	"systole/backend/service/model"
	"systole/backend/service/reflection"
	"systole/backend/store"
)

// Scheduler is the part of the engine that this service calls.
type Scheduler interface {
	// ScheduleFirstBeat sets agent.NextBeat for an agent that is being started.
	ScheduleFirstBeat(tx *store.Store, agent *store.Agent) error
	// RescheduleNextBeat moves agent.NextBeat after its settings changed from previous.
	RescheduleNextBeat(tx *store.Store, agent *store.Agent, previous heartbeat.Config) error
	// PreviewBeats returns the first beat under config, and a function from each beat to the next.
	PreviewBeats(agent store.Agent, config heartbeat.Config) (first instant.Time, findNext func(instant.Time) instant.Time)
	// DescribeInterval returns the current interval and, if it is adaptive, the reason for it.
	DescribeInterval(agent store.Agent) (interval time.Duration, reason string)
	IsBeatRunning(agentID string) bool
	InterruptBeat(agentID string)
	// DispatchHeldWork releases due alerts and deliveries now if the engine has no timers.
	DispatchHeldWork(agentID string)
}

// Service is the agent service.
type Service struct {
	*service.Runtime
	Checklists  *checklist.Service
	Grants      *grant.Service
	Memory      *memory.Service
	Models      *model.Service
	Reflections *reflection.Service
	Scheduler   Scheduler
}

// RegisterCommands registers the handlers of agentapi, except Tick, which is the engine's.
func (s *Service) RegisterCommands(server *rpc.Server) {
	agentapi.Init.Handle(server, s.Init)
	agentapi.Start.Handle(server, s.Start)
	agentapi.Stop.Handle(server, s.Stop)
	agentapi.GetConfig.Handle(server, s.GetConfig)
	agentapi.UpdateConfig.Handle(server, s.UpdateConfig)
	agentapi.PreviewConfig.Handle(server, s.PreviewConfig)
	agentapi.GetHistory.Handle(server, s.GetHistory)
	agentapi.ListAgents.Handle(server, s.ListAgents)
	agentapi.GetStatus.Handle(server, s.GetStatus)
	agentapi.PauseAgents.Handle(server, s.PauseAgents)
	agentapi.ResumeAgents.Handle(server, s.ResumeAgents)
	agentapi.GetPause.Handle(server, s.GetPause)
}

// Init creates an agent, or changes the given settings of an existing one. It never overwrites a file.
func (s *Service) Init(ctx context.Context, request agentapi.ConfigRequest) (result agentapi.InitResult, err error) {
	if err := s.authorizeWorkspaceChange(ctx, request); err != nil {
		return result, err
	}
	var agent store.Agent
	err = s.Store.RunInTransaction(func(tx *store.Store) (err error) {
		if agent, result.Created, err = s.GetAgentOrDefault(tx, request.Agent, request.Locale); err != nil {
			return err
		}
		if err := s.applyConfigRequest(tx, &agent, request, true); err != nil {
			return err
		}
		if result.ChecklistPath, result.WroteTemplate, err = s.Checklists.WriteTemplateIfMissing(agent); err != nil {
			return err
		}
		return tx.SaveAgent(agent)
	})
	if err != nil {
		return result, err
	}
	_, err = s.Checklists.LoadSnapshot(agent) // Starts the items' schedules now.
	err = errors.Join(err, s.saveProxyPassword(agent.ID, request.Config))
	s.publishConfigChange(agent)
	result.Agent, result.Config = agent.ID, agent.Config
	return result, err
}

// Start starts the agent's beats. The first one runs after one interval.
func (s *Service) Start(ctx context.Context, request heartbeat.AgentRequest) (agentapi.Status, error) {
	_, err := s.Store.UpdateAgent(request.Agent, func(tx *store.Store, agent *store.Agent) error {
		if agent.Running {
			return nil
		}
		agent.Running, agent.StartedAt = true, s.Now()
		return s.Scheduler.ScheduleFirstBeat(tx, agent)
	})
	if err != nil {
		return agentapi.Status{}, err
	}
	s.PublishChange(request.Agent, heartbeat.TopicStatus)
	return s.GetStatus(ctx, request)
}

// Stop stops the agent's beats and cancels its running work. Its reminders still fire.
func (s *Service) Stop(ctx context.Context, request heartbeat.AgentRequest) (agentapi.Status, error) {
	agent, err := s.Store.UpdateAgent(request.Agent, func(_ *store.Store, agent *store.Agent) error {
		agent.Running, agent.NextBeat, agent.IsEventPending = false, 0, false
		return nil
	})
	if err != nil {
		return agentapi.Status{}, err
	}
	s.Scheduler.InterruptBeat(agent.ID)
	s.Memory.CancelRun(agent)
	s.Grants.CancelAllWork(agent.ID)
	s.PublishChange(agent.ID, heartbeat.TopicStatus)
	return s.GetStatus(ctx, request)
}

// GetStatus returns the status of one agent.
func (s *Service) GetStatus(_ context.Context, request heartbeat.AgentRequest) (agentapi.Status, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return agentapi.Status{}, err
	}
	return s.buildStatus(agent)
}

// ListAgents returns the status of every agent.
func (s *Service) ListAgents(context.Context, heartbeat.None) ([]agentapi.Status, error) {
	agents, err := s.Store.ListAgents()
	statuses := make([]agentapi.Status, len(agents))
	for i, agent := range agents {
		if statuses[i], err = s.buildStatus(agent); err != nil {
			return nil, err
		}
	}
	return statuses, err
}

func (s *Service) buildStatus(agent store.Agent) (agentapi.Status, error) {
	config := agent.Config
	quietHours, quietHoursErr := s.Checklists.LoadQuietHours(agent)
	openAlertCount, alertsErr := s.Store.CountOpenAlerts(agent.ID)
	modelClient := s.Models.NewClient(agent)
	usageToday, usageErr := s.Store.GetDayUsage(agent.ID, modelClient.GetCurrentDay())
	keyBackend, keyErr := s.Models.FindKeyBackend(agent, model.Primary)
	fallbackKeyBackend, fallbackKeyErr := s.Models.FindKeyBackend(agent, model.Fallback)
	modelStatus, modelErr := modelClient.GetStatus()
	interval, intervalReason := s.Scheduler.DescribeInterval(agent)
	status := agentapi.Status{
		Agent: agent.ID, Workspace: config.Workspace, Timezone: config.Timezone, Language: config.Language,
		Enabled: config.Enabled, Running: agent.Running, IsBeatRunning: s.Scheduler.IsBeatRunning(agent.ID),
		IntervalMinutes: int(interval.Minutes()), IntervalReason: intervalReason, NextBeat: agent.NextBeat, LastBeat: agent.LastBeat,
		QuietUntil: quietHours.FindEnd(s.Now()), PausedUntil: quietHours.GetPauseEnd(),
		OpenAlerts: openAlertCount, Checks: replaceCheck(agent.Checks, modelStatus.Check), Today: usageToday, Budget: config.DailyTokenBudget, KeyBackend: keyBackend,
		FallbackKeyBackend: fallbackKeyBackend, UsesFallbackModel: modelStatus.UsesFallback,
	}
	if s.IsDaemon {
		status.EnginePID = new(os.Getpid())
	}
	return status, errors.Join(quietHoursErr, alertsErr, usageErr, keyErr, fallbackKeyErr, modelErr)
}

// replaceCheck returns checks with current in place of the check of the same name. A chat, a test or
// a new setting can change the model's status between beats.
func replaceCheck(checks []heartbeat.Check, current heartbeat.Check) []heartbeat.Check {
	checks = slices.Clone(checks)
	for i := range checks {
		if checks[i].Name == current.Name {
			checks[i] = current
		}
	}
	return checks
}

// Diagnose reports whether the agent's beats run.
func (s *Service) Diagnose(_ context.Context, diagnostics *service.Diagnostics, agent store.Agent) error {
	startAdvice := diagnostics.Sprintf("Run `systole start`.", "请运行 `systole start`。")
	switch {
	case !agent.Config.Enabled:
		diagnostics.AddLine("agent", heartbeat.CheckOff, diagnostics.Sprintf("disabled", "已停用"),
			diagnostics.Sprintf("Run `systole config set enabled=true`.", "请运行 `systole config set enabled=true`。"))
	case !agent.Running:
		diagnostics.AddLine("agent", heartbeat.CheckOff, diagnostics.Sprintf("stopped", "已停止"), startAdvice)
	case !s.IsDaemon:
		diagnostics.AddLine("agent", heartbeat.CheckFailed, diagnostics.Sprintf("started, but no engine is running, so nothing beats", "已启动，但引擎未运行，因此没有心跳"), startAdvice)
	default:
		interval, _ := s.Scheduler.DescribeInterval(agent)
		diagnostics.AddLine("agent", heartbeat.CheckOK, diagnostics.Sprintf("beating every %s", "每 %s跳动一次", diagnostics.FormatDuration(interval)), "")
	}
	return nil
}
