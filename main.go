// Command systole-desktop is Systole's window: a client of the engine, which
// keeps beating after the window has closed.
package main

import (
	"crypto/sha256"
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"systole/backend/client/desktop"
	"systole/backend/platform/datadir"
)

// A committed .gitkeep lets this compile before the page has been built.
//
//go:embed all:frontend/dist
var assets embed.FS

//go:embed build/appicon.png
var icon []byte

func main() {
	destination, err := desktop.ParseDestination(os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		fmt.Println(desktop.Usage)
		return
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "systole-desktop: %v\n%s\n", err, desktop.Usage)
		os.Exit(2)
	}
	if err := runWindow(destination); err != nil {
		fmt.Fprintln(os.Stderr, "systole-desktop:", err)
		os.Exit(1)
	}
}

func runWindow(destination desktop.Destination) (err error) {
	dir, err := datadir.Resolve()
	if err != nil {
		return err
	}
	enginePath, err := desktop.FindEngineExecutable()
	if err != nil {
		return err
	}
	// Wails panics when it cannot reach a display.
	defer func() {
		switch cause := recover(); {
		case cause == nil:
		case fmt.Sprint(cause) == "failed to init GTK":
			err = errors.New(datadir.DetectLocale().Language.Sprintf(
				"cannot open a window: no display answers at DISPLAY or WAYLAND_DISPLAY. The `systole` command needs none.",
				"无法打开窗口：DISPLAY 或 WAYLAND_DISPLAY 没有可用的显示服务。`systole` 命令不需要图形界面。"))
		default:
			panic(cause)
		}
	}()
	connection := desktop.NewConnection(dir, enginePath)
	app := &App{Commands: desktop.NewCommands(connection), connection: connection}
	app.destination.Store(&destination)
	return wails.Run(&options.App{
		Title: "Systole", Width: 1180, Height: 800, MinWidth: 760, MinHeight: 540,
		StartHidden:    true,
		AssetServer:    &assetserver.Options{Assets: assets},
		OnStartup:      app.handleStartup,
		OnDomReady:     runtime.WindowShow,
		Bind:           []any{app},
		ErrorFormatter: desktop.FormatErrorAsJSON,
		// One window for each data directory.
		SingleInstanceLock: &options.SingleInstanceLock{
			UniqueId: fmt.Sprintf("systole-%x", sha256.Sum256([]byte(dir))), OnSecondInstanceLaunch: app.handleSecondLaunch,
		},
		Linux: &linux.Options{Icon: icon, ProgramName: "systole", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
	})
}
