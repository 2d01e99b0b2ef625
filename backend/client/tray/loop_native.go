//go:build darwin || windows

package tray

import (
	"context"
	"os"

	"fyne.io/systray"
)

// runEventLoop calls buildMenu and runs the system's event loop until ctx is cancelled. It returns at
// once in an SSH session, which has no desktop.
func runEventLoop(ctx context.Context, buildMenu func()) {
	if os.Getenv("SSH_CONNECTION") != "" {
		return
	}
	context.AfterFunc(ctx, systray.Quit)
	systray.Run(buildMenu, nil)
}
