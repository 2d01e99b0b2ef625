package importer

import (
	"context"
	"slices"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/integration/openclaw"
	"systole/backend/service"
	"systole/backend/store"
)

// defaultAgentID is the agent that `systole doctor` examines without --agent.
const defaultAgentID = "main"

// Diagnose reports a moved checklist and duplicate heartbeats. It reads only OpenClaw's files, and
// does not check whether its gateway is running.
func (s *Service) Diagnose(_ context.Context, diagnostics *service.Diagnostics, agent store.Agent) error {
	installation, duplicates := s.findDuplicateAgents(diagnostics, agent)
	for _, duplicate := range duplicates {
		if movedPath, advice := installation.FindMovedChecklist(duplicate, agent.Config.Workspace); movedPath != "" {
			diagnostics.AddLine("openclaw", heartbeat.CheckProblem, diagnostics.Sprintf("the workspace has no HEARTBEAT.md", "工作区中没有 HEARTBEAT.md"), advice)
		}
		reportDuplicateHeartbeat(diagnostics, agent, duplicate)
	}
	s.DiagnoseOtherAgents(diagnostics, agent.ID)
	return nil
}

// DiagnoseOtherAgents reports the duplicate heartbeats of all other agents if requestedID is the
// default, because few imported agents have that ID.
func (s *Service) DiagnoseOtherAgents(diagnostics *service.Diagnostics, requestedID string) {
	if requestedID != defaultAgentID {
		return
	}
	agents, _ := s.Store.ListAgents() // A database error has its own line.
	for _, agent := range agents {
		if agent.ID == requestedID {
			continue
		}
		_, duplicates := s.findDuplicateAgents(diagnostics, agent)
		for _, duplicate := range duplicates {
			reportDuplicateHeartbeat(diagnostics, agent, duplicate)
		}
	}
}

// findDuplicateAgents returns the OpenClaw agents that agent was imported from or shares its workspace with.
func (s *Service) findDuplicateAgents(diagnostics *service.Diagnostics, agent store.Agent) (installation *openclaw.Installation, duplicates []openclaw.Agent) {
	origin, _ := originRecords.Get(s.Store, agent.ID, "")
	installation, err := findInstallation(origin.ConfigPath, nil)
	if installation != nil {
		duplicates, err = installation.ConvertAgents(diagnostics.Language)
	}
	if err != nil && origin.ConfigPath != "" {
		reportUnreadableConfig(diagnostics, apperror.From(err))
	}
	return installation, slices.DeleteFunc(duplicates, func(candidate openclaw.Agent) bool {
		return candidate.ID != origin.OpenClawID && !openclaw.IsSameFile(candidate.Workspace, agent.Config.Workspace)
	})
}

// reportUnreadableConfig adds one line per distinct cause. A deleted configuration is not a problem.
func reportUnreadableConfig(diagnostics *service.Diagnostics, err *apperror.Error) {
	cause := err.Localize(diagnostics.Language)
	isReported := slices.ContainsFunc(diagnostics.Lines, func(line heartbeat.Diagnostic) bool { return line.Detail == cause })
	if err.Code != apperror.CodeNotFound && !isReported {
		diagnostics.AddLine("openclaw", heartbeat.CheckWaiting, cause,
			diagnostics.Sprintf("Until it is fixed, Systole cannot tell whether OpenClaw runs a heartbeat too.", "修复之前，无法判断 OpenClaw 是否也在跳动。"))
	}
}

func reportDuplicateHeartbeat(diagnostics *service.Diagnostics, agent store.Agent, duplicate openclaw.Agent) {
	if !duplicate.HasHeartbeat || !agent.Config.Enabled {
		return
	}
	state := heartbeat.CheckWaiting
	if agent.Running {
		state = heartbeat.CheckProblem
	}
	diagnostics.AddLine("openclaw", state, diagnostics.Sprintf("OpenClaw's agent %s has a heartbeat like Systole's agent %s, so both would beat and you would pay and be told twice",
		"OpenClaw 的智能体 %s 与 Systole 的智能体 %s 都启用了心跳，两边会同时跳动，重复计费、重复通知", duplicate.ID, agent.ID), duplicate.FormatDisableInstructions())
}
