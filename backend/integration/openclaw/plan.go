package openclaw

import (
	"fmt"
	"slices"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/api/importapi"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

// maxRenamedIDBytes limits the original part of a renamed ID, so that the result is a valid name.
const maxRenamedIDBytes = 50

// ExistingAgent is a Systole agent that exists, or that an earlier step of the import plan creates.
type ExistingAgent struct {
	ID     string
	Config heartbeat.Config
	HasKey bool
	// ImportedFrom is the ID of the agent in this installation that it was imported from, or "".
	ImportedFrom string
}

// FilterAgents returns the agents whose ID is in ids, or all agents if ids is empty.
func FilterAgents(agents []Agent, ids []string) ([]Agent, error) {
	if len(ids) == 0 {
		return agents, nil
	}
	for _, id := range ids {
		if !slices.ContainsFunc(agents, func(agent Agent) bool { return strings.EqualFold(agent.ID, id) }) {
			return nil, apperror.CodeNotFound.Errorf("OpenClaw has no agent %q", "OpenClaw 没有名为 %q 的智能体", textutil.Truncate(id, maxQuotedNameLength))
		}
	}
	return slices.DeleteFunc(agents, func(agent Agent) bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return strings.EqualFold(agent.ID, id) })
	}), nil
}

// PlanImport decides whether to create, link or keep agent, and records the result in existingAgents.
// It never changes an existing agent's settings. getDefaultWorkspace returns Systole's workspace for an ID.
func (in *Installation) PlanImport(agent Agent, existingAgents *[]ExistingAgent, request importapi.Request, getDefaultWorkspace func(id string) string) (importapi.ImportedAgent, error) {
	action, index := selectImportAction(agent, *existingAgents)
	if action == importapi.ActionCreate {
		id := generateUniqueID(agent.ID, *existingAgents)
		defaults := heartbeat.NewDefaultConfig(request.Locale)
		defaults.Workspace = getDefaultWorkspace(id)
		settings, err := defaults.ApplyPatch(agent.Settings)
		if err != nil {
			return importapi.ImportedAgent{}, err
		}
		index = len(*existingAgents)
		*existingAgents = append(*existingAgents, ExistingAgent{ID: id, Config: settings, HasKey: settings.Model.APIKeyEnv != ""})
	} else {
		agent.Notes = nil // The notes describe settings that are not imported.
	}
	target := &(*existingAgents)[index]
	target.ImportedFrom = agent.ID
	plan := importapi.ImportedAgent{
		OpenClawID: agent.ID, Agent: target.ID, Action: action, Config: target.Config,
		HasHeartbeat: agent.HasHeartbeat, Source: agent.TranscriptDir,
	}
	plan.Key = agent.planKey(*target, request.CopyKeys)
	plan.MovedChecklist = in.planChecklist(&agent, target.Config.Workspace)
	if agent.HasHeartbeat {
		agent.addNote("Once it is started, both would beat. %s", "启动之后，两边会同时跳动。%s", agent.FormatDisableInstructions())
	}
	for _, note := range agent.Notes {
		if target.ID != "main" {
			note = strings.ReplaceAll(note, "`systole ", "`systole --agent "+target.ID+" ")
		}
		plan.Notes = append(plan.Notes, note)
	}
	return plan, nil
}

// selectImportAction returns the action for agent and the index of its target in existingAgents,
// which is -1 for ActionCreate.
func selectImportAction(agent Agent, existingAgents []ExistingAgent) (importapi.Action, int) {
	isAlreadyImported := func(existing ExistingAgent) bool { return existing.ImportedFrom == agent.ID }
	if index := slices.IndexFunc(existingAgents, isAlreadyImported); index >= 0 {
		return importapi.ActionKeep, index
	}
	canLink := func(existing ExistingAgent) bool {
		return existing.ImportedFrom == "" && IsSameFile(existing.Config.Workspace, agent.Workspace)
	}
	if index := slices.IndexFunc(existingAgents, canLink); index >= 0 {
		return importapi.ActionLink, index
	}
	return importapi.ActionCreate, -1
}

// generateUniqueID returns the first unused ID of id, openclaw-<id>, openclaw-<id>-2, and so on.
func generateUniqueID(id string, existingAgents []ExistingAgent) string {
	isUsed := func(candidate string) bool {
		return slices.ContainsFunc(existingAgents, func(existing ExistingAgent) bool { return strings.EqualFold(existing.ID, candidate) })
	}
	if !isUsed(id) {
		return id
	}
	prefixedID := "openclaw-" + strings.ToValidUTF8(id[:min(len(id), maxRenamedIDBytes)], "")
	candidate := prefixedID
	for suffix := 2; isUsed(candidate); suffix++ {
		candidate = fmt.Sprint(prefixedID, "-", suffix)
	}
	return candidate
}

// planKey copies a key only to a target that has none and uses the server that OpenClaw sends it to.
func (a *Agent) planKey(target ExistingAgent, canCopyKeys bool) importapi.KeyState {
	model := target.Config.Model
	if model.APIKeyEnv != "" {
		return importapi.KeyInEnv
	}
	baseURL, _ := a.Settings["model.base_url"].(string)
	usesSameServer := model.IsConfigured() && isSameOrigin(baseURL, model.BaseURL)
	if target.HasKey || !usesSameServer {
		return importapi.KeyNone
	}
	switch {
	case a.APIKey != "" && canCopyKeys:
		return importapi.KeyCopied
	case a.APIKey != "":
		return importapi.KeyFound
	case heartbeat.GetRemoteHost(baseURL) != "":
		a.addNote("No key is in the config or .env. Store one with `systole key set`.", "配置和 .env 中都没有密钥。请用 `systole key set` 保存。")
	}
	return importapi.KeyNone
}

// planChecklist adds a note if workspaceDir has no checklist, and returns the path of its backup, if any.
func (in *Installation) planChecklist(agent *Agent, workspaceDir string) (backupPath string) {
	backupPath, advice := in.FindMovedChecklist(*agent, workspaceDir)
	if backupPath != "" {
		agent.Notes = append(agent.Notes, advice)
		return backupPath
	}
	if path := resolveChecklistPath(workspaceDir); agent.Workspace != "" && !pathExists(path) {
		agent.addNote("It has no checklist. Write %s, or run `systole init` for a template.", "它还没有清单。请编写 %s，或运行 `systole init` 生成模板。", path)
	}
	return ""
}

// FormatDisableInstructions returns the commands that disable the agent's heartbeat in OpenClaw.
func (a *Agent) FormatDisableInstructions() string {
	return a.lang.Sprintf("Disable OpenClaw's with `openclaw config set '%s' 0m`, or, if it has become an automation, `openclaw automations disable ID`.",
		"请用 `openclaw config set '%s' 0m` 关闭 OpenClaw 的心跳；如果它已迁移为自动化任务，请用 `openclaw automations disable ID`。", a.IntervalKey)
}
