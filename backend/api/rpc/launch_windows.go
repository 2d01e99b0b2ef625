package rpc

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// newDetachedProcessAttributes lets the daemon outlive the terminal or window that started it.
func newDetachedProcessAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
