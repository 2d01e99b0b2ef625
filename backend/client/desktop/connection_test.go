package desktop_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/client/desktop"
	"systole/backend/platform/datadir"
)

// serve stands in for a resident engine on dir's socket.
func startServer(t *testing.T, dir datadir.Dir) *rpc.Server {
	t.Helper()
	listener, err := rpc.Listen(dir)
	if err != nil {
		t.Fatal(err)
	}
	server := rpc.NewServer(rpc.Handshake{IsDaemon: true})
	agentapi.ListAgents.Handle(server, func(context.Context, heartbeat.None) ([]agentapi.Status, error) {
		return []agentapi.Status{{Agent: "main"}}, nil
	})
	go server.Serve(listener)
	t.Cleanup(server.Close)
	return server
}

type window struct {
	desktop.Commands
	states chan desktop.ConnectionState
	events chan heartbeat.Event
}

// open links to dir with no engine program to launch.
func openWindow(t *testing.T, dir datadir.Dir) window {
	connection := desktop.NewConnection(dir, filepath.Join(string(dir), "missing"))
	w := window{desktop.NewCommands(connection), make(chan desktop.ConnectionState, 16), make(chan heartbeat.Event, 16)}
	go connection.Maintain(t.Context(), desktop.Listener{
		OnStateChange: func() { w.states <- w.GetConnectionState() },
		OnEvent:       func(event heartbeat.Event) { w.events <- event },
	})
	return w
}

func (w window) waitForPhase(phase string) desktop.ConnectionState {
	for {
		if state := <-w.states; state.Phase == phase {
			return state
		}
	}
}

func TestConnection_FollowsEngineRestart(t *testing.T) {
	dir := datadir.Dir(t.TempDir())
	first := startServer(t, dir)
	w := openWindow(t, dir)
	w.waitForPhase("up")
	first.Close()
	if state := w.waitForPhase("down"); state.Problem != nil {
		t.Errorf("an engine that was quit was launched again: %v", state.Problem)
	}
	if _, err := w.ListAgents(); err == nil {
		t.Error("a command succeeded with no engine")
	}

	second := startServer(t, dir)
	w.waitForPhase("up")
	if agents, err := w.ListAgents(); err != nil || len(agents) != 1 {
		t.Errorf("Agents() = %v, %v", agents, err)
	}
	second.Publish(heartbeat.Event{Agent: "main", Topic: heartbeat.TopicTasks})
	if event := <-w.events; event.Topic != heartbeat.TopicTasks {
		t.Errorf("forwarded %+v", event)
	}
}

func TestConnection_ReportsMissingExecutable(t *testing.T) {
	state := openWindow(t, datadir.Dir(t.TempDir())).waitForPhase("down")
	if state.Problem == nil || !strings.Contains(state.Problem.Message, "missing") {
		t.Errorf("problem = %v", state.Problem)
	}
}

func TestFormatErrorAsJSON_KeepsFields(t *testing.T) {
	_, err := heartbeat.NewDefaultConfig(locale.Locale{}).ApplyPatch(heartbeat.Patch{"interval_minutes": 0})
	text, _ := desktop.FormatErrorAsJSON(err).(string)
	var actual apperror.Error
	// The page knows a Go error by how it begins.
	if !strings.HasPrefix(text, `{"code":`) || json.Unmarshal([]byte(text), &actual) != nil || len(actual.Fields) != 1 {
		t.Errorf("ErrorAsJSON = %s", text)
	}
}
