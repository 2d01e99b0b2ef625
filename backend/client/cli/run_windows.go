package cli

import (
	"os"
	"syscall"
)

var forwardedSignals = []os.Signal{os.Interrupt}

// forwardSignal does nothing, because the console also sends Ctrl-C to the child.
func forwardSignal(os.Signal, *os.Process) {}

// reraiseSignal does nothing, because a Windows process cannot exit with a signal.
func reraiseSignal(syscall.Signal) {}
