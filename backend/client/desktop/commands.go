package desktop

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/backupapi"
	"systole/backend/api/checklistapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/importapi"
	"systole/backend/api/mcpapi"
	"systole/backend/base/locale"
	"systole/backend/platform/datadir"
)

// Commands are the page's bindings, apart from the seven in app.go. Wails binds every exported
// method. Plain forwarders are in commands_generated.go; the methods here add something from the
// user's session, or do not call the engine.
type Commands struct{ connection *Connection }

// NewCommands returns the bindings that call the engine through connection.
func NewCommands(connection *Connection) Commands { return Commands{connection} }

// GetConnectionState reports whether an engine is attached.
func (c Commands) GetConnectionState() ConnectionState {
	_, state := c.connection.getState()
	return state
}

// LaunchEngine starts an engine if none is attached. The outcome arrives as a connection state change.
func (c Commands) LaunchEngine() {
	select {
	case c.connection.launchRequests <- struct{}{}:
	case <-time.After(time.Second): // An engine is already attached or starting.
	}
}

// GetLocale returns the zone and language of the user's session.
func (Commands) GetLocale() locale.Locale { return datadir.DetectLocale() }

// ListPresets returns the settings presets.
func (Commands) ListPresets() []heartbeat.Preset { return heartbeat.ListPresets() }

// ResolveHomePath returns the path of the file called name in the user's home directory.
func (Commands) ResolveHomePath(name string) (string, error) {
	homeDir, err := os.UserHomeDir()
	return filepath.Join(homeDir, name), err
}

// SearchHistory returns one page of beat results.
func (c Commands) SearchHistory(agentID string, query heartbeat.HistoryQuery) ([]heartbeat.Result, error) {
	return Call(c.connection, agentapi.GetHistory, agentapi.HistoryRequest{Agent: agentID, HistoryQuery: query})
}

// PreviewConfig validates settings without saving them.
func (c Commands) PreviewConfig(agentID string, config heartbeat.Patch) (agentapi.Preview, error) {
	return Call(c.connection, agentapi.PreviewConfig, agentapi.ConfigRequest{Agent: agentID, Config: config, Locale: datadir.DetectLocale()})
}

// GetChecklist returns the agent's parsed checklist.
func (c Commands) GetChecklist(agentID string) (checklistapi.Checklist, error) {
	return Call(c.connection, checklistapi.GetChecklist, checklistapi.ChecklistRequest{Agent: agentID})
}

// AddMCPServer adds a server. A program is looked up on the session's PATH, which the engine may not share.
func (c Commands) AddMCPServer(request mcpapi.AddRequest) (mcpapi.Server, error) {
	if len(request.Command) > 0 {
		request.Path = os.Getenv("PATH")
	}
	return Call(c.connection, mcpapi.AddMCPServer, request)
}

// ExportHistory writes an agent's history to path on this machine.
func (c Commands) ExportHistory(request backupapi.ExportRequest, path string) error {
	client, err := c.connection.getClient()
	if err != nil {
		return err
	}
	return backupapi.SaveExport(context.Background(), client, request, path)
}

// PreviewImport returns what an import would do, using the session's OpenClaw variables.
func (c Commands) PreviewImport(request importapi.Request) (importapi.Plan, error) {
	request.Env = importapi.ReadOpenClawEnvironment()
	return Call(c.connection, importapi.PreviewImport, request)
}

// ImportAgents creates agents from OpenClaw's, using the session's OpenClaw variables.
func (c Commands) ImportAgents(request importapi.Request) (importapi.Plan, error) {
	request.Env = importapi.ReadOpenClawEnvironment()
	return Call(c.connection, importapi.ImportAgents, request)
}
