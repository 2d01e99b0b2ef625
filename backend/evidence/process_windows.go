package evidence

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// newProcessAttributes starts a process without a console window.
func newProcessAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{HideWindow: true} }

func newShellCommand(ctx context.Context, commandLine string) *exec.Cmd {
	command := exec.CommandContext(ctx, "cmd.exe")
	command.SysProcAttr = newProcessAttributes()
	// Go's argument quoting differs from that of cmd.exe, so commandLine is passed verbatim.
	command.SysProcAttr.CmdLine = `cmd.exe /d /s /c "` + commandLine + `"`
	return command
}

// killProcessGroup does nothing: Windows cannot find the descendants of a process that has exited.
func killProcessGroup(*os.Process) {}

func killProcessTree(leader *os.Process, _ string) error {
	command := exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid))
	command.SysProcAttr = newProcessAttributes()
	return command.Run()
}

// killOrphanedProcesses does nothing, for the same reason as killProcessGroup.
func killOrphanedProcesses(*os.Process, string) {}
