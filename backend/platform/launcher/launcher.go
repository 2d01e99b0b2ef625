// Package launcher starts the desktop program as a separate process, so that the engine links no GUI code.
package launcher

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const systemctlTimeout = 5 * time.Second

// displayVariableNames are the environment variables that connect a program to the graphical session.
var displayVariableNames = []string{
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "GTK_IM_MODULE", "XMODIFIERS",
}

// IsWindowInstalled reports whether the desktop program exists. A headless installation has none.
func IsWindowInstalled() bool {
	_, err := findDesktopProgram()
	return err == nil
}

// findDesktopProgram returns the path of systole-desktop in the directory of this executable.
// On Windows, exec.LookPath appends ".exe".
func findDesktopProgram() (string, error) {
	executablePath, err := os.Executable()
	if err != nil {
		return "", err
	}
	if resolvedPath, err := filepath.EvalSymlinks(executablePath); err == nil {
		executablePath = resolvedPath
	}
	return exec.LookPath(filepath.Join(filepath.Dir(executablePath), "systole-desktop"))
}

// OpenWindow starts the desktop program. It shows agentID unless that is empty, and alertID unless that is 0.
func OpenWindow(agentID string, alertID int64) error {
	programPath, err := findDesktopProgram()
	if err != nil {
		return err
	}
	cmd := exec.Command(programPath)
	if agentID != "" {
		cmd.Args = append(cmd.Args, "--agent", agentID)
	}
	if alertID != 0 {
		cmd.Args = append(cmd.Args, "--alert", strconv.FormatInt(alertID, 10))
	}
	cmd.Env = append(os.Environ(), readDisplayEnvironment()...)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// readDisplayEnvironment returns systemd's current display variables as NAME=VALUE, or nil outside
// a systemd unit. systemd starts the engine before the graphical session, so the engine's own
// environment lacks them.
func readDisplayEnvironment() (variables []string) {
	if os.Getenv("INVOCATION_ID") == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), systemctlTimeout)
	defer cancel()
	output, _ := exec.CommandContext(ctx, "systemctl", "--user", "show-environment").Output()
	for line := range strings.SplitSeq(string(output), "\n") {
		name, _, _ := strings.Cut(line, "=")
		if slices.Contains(displayVariableNames, name) {
			variables = append(variables, line)
		}
	}
	return variables
}
