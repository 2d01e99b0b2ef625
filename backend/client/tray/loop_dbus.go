//go:build !darwin && !windows

package tray

import (
	"context"
	"sync"
	"time"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"systole/backend/base/backoff"
)

// watcherBusName is owned by the desktop's tray while one is running.
const watcherBusName = "org.kde.StatusNotifierWatcher"

var reconnectBackoff = backoff.Exponential{Initial: time.Second, Max: time.Minute}

// runEventLoop calls buildMenu once and shows the icon until ctx is cancelled. It starts the systray
// library only when a tray exists, because the library starts a session bus if it finds none. It keeps
// reconnecting, because the engine can start before the bus or the tray, and can outlive a session.
func runEventLoop(ctx context.Context, buildMenu func()) {
	startSystray, _ := systray.RunWithExternalLoop(nil, nil) // The icon is removed when the process exits.
	buildMenuOnce := sync.OnceFunc(buildMenu)
	showIcon := func() {
		buildMenuOnce()
		startSystray()
	}
	for retryCount := 0; ; retryCount++ {
		if watchSessionBus(ctx, showIcon) {
			retryCount = 0
		}
		if err := backoff.Sleep(ctx, reconnectBackoff.ComputeDelay(retryCount)); err != nil {
			return
		}
	}
}

// watchSessionBus calls showIcon when the session bus first has a tray; the library registers with later
// trays by itself. It returns when the bus closes or ctx is cancelled, and reports whether it found a tray.
func watchSessionBus(ctx context.Context, showIcon func()) (foundTray bool) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return false
	}
	defer conn.Close()
	ownerChanges := make(chan *dbus.Signal, 4)
	conn.Signal(ownerChanges)
	if err := subscribeToOwnerChanges(conn); err != nil {
		return false
	}
	for {
		if !foundTray && hasTray(conn) {
			foundTray = true
			go showIcon() // In a goroutine, so that a blocked bus cannot prevent the engine from exiting.
		}
		if _, isOpen := <-ownerChanges; !isOpen {
			return foundTray
		}
	}
}

func subscribeToOwnerChanges(conn *dbus.Conn) error {
	if err := conn.Auth(nil); err != nil {
		return err
	}
	if err := conn.Hello(); err != nil {
		return err
	}
	return conn.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, watcherBusName))
}

func hasTray(conn *dbus.Conn) bool {
	var hasOwner bool
	err := conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, watcherBusName).Store(&hasOwner)
	return err == nil && hasOwner
}
