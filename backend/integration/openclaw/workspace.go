package openclaw

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"systole/backend/integration/transcript"
	"systole/backend/platform/workspace"
)

// convertDirectories sets the agent's workspace and transcript directory.
func (in *Installation) convertDirectories(agent *Agent, source agentConfig, isDefault bool) {
	candidates := in.listWorkspaceCandidates(source, isDefault)
	// A config from a container or another machine has a different path for the state directory.
	if _, relativePath, ok := strings.Cut(strings.ReplaceAll(candidates[0], `\`, "/"), "/.openclaw/"); ok {
		candidates = append(candidates, filepath.Join(in.StateDir, relativePath))
	}
	if index := slices.IndexFunc(candidates, isDirectory); index >= 0 {
		agent.Workspace = candidates[index]
		agent.Settings["workspace"] = agent.Workspace
	} else {
		agent.addNote("Its workspace %s does not exist, so it gets one of Systole's own.", "其工作区 %s 不存在，因此改用 Systole 自己的工作区。", candidates[0])
	}
	// An agent without conversations has no directory, which is not an error.
	agent.TranscriptDir, _ = transcript.ResolveDirectory(transcript.OpenClaw, filepath.Join(in.StateDir, "agents", agent.ID))
}

// listWorkspaceCandidates returns at least one path, in order of preference. OpenClaw versions differ
// in the default for an agent that configures no workspace.
func (in *Installation) listWorkspaceCandidates(source agentConfig, isDefault bool) []string {
	if configuredPath := in.resolvePath(source.Workspace); configuredPath != "" {
		return []string{configuredPath}
	}
	defaultPath := in.resolvePath(in.config.Agents.Defaults.Workspace)
	if !isDefault {
		perAgentPath := filepath.Join(in.StateDir, "workspace-"+source.ID)
		if defaultPath == "" {
			return []string{perAgentPath}
		}
		return []string{filepath.Join(defaultPath, source.ID), perAgentPath}
	}
	if defaultPath != "" {
		return []string{defaultPath}
	}
	candidates := []string{filepath.Join(in.StateDir, "workspace")}
	if profile := in.getenv("OPENCLAW_PROFILE"); profile != "" {
		candidates = append(candidates, filepath.Join(in.home, ".openclaw", "workspace-"+profile))
	}
	return candidates
}

// FindMovedChecklist returns the path to which OpenClaw's doctor moved the agent's HEARTBEAT.md, with
// advice on restoring it. Both are "" if there is no backup, or if workspaceDir has a checklist.
func (in *Installation) FindMovedChecklist(agent Agent, workspaceDir string) (backupPath, advice string) {
	checklistPath := resolveChecklistPath(workspaceDir)
	backupPath = in.findLatestChecklistBackup(agent.ID)
	if backupPath == "" || pathExists(checklistPath) {
		return "", ""
	}
	return backupPath, agent.lang.Sprintf("OpenClaw's doctor moved its HEARTBEAT.md to %s. Copy that to %s to keep using it.",
		"OpenClaw 的 doctor 已把它的 HEARTBEAT.md 移到 %s。复制到 %s 即可继续使用。", backupPath, checklistPath)
}

func resolveChecklistPath(workspaceDir string) string {
	root := workspace.Root{Dir: workspaceDir}
	return root.ResolvePath(root.ResolveCase(workspace.ChecklistFileName))
}

func (in *Installation) findLatestChecklistBackup(agentID string) (path string) {
	directory := filepath.Join(in.StateDir, "backups", "heartbeat-migration")
	entries, _ := os.ReadDir(directory)
	var latestModTime time.Time
	for _, entry := range entries {
		if !isChecklistBackupName(entry.Name(), agentID) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(latestModTime) {
			path = filepath.Join(directory, entry.Name())
			latestModTime = info.ModTime()
		}
	}
	return path
}

// isChecklistBackupName matches <agentID>-<hex digest>.md. The digest is validated because another
// agent's ID may start with agentID.
func isChecklistBackupName(fileName, agentID string) bool {
	digest, hasPrefix := strings.CutPrefix(strings.TrimSuffix(fileName, ".md"), agentID+"-")
	return hasPrefix && strings.Trim(digest, "0123456789abcdef") == ""
}
