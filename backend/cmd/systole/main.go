// Command systole is the engine and its command line.
package main

import (
	"log/slog"
	"os"

	"systole/backend/client/cli"
	"systole/backend/client/tray"
	"systole/backend/host"
	"systole/backend/host/daemon"
	"systole/backend/platform/logging"
)

func main() {
	slog.SetDefault(logging.NewLogger(os.Stderr))
	engineDaemon := daemon.Daemon{Serve: host.Serve, RunTray: tray.Run}
	os.Exit(cli.Main(cli.Host{
		Connect:         host.Connect,
		RunInForeground: engineDaemon.RunInForeground,
		RunInBackground: engineDaemon.RunInBackground,
		RunAsService:    engineDaemon.RunAsService,
		DisableRestart:  daemon.DisableRestart,
	}, os.Args[1:]))
}
