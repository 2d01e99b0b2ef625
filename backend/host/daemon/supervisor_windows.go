package daemon

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// newSupervisorCommand returns engineCommand itself. That process opens no file until waitForCrash returns.
func newSupervisorCommand(engineCommand ...string) *exec.Cmd {
	cmd := exec.Command(engineCommand[0], engineCommand[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return cmd
}

// waitForCrash blocks on standard input, and reports whether the engine closed it without writing.
func waitForCrash() bool {
	byteCount, _ := os.Stdin.Read(make([]byte, 1))
	return byteCount == 0
}
