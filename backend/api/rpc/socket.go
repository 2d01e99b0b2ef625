package rpc

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"

	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
)

// maxSocketPathBytes is the longest Unix socket path that every supported system accepts.
const maxSocketPathBytes = 103

// Listen opens the engine's socket, accessible only to the current user. The caller must hold the lock of dir, so
// an existing socket file is stale and is removed.
func Listen(dir datadir.Dir) (net.Listener, error) {
	socketPath := dir.SocketPath()
	socketDirectory := filepath.Dir(socketPath)
	if err := os.MkdirAll(socketDirectory, 0o700); err != nil {
		return nil, err
	}
	if err := os.Chmod(socketDirectory, 0o700); err != nil {
		return nil, err
	}
	_ = os.Remove(socketPath)
	return withSocketAddress(socketPath, func(address string) (net.Listener, error) {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
		if err != nil {
			return nil, apperror.CodeFailed.Errorf("cannot open the engine's socket: %v", "无法打开引擎的套接字：%v", err)
		}
		// A /proc/self/fd address is invalid by the time the listener is closed.
		listener.SetUnlinkOnClose(address == socketPath)
		return listener, os.Chmod(socketPath, 0o600)
	})
}

func dialSocket(ctx context.Context, dir datadir.Dir) (net.Conn, error) {
	return withSocketAddress(dir.SocketPath(), func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
}

// withSocketAddress calls openSocket with an address for path. On Linux, a path longer than maxSocketPathBytes is
// addressed through a file descriptor of its directory; on other systems it is an error.
func withSocketAddress[T any](path string, openSocket func(address string) (T, error)) (T, error) {
	if len(path) <= maxSocketPathBytes {
		return openSocket(path)
	}
	var zero T
	if runtime.GOOS != "linux" {
		return zero, apperror.CodeFailed.Errorf("the path %s is too long for a socket; set SYSTOLE_HOME to a shorter one",
			"路径 %s 过长，无法用作套接字；请把 SYSTOLE_HOME 设为更短的路径", path)
	}
	directory, err := os.Open(filepath.Dir(path))
	if err != nil {
		return zero, err
	}
	defer directory.Close()
	return openSocket(fmt.Sprintf("/proc/self/fd/%d/%s", directory.Fd(), filepath.Base(path)))
}
