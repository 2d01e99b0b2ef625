package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/notify/notifytest"
)

func TestExport_OverwritesOnlyPreviousExport(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.runCommand("export", "-o", "h.json")
	cli.runCommand("tick")
	for _, format := range []string{"json", "csv", "csv", "json", "json"} {
		cli.runCommand("export", "-o", "h.json", "--format", format)
	}
	cli.runCommand("backup", "b.zip")
	cli.assertNoError(os.Symlink(cli.dataDir.DatabasePath(), filepath.Join(cli.homeDir, "link")))
	for _, path := range []string{"data/systole.db", "data/new.json", "link"} {
		cli.assertCommandFails(2, "inside the data directory", "export", "-o", path)
	}
	for _, path := range []string{cli.writeChecklist("- Mine\n"), filepath.Join(cli.homeDir, "b.zip"), cli.writeFile(filepath.Join(cli.homeDir, "mine.json"), `[{"id":1}]`)} {
		before := cli.readFile(path)
		cli.assertCommandFails(2, "was not overwritten", "export", "-o", path)
		cli.assertEqual(cli.readFile(path), before)
	}
	cli.assertCommandFails(2, "no directory", "export", "-o", "nowhere/h.json")
	cli.assertCommandFails(2, "name of a file", "backup", "-")
}

func TestResume_DeliversHeldAlertsWithoutDaemon(t *testing.T) {
	cli, services := newCLIHarness(t).initAgent(), &notifytest.Server{}
	address := notifytest.NewChannelValues("wecom", cli.startHTTPServer(services))["url"]
	cli.runExpectingStatus(0, address, "channels", "add", "wecom")
	_, errorOutput := cli.runExpectingStatus(2, address+"2", "channels", "set", "wecom")
	cli.assertContains(errorOutput, "--secrets")
	cli.assertContains(cli.runCommand("resume"), "was not paused")
	cli.runCommand("pause")
	cli.runCommand("wake", "The export has finished")
	cli.runCommand("quit")
	cli.assertEqual(len(services.ListMessages("wecom")), 0)
	cli.assertContains(cli.runCommand("resume"), "not paused any more")
	cli.assertEqual(len(services.ListMessages("wecom")), 1)
}

func TestTick_SIGHUPInterruptsAndRecordsResultUnlessIgnored(t *testing.T) {
	for name, usesNohup := range map[string]bool{"plain": false, "nohup": true} {
		t.Run(name, func(t *testing.T) {
			cli := newCLIHarness(t).initAgent()
			requestReceived, releaseReply := make(chan struct{}, 8), make(chan struct{})
			cli.startModelServer().SetScript(func(llmtest.Request) llmtest.Reply {
				requestReceived <- struct{}{}
				<-releaseReply
				return llmtest.Reply{Text: "HEARTBEAT_OK"}
			})
			tick := cli.newCommand("tick")
			if usesNohup {
				path, err := exec.LookPath("nohup")
				cli.assertNoError(err)
				tick.Path, tick.Args = path, append([]string{"nohup"}, tick.Args...)
			}
			cli.assertNoError(tick.Start())
			<-requestReceived
			cli.assertNoError(tick.Process.Signal(syscall.SIGHUP))
			if usesNohup {
				close(releaseReply)
			} else {
				defer close(releaseReply)
			}
			cli.assertEqual(tick.Wait() == nil, usesNohup)
			cli.assertEqual(len(queryJSON[[]heartbeat.Result](cli, "history")), 1)
		})
	}
}

func TestDoctor_DetectsDuplicateHeartbeatOfAnyAgent(t *testing.T) {
	cli := newCLIHarness(t)
	directory, _ := cli.installOpenClaw()
	cli.writeFile(filepath.Join(directory, "openclaw.json"), "{agents: {list: [{id: 'ops'}]}}")
	cli.runCommand("import", "openclaw", "--yes")
	for range 2 { // The first pass has no agent named "main"; the second has one.
		output, _ := cli.newCommand("doctor").Output()
		cli.assertContains(string(output), "Systole's agent ops, so both would beat")
		cli.initAgent()
	}
}

func TestDevices_ReportCurrentConnectionState(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.assertCommandFails(2, "IP address or localhost", "devices", "on", "--listen", "junk.invalid")
	cli.enableDevices()
	cli.assertContains(cli.runCommand("devices"), "To add one: `systole devices invite")
	device := cli.newPeer()
	device.runCommand("pair", cli.createPairingCode("laptop"))
	cli.waitUntil("the device", func() bool { return strings.Contains(cli.runCommand("devices"), "online") })
	cli.assertContains(cli.runCommand("devices", "off"), "offline")
	device.assertCommandFails(1, "relay", "serve")
	cli.assertContains(device.runCommand("quit"), "The relay has shut down")
}
