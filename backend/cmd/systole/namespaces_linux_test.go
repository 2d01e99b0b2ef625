package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
)

// networkNamespace is a harness in its own network namespace, which can reach only the other
// namespace of the test.
type networkNamespace struct {
	*cliHarness
	pid string
}

// createNetworkNamespace runs unshareCommand and keeps its namespace alive until the test ends.
func (cli *cliHarness) createNetworkNamespace(unshareCommand ...string) networkNamespace {
	holder := exec.Command(unshareCommand[0], append(unshareCommand[1:], "sh", "-c", "echo; exec cat")...)
	stdin, err := holder.StdinPipe()
	cli.assertNoError(err)
	stdout, err := holder.StdoutPipe()
	cli.assertNoError(err)
	if err = holder.Start(); err == nil {
		cli.Cleanup(func() {
			stdin.Close()
			_ = holder.Wait()
		})
		_, err = bufio.NewReader(stdout).ReadString('\n')
	}
	if err != nil {
		cli.Skip("network namespaces cannot be made here:", err)
	}
	return networkNamespace{cliHarness: cli, pid: fmt.Sprint(holder.Process.Pid)}
}

// wrapCommand returns a command line that runs command inside the namespace.
func (n networkNamespace) wrapCommand(command ...string) []string {
	return slices.Concat([]string{"nsenter", "--target", n.pid, "--user", "--net", "--preserve-credentials"}, command)
}

func (n networkNamespace) tryProgram(command ...string) (string, error) {
	commandLine := n.wrapCommand(command...)
	cmd := exec.Command(commandLine[0], commandLine[1:]...)
	cmd.Dir, cmd.Env = n.homeDir, n.environment
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (n networkNamespace) runProgram(command ...string) string {
	n.Helper()
	output, err := n.tryProgram(command...)
	if err != nil {
		n.Fatalf("%q: %v\n%s", command, err, output)
	}
	return output
}

func (n networkNamespace) runIPCommand(commandLine string) {
	n.runProgram(strings.Fields("ip " + commandLine)...)
}

func TestDevices_RecoverFromLinkOutageAcrossNetworkNamespaces(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	server := cli.createNetworkNamespace("unshare", "--user", "--map-root-user", "--net")
	laptop := cli.newPeer().createNetworkNamespace(server.wrapCommand("unshare", "--net")...)
	if output, err := server.tryProgram("ip", "link", "add", "near", "type", "veth", "peer", "name", "far", "netns", laptop.pid); err != nil {
		t.Skip("two namespaces cannot be linked here:", err, output)
	}
	server.runIPCommand("address add 192.0.2.1/24 dev near")
	server.runIPCommand("link set near up")
	laptop.runIPCommand("address add 192.0.2.2/24 dev far")
	laptop.runIPCommand("link set far up")
	desktop := laptop.startNotificationServer()

	server.runProgram(binaryPath, "devices", "on")
	var invitation deviceapi.Invitation
	cli.assertNoError(json.Unmarshal([]byte(server.runProgram(binaryPath, "devices", "invite", "laptop", "--json")), &invitation))
	cli.assertEqual(invitation.Addresses, []string{"192.0.2.1:18791"})
	laptop.runProgram(binaryPath, "pair", invitation.Code)
	laptop.runProgram(binaryPath, "wake", "before the cut")
	desktop.waitForNotification("before the cut")
	server.waitForPendingCount(0)

	server.runIPCommand("link set near down") // Neither side receives a FIN or RST.
	server.runProgram(binaryPath, "alerts", "ack", fmt.Sprint(server.listAlerts(heartbeat.SourceEvent)[0].ID))
	server.runProgram(binaryPath, "remind", "in 1 second dealt with elsewhere")
	server.runProgram(binaryPath, "remind", "in 3 seconds during the cut")
	server.waitForPendingCount(2)
	server.runProgram(binaryPath, "alerts", "ack", server.waitForReminderAlert("dealt with elsewhere"))
	server.runProgram(binaryPath, "tick")
	errorOutput, err := laptop.tryProgram(binaryPath, "status")
	cli.assertEqual([]bool{err != nil, strings.Contains(errorOutput, "engine")}, []bool{true, true})

	server.runIPCommand("link set near up")
	desktop.waitForNotification("during the cut")
	desktop.waitForClose("before the cut")
	cli.assertEqual(laptop.runProgram(binaryPath, "export"), server.runProgram(binaryPath, "export"))
	cli.assertEqual([]int{len(desktop.findIDs("before")), len(desktop.findIDs("dealt with")), len(desktop.findIDs("during"))}, []int{1, 0, 1})
}
