// Package desktop is the window's API client: a connection that follows the engine daemon, and
// the typed bindings that the page calls through it.
package desktop

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
)

// ConnectionState says whether the window reaches an engine.
type ConnectionState struct {
	Phase string `json:"phase" ts_type:"'starting' | 'up' | 'down'"`
	// Problem is why the last attempt to start one failed.
	Problem *apperror.Error `json:"problem,omitempty"`
}

// Listener receives the state changes and events of a Connection.
type Listener struct {
	OnStateChange func()
	OnEvent       func(heartbeat.Event)
}

// Connection keeps the window attached to the engine daemon.
type Connection struct {
	dir            datadir.Dir
	enginePath     string
	launchRequests chan struct{}

	mu     sync.Mutex
	client *rpc.Client
	state  ConnectionState
}

// NewConnection returns a connection that starts enginePath when it needs an engine.
func NewConnection(dir datadir.Dir, enginePath string) *Connection {
	return &Connection{dir: dir, enginePath: enginePath, launchRequests: make(chan struct{}), state: ConnectionState{Phase: "starting"}}
}

// FindEngineExecutable returns the path of the `systole` executable next to this one. Windows appends ".exe" itself.
func FindEngineExecutable() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	self, err = filepath.EvalSymlinks(self)
	return filepath.Join(filepath.Dir(self), "systole"), err
}

// Maintain reconnects until ctx is cancelled. It launches an engine only initially and on
// LaunchEngine, so an engine that the user has quit is not restarted.
func (c *Connection) Maintain(ctx context.Context, listener Listener) {
	client := c.launchEngine(ctx, listener)
	for {
		for client != nil {
			c.setState(listener, client, ConnectionState{Phase: "up"})
			<-client.Done()
			client.Close()
			if client = c.attachToDaemon(ctx, listener); client == nil {
				c.setState(listener, nil, ConnectionState{Phase: "down"})
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-c.launchRequests:
			client = c.launchEngine(ctx, listener)
		case <-time.After(time.Second):
			client = c.attachToDaemon(ctx, listener)
		}
	}
}

func (c *Connection) launchEngine(ctx context.Context, listener Listener) *rpc.Client {
	c.setState(listener, nil, ConnectionState{Phase: "starting"})
	client, err := rpc.LaunchDaemon(ctx, c.dir, c.enginePath, listener.OnEvent)
	if err != nil {
		c.setState(listener, nil, ConnectionState{Phase: "down", Problem: apperror.From(err)})
	}
	return client
}

// attachToDaemon returns nil for an engine hosted by a CLI command, which cannot exit while a client is attached.
func (c *Connection) attachToDaemon(ctx context.Context, listener Listener) *rpc.Client {
	client, err := rpc.Attach(ctx, c.dir, listener.OnEvent)
	if err != nil {
		return nil
	}
	if !client.IsDaemon {
		client.Close()
		return nil
	}
	return client
}

func (c *Connection) setState(listener Listener, client *rpc.Client, state ConnectionState) {
	c.mu.Lock()
	c.client, c.state = client, state
	c.mu.Unlock()
	listener.OnStateChange()
}

func (c *Connection) getState() (*rpc.Client, ConnectionState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.client, c.state
}

func (c *Connection) getClient() (*rpc.Client, error) {
	if client, _ := c.getState(); client != nil {
		return client, nil
	}
	return nil, apperror.CodeFailed.Errorf("the engine is not running", "引擎未运行")
}

// Call runs a command on the attached engine.
func Call[Request, Reply any](c *Connection, command rpc.Command[Request, Reply], request Request) (Reply, error) {
	client, err := c.getClient()
	if err != nil {
		var zero Reply
		return zero, err
	}
	return command.Call(context.Background(), client, request)
}

// FormatErrorAsJSON keeps an error's code, languages and fields, since Wails hands
// the page nothing but a message.
func FormatErrorAsJSON(err error) any {
	data, _ := json.Marshal(apperror.From(err)) // A struct of strings cannot fail.
	return string(data)
}
