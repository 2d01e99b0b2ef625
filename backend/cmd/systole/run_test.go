//go:build unix

package main

import (
	"bufio"
	"os/exec"
	"syscall"
	"testing"

	"systole/backend/api/heartbeat"
)

func TestRun_ForwardsStreamsAndReportsEveryExit(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	for range 2 {
		stdout, stderr := cli.runExpectingStatus(3, "in\x00\x1b\xff", "run", "--json", "--", "sh", "-c", `cat; printf %s "$0" >&2; exit 3`, "--agent")
		cli.assertEqual([]string{stdout, stderr}, []string{"in\x00\x1b\xff", "--agent"})
	}
	events := cli.listAlerts(heartbeat.SourceEvent)
	cli.assertEqual(len(events), 2)
	cli.assertContains(events[0].Title+events[0].Content, "exit 3")
	cli.assertCommandFails(127, "no-such-program", "run", "no-such-program")
	cli.assertEqual(len(cli.listAlerts(heartbeat.SourceEvent)), 3)
}

func TestRun_KeepsExitStatusWhenReportingFails(t *testing.T) {
	cli := newCLIHarness(t)
	cli.assertCommandFails(0, "not reported", "run", "--", "true")
	cli.assertCommandFails(7, "not reported", "run", "sh", "-c", "exit 7")
}

func TestRun_DoesNotHoldEngineLock(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.runCommand("run", "--", binaryPath, "start")
	cli.assertEqual(cli.getStatus().Running, true)
}

// startWrappedScript starts script under `systole run` and waits for its first line of output, which
// means that it is ready for a signal.
func (cli *cliHarness) startWrappedScript(script string) *exec.Cmd {
	cmd := cli.newCommand("run", "--", "sh", "-c", script)
	stdout, err := cmd.StdoutPipe()
	cli.assertNoError(err)
	cli.assertNoError(cmd.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	cli.assertNoError(err)
	return cmd
}

func TestRun_ForwardsSignalsInBothDirections(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	for script, expected := range map[string]string{
		`trap "exit 9" TERM; echo ready; while :; do sleep 0.05; done`: "exit status 9",
		`echo ready; exec sleep 60`:                                    "signal: terminated",
	} {
		cmd := cli.startWrappedScript(script)
		cli.assertNoError(cmd.Process.Signal(syscall.SIGTERM))
		_ = cmd.Wait()
		cli.assertEqual(cmd.ProcessState.String(), expected)
	}
	cli.assertEqual(len(cli.listAlerts(heartbeat.SourceEvent)), 2)
}
