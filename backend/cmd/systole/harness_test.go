//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/platform/datadir"
)

// binaryPath is the program under test. TestMain builds it once.
var binaryPath string

const (
	commandTimeout = time.Minute
	waitTimeout    = 30 * time.Second
	pollInterval   = 50 * time.Millisecond
)

func TestMain(m *testing.M) {
	directory, err := os.MkdirTemp("", "systole")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(directory)
	binaryPath = filepath.Join(directory, "systole")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binaryPath, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// cliHarness runs the program with its own home directory, data directory and workspace, a minimal
// environment and no session bus.
type cliHarness struct {
	*testing.T
	homeDir     string
	workspace   string
	dataDir     datadir.Dir
	environment []string
}

// newCLIHarness marks t as parallel and returns a harness that has no agent yet.
func newCLIHarness(t *testing.T) *cliHarness {
	t.Parallel()
	return newIsolatedHarness(t, []string{"PATH=" + os.Getenv("PATH"), "TZ=UTC", "LANG=C"})
}

// newPeer returns a harness that simulates another machine in the same test.
func (cli *cliHarness) newPeer() *cliHarness { return newIsolatedHarness(cli.T, cli.environment) }

// newIsolatedHarness creates a temporary home directory and overrides the paths in baseEnvironment.
func newIsolatedHarness(t *testing.T, baseEnvironment []string) *cliHarness {
	homeDir, err := os.MkdirTemp("", "user") // t.TempDir can exceed the length limit of a socket path.
	if err != nil {
		t.Fatal(err)
	}
	cli := &cliHarness{
		T:         t,
		homeDir:   homeDir,
		workspace: filepath.Join(homeDir, "notes"),
		dataDir:   datadir.Dir(filepath.Join(homeDir, "data")),
	}
	cli.assertNoError(os.Mkdir(cli.workspace, 0o700))
	cli.environment = append(slices.Clone(baseEnvironment),
		"HOME="+homeDir,
		"SYSTOLE_HOME="+string(cli.dataDir),
		"DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(homeDir, "no-bus"))
	t.Cleanup(func() {
		cli.runCommand("quit")
		os.RemoveAll(homeDir)
	})
	return cli
}

// initAgent creates an agent without quiet hours, because these tests use the real clock.
func (cli *cliHarness) initAgent(settings ...string) *cliHarness {
	cli.Helper()
	cli.runCommand(append([]string{"init", "--workspace", "notes", "quiet_hours_start=null", "quiet_hours_end=null"}, settings...)...)
	return cli
}

// newCommand returns an unstarted command that is killed after commandTimeout.
func (cli *cliHarness) newCommand(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	time.AfterFunc(commandTimeout, cancel)
	cmd := exec.CommandContext(ctx, binaryPath, args...)
	cmd.Dir, cmd.Env = cli.homeDir, cli.environment
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Detach from the developer's controlling terminal.
	return cmd
}

// runExpectingStatus runs the program with stdin, and fails the test unless it exits with expectedStatus.
func (cli *cliHarness) runExpectingStatus(expectedStatus int, stdin string, args ...string) (stdout, stderr string) {
	cli.Helper()
	var stdoutBuffer, stderrBuffer strings.Builder
	cmd := cli.newCommand(args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout, cmd.Stderr = &stdoutBuffer, &stderrBuffer
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != expectedStatus {
		cli.Fatalf("systole %q: %v, expected exit status %d\n%s%s", args, err, expectedStatus, &stdoutBuffer, &stderrBuffer)
	}
	return stdoutBuffer.String(), stderrBuffer.String()
}

// runCommand runs the program, requires exit status 0 and returns its standard output.
func (cli *cliHarness) runCommand(args ...string) string {
	cli.Helper()
	stdout, _ := cli.runExpectingStatus(0, "", args...)
	return stdout
}

// assertCommandFails requires expectedStatus, and expectedMessage in the standard error output.
func (cli *cliHarness) assertCommandFails(expectedStatus int, expectedMessage string, args ...string) {
	cli.Helper()
	_, stderr := cli.runExpectingStatus(expectedStatus, "", args...)
	cli.assertContains(stderr, expectedMessage)
}

// queryJSON runs the program with --json and decodes its output.
func queryJSON[T any](cli *cliHarness, args ...string) (reply T) {
	cli.Helper()
	output := cli.runCommand(append(args, "--json")...)
	cli.assertNoError(json.Unmarshal([]byte(output), &reply))
	return reply
}

func (cli *cliHarness) getStatus() agentapi.Status { return queryJSON[agentapi.Status](cli, "status") }

// listAlerts returns all alerts from source, including resolved ones.
func (cli *cliHarness) listAlerts(source heartbeat.Source) (alerts []heartbeat.Alert) {
	for _, alert := range queryJSON[[]heartbeat.Alert](cli, "alerts", "--all") {
		if alert.Source == source {
			alerts = append(alerts, alert)
		}
	}
	return alerts
}

// writeFile writes text to path and returns path.
func (cli *cliHarness) writeFile(path, text string) string {
	cli.assertNoError(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (cli *cliHarness) readFile(path string) string {
	text, err := os.ReadFile(path)
	cli.assertNoError(err)
	return string(text)
}

// writeChecklist writes HEARTBEAT.md and returns its path.
func (cli *cliHarness) writeChecklist(text string) string {
	return cli.writeFile(filepath.Join(cli.workspace, "HEARTBEAT.md"), text)
}

// findFilesContaining returns the regular files under the home directory that contain text.
func (cli *cliHarness) findFilesContaining(text string) (paths []string) {
	cli.assertNoError(filepath.WalkDir(cli.homeDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if strings.Contains(cli.readFile(path), text) {
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

// waitUntil polls condition until it is true, and fails the test after waitTimeout.
func (cli *cliHarness) waitUntil(description string, condition func() bool) {
	cli.Helper()
	deadline := time.Now().Add(waitTimeout)
	for !condition() {
		if time.Now().After(deadline) {
			cli.Fatalf("timed out after %v waiting for %s", waitTimeout, description)
		}
		time.Sleep(pollInterval)
	}
}

func (cli *cliHarness) assertNoError(err error) {
	cli.Helper()
	if err != nil {
		cli.Fatal(err)
	}
}

func (cli *cliHarness) assertEqual(actual, expected any) {
	cli.Helper()
	if !reflect.DeepEqual(actual, expected) {
		cli.Fatalf("actual   %+v\nexpected %+v", actual, expected)
	}
}

func (cli *cliHarness) assertContains(text, substring string) {
	cli.Helper()
	if !strings.Contains(text, substring) {
		cli.Errorf("expected %q in:\n%s", substring, text)
	}
}
