package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/notify/osnotify/bustest"
)

// fakeTrayHost implements org.kde.StatusNotifierWatcher on a private session bus.
type fakeTrayHost struct {
	*cliHarness
	conn        *dbus.Conn
	registered  chan dbus.Sender
	itemBusName string
}

func (tray *fakeTrayHost) RegisterStatusNotifierItem(sender dbus.Sender, _ string) *dbus.Error {
	tray.registered <- sender
	return nil
}

// startTrayHost connects to bus and waits until the engine registers its tray icon.
func (cli *cliHarness) startTrayHost(bus bustest.Bus) *fakeTrayHost {
	conn, err := dbus.Connect(bus.Address)
	cli.assertNoError(err)
	cli.Cleanup(func() { conn.Close() })
	tray := &fakeTrayHost{cliHarness: cli, conn: conn, registered: make(chan dbus.Sender, 8)}
	cli.assertNoError(conn.Export(tray, "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher"))
	_, err = conn.RequestName("org.kde.StatusNotifierWatcher", 0)
	cli.assertNoError(err)
	cli.waitUntil("the icon", func() bool { return len(tray.registered) > 0 })
	tray.itemBusName = string(<-tray.registered)
	return tray
}

// findMenuItem returns the ID of the menu item whose label contains text, or 0.
func (tray *fakeTrayHost) findMenuItem(text string) int32 {
	var revision uint32
	var root struct {
		ID         int32
		Properties map[string]dbus.Variant
		Items      []dbus.Variant
	}
	tray.assertNoError(tray.callMenuMethod("GetLayout", int32(0), int32(-1), []string{}).Store(&revision, &root))
	for _, item := range root.Items {
		fields := item.Value().([]any)
		if label, _ := fields[1].(map[string]dbus.Variant)["label"].Value().(string); strings.Contains(label, text) {
			return fields[0].(int32)
		}
	}
	return 0
}

func (tray *fakeTrayHost) callMenuMethod(method string, args ...any) *dbus.Call {
	return tray.conn.Object(tray.itemBusName, "/StatusNotifierItem/menu").Call("com.canonical.dbusmenu."+method, 0, args...)
}

func (tray *fakeTrayHost) waitForMenuItem(text string) {
	tray.Helper()
	tray.waitUntil(text+" in the menu", func() bool { return tray.findMenuItem(text) != 0 })
}

func (tray *fakeTrayHost) clickMenuItem(text string) {
	tray.Helper()
	tray.waitForMenuItem(text)
	tray.callMenuMethod("Event", tray.findMenuItem(text), "clicked", dbus.MakeVariant(""), uint32(0)) // The error is ignored, because an engine that quits may not reply.
}

func (tray *fakeTrayHost) readIcon() string {
	pixels, err := tray.conn.Object(tray.itemBusName, "/StatusNotifierItem").GetProperty("org.kde.StatusNotifierItem.IconPixmap")
	tray.assertNoError(err)
	return fmt.Sprint(pixels.Value())
}

func (cli *cliHarness) installScript(name, text string) {
	cli.assertNoError(os.Chmod(cli.writeFile(filepath.Join(cli.homeDir, name), "#!/bin/sh\n"+text+"\n"), 0o700))
	cli.environment = append(cli.environment, "PATH="+cli.homeDir+":"+os.Getenv("PATH"))
}

// startEngineWithFakeWindow starts an engine next to a systole-desktop script that logs its
// environment and arguments. The returned function waits for that log and reads it.
func (cli *cliHarness) startEngineWithFakeWindow() func() string {
	cli.installScript("systole-desktop", `echo "$SYSTOLE_HOME $DISPLAY: $*" >>~/opened`)
	cli.assertNoError(os.Link(binaryPath, filepath.Join(cli.homeDir, "systole")))
	engine := exec.Command(filepath.Join(cli.homeDir, "systole"), "serve", "--detach")
	engine.Env = cli.environment
	cli.assertNoError(engine.Run())
	launchLogPath := cli.writeFile(filepath.Join(cli.homeDir, "opened"), "")
	return func() string {
		cli.waitUntil("the window", func() bool { return cli.readFile(launchLogPath) != "" })
		return cli.readFile(launchLogPath)
	}
}

