//go:build unix

package evidence

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// newProcessAttributes starts a process in its own session, and therefore its own process group.
func newProcessAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func newShellCommand(ctx context.Context, commandLine string) *exec.Cmd {
	command := exec.CommandContext(ctx, "/bin/sh", "-c", commandLine)
	command.SysProcAttr = newProcessAttributes()
	return command
}

func killProcessGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// killProcessTree kills the process group of leader. Where /proc exists, it also kills descendants
// that left the group, which it finds by runMarker in their environment.
func killProcessTree(leader *os.Process, runMarker string) error {
	killProcessGroup(leader)
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		environment, _ := os.ReadFile(path) // The process may have exited, or belong to another user.
		if !bytes.Contains(environment, []byte(runMarker)) {
			continue
		}
		if pid, err := strconv.Atoi(filepath.Base(filepath.Dir(path))); err == nil {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	return nil
}

// killOrphanedProcesses kills the descendants of leader, which has exited.
func killOrphanedProcesses(leader *os.Process, runMarker string) {
	_ = killProcessTree(leader, runMarker)
}
