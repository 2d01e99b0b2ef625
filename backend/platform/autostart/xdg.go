//go:build unix

package autostart

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const desktopEntryTemplate = `[Desktop Entry]
Type=Application
Name=Systole
Comment=A heartbeat for AI assistants
Comment[zh_CN]=AI 助手的心跳
Icon=systole
Exec=%s
Terminal=false
`

func newXDGEntry(config launchConfig, configDirectory string) fileEntry {
	// Characters are escaped twice: for the quoted argument, and for the desktop entry value around it.
	escaper := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", "$", `\\$`, "%", "%%")
	command := config.buildCommand("--detach")
	// env would read a program path that contains "=" as one more assignment.
	if len(config.proxyVariables) > 0 && !strings.Contains(config.programPath, "=") {
		command = slices.Concat([]string{"env"}, config.proxyVariables, command)
	}
	return fileEntry{
		method:         "xdg",
		path:           filepath.Join(configDirectory, "autostart", config.getEntryName()+".desktop"),
		content:        fmt.Sprintf(desktopEntryTemplate, formatCommandLine(command, escaper)),
		disablingLines: []string{"Hidden=true", "X-GNOME-Autostart-enabled=false"},
	}
}
