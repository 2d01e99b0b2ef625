// Package importer creates agents from an OpenClaw installation, and warns when both programs run the same heartbeat.
package importer

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"systole/backend/api/heartbeat"
	"systole/backend/api/importapi"
	"systole/backend/api/memoryapi"
	"systole/backend/api/rpc"
	"systole/backend/integration/openclaw"
	"systole/backend/integration/transcript"
	"systole/backend/platform/datadir"
	"systole/backend/service"
	"systole/backend/service/checklist"
	"systole/backend/service/memory"
	"systole/backend/service/model"
	"systole/backend/store"
)

// importOrigin identifies the OpenClaw agent from which an agent was imported.
type importOrigin struct {
	ConfigPath string `json:"file"`
	OpenClawID string `json:"id"`
}

const originRecords store.RecordKind[importOrigin] = "openclaw"

// Service is the import service.
type Service struct {
	*service.Runtime
	Checklists *checklist.Service
	Models     *model.Service
}

// RegisterCommands registers the handlers of importapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	importapi.PreviewImport.Handle(server, s.PreviewImport)
	importapi.ImportAgents.Handle(server, s.ImportAgents)
}

// findInstallation prefers the caller's variables in env to the engine's own.
func findInstallation(path string, env map[string]string) (*openclaw.Installation, error) {
	homeDir, _ := os.UserHomeDir() // Without a home directory, only an absolute path is found.
	return openclaw.FindInstallation(path, homeDir, func(name string) string { return cmp.Or(env[name], os.Getenv(name)) })
}

// PreviewImport returns what ImportAgents would do.
func (s *Service) PreviewImport(_ context.Context, request importapi.Request) (importapi.Plan, error) {
	plan, _, err := planImport(s.Store, s.Dir, request)
	return plan, err
}

// ImportAgents creates OpenClaw's agents, all or none. It writes nothing in OpenClaw's
// directories, so unlike Init it puts no template in their workspaces.
func (s *Service) ImportAgents(_ context.Context, request importapi.Request) (plan importapi.Plan, err error) {
	var sourceAgents []openclaw.Agent
	err = s.Store.RunInTransaction(func(tx *store.Store) (err error) {
		if plan, sourceAgents, err = planImport(tx, s.Dir, request); err != nil {
			return err
		}
		for _, planned := range plan.Agents {
			if err := s.importAgent(tx, planned, plan.From); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return plan, err
	}
	for i, planned := range plan.Agents {
		if planned.Key == importapi.KeyCopied {
			err = errors.Join(err, s.Models.ReplaceKey(store.Agent{ID: planned.Agent, Config: planned.Config}, model.Primary, sourceAgents[i].APIKey))
		}
		s.PublishChange(planned.Agent, heartbeat.TopicConfig, heartbeat.TopicStatus, heartbeat.TopicMemory)
	}
	plan.Done = plan.Found
	return plan, err
}

func (s *Service) importAgent(tx *store.Store, planned importapi.ImportedAgent, configPath string) error {
	if planned.Action == importapi.ActionKeep {
		return nil
	}
	if planned.Action == importapi.ActionCreate {
		if err := s.createAgent(tx, planned); err != nil {
			return err
		}
	}
	sources, err := tx.ListSources(planned.Agent)
	if err != nil {
		return err
	}
	hasSource := slices.ContainsFunc(sources, func(source memoryapi.ConversationSource) bool { return source.Path == planned.Source })
	if planned.Source != "" && !hasSource {
		err = tx.SaveSource(&memoryapi.ConversationSource{AgentID: planned.Agent, Kind: transcript.OpenClaw, Path: planned.Source, AddedAt: s.Now()})
	}
	return errors.Join(err, originRecords.Put(tx, planned.Agent, "", importOrigin{configPath, planned.OpenClawID}))
}

func (s *Service) createAgent(tx *store.Store, planned importapi.ImportedAgent) error {
	agent := store.Agent{ID: planned.Agent, Config: planned.Config, TimedItemsCheckedAt: s.Now()}
	err := tx.SaveAgent(agent)
	if err == nil && agent.Config.Workspace == s.Dir.DefaultWorkspacePath(agent.ID) {
		_, _, err = s.Checklists.WriteTemplateIfMissing(agent)
	}
	return err
}

// planImport returns the plan, and for each of its agents the OpenClaw agent at the same index.
func planImport(db *store.Store, dir datadir.Dir, request importapi.Request) (plan importapi.Plan, sourceAgents []openclaw.Agent, err error) {
	installation, err := findInstallation(request.From, request.Env)
	if installation == nil {
		return plan, nil, err
	}
	if sourceAgents, err = installation.ConvertAgents(request.Locale.Language); err != nil {
		return plan, nil, err
	}
	if sourceAgents, err = openclaw.FilterAgents(sourceAgents, request.AgentIDs); err != nil {
		return plan, nil, err
	}
	existingAgents, err := listExistingAgents(db, installation.ConfigPath)
	if err != nil {
		return plan, nil, err
	}
	plan = importapi.Plan{Found: true, From: installation.ConfigPath}
	for _, sourceAgent := range sourceAgents {
		planned, err := installation.PlanImport(sourceAgent, &existingAgents, request, dir.DefaultWorkspacePath)
		if err == nil && planned.Key == importapi.KeyCopied {
			err = model.ValidateKey(sourceAgent.APIKey)
		}
		if err != nil {
			return plan, nil, err
		}
		if planned.Source != "" && planned.Action != importapi.ActionKeep {
			displayConfig := planned.Config
			displayConfig.Language = request.Locale.Language
			planned.Disclosure = memory.DescribeDataFlow(displayConfig)
		}
		plan.Agents = append(plan.Agents, planned)
	}
	return plan, sourceAgents, nil
}

// listExistingAgents returns Systole's agents, marking those that were imported from configPath.
func listExistingAgents(db *store.Store, configPath string) (existingAgents []openclaw.ExistingAgent, err error) {
	agents, err := db.ListAgents()
	for _, agent := range agents {
		origin, originErr := originRecords.Get(db, agent.ID, "")
		hasKey, keyErr := model.HasKey(db, agent)
		err = errors.Join(err, originErr, keyErr)
		existing := openclaw.ExistingAgent{ID: agent.ID, Config: agent.Config, HasKey: hasKey}
		if origin.ConfigPath == configPath || openclaw.IsSameFile(origin.ConfigPath, configPath) {
			existing.ImportedFrom = origin.OpenClawID
		}
		existingAgents = append(existingAgents, existing)
	}
	return existingAgents, err
}
