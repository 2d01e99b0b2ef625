package osnotify

import (
	"context"
	"os/exec"
)

const scriptHost = "/usr/bin/osascript"

// newScriptCommand passes title and body as arguments to a fixed script, so they cannot inject
// code. appName comes first and ends the options, so a title may start with a dash.
func newScriptCommand(ctx context.Context, title, body string) *exec.Cmd {
	return exec.CommandContext(ctx, scriptHost,
		"-e", "on run argv",
		"-e", "display notification (item 3 of argv) with title (item 1 of argv) subtitle (item 2 of argv)",
		"-e", "end run",
		appName, title, body)
}
