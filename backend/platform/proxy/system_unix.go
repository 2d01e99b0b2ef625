//go:build !darwin && !windows

package proxy

import (
	"os"
	"path/filepath"
	"strings"
)

// readSystemSettings reads the current desktop's settings. A service that was started outside the
// desktop session has no XDG_CURRENT_DESKTOP, so it tries GNOME's settings and then KDE's.
func readSystemSettings() settings {
	desktop := os.Getenv("XDG_CURRENT_DESKTOP")
	if strings.Contains(desktop, "KDE") {
		return readKDESettings()
	}
	gnome := parseGNOMESettings(readCommandOutput("gsettings", "list-recursively", "org.gnome.system.proxy"))
	isConfigured := gnome.hasProxy() || gnome.usesScript
	if isConfigured || desktop != "" {
		return gnome
	}
	return readKDESettings()
}

func readKDESettings() settings {
	configDirectory, err := os.UserConfigDir()
	if err != nil {
		return settings{}
	}
	content, err := os.ReadFile(filepath.Join(configDirectory, "kioslaverc"))
	if err != nil {
		return settings{}
	}
	return parseKDESettings(string(content))
}
