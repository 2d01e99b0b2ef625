//go:build unix

package autostart

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
)

// listPlatformEntries returns the entries that this system supports, the preferred one first.
func listPlatformEntries(config launchConfig) ([]loginEntry, error) {
	if runtime.GOOS == "darwin" {
		homeDirectory, err := os.UserHomeDir()
		return []loginEntry{newLaunchdEntry(config, homeDirectory)}, err
	}
	configDirectory, err := os.UserConfigDir()
	entries := []loginEntry{newSystemdEntry(config, configDirectory), newXDGEntry(config, configDirectory)}
	if !hasSystemd() {
		slices.Reverse(entries)
	}
	return entries, err
}

// fileEntry is a login entry that is stored as a text file.
type fileEntry struct {
	method  string
	path    string
	content string
	// symlinkPath, if not empty, is a symbolic link to path that must exist for the entry to be enabled.
	symlinkPath string
	// disablingLines are the lines that the system's settings add to the file to disable the entry.
	disablingLines []string
}

func (e fileEntry) readStatus() Status {
	return Status{Enabled: e.isEnabled(), Method: e.method, Path: e.path}
}

func (e fileEntry) isEnabled() bool {
	content, err := os.ReadFile(e.path)
	if err != nil {
		return false
	}
	if e.symlinkPath != "" && !fileExists(e.symlinkPath) {
		return false
	}
	for line := range strings.FieldsSeq(string(content)) {
		if slices.Contains(e.disablingLines, line) {
			return false
		}
	}
	return true
}

func (e fileEntry) install() error {
	if err := os.MkdirAll(filepath.Dir(e.path), 0o700); err != nil {
		return err
	}
	if err := atomic.WriteFile(e.path, strings.NewReader(e.content)); err != nil {
		return err
	}
	if e.symlinkPath == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(e.symlinkPath), 0o700); err != nil {
		return err
	}
	if err := removeIfExists(e.symlinkPath); err != nil {
		return err
	}
	return os.Symlink(e.path, e.symlinkPath)
}

func (e fileEntry) uninstall() error {
	return errors.Join(removeIfExists(e.symlinkPath), removeIfExists(e.path))
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func removeIfExists(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// formatCommandLine quotes and escapes each of args. systemd and GLib both reject some characters in
// the program path however they are escaped, so such a path is passed to a fixed shell script instead.
func formatCommandLine(args []string, escaper *strings.Replacer) string {
	if strings.ContainsAny(args[0], `"'\$%=`) {
		args = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, args...)
	}
	return quoteArguments(args, escaper)
}

// quoteArguments escapes and double-quotes each of args, and joins them with spaces.
func quoteArguments(args []string, escaper *strings.Replacer) string {
	quotedArgs := make([]string, len(args))
	for i, arg := range args {
		quotedArgs[i] = `"` + escaper.Replace(arg) + `"`
	}
	return strings.Join(quotedArgs, " ")
}
