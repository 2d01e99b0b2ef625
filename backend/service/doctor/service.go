// Package doctor collects the diagnostics of the other services.
package doctor

import (
	"context"
	"errors"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/systemapi"
	"systole/backend/service"
	"systole/backend/service/importer"
	"systole/backend/service/notification"
	"systole/backend/store"
)

// AgentDiagnoser is a service that has diagnostics for an agent. It must change nothing and use no tokens.
type AgentDiagnoser interface {
	Diagnose(ctx context.Context, diagnostics *service.Diagnostics, agent store.Agent) error
}

// Service is the doctor service.
type Service struct {
	*service.Runtime
	Importer      *importer.Service
	Notifications *notification.Service
	// AgentDiagnosers run in order, if the agent exists.
	AgentDiagnosers []AgentDiagnoser
	// HostDiagnosers run last, whether or not the agent exists.
	HostDiagnosers []func(*service.Diagnostics)
}

// RegisterCommands registers the doctor command.
func (s *Service) RegisterCommands(server *rpc.Server) {
	systemapi.RunDiagnostics.Handle(server, s.RunDiagnostics)
}

// RunDiagnostics returns one line per check, with a fix for each problem.
func (s *Service) RunDiagnostics(ctx context.Context, request heartbeat.AgentRequest) (lines []heartbeat.Diagnostic, err error) {
	if err := heartbeat.ValidateName(request.Agent); err != nil {
		return nil, err
	}
	agent, agentErr := s.Store.GetAgent(request.Agent)
	diagnostics := &service.Diagnostics{Language: agent.Config.Language}
	diagnostics.AddResult("database", s.Store.CheckIntegrity(), s.Dir.DatabasePath(), "")
	if agentErr == nil {
		for _, diagnoser := range s.AgentDiagnosers {
			err = errors.Join(err, diagnoser.Diagnose(ctx, diagnostics, agent))
		}
	} else {
		diagnostics.AddFailure("agent", agentErr, "")
		s.Importer.DiagnoseOtherAgents(diagnostics, request.Agent)
		s.Notifications.DiagnoseDesktop(ctx, diagnostics, 0)
	}
	for _, diagnose := range s.HostDiagnosers {
		diagnose(diagnostics)
	}
	return diagnostics.Lines, err
}
