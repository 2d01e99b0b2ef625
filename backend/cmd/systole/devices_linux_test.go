package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"systole/backend/api/agentapi"
	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/taskapi"
)

func (cli *cliHarness) enableDevices() string {
	return queryJSON[deviceapi.DeviceList](cli, "devices", "on", "--listen", "127.0.0.1:0").Listen
}

func (cli *cliHarness) createPairingCode(args ...string) string {
	return queryJSON[deviceapi.Invitation](cli, append([]string{"devices", "invite"}, args...)...).Code
}

func (cli *cliHarness) pairDesktop(inviteArgs ...string) (*cliHarness, *fakeNotificationServer) {
	device := cli.newPeer()
	desktop := device.startNotificationServer()
	device.runCommand("pair", cli.createPairingCode(inviteArgs...))
	return device, desktop
}

// raiseAlert creates an alert titled text and returns its ID. It uses a reminder, because event beats
// are at least 30 seconds apart.
func (cli *cliHarness) raiseAlert(text string) string {
	cli.runCommand("remind", "in 1 second "+text)
	return cli.waitForReminderAlert(text)
}

func (cli *cliHarness) waitForReminderAlert(text string) (id string) {
	cli.waitUntil("the alert "+text, func() bool {
		return slices.ContainsFunc(cli.listAlerts(heartbeat.SourceReminder), func(alert heartbeat.Alert) bool {
			id = fmt.Sprint(alert.ID)
			return strings.Contains(alert.Title, text) && alert.SentAt != 0
		})
	})
	return id
}

func (cli *cliHarness) getAlertState(id string) heartbeat.AlertState {
	alerts := queryJSON[[]heartbeat.Alert](cli, "alerts", "--all")
	return alerts[slices.IndexFunc(alerts, func(alert heartbeat.Alert) bool { return fmt.Sprint(alert.ID) == id })].State
}

func (cli *cliHarness) waitForPendingCount(count int) {
	cli.Helper()
	cli.waitUntil("the device's pending notification count", func() bool { return queryJSON[deviceapi.DeviceList](cli, "devices").Devices[0].PendingCount == count })
}

func TestDevices_ShareOneEngine(t *testing.T) {
	server := newCLIHarness(t).initAgent()
	model := server.startModelServer()
	model.SetReplyText("HEARTBEAT_OK")
	server.assertCommandFails(1, "devices are off", "devices", "invite", "laptop")
	server.enableDevices()
	laptop, laptopDesktop := server.pairDesktop("laptop")
	desk, deskDesktop := server.pairDesktop("书房")

	laptop.runCommand("tick")
	desk.runCommand("tick")
	server.assertEqual(len(model.ListRequests()), 1)
	desk.runCommand("config", "set", "interval_minutes=7")
	laptop.assertEqual(laptop.getStatus().IntervalMinutes, 7)
	laptop.assertEqual(laptop.runCommand("export"), server.runCommand("export"))

	id := fmt.Sprint(queryJSON[heartbeat.Alert](desk, "wake", "磁盘快满了").ID)
	deskDesktop.waitForNotification("磁盘快满了")
	laptopDesktop.invokeAction("磁盘快满了", "ack")
	deskDesktop.waitForClose("磁盘快满了")
	server.assertEqual(server.getAlertState(id), heartbeat.AlertAcknowledged)

	laptop.runCommand("remind", "in 1 second water the plants")
	laptopDesktop.waitForNotification("water the plants")
	deskDesktop.invokeAction("water the plants", "done")
	laptopDesktop.waitForClose("water the plants")
	server.assertEqual(queryJSON[[]taskapi.Task](server, "tasks", "--all")[0].State, "done")

	server.runCommand("test", "notification")
	laptopDesktop.waitForNotification("test notification")
	for _, diagnostic := range append(queryJSON[[]heartbeat.Diagnostic](server, "doctor"), queryJSON[[]heartbeat.Diagnostic](laptop, "doctor")...) {
		if diagnostic.State == heartbeat.CheckFailed {
			t.Errorf("doctor: %+v", diagnostic)
		}
	}
	server.assertEqual([]int{len(laptopDesktop.findIDs("磁盘")), len(deskDesktop.findIDs("plants"))}, []int{1, 1})
}

func TestDevices_ClientReceivesRemoteEvents(t *testing.T) {
	server := newCLIHarness(t).initAgent()
	server.enableDevices()
	laptop := server.newPeer()
	laptop.runCommand("pair", server.createPairingCode("laptop"))
	events := make(chan heartbeat.Event, 64)
	window, err := rpc.Attach(t.Context(), laptop.dataDir, func(event heartbeat.Event) { events <- event })
	laptop.assertNoError(err)
	laptop.runCommand("status")
	id := queryJSON[heartbeat.Result](server, "tick").ID
	for event := range events {
		if event.Topic == heartbeat.TopicBeat {
			laptop.assertEqual(event.Result.ID, id)
			break
		}
	}
	server.runCommand("devices", "revoke", "laptop")
	<-window.Done()
}

