// Package datadir locates Systole's data directory and the files in it, and detects the user's locale.
package datadir

import (
	"os"
	"path/filepath"
	"runtime"

	"systole/backend/base/apperror"
)

// Dir is the absolute path of the data directory.
type Dir string

// Resolve returns $SYSTOLE_HOME, or the platform's default data directory if it is not set.
func Resolve() (Dir, error) {
	path := os.Getenv("SYSTOLE_HOME")
	if path == "" {
		defaultPath, err := findDefaultPath()
		if err != nil {
			return "", apperror.CodeFailed.Errorf("cannot find a data directory; set SYSTOLE_HOME: %v", "找不到数据目录；请设置 SYSTOLE_HOME：%v", err)
		}
		path = defaultPath
	}
	absolutePath, err := filepath.Abs(path)
	return Dir(absolutePath), err
}

func findDefaultPath() (string, error) {
	parent, err := findUserDataDirectory()
	return filepath.Join(parent, "systole"), err
}

func findUserDataDirectory() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // LocalAppData, because a database must not be in the roaming profile.
	case "darwin":
		return os.UserConfigDir()
	}
	if dataHome := os.Getenv("XDG_DATA_HOME"); dataHome != "" {
		return dataHome, nil
	}
	homeDirectory, err := os.UserHomeDir()
	return filepath.Join(homeDirectory, ".local", "share"), err
}

// CreateDirectory creates d with access for its owner only.
func (d Dir) CreateDirectory() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return apperror.CodeFailed.Errorf("cannot create the data directory: %v", "无法创建数据目录：%v", err)
	}
	return nil
}

// IsDefault reports whether d is the directory that Systole uses when SYSTOLE_HOME is not set.
func (d Dir) IsDefault() bool {
	defaultPath, err := findDefaultPath()
	return err == nil && string(d) == defaultPath
}

// IsPaired reports whether the daemon of d is a relay to another machine's engine.
func (d Dir) IsPaired() bool {
	_, err := os.Stat(d.PairingPath())
	return err == nil
}

// ContainsPath reports whether the absolute path, which need not exist, is inside d. It compares
// file identities, so symbolic links and case-insensitive file systems do not hide a match.
func (d Dir) ContainsPath(path string) bool {
	directoryInfo, err := os.Stat(string(d))
	if err != nil {
		return false
	}
	for {
		if resolvedPath, err := filepath.EvalSymlinks(path); err == nil {
			path = resolvedPath
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, directoryInfo) {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
}
