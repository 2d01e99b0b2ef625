//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// forwardedSignals includes SIGPIPE, so that a closed stderr cannot change the exit code.
var forwardedSignals = []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGPIPE}

// forwardSignal sends received to child, unless the terminal has already sent it to the whole process
// group. Many programs skip their cleanup on a second Ctrl-C.
func forwardSignal(received os.Signal, child *os.Process) {
	isKeyboardSignal := received == unix.SIGINT || received == unix.SIGQUIT
	if isKeyboardSignal && isInForegroundProcessGroup() {
		return
	}
	_ = child.Signal(received)
}

func isInForegroundProcessGroup() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foregroundGroupID, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foregroundGroupID == syscall.Getpgrp()
}

// reraiseSignal kills this process with the signal that killed the child, which is how a shell knows
// to exit a loop on Ctrl-C. For any other signal Go would print a stack dump, so it returns instead.
func reraiseSignal(fatalSignal syscall.Signal) {
	switch fatalSignal {
	case unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGKILL:
		signal.Reset(fatalSignal)
		_ = unix.Kill(os.Getpid(), fatalSignal)
		time.Sleep(time.Second) // The signal may be delivered to another thread.
	}
}
