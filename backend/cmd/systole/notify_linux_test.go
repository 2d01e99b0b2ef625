package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"systole/backend/api/taskapi"
	"systole/backend/notify/osnotify/bustest"
)

// startBackgroundProcess starts cmd and terminates it when the test ends.
func (cli *cliHarness) startBackgroundProcess(cmd *exec.Cmd) {
	cmd.Env = cli.environment
	cli.assertNoError(cmd.Start())
	cli.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

// startSessionBus starts a private D-Bus session bus for later commands and returns its address.
func (cli *cliHarness) startSessionBus() string {
	bus := cli.configureSessionBus()
	bus.Start(cli.T)
	return bus.Address
}

// configureSessionBus sets the address of a private session bus for later commands without starting it.
func (cli *cliHarness) configureSessionBus() bustest.Bus {
	bus := bustest.New(cli.T)
	cli.environment = append(cli.environment, "DBUS_SESSION_BUS_ADDRESS="+bus.Address)
	return bus
}

func (cli *cliHarness) runDunstctl(args ...string) error {
	cmd := exec.Command("dunstctl", args...)
	cmd.Env = cli.environment
	return cmd.Run()
}

// startDunst starts a real notification server whose action menu always selects Done. It returns the
// path of the log of displayed notifications.
func (cli *cliHarness) startDunst() string {
	for _, program := range []string{"Xvfb", "dunst", "dunstctl"} {
		if _, err := exec.LookPath(program); err != nil {
			cli.Skip(program, "is not installed")
		}
	}
	xvfb := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp")
	displayPipe, err := xvfb.StdoutPipe()
	cli.assertNoError(err)
	cli.startBackgroundProcess(xvfb)
	display, err := bufio.NewReader(displayPipe).ReadString('\n')
	cli.assertNoError(err)
	cli.environment = append(cli.environment, "DISPLAY=:"+strings.TrimSpace(display))

	logFile, err := os.Create(filepath.Join(cli.homeDir, "shown"))
	cli.assertNoError(err)
	defer logFile.Close()
	dunst := exec.Command("dunst", "-print", "-config", cli.writeFile(filepath.Join(cli.homeDir, "dunstrc"), "[global]\nmarkup = full\ndmenu = grep Done\n"))
	dunst.Stdout = logFile
	cli.startBackgroundProcess(dunst)
	cli.waitUntil("dunst", func() bool { return cli.runDunstctl("is-paused") == nil })
	return logFile.Name()
}

func TestNotification_ReachesDunstAndHandlesDoneButton(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.startSessionBus()
	dunstLogPath := cli.startDunst()
	cli.runCommand("remind", "in 1 second send the R&D report")
	cli.waitUntil("the notification", func() bool { return strings.Contains(cli.readFile(dunstLogPath), "send the R&") })
	cli.assertNoError(cli.runDunstctl("action", "0"))
	cli.waitUntil("the task to be done", func() bool { return queryJSON[[]taskapi.Task](cli, "tasks", "--all")[0].State == "done" })
}

func TestNotification_IsSentBeforeCommandExits(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.startSessionBus()
	dunstLogPath := cli.startDunst()
	cli.runCommand("wake", "The export has finished")
	cli.waitUntil("the notification", func() bool { return strings.Contains(cli.readFile(dunstLogPath), "The export has finished") })
	cli.assertEqual(cli.getStatus().EnginePID, (*int)(nil))
}

func TestNotification_MissingServiceKeepsAlertInInbox(t *testing.T) {
	cli := newCLIHarness(t).initAgent("notify_channel=desktop")
	cli.runCommand("wake", "The export has finished")
	cli.assertContains(cli.runCommand("alerts"), "The export has finished")
	cli.assertContains(cli.runCommand("doctor"), "session bus")
	cli.startSessionBus()
	cli.assertContains(cli.runCommand("doctor"), "no notification service")
	stdout, _ := cli.runExpectingStatus(1, "", "test", "notification")
	cli.assertContains(stdout, "no notification service")
}
