package backupapi

import "systole/backend/base/instant"

// FileRequest identifies a backup file.
type FileRequest struct {
	// An absolute path.
	Path string `json:"path"`
}

// Backup describes a backup file. A backup never contains API keys or other secrets.
type Backup struct {
	Path string `json:"path"`
	// The file size.
	Bytes     int64        `json:"bytes"`
	CreatedAt instant.Time `json:"created_at" ts_type:"string"`
	// The IDs of the agents in the backup.
	Agents []string `json:"agents"`
	// The number of workspace files in the backup.
	FileCount int `json:"files"`
	// The workspaces that are not in the backup because they are outside the data directory.
	ExcludedWorkspaces []string `json:"outside"`
}

// RestoreResult describes a backup that has replaced the current data.
type RestoreResult struct {
	Backup
	// The directory that contains the replaced data, or "" if there was none.
	PreviousDataDir string `json:"kept"`
	// False if this machine had no readable data. API keys must then be set, and devices paired, again.
	KeysKept bool `json:"keys_kept"`
	// Whether any restored agent was started.
	Running bool `json:"running"`
	// The agents that are in PreviousDataDir but not in the backup.
	DroppedAgents []string `json:"dropped_agents,omitempty"`
	// The unfinished tasks that are in PreviousDataDir but not in the backup.
	DroppedTasks []string `json:"dropped_tasks,omitempty"`
	// The restored channels whose secrets are not on this machine, as "agent/name".
	ChannelsMissingSecrets []string `json:"bare_channels,omitempty"`
	// The restored MCP servers whose secrets are not on this machine, as "agent/name".
	ServersMissingSecrets []string `json:"bare_servers,omitempty"`
}

// ExportRequest exports an agent's complete history, oldest first.
type ExportRequest struct {
	Agent string `json:"agent"`
	// `json` or `csv`.
	Format string `json:"format"`
}
