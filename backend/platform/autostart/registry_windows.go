package autostart

import (
	"errors"
	"unicode/utf16"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"systole/backend/base/apperror"
)

const (
	runKeyPath = `Software\Microsoft\Windows\CurrentVersion\Run`
	// approvedKeyPath is where Task Manager disables an entry, by making the value's first byte odd.
	approvedKeyPath = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
	// maxCommandLength is the limit of a Run value, in UTF-16 code units.
	maxCommandLength = 260
	maxValueBytes    = 4096
)

func listPlatformEntries(config launchConfig) ([]loginEntry, error) {
	return []loginEntry{registryEntry{config}}, nil
}

// registryEntry is a login entry that is stored as a value of the user's Run key.
type registryEntry struct{ launchConfig }

func (e registryEntry) readStatus() Status {
	return Status{
		Enabled: e.readValue(runKeyPath) != nil && !e.isDisabledInTaskManager(),
		Method:  "registry",
		Path:    `HKCU\` + runKeyPath + `\` + e.getEntryName(),
	}
}

func (e registryEntry) isDisabledInTaskManager() bool {
	approval := e.readValue(approvedKeyPath)
	return len(approval) > 0 && approval[0]&1 == 1
}

// readValue returns the entry's value under keyPath, or nil if it cannot be read.
func (e registryEntry) readValue(keyPath string) []byte {
	key, err := registry.OpenKey(registry.CURRENT_USER, keyPath, registry.QUERY_VALUE)
	if err != nil {
		return nil
	}
	defer key.Close()
	buffer := make([]byte, maxValueBytes)
	byteCount, _, err := key.GetValue(e.getEntryName(), buffer)
	if err != nil {
		return nil
	}
	return buffer[:byteCount]
}

func (e registryEntry) install() error {
	commandLine := windows.ComposeCommandLine(e.buildCommand("--detach"))
	if len(utf16.Encode([]rune(commandLine))) > maxCommandLength {
		return apperror.CodeFailed.Errorf("the command is over Windows' limit of %d characters: %s",
			"命令超过了 Windows 的 %d 个字符上限：%s", maxCommandLength, commandLine)
	}
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKeyPath, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return errors.Join(key.SetStringValue(e.getEntryName(), commandLine), e.deleteValue(approvedKeyPath))
}

func (e registryEntry) uninstall() error {
	return errors.Join(e.deleteValue(runKeyPath), e.deleteValue(approvedKeyPath))
}

// deleteValue removes the entry's value under keyPath. A missing key or value is not an error.
func (e registryEntry) deleteValue(keyPath string) error {
	key, err := registry.OpenKey(registry.CURRENT_USER, keyPath, registry.SET_VALUE)
	if err == nil {
		defer key.Close()
		err = key.DeleteValue(e.getEntryName())
	}
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	return err
}
