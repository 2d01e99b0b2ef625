package host

import (
	"context"
	"net/http"
	"slices"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/systemapi"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/host/relay"
	"systole/backend/host/wiring"
	"systole/backend/notify/osnotify"
	"systole/backend/platform/autostart"
	"systole/backend/platform/datadir"
	"systole/backend/platform/proxy"
	"systole/backend/platform/secret"
	"systole/backend/service"
	"systole/backend/service/backup"
	"systole/backend/service/device"
	"systole/backend/service/webhook"
	"systole/backend/store"
)

const tlsHandshakeTimeout = 15 * time.Second

// role handles the commands: as an engine, as a relay, or with startErr if neither could start.
// The process serves in that case too, so that restore or unpair can repair it.
type role struct {
	commands     *rpc.Server
	store        *store.Store
	deviceServer *device.Server
	relay        *relay.Relay
	startErr     error

	// ctx is cancelled when the role is about to be replaced.
	ctx    context.Context
	cancel context.CancelFunc
	// stopFuncs run in reverse order.
	stopFuncs []func()
}

func (r *role) addStopFunc(stop func()) { r.stopFuncs = append(r.stopFuncs, stop) }

// stopWork leaves the database open for the commands that are still running.
func (r *role) stopWork() {
	for _, stop := range slices.Backward(r.stopFuncs) {
		stop()
	}
	r.stopFuncs = nil
}

func (r *role) closeStore() {
	r.cancel()
	if r.store != nil {
		_ = r.store.Close()
	}
}

// startRole starts a relay if the data directory is paired, and otherwise an engine.
func (p *process) startRole() *role {
	r := &role{commands: p.server.NewBranch()}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	pairing, err := relay.LoadPairing(p.dir)
	switch {
	case err != nil:
		r.startErr = err
	case pairing == nil:
		r.startErr = p.startEngine(r)
	case p.isClockOverridden:
		r.startErr = apperror.CodeFailed.Errorf("--now cannot be used on a paired device, whose engine keeps its own clock", "已配对的设备不能使用 --now，其引擎使用自己的时钟")
	default:
		p.startRelay(r, *pairing)
	}
	if r.startErr != nil {
		r.commands.Fallback = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { rpc.WriteError(w, r.startErr) })
	}
	return r
}

func (p *process) startEngine(r *role) (err error) {
	if r.store, err = store.Open(p.dir.DatabasePath()); err != nil {
		return err
	}
	r.deviceServer = device.NewServer(device.Options{Dir: p.dir, Store: r.store, Clock: p.clock, Publish: p.server.Publish, IsDaemon: p.isDaemon})
	app, err := p.startApplication(r)
	if err != nil {
		return err
	}
	listener := webhook.Open(r.store, inboundCommands{app}, p.isDaemon)
	r.addStopFunc(listener.Close)

	app.RegisterCommands(r.commands)
	listener.RegisterCommands(r.commands)
	r.deviceServer.RegisterCommands(r.commands)
	backup.New(p.dir, r.store, p.clock).RegisterCommands(r.commands)
	registerAutostartCommands(r.commands, p.dir)
	app.Doctor.HostDiagnosers = []func(*service.Diagnostics){
		func(diagnostics *service.Diagnostics) {
			diagnostics.Lines = append(diagnostics.Lines, listener.Diagnose(diagnostics.Language)...)
		},
		func(diagnostics *service.Diagnostics) { diagnoseDevices(diagnostics, r.deviceServer) },
	}
	r.deviceServer.Start(inboundCommands{app}, rpc.RestrictToPairedDevice(p.server))
	r.addStopFunc(r.deviceServer.Close)
	return nil
}

func (p *process) startApplication(r *role) (app *wiring.Application, err error) {
	// A CLI command exits before anyone can press a button, so only a daemon offers buttons.
	var onAction func(heartbeat.Notification, string)
	started := make(chan struct{})
	if p.isDaemon {
		onAction = func(notification heartbeat.Notification, action string) {
			<-started
			app.Tasks.HandleNotificationAction(notification, action)
		}
	}
	desktop := osnotify.NewNotifier(onAction)
	r.addStopFunc(desktop.Close)

	ctx, cancel := context.WithCancel(p.ctx)
	context.AfterFunc(r.ctx, cancel)
	app, err = wiring.Start(ctx, service.Options{
		Dir: p.dir, Store: r.store, Secrets: secret.New(p.dir), Transport: newTransport(), Clock: p.clock, IsDaemon: p.isDaemon,
		Publish: func(event heartbeat.Event) {
			p.server.Publish(event)
			r.deviceServer.HandleEvent(event)
		},
	}, fanOutNotifier{desktop, r.deviceServer})
	if err != nil {
		return nil, err
	}
	close(started)
	r.addStopFunc(app.Close)
	return app, nil
}

func (p *process) startRelay(r *role, pairing relay.Pairing) {
	var notificationClient *relay.NotificationClient
	if p.isDaemon {
		notificationClient = &relay.NotificationClient{}
		desktop := osnotify.NewNotifier(notificationClient.HandleAction)
		notificationClient.Notifier = desktop
		r.addStopFunc(desktop.Close)
	}
	r.relay = relay.New(p.dir, pairing, p.server, notificationClient)
	r.addStopFunc(r.relay.Close)
	systemapi.RunDiagnostics.Handle(r.commands, r.relay.RunDiagnostics)
	registerAutostartCommands(r.commands, p.dir) // Start at login applies to each machine's own process.
	r.commands.Fallback = r.relay
}

func registerAutostartCommands(server *rpc.Server, dir datadir.Dir) {
	systemapi.GetAutostart.Handle(server, func(context.Context, heartbeat.None) (systemapi.Autostart, error) {
		status, err := autostart.GetStatus(dir)
		return systemapi.Autostart(status), err
	})
	systemapi.SetAutostart.Handle(server, func(_ context.Context, request systemapi.AutostartRequest) (systemapi.Autostart, error) {
		status, err := autostart.SetEnabled(dir, request.Enabled)
		return systemapi.Autostart(status), err
	})
}

// newTransport keeps no idle connections: beats are minutes apart, and a connection does not survive a suspend.
func newTransport() http.RoundTripper {
	return proxy.Resolver{}.NewTransport(&http.Transport{DisableKeepAlives: true, TLSHandshakeTimeout: tlsHandshakeTimeout})
}

// inboundCommands gives the webhook listener and the device server the handlers that they call.
type inboundCommands struct{ app *wiring.Application }

func (c inboundCommands) Wake(ctx context.Context, request alertapi.WakeRequest) (heartbeat.Alert, error) {
	return c.app.Alerts.Wake(ctx, request)
}

func (c inboundCommands) RecordCheckIn(ctx context.Context, request taskapi.CheckInRequest) (taskapi.CheckIn, error) {
	return c.app.Tasks.RecordCheckIn(ctx, request)
}

func (c inboundCommands) GetStatus(ctx context.Context, request heartbeat.AgentRequest) (agentapi.Status, error) {
	return c.app.Agents.GetStatus(ctx, request)
}

func (c inboundCommands) HandleNotificationAction(notification heartbeat.Notification, action string) {
	c.app.Tasks.HandleNotificationAction(notification, action)
}
