// Package wiring constructs the engine and the services and connects them. It has no process lock
// and no listener, so tests and benchmarks use it as the host does.
package wiring

import (
	"context"

	"systole/backend/api/rpc"
	"systole/backend/engine"
	"systole/backend/service"
	"systole/backend/service/agent"
	"systole/backend/service/alert"
	"systole/backend/service/chat"
	"systole/backend/service/checklist"
	"systole/backend/service/doctor"
	"systole/backend/service/grant"
	"systole/backend/service/importer"
	"systole/backend/service/mcp"
	"systole/backend/service/memory"
	"systole/backend/service/model"
	"systole/backend/service/notification"
	"systole/backend/service/reflection"
	"systole/backend/service/systemcheck"
	"systole/backend/service/task"
)

// Application is a running engine with its services.
type Application struct {
	*service.Runtime
	engine.Services
	Engine   *engine.Engine
	Doctor   *doctor.Service
	Importer *importer.Service
	MCP      *mcp.Service
}

// Start builds the application and starts its engine. Cancelling ctx cancels its running work.
func Start(ctx context.Context, options service.Options, desktop notification.DesktopNotifier) (*Application, error) {
	runtime := service.NewRuntime(ctx, options)
	app := &Application{Runtime: runtime, Engine: engine.New(runtime)}
	app.createServices(desktop)
	app.connectUpwardCalls()
	if err := app.Engine.Start(app.Services); err != nil {
		runtime.Close()
		return nil, err
	}
	return app, nil
}

// createServices goes from the lowest layer up, so each service receives only those that it may import.
func (a *Application) createServices(desktop notification.DesktopNotifier) {
	runtime, scheduler := a.Runtime, a.Engine
	a.Notifications = &notification.Service{Runtime: runtime, Desktop: desktop, Scheduler: scheduler}
	a.Alerts = &alert.Service{Runtime: runtime, Notifications: a.Notifications, Scheduler: scheduler}
	a.Grants = &grant.Service{Runtime: runtime, Alerts: a.Alerts, Scheduler: scheduler}
	a.Models = &model.Service{Runtime: runtime, Reporter: scheduler}
	a.MCP = &mcp.Service{Runtime: runtime, Alerts: a.Alerts}
	a.SystemChecks = &systemcheck.Service{Runtime: runtime, Models: a.Models}
	a.Tasks = &task.Service{Runtime: runtime, Alerts: a.Alerts, Grants: a.Grants, Scheduler: scheduler}
	a.Memory = &memory.Service{Runtime: runtime, Alerts: a.Alerts, Grants: a.Grants, Models: a.Models, Notifications: a.Notifications, Reporter: scheduler}
	a.Checklists = &checklist.Service{Runtime: runtime, Grants: a.Grants, MCP: a.MCP, Tasks: a.Tasks, Predictor: scheduler}
	a.Chat = &chat.Service{
		Runtime: runtime, Alerts: a.Alerts, Checklists: a.Checklists, Grants: a.Grants, Memory: a.Memory, Models: a.Models, Tasks: a.Tasks, Scheduler: scheduler,
	}
	a.Reflections = &reflection.Service{Runtime: runtime, Alerts: a.Alerts, Checklists: a.Checklists, Grants: a.Grants, Memory: a.Memory, Reporter: scheduler}
	a.Agents = &agent.Service{
		Runtime: runtime, Checklists: a.Checklists, Grants: a.Grants, Memory: a.Memory, Models: a.Models, Reflections: a.Reflections, Scheduler: scheduler,
	}
	a.Importer = &importer.Service{Runtime: runtime, Checklists: a.Checklists, Models: a.Models}
	a.Doctor = &doctor.Service{
		Runtime: runtime, Importer: a.Importer, Notifications: a.Notifications,
		AgentDiagnosers: []doctor.AgentDiagnoser{a.Agents, a.Checklists, a.SystemChecks, a.Grants, a.Memory, a.MCP, a.Importer, a.Notifications},
	}
}

// connectUpwardCalls gives services the parts of higher services that they call but cannot import.
func (a *Application) connectUpwardCalls() {
	a.Notifications.QuietHours = a.Checklists
	a.Notifications.SecretListers = []notification.SecretLister{a.MCP, a.Models}
	a.Alerts.OnUserAction = reflection.RecordDismissal
	a.Grants.UndoCompaction = a.Chat.UndoAuditedCompaction
	a.Grants.UndoFileChanges = a.Reflections.UndoAuditedFileChanges
	a.Models.GetStatus = a.Agents.GetStatus
	a.Memory.Budget = a.Checklists
	a.Memory.OpenChatSource = a.Chat.OpenMemorySource
}

// RegisterCommands registers the commands of the engine and of every service.
func (a *Application) RegisterCommands(server *rpc.Server) {
	for _, owner := range []interface{ RegisterCommands(*rpc.Server) }{
		a.Engine, a.Agents, a.Alerts, a.Chat, a.Checklists, a.Doctor, a.Grants, a.Importer, a.MCP, a.Memory, a.Models, a.Notifications, a.Reflections, a.Tasks,
	} {
		owner.RegisterCommands(server)
	}
}

// Close stops the engine and waits for running work. The caller closes the store afterwards.
func (a *Application) Close() { a.Engine.Close() }
