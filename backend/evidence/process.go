package evidence

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
)

// programWaitDelay limits the wait for output after a program exits.
const programWaitDelay = 200 * time.Millisecond

// inheritedVariables lists the environment variables that a child process receives, in addition to
// LC_* and XDG_*. Any other variable may contain a secret.
var inheritedVariables = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "TMPDIR",
	"SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "DOCKER_HOST", "KUBECONFIG", "SYSTOLE_HOME",
	"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP",
	"USERPROFILE", "USERNAME", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES",
}

// NewProgramCommand returns a command that runs argv without a shell, in the same environment as a
// shell command. It is killed when ctx is done. After it has exited, call killDescendants.
func NewProgramCommand(ctx context.Context, config heartbeat.Config, argv []string) (command *exec.Cmd, killDescendants func()) {
	command = exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.SysProcAttr = newProcessAttributes()
	command.WaitDelay = programWaitDelay
	runMarker := configureProcess(command, config)
	return command, func() { killOrphanedProcesses(command.Process, runMarker) }
}

// configureProcess gives command the filtered environment, and makes cancellation kill its process
// tree. runMarker is a unique environment entry that identifies the descendants of command.
func configureProcess(command *exec.Cmd, config heartbeat.Config) (runMarker string) {
	runMarker = "SYSTOLE_RUN=" + rand.Text()
	command.Env = append(buildEnvironment(config), runMarker)
	command.Cancel = func() error { return killProcessTree(command.Process, runMarker) }
	return runMarker
}

// buildEnvironment returns the inherited variables, except the one that contains the model's API key.
func buildEnvironment(config heartbeat.Config) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		isInherited := slices.Contains(inheritedVariables, name) || strings.HasPrefix(name, "LC_") || strings.HasPrefix(name, "XDG_")
		return !isInherited || strings.EqualFold(name, config.Model.APIKeyEnv)
	})
}
