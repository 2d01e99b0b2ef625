//go:build unix

package autostart

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"
)

const plistTemplate = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>%s
	<key>ProgramArguments</key><array>%s</array>
	<key>EnvironmentVariables</key><dict><key>PATH</key>%s</dict>
	<key>StandardErrorPath</key>%s
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ThrottleInterval</key><integer>30</integer>
	<key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`

func newLaunchdEntry(config launchConfig, homeDirectory string) fileEntry {
	label := "app." + config.getEntryName() + ".engine"
	return fileEntry{
		method: "launchd",
		path:   filepath.Join(homeDirectory, "Library", "LaunchAgents", label+".plist"),
		content: fmt.Sprintf(plistTemplate,
			formatPlistStrings(label),
			formatPlistStrings(config.buildCommand("--service")...),
			formatPlistStrings(config.searchPath)+formatPlistVariables(config.proxyVariables),
			formatPlistStrings(config.dataDir.StderrLogPath())),
	}
}

// formatPlistVariables returns a <key> and a <string> element for each NAME=VALUE in assignments.
func formatPlistVariables(assignments []string) string {
	var elements strings.Builder
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		elements.WriteString("<key>" + name + "</key>" + formatPlistStrings(value))
	}
	return elements.String()
}

// formatPlistStrings returns one <string> element for each of values.
func formatPlistStrings(values ...string) string {
	var elements strings.Builder
	for _, value := range values {
		elements.WriteString("<string>" + html.EscapeString(value) + "</string>")
	}
	return elements.String()
}
