//go:build unix

package rpc

import "syscall"

// newDetachedProcessAttributes lets the daemon outlive the terminal or window that started it.
func newDetachedProcessAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
