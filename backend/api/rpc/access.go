package rpc

import (
	"context"
	"net/http"

	"systole/backend/base/apperror"
)

// Access says which clients may call a command.
type Access int

const (
	// LocalOnly commands are refused to paired devices. It is the zero value, so a new command is
	// not reachable from another machine until its definition allows that.
	LocalOnly Access = iota
	// LocalPathsOnly is LocalOnly for commands whose requests name paths, with an error that says so.
	LocalPathsOnly
	// AllowPairedDevices commands can also be called from a paired device.
	AllowPairedDevices
)

var (
	// ErrLocalOnly is the reply to a paired device that calls a LocalOnly command.
	ErrLocalOnly error = &apperror.Error{
		Code:      apperror.CodeFailed,
		Message:   "a paired device cannot do this; run the command on the engine's own machine",
		MessageZh: "已配对的设备不能执行此操作；请在引擎所在的机器上运行该命令",
	}
	// ErrLocalPath is the reply to a paired device whose request names a path or a program.
	ErrLocalPath error = &apperror.Error{
		Code:      apperror.CodeFailed,
		Message:   "this names a file, directory or program on a paired device, which the engine cannot see; run the command on the engine's own machine",
		MessageZh: "这里指的是已配对设备上的文件、文件夹或程序，引擎无法访问；请在引擎所在的机器上运行该命令",
	}
)

type pairedDeviceKey struct{}

// RestrictToPairedDevice returns a handler that passes requests to next as those of a paired device.
func RestrictToPairedDevice(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), pairedDeviceKey{}, true)))
	})
}

// IsFromPairedDevice reports whether the request of ctx came from a paired device. A handler uses
// it to refuse single fields of a command that devices may otherwise call.
func IsFromPairedDevice(ctx context.Context) bool { return ctx.Value(pairedDeviceKey{}) != nil }

func (a Access) authorizeRequest(ctx context.Context) error {
	switch {
	case a == AllowPairedDevices || !IsFromPairedDevice(ctx):
		return nil
	case a == LocalPathsOnly:
		return ErrLocalPath
	default:
		return ErrLocalOnly
	}
}
