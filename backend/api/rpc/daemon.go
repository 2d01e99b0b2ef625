package rpc

import (
	"context"

	"systole/backend/api/heartbeat"
	"systole/backend/platform/datadir"
)

// FindDaemonPID returns the process ID of the daemon that serves dir, or 0 if none is running.
func FindDaemonPID(ctx context.Context, dir datadir.Dir) int {
	client := attachToDaemon(ctx, dir, nil)
	if client == nil {
		return 0
	}
	defer client.Close()
	return client.PID
}

// attachToDaemon returns nil if no engine serves dir, or if the engine is hosted by a short-lived CLI command.
func attachToDaemon(ctx context.Context, dir datadir.Dir, onEvent func(heartbeat.Event)) *Client {
	client, err := Attach(ctx, dir, onEvent)
	if err != nil {
		return nil
	}
	if !client.IsDaemon {
		client.Close()
		return nil
	}
	return client
}
