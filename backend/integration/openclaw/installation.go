// Package openclaw reads an OpenClaw installation and converts its agents to Systole settings.
// It writes no files.
package openclaw

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"systole/backend/base/apperror"
)

const configFileName = "openclaw.json"

// Length limits, in characters, for config values that are quoted in messages.
const (
	maxQuotedNameLength  = 80
	maxQuotedValueLength = 40
)

// Installation is an OpenClaw installation on disk.
type Installation struct {
	// ConfigPath is the config file, and StateDir is the state directory.
	ConfigPath, StateDir string

	config config
	home   string
	getenv func(string) string
	// storedVariables are the environment variables that OpenClaw's own files define.
	storedVariables map[string]string
}

// FindInstallation reads the installation at path, which is a directory or a config file. If path is
// "", it uses the default location, and returns nil if there is no installation there.
func FindInstallation(path, home string, getenv func(string) string) (*Installation, error) {
	if path != "" && !filepath.IsAbs(path) {
		return nil, apperror.CodeInvalid.Errorf("the path %q is not absolute", "路径 %q 不是绝对路径", path)
	}
	installation := &Installation{home: home, getenv: getenv}
	installation.home = cmp.Or(installation.resolvePath(getenv("OPENCLAW_HOME")), home)
	installation.locateFiles(path)
	_, statErr := os.Lstat(installation.ConfigPath)
	if !os.IsNotExist(statErr) {
		if err := decodeConfigFile(installation.ConfigPath, &installation.config); err != nil {
			return nil, err
		}
	} else if !installation.canRunWithoutConfig(path) {
		if path == "" {
			return nil, nil
		}
		return nil, apperror.CodeNotFound.Errorf("there is no OpenClaw config at %s", "%s 处没有 OpenClaw 配置", installation.ConfigPath)
	}
	installation.loadVariables()
	return installation, nil
}

// canRunWithoutConfig reports whether the state directory has agents and requestedPath does not name
// a config file. OpenClaw does not require one.
func (in *Installation) canRunWithoutConfig(requestedPath string) bool {
	return isDirectory(filepath.Join(in.StateDir, "agents")) && (requestedPath == "" || isDirectory(requestedPath))
}

// locateFiles sets StateDir and ConfigPath from requestedPath, or from the environment if that is "".
func (in *Installation) locateFiles(requestedPath string) {
	switch {
	case requestedPath == "":
		in.locateDefaultFiles()
	case isDirectory(requestedPath):
		in.StateDir = requestedPath
		nestedStateDir := filepath.Join(requestedPath, ".openclaw")
		if isDirectory(filepath.Join(nestedStateDir, "agents")) || pathExists(filepath.Join(nestedStateDir, configFileName)) {
			in.StateDir = nestedStateDir
		}
	default:
		in.StateDir = filepath.Dir(requestedPath)
		in.ConfigPath = requestedPath
	}
	in.ConfigPath = cmp.Or(in.ConfigPath, filepath.Join(in.StateDir, configFileName))
}

func (in *Installation) locateDefaultFiles() {
	in.StateDir = filepath.Join(in.home, ".openclaw")
	if profile := in.getenv("OPENCLAW_PROFILE"); profile != "" && !strings.EqualFold(profile, "default") {
		in.StateDir += "-" + profile
	}
	// A relative path in either variable is resolved against the default state directory.
	in.ConfigPath = in.resolvePath(in.getenv("OPENCLAW_CONFIG_PATH"))
	in.StateDir = cmp.Or(in.resolvePath(in.getenv("OPENCLAW_STATE_DIR")), in.StateDir)
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsSameFile reports whether two paths refer to the same file or directory.
func IsSameFile(firstPath, secondPath string) bool {
	firstInfo, err := os.Stat(firstPath)
	if err != nil {
		return false
	}
	secondInfo, err := os.Stat(secondPath)
	return err == nil && os.SameFile(firstInfo, secondInfo)
}
