//go:build unix

package daemon

import "os/exec"

// newSupervisorCommand returns a shell that executes engineCommand if its standard input closes
// without a line. A waiting shell uses about 1% of the memory of an engine.
func newSupervisorCommand(engineCommand ...string) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", `read -r line || exec "$0" "$@"`}, engineCommand...)...)
}

// waitForCrash returns true at once, because the shell starts this process only after a crash.
func waitForCrash() bool { return true }