func TestTray_ShowsStateAndRunsMenuActions(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	bus := cli.configureSessionBus()
	bus.Start(t)
	cli.installScript("systemctl", "echo DISPLAY=:77") // Simulates systemd starting the engine before the desktop session.
	cli.environment = append(cli.environment, "INVOCATION_ID=1")
	readLaunchLog := cli.startEngineWithFakeWindow()
	tray := cli.startTrayHost(bus)
	tray.waitForMenuItem("Stopped")
	stoppedIcon := tray.readIcon()
	cli.runCommand("start")
	tray.waitForMenuItem("Next beat at")
	cli.waitUntil("another icon", func() bool { return tray.readIcon() != stoppedIcon })

	tray.clickMenuItem("Open Systole")
	cli.assertEqual(readLaunchLog(), string(cli.dataDir)+" :77: \n")
	tray.clickMenuItem("Beat now")
	cli.waitUntil("a beat", func() bool {
		return slices.ContainsFunc(queryJSON[[]heartbeat.Result](cli, "history"), func(result heartbeat.Result) bool { return result.Trigger == heartbeat.TriggerManual })
	})
	cli.runCommand("wake", "The export has finished")
	tray.waitForMenuItem("open alerts: 1")
	tray.clickMenuItem("Pause for an hour")
	tray.waitForMenuItem("Paused until")
	cli.assertEqual(cli.getStatus().PausedUntil.Sub(instant.FromTime(time.Now())).Round(10*time.Minute), time.Hour)
	cli.runCommand("config", "set", "language=zh")
	tray.clickMenuItem("恢复")
	tray.waitForMenuItem("下次心跳")
	tray.clickMenuItem("退出")
	cli.waitUntil("the engine and its supervisor to exit", func() bool { return len(cli.listDaemonPIDs()) == 0 })
}

func TestTray_ReregistersAfterHostAndBusRestart(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	bus := cli.configureSessionBus()
	pid := queryJSON[agentapi.Status](cli, "start").EnginePID
	stopBus := bus.Start(t)
	cli.assertNoError(cli.startTrayHost(bus).conn.Close())
	cli.startTrayHost(bus).waitForMenuItem("Next beat at")
	stopBus()
	cli.runCommand("pause")
	bus.Start(t)
	tray := cli.startTrayHost(bus)
	tray.waitForMenuItem("Paused until")
	cli.assertEqual([]any{tray.findMenuItem("Open"), cli.getStatus().EnginePID}, []any{int32(0), pid})
}

func TestTray_NeverAutolaunchesSessionBus(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	if _, err := os.Stat(fmt.Sprintf("/run/user/%d", os.Getuid())); err == nil {
		t.Skip("the engine would find this user's own session")
	}
	cli.installScript("dbus-launch", "touch ~/launched")
	cli.environment = append(cli.environment, "DBUS_SESSION_BUS_ADDRESS=autolaunch:")
	cli.runCommand("start")
	cli.waitUntil("the startup log entry", func() bool { return strings.Contains(cli.readEngineLog(), "engine started") })
	cli.runCommand("quit")
	_, err := os.Stat(filepath.Join(cli.homeDir, "launched"))
	cli.assertEqual(os.IsNotExist(err), true)
}

func TestNotification_ClickOpensAlertAndAcknowledgeClosesIt(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.startSessionBus()
	dunstLogPath := cli.startDunst()
	readLaunchLog := cli.startEngineWithFakeWindow()
	id := fmt.Sprint(queryJSON[heartbeat.Alert](cli, "wake", "The export has finished", "--urgency", "high").ID)
	cli.waitUntil("the notification", func() bool { return strings.Contains(cli.readFile(dunstLogPath), "The export") })
	cli.assertNoError(cli.runDunstctl("action", "0"))
	cli.assertContains(readLaunchLog(), ": --agent main --alert "+id+"\n")
	cli.assertEqual(cli.listAlerts(heartbeat.SourceEvent)[0].State, heartbeat.AlertOpen)

	countDisplayed := func() string {
		count := exec.Command("dunstctl", "count", "displayed")
		count.Env = cli.environment
		output, _ := count.Output()
		return strings.TrimSpace(string(output))
	}
	cli.assertEqual(countDisplayed(), "1")
	cli.runCommand("alerts", "ack", id)
	cli.waitUntil("the notification to close", func() bool { return countDisplayed() == "0" })
}
