// Package tray shows the engine's icon and menu in the system tray. It is a client of the API.
package tray

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"fyne.io/systray"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/systemapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/platform/datadir"
	"systole/backend/platform/launcher"
)

const (
	// debounceDelay makes a burst of events cause one redraw.
	debounceDelay = 100 * time.Millisecond
	// statusTimeout is needed because the engine of a paired device is across a network.
	statusTimeout = 10 * time.Second
	pauseMinutes  = 60
)

// Run shows the icon, if the desktop has a tray, until ctx is cancelled. On macOS it must be called
// on the main thread.
func Run(ctx context.Context, dir datadir.Dir) {
	runEventLoop(ctx, func() {
		trayController := &controller{
			menu:         newMenu(launcher.IsWindowInstalled()),
			systemLocale: datadir.DetectLocale(),
			changes:      make(chan struct{}, 1),
		}
		go trayController.maintainConnection(ctx, dir)
	})
}

// controller keeps the menu in sync with the engine and handles its clicks.
type controller struct {
	menu         *menu
	systemLocale locale.Locale
	// changes has a value if an event has arrived since the last redraw.
	changes chan struct{}
}

// maintainConnection reconnects when the engine disconnects the tray, and returns when the engine has exited.
func (c *controller) maintainConnection(ctx context.Context, dir datadir.Dir) {
	for {
		client, err := rpc.Attach(ctx, dir, c.handleEvent)
		if err != nil {
			return
		}
		c.updateUntilDisconnected(ctx, client)
		client.Close()
	}
}

func (c *controller) handleEvent(heartbeat.Event) {
	select {
	case c.changes <- struct{}{}:
	default:
	}
}

// updateUntilDisconnected redraws the menu after each event and click, and when the view expires.
func (c *controller) updateUntilDisconnected(ctx context.Context, client *rpc.Client) {
	for {
		agents, current := c.loadView(ctx, client)
		// The library panics after its bus connection has closed.
		_ = apperror.RunWithRecover(func() { c.menu.renderView(current) })
		select {
		case <-client.Done():
			return
		case <-c.changes:
			time.Sleep(debounceDelay)
		case <-c.startExpiryTimer():
		case item := <-c.menu.clicks:
			c.handleClick(ctx, client, item, agents)
		}
	}
}

func (c *controller) loadView(ctx context.Context, client *rpc.Client) ([]agentapi.Status, view) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	agents, err := agentapi.ListAgents.Call(ctx, client, heartbeat.None{})
	now := instant.FromTime(time.Now())
	if err != nil {
		return nil, buildUnreachableView(cmp.Or(c.menu.renderedView.language, c.systemLocale.Language), now)
	}
	return agents, buildView(agents, c.systemLocale, now)
}

// handleClick runs the command of item in a goroutine, so that the menu stays responsive during a slow beat.
func (c *controller) handleClick(ctx context.Context, client *rpc.Client, item *systray.MenuItem, agents []agentapi.Status) {
	switch item {
	case c.menu.openItem:
		go func() { logCommandError(launcher.OpenWindow("", 0)) }()
	case c.menu.beatItem:
		for _, agent := range agents {
			if agent.Enabled && !agent.IsBeatRunning {
				go sendCommand(ctx, client, agentapi.Tick, agentapi.TickRequest{Agent: agent.Agent})
			}
		}
	case c.menu.pauseItem:
		if c.menu.renderedView.isPaused {
			go sendCommand(ctx, client, agentapi.ResumeAgents, heartbeat.None{})
		} else {
			go sendCommand(ctx, client, agentapi.PauseAgents, agentapi.PauseRequest{Minutes: pauseMinutes})
		}
	case c.menu.quitItem:
		go sendCommand(ctx, client, systemapi.Quit, heartbeat.None{})
	}
}

// startExpiryTimer returns a channel that fires when the rendered view expires, or nil if it never does.
func (c *controller) startExpiryTimer() <-chan time.Time {
	expiresAt := c.menu.renderedView.expiresAt
	if expiresAt == 0 {
		return nil
	}
	remaining := expiresAt.Sub(instant.FromTime(time.Now()))
	return time.After(max(remaining, time.Second))
}

func sendCommand[Request, Reply any](ctx context.Context, client *rpc.Client, command rpc.Command[Request, Reply], request Request) {
	_, err := command.Call(ctx, client, request)
	if ctx.Err() == nil {
		logCommandError(err)
	}
}

func logCommandError(err error) {
	if err != nil {
		slog.Error("a tray command failed", "error", err)
	}
}
