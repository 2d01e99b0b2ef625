package mcp

import (
	"context"
	"errors"

	"systole/backend/api/heartbeat"
	"systole/backend/api/mcpapi"
	"systole/backend/api/rpc"
	"systole/backend/evidence"
	"systole/backend/service"
	"systole/backend/service/alert"
	"systole/backend/store"
)

// Service is the service for the user's MCP servers.
type Service struct {
	*service.Runtime
	Alerts *alert.Service
}

// RegisterCommands registers the handlers of mcpapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	mcpapi.ListMCPServers.Handle(server, s.ListMCPServers)
	mcpapi.AddMCPServer.Handle(server, s.AddMCPServer)
	mcpapi.RefreshMCPServer.Handle(server, s.RefreshMCPServer)
	mcpapi.RemoveMCPServer.Handle(server, s.RemoveMCPServer)
	mcpapi.GrantTool.Handle(server, s.GrantTool)
}

func (s *Service) newRegistry(agent store.Agent) Registry {
	return Registry{Store: s.Store, Secrets: s.Secrets, Transport: s.NewAgentTransport(agent), Agent: agent.ID, Config: agent.Config, Now: s.Now}
}

// ListSecrets returns the environment and header values of the agent's servers, for redaction.
func (s *Service) ListSecrets(agent store.Agent) ([]string, error) {
	return s.newRegistry(agent).ListStoredSecrets()
}

// AttachTools gives reader the agent's granted tools. detach stops their servers and adds a report on them to beat.
func (s *Service) AttachTools(beat *service.Beat, reader *evidence.Reader) (detach func()) {
	agentID := beat.Agent.ID
	toolSet, err := s.newRegistry(beat.Agent).OpenToolSet()
	s.LogError(agentID, err)
	if toolSet == nil {
		return func() {}
	}
	reader.Tools, reader.ToolCaller = toolSet.Tools, toolSet
	return func() {
		report, hasChanged, err := toolSet.Close()
		s.LogError(agentID, err)
		beat.AddCheckReports(report)
		if hasChanged {
			s.Publish(heartbeat.Event{Agent: agentID, Topic: heartbeat.TopicMCP})
		}
	}
}

// ListMCPServers returns the agent's servers and their tools.
func (s *Service) ListMCPServers(_ context.Context, request heartbeat.AgentRequest) ([]mcpapi.Server, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return nil, err
	}
	return s.newRegistry(agent).ListServers()
}

// AddMCPServer adds or replaces a server, if it lists its tools.
func (s *Service) AddMCPServer(ctx context.Context, request mcpapi.AddRequest) (mcpapi.Server, error) {
	if len(request.Command) > 0 && rpc.IsFromPairedDevice(ctx) {
		return mcpapi.Server{}, rpc.ErrLocalPath
	}
	return s.updateRegistry(request.Agent, func(registry Registry) (mcpapi.Server, error) { return registry.AddServer(ctx, request) })
}

// RefreshMCPServer requests a server's tool list again.
func (s *Service) RefreshMCPServer(ctx context.Context, request mcpapi.ServerRequest) (mcpapi.Server, error) {
	return s.updateRegistry(request.Agent, func(registry Registry) (mcpapi.Server, error) { return registry.RefreshServer(ctx, request.Name) })
}

// GrantTool grants or revokes one tool.
func (s *Service) GrantTool(_ context.Context, request mcpapi.GrantToolRequest) (mcpapi.Server, error) {
	return s.updateRegistry(request.Agent, func(registry Registry) (mcpapi.Server, error) {
		return registry.DecideToolGrant(request.Server, request.Tool, request.Action)
	})
}

// RemoveMCPServer deletes a server, resolves its alert and returns the remaining servers.
func (s *Service) RemoveMCPServer(ctx context.Context, request mcpapi.ServerRequest) ([]mcpapi.Server, error) {
	_, err := s.updateRegistry(request.Agent, func(registry Registry) (mcpapi.Server, error) {
		return mcpapi.Server{}, registry.RemoveServer(request.Name)
	})
	if err != nil {
		return nil, err
	}
	alertKey := heartbeat.Finding{Source: heartbeat.SourceMCP, Subject: request.Name}.BuildKey(request.Agent)
	resolveErr := s.RunAgentTransaction(request.Agent, func(tx *store.Store, agent store.Agent) error {
		return s.Alerts.ResolveMatching(tx, agent.ID, heartbeat.SourceMCP, func(candidate heartbeat.Alert) bool { return candidate.Key == alertKey })
	}, heartbeat.TopicAlerts, heartbeat.TopicStatus)
	remaining, listErr := s.ListMCPServers(ctx, heartbeat.AgentRequest{Agent: request.Agent})
	return remaining, errors.Join(resolveErr, listErr)
}

// updateRegistry publishes a change even if update fails, because a failed refresh is recorded on the server.
func (s *Service) updateRegistry(agentID string, update func(Registry) (mcpapi.Server, error)) (mcpapi.Server, error) {
	agent, err := s.Store.GetAgent(agentID)
	if err != nil {
		return mcpapi.Server{}, err
	}
	defer s.PublishChange(agentID, heartbeat.TopicMCP, heartbeat.TopicGrants)
	return update(s.newRegistry(agent))
}

// Diagnose reports the last known state of each server. It starts none.
func (s *Service) Diagnose(_ context.Context, diagnostics *service.Diagnostics, agent store.Agent) error {
	views, err := s.newRegistry(agent).ListServers()
	if err != nil {
		diagnostics.AddFailure("mcp", err, "")
	}
	for _, view := range views {
		if view.Problem == "" {
			diagnostics.AddLine("mcp", heartbeat.CheckOK, diagnostics.Sprintf("%s answered when last used", "%s 上次使用时响应正常", view.Name), "")
			continue
		}
		diagnostics.AddLine("mcp", heartbeat.CheckFailed, view.Problem,
			diagnostics.Sprintf("Fix it, then run `systole mcp tools %s --refresh`.", "修复后请运行 `systole mcp tools %s --refresh`。", view.Name))
	}
	return nil
}