func TestDevices_CannotRunLocalOnlyCommands(t *testing.T) {
	server := newCLIHarness(t).initAgent()
	server.enableDevices()
	laptop := server.newPeer()
	laptop.runCommand("pair", server.createPairingCode("laptop"))
	for _, line := range []string{
		"devices invite friend", "devices off", "devices revoke laptop", "backup b.zip", "restore b.zip", "hooks on --listen 127.0.0.1:0",
		"init --workspace notes", "config set workspace=notes", "checklist notes/HEARTBEAT.md", "sources add codex notes", "import openclaw",
	} {
		laptop.assertCommandFails(1, "on the engine's own machine", strings.Fields(line)...)
	}
	laptop.assertCommandFails(1, "paired already", "pair", server.createPairingCode("again"))
	laptop.runCommand("init", "--agent", "work")
	server.assertEqual([]any{len(queryJSON[[]agentapi.Status](server, "agents")), server.getStatus().Workspace}, []any{2, server.workspace})

	laptop.runCommand("quit")
	laptop.assertEqual(laptop.getStatus().EnginePID, server.getStatus().EnginePID)
	laptop.assertCommandFails(1, "--now", "tick", "--now", "2027-03-01T09:00:00Z")
	laptop.assertContains(laptop.runCommand("doctor"), "not running here")
}

func TestPairingCode_IsSingleUseAndBoundToEngine(t *testing.T) {
	server := newCLIHarness(t).initAgent()
	address := server.enableDevices()
	laptop, secondDevice := server.newPeer().initAgent(), server.newPeer()
	code := server.createPairingCode("laptop")
	server.assertCommandFails(1, "serves devices itself", "pair", code)
	laptop.assertCommandFails(2, "not a pairing code", "pair", "hello")
	laptop.assertCommandFails(2, "incomplete", "pair", code[:len(code)-8])
	laptop.runCommand("remind", "tomorrow at 9 call the bank")
	laptop.assertCommandFails(1, "--set-aside", "pair", code)
	laptop.runExpectingStatus(0, "systole pair "+code[:60]+"\r\n"+code[60:]+"\r\n", "pair", "--set-aside", "-")
	laptop.assertEqual(len(queryJSON[[]taskapi.Task](laptop, "tasks")), 0)
	secondDevice.assertCommandFails(2, "was used", "pair", code)
	server.assertCommandFails(1, "paired already", "devices", "invite", "Laptop")

	secrets, _ := filepath.Glob(filepath.Join(laptop.dataDir.SecretsDirectory(), "*"))
	token := laptop.readFile(secrets[0])
	server.assertEqual([]int{len(server.findFilesContaining(token)), len(laptop.findFilesContaining(token))}, []int{0, 1})

	server.runCommand("devices", "off")
	laptop.assertCommandFails(1, "cannot reach", "status")
	otherServer := server.newPeer().initAgent()
	otherServer.runCommand("devices", "on", "--listen", address)
	laptop.assertCommandFails(1, "another certificate", "status")
	server.assertCommandFails(1, "cannot listen", "devices", "on")
	otherServer.runCommand("quit")
	server.runCommand("devices", "on")

	laptop.runCommand("unpair")
	laptop.assertEqual([]int{len(queryJSON[[]taskapi.Task](laptop, "tasks")), len(queryJSON[deviceapi.DeviceList](server, "devices").Devices), len(laptop.findFilesContaining(token))}, []int{1, 0, 0})
	laptop.assertCommandFails(2, "not paired", "unpair")
}

func TestDevices_RevocationDisconnectsAndSurvivesRestore(t *testing.T) {
	server := newCLIHarness(t).initAgent()
	server.enableDevices()
	laptop, desktop := server.pairDesktop("laptop")
	desk, _ := server.pairDesktop("desk")
	server.runCommand("backup", "before.zip")
	server.runCommand("devices", "revoke", "laptop")
	desktop.waitForNotification("revoked")
	laptop.assertCommandFails(1, "revoked", "alerts")
	server.runCommand("restore", "before.zip")
	laptop.assertCommandFails(1, "revoked", "alerts")
	desk.waitUntil("the device to reconnect", func() bool { return queryJSON[deviceapi.Pairing](desk, "pair").Connected })
	desk.runCommand("alerts")
	server.assertCommandFails(2, "no device", "devices", "revoke", "laptop")
	laptop.runCommand("unpair")
	laptop.runCommand("pair", server.createPairingCode("laptop"))
	laptop.runCommand("alerts")
}

func TestDevices_OfflineQueueSurvivesRestart(t *testing.T) {
	server := newCLIHarness(t).initAgent()
	proxy := server.startTCPProxy(server.enableDevices())
	laptop, desktop := server.pairDesktop("laptop", "--address", proxy.Addr().String())
	actionedAlertID := server.raiseAlert("pressed while away")
	desktop.waitForNotification("pressed while away")
	server.waitForPendingCount(0)

	proxy.setConnected(false)
	laptop.waitUntil("the device to detect the disconnection", func() bool { return !queryJSON[deviceapi.Pairing](laptop, "pair").Connected })
	laptop.assertCommandFails(1, "cannot reach", "wake", "never stored")
	desktop.invokeAction("pressed while away", "done")
	acknowledgedAlertID := server.raiseAlert("dealt with elsewhere")
	server.raiseAlert("still news")
	server.waitForPendingCount(2)
	server.runCommand("alerts", "ack", acknowledgedAlertID)
	server.runCommand("quit")
	server.runCommand("start")

	proxy.setConnected(true)
	desktop.waitForNotification("still news")
	server.waitUntil("the queued action to resolve the alert", func() bool { return server.getAlertState(actionedAlertID) == heartbeat.AlertResolved })
	server.waitForPendingCount(0)
	laptop.runCommand("quit")
	laptop.runCommand("pair")
	server.raiseAlert("the last word")
	desktop.waitForNotification("the last word")
	laptop.assertEqual([]int{len(desktop.findIDs("pressed")), len(desktop.findIDs("dealt with")), len(desktop.findIDs("still news"))}, []int{1, 0, 1})

	proxy.setConnected(false)
	laptop.assertContains(laptop.runCommand("unpair"), "systole devices revoke laptop")
}
