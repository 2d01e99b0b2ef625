//go:build unix

package autostart

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// unitTemplate restarts the engine after a panic or a signal, but not after exit status 1, which is
// a start-up error that would recur. KillMode=process keeps a window open when its engine stops.
const unitTemplate = `[Unit]
Description=Systole, a heartbeat for AI assistants
StartLimitIntervalSec=120
StartLimitBurst=10

[Service]
ExecStart=%s
Environment=%s
SyslogIdentifier=systole
Restart=on-failure
RestartSec=5
RestartPreventExitStatus=1
KillMode=process

[Install]
WantedBy=default.target
`

// newSystemdEntry returns an entry that creates the same symbolic link as `systemctl --user enable`,
// so it can be installed while no user manager is running.
func newSystemdEntry(config launchConfig, configDirectory string) fileEntry {
	unitDirectory := filepath.Join(configDirectory, "systemd", "user")
	unitName := config.getEntryName() + ".service"
	valueEscaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%")
	argumentEscaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$")
	commandLine := formatCommandLine(config.buildCommand("--service"), argumentEscaper)
	environment := quoteArguments(append([]string{"PATH=" + config.searchPath}, config.proxyVariables...), valueEscaper)
	return fileEntry{
		method:      "systemd",
		path:        filepath.Join(unitDirectory, unitName),
		symlinkPath: filepath.Join(unitDirectory, "default.target.wants", unitName),
		content:     fmt.Sprintf(unitTemplate, commandLine, environment),
	}
}

// hasSystemd reports whether systemd manages the user's session or the machine.
func hasSystemd() bool {
	return fileExists(os.Getenv("XDG_RUNTIME_DIR")+"/systemd/private") || fileExists("/run/systemd/system")
}
