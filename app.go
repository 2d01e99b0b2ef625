package main

import (
	"context"
	"os"
	"sync/atomic"

	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/client/desktop"
	"systole/backend/platform/datadir"
)

// App is bound by Wails: the page can call each exported method.
type App struct {
	desktop.Commands
	connection *desktop.Connection
	// window is Wails' context. It is atomic because it is set concurrently with the page's first calls.
	window      atomic.Pointer[context.Context]
	destination atomic.Pointer[desktop.Destination]
}

// handleStartup forwards engine events to the page for the lifetime of the window.
func (a *App) handleStartup(ctx context.Context) {
	a.window.Store(&ctx)
	go a.connection.Maintain(ctx, desktop.Listener{
		OnStateChange: func() { runtime.EventsEmit(ctx, "systole:link") },
		OnEvent:       func(event heartbeat.Event) { runtime.EventsEmit(ctx, "systole:event", event) },
	})
}

// handleSecondLaunch receives the arguments of a second process, which then exits, and shows the window.
func (a *App) handleSecondLaunch(second options.SecondInstanceData) {
	destination, _ := desktop.ParseDestination(second.Args) // The second launch has already rejected invalid arguments.
	a.destination.Store(&destination)
	if window := a.window.Load(); window != nil {
		runtime.EventsEmit(*window, "systole:open")
		runtime.WindowUnminimise(*window)
		runtime.WindowShow(*window)
	}
}

// GetDestination returns the agent and alert that the latest launch asked to open.
func (a *App) GetDestination() desktop.Destination { return *a.destination.Load() }

// Init creates an agent, or changes the given settings of one that exists.
func (a *App) Init(agentID string, config heartbeat.Patch) (agentapi.InitResult, error) {
	return desktop.Call(a.connection, agentapi.Init, agentapi.ConfigRequest{Agent: agentID, Config: config, Locale: datadir.DetectLocale()})
}

// Start starts the beats.
func (a *App) Start(agentID string) (agentapi.Status, error) {
	return desktop.Call(a.connection, agentapi.Start, heartbeat.AgentRequest{Agent: agentID})
}

// Stop stops the beats.
func (a *App) Stop(agentID string) (agentapi.Status, error) {
	return desktop.Call(a.connection, agentapi.Stop, heartbeat.AgentRequest{Agent: agentID})
}

// Tick runs one beat now.
func (a *App) Tick(agentID string) (heartbeat.Result, error) {
	return desktop.Call(a.connection, agentapi.Tick, agentapi.TickRequest{Agent: agentID})
}

// GetConfig returns the settings.
func (a *App) GetConfig(agentID string) (heartbeat.Config, error) {
	return desktop.Call(a.connection, agentapi.GetConfig, heartbeat.AgentRequest{Agent: agentID})
}

// UpdateConfig changes the given settings.
func (a *App) UpdateConfig(agentID string, config heartbeat.Patch) (heartbeat.Config, error) {
	return desktop.Call(a.connection, agentapi.UpdateConfig, agentapi.ConfigRequest{Agent: agentID, Config: config})
}

// GetHistory returns the latest beats, newest first.
func (a *App) GetHistory(agentID string, limit int) ([]heartbeat.Result, error) {
	return a.SearchHistory(agentID, heartbeat.HistoryQuery{Limit: limit})
}

// ChooseDirectory opens the system's directory dialog. It returns "" if the user cancels.
func (a *App) ChooseDirectory(title string) (string, error) {
	return runtime.OpenDirectoryDialog(*a.window.Load(), runtime.OpenDialogOptions{
		Title: title, ShowHiddenFiles: true, CanCreateDirectories: true,
	})
}

// ChooseFile opens the system's dialog for a file that exists.
func (a *App) ChooseFile(title string) (string, error) {
	return runtime.OpenFileDialog(*a.window.Load(), runtime.OpenDialogOptions{Title: title})
}

// ChooseNewFile opens the system's dialog for saving, which asks before a file is replaced.
func (a *App) ChooseNewFile(title, name string) (string, error) {
	homeDir, _ := os.UserHomeDir() // Without one, the dialog picks its own.
	return runtime.SaveFileDialog(*a.window.Load(), runtime.SaveDialogOptions{
		Title: title, DefaultDirectory: homeDir, DefaultFilename: name, CanCreateDirectories: true,
	})
}

// CopyText puts text on the clipboard.
func (a *App) CopyText(text string) error { return runtime.ClipboardSetText(*a.window.Load(), text) }
