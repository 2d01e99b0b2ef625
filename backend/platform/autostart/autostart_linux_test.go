package autostart

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"systole/backend/platform/datadir"
)

var directoryNames = []string{"plain", "我的 files", `100% "real" %h it's $HOME ${X} \n ` + "`id` a=b; <&>"}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// setUpHome creates a temporary home directory. Its subdirectory directoryName contains a program
// that writes its arguments to ~/arguments.
func setUpHome(t *testing.T, directoryName string) (config launchConfig, homeDirectory string) {
	homeDirectory = t.TempDir()
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(variable, homeDirectory)
	}
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(homeDirectory, "no-bus"))
	config = launchConfig{
		programPath: filepath.Join(homeDirectory, directoryName, "systole"),
		dataDir:     datadir.Dir(filepath.Join(homeDirectory, directoryName, "data")),
		searchPath:  "/bin:/" + directoryName,
	}
	const script = "#!/bin/sh\nprintf '%s\\n' \"$0\" \"$@\" >~/partial; mv ~/partial ~/arguments\n"
	requireNoError(t, os.Mkdir(filepath.Dir(config.programPath), 0o700))
	requireNoError(t, os.WriteFile(config.programPath, []byte(script), 0o700))
	return config, homeDirectory
}

// runProgram returns the combined output of program, and skips the test if it is not installed.
func runProgram(t *testing.T, program string, args ...string) string {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program, "is not installed")
	}
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func TestXDGEntry_GLibPreservesPaths(t *testing.T) {
	for _, directoryName := range directoryNames {
		config, homeDirectory := setUpHome(t, directoryName)
		entry := newXDGEntry(config, homeDirectory)
		requireNoError(t, entry.install())
		runProgram(t, "gio", "launch", entry.path)
		var actual []byte
		for attempt := 0; actual == nil && attempt < 1000; attempt++ {
			time.Sleep(10 * time.Millisecond)
			actual, _ = os.ReadFile(filepath.Join(homeDirectory, "arguments"))
		}
		expected := strings.Join(config.buildCommand("--detach"), "\n") + "\n"
		if string(actual) != expected {
			t.Errorf("actual arguments:\n%sexpected:\n%s", actual, expected)
		}
	}
}

func TestSystemdEntry_SystemdPreservesPaths(t *testing.T) {
	for _, directoryName := range directoryNames {
		config, homeDirectory := setUpHome(t, directoryName)
		entry := newSystemdEntry(config, homeDirectory)
		requireNoError(t, entry.install())
		if warnings := runProgram(t, "systemd-analyze", "--user", "verify", entry.path); strings.Contains(warnings, "systole") {
			t.Error(warnings)
		}

		// At the debug level, systemd-analyze prints the parsed unit with shell quoting.
		t.Setenv("SYSTEMD_LOG_LEVEL", "debug")
		unitDump := runProgram(t, "systemd-analyze", "--user", "verify", entry.path)
		t.Setenv("SYSTEMD_LOG_LEVEL", "info")
		_, commandLine, _ := strings.Cut(unitDump, "Command Line: ")
		commandLine, _, _ = strings.Cut(commandLine, "\n")
		// systemd replaces $$ with $ only when it runs the command.
		actualArgs := strings.ReplaceAll(runProgram(t, "sh", "-c", `printf '%s\n' `+commandLine), "$$", "$")
		if !strings.HasSuffix(actualArgs, strings.Join(config.buildCommand("--service"), "\n")+"\n") {
			t.Errorf("systemd parsed the arguments as:\n%s", actualArgs)
		}
		if !strings.Contains(unitDump, "Environment: PATH="+config.searchPath+"\n") {
			t.Errorf("systemd did not parse PATH as %q", config.searchPath)
		}
	}
}

func TestLaunchdEntry_PreservesAnyPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		paths := rapid.StringMatching(`[ -~我的]*`)
		config := launchConfig{
			programPath: paths.Draw(t, "program"),
			dataDir:     datadir.Dir(paths.Draw(t, "directory")),
			searchPath:  paths.Draw(t, "PATH"),
		}
		var plist struct {
			Arguments []string `xml:"dict>array>string"`
		}
		err := xml.Unmarshal([]byte(newLaunchdEntry(config, "/").content), &plist)
		if err != nil || !slices.Equal(plist.Arguments, config.buildCommand("--service")) {
			t.Fatal(plist.Arguments, err)
		}
	})
}

func TestSetEnabled_KeepsAtMostOneEntryPerDataDirectory(t *testing.T) {
	config, homeDirectory := setUpHome(t, "plain")
	assertEnabled := func(dir datadir.Dir, expected bool) {
		t.Helper()
		if status, err := GetStatus(dir); err != nil || status.Enabled != expected {
			t.Fatalf("%s: %+v, %v", dir, status, err)
		}
	}
	setAndAssertEnabled := func(dir datadir.Dir, enabled bool) {
		t.Helper()
		_, err := SetEnabled(dir, enabled)
		requireNoError(t, err)
		assertEnabled(dir, enabled)
	}
	setAndAssertEnabled(config.dataDir, false)
	xdgEntry := newXDGEntry(config, homeDirectory)
	requireNoError(t, xdgEntry.install())
	assertEnabled(config.dataDir, true)
	requireNoError(t, os.WriteFile(xdgEntry.path, []byte(xdgEntry.content+"Hidden=true\r\n"), 0o600))
	assertEnabled(config.dataDir, false)

	requireNoError(t, os.MkdirAll(filepath.Join(homeDirectory, "systemd", "private"), 0o700))
	setAndAssertEnabled(config.dataDir, true)
	setAndAssertEnabled(config.dataDir, true)
	if fileExists(xdgEntry.path) {
		t.Error("the desktop entry was not removed when the unit was installed")
	}
	setAndAssertEnabled(config.dataDir+"2", false)
	assertEnabled(config.dataDir, true)
	// `systemctl --user disable` removes this link.
	requireNoError(t, os.Remove(newSystemdEntry(config, homeDirectory).symlinkPath))
	assertEnabled(config.dataDir, false)

	_, err := SetEnabled(config.dataDir+"\nExecStart=/bin/false", true)
	if err == nil || !strings.Contains(err.Error(), "control character") {
		t.Errorf("a path with a line break returned %v", err)
	}
}
