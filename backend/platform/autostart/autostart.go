// Package autostart registers the engine with the operating system to start at login.
package autostart

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
	"systole/backend/platform/proxy"
)

// launchConfig describes the process that a login entry starts.
type launchConfig struct {
	programPath string
	dataDir     datadir.Dir
	// searchPath is the user's PATH. Without it, a service would not find the granted commands.
	searchPath string
	// proxyVariables are NAME=VALUE assignments, so that a proxy exported only in a shell survives a
	// login. Windows needs none, because its variables are not specific to a shell.
	proxyVariables []string
}

// getEntryName returns a name that is unique to the data directory, so that each has its own entry.
func (c launchConfig) getEntryName() string {
	if c.dataDir.IsDefault() {
		return "systole"
	}
	digest := sha256.Sum256([]byte(c.dataDir))
	return fmt.Sprintf("systole-%x", digest[:4])
}

// buildCommand returns the program and its arguments. modeFlag is --service if a service manager
// restarts the engine after a crash, and --detach otherwise.
func (c launchConfig) buildCommand(modeFlag string) []string {
	return []string{c.programPath, "serve", modeFlag, "--home", string(c.dataDir)}
}

// validatePaths rejects a path that cannot be escaped, and could therefore inject a line into an entry.
func (c launchConfig) validatePaths() error {
	for _, path := range append([]string{c.programPath, string(c.dataDir), c.searchPath}, c.proxyVariables...) {
		if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
			return apperror.CodeInvalid.Errorf("a login entry cannot contain the path %q: it has a control character or is not UTF-8",
				"登录项无法保存路径 %q：其中含有控制字符或不是 UTF-8", path)
		}
	}
	return nil
}

// loginEntry is one operating system mechanism that starts a program at login.
type loginEntry interface {
	readStatus() Status
	install() error
	uninstall() error
}

// findEntries returns the launch configuration of dir and this system's entries, the preferred one first.
func findEntries(dir datadir.Dir) (launchConfig, []loginEntry, error) {
	programPath, err := os.Executable()
	if err != nil {
		return launchConfig{}, nil, err
	}
	config := launchConfig{programPath: programPath, dataDir: dir, searchPath: os.Getenv("PATH"), proxyVariables: proxy.ListPersistableVariables()}
	entries, err := listPlatformEntries(config)
	return config, entries, err
}

// GetStatus reads the status from the system's entries, because the user may have changed them directly.
func GetStatus(dir datadir.Dir) (Status, error) {
	_, entries, err := findEntries(dir)
	if err != nil {
		return Status{}, err
	}
	for _, entry := range entries {
		if status := entry.readStatus(); status.Enabled {
			return status, nil
		}
	}
	return entries[0].readStatus(), nil
}

// SetEnabled installs the preferred entry of dir if enabled is true, and removes all its other entries.
func SetEnabled(dir datadir.Dir, enabled bool) (Status, error) {
	config, entries, err := findEntries(dir)
	if err != nil {
		return Status{}, newUpdateError(err)
	}
	if enabled {
		if err := config.validatePaths(); err != nil {
			return Status{}, err
		}
		if err := entries[0].install(); err != nil {
			return Status{}, newUpdateError(err)
		}
		entries = entries[1:]
	}
	for _, entry := range entries {
		if err := entry.uninstall(); err != nil {
			return Status{}, newUpdateError(err)
		}
	}
	return GetStatus(dir)
}

func newUpdateError(cause error) error {
	return apperror.CodeFailed.Errorf("cannot change the login entry: %v", "无法修改登录项：%v", cause)
}

// Status is the state of the login entry.
type Status struct {
	Enabled bool
	// Method is "systemd", "xdg", "launchd" or "registry".
	Method string
	// Path is the file or registry value that holds the entry.
	Path string
}
