package rpc

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
)

const (
	readHeaderTimeout = 10 * time.Second
	// shutdownTimeout is how long Close waits for running commands to send their replies.
	shutdownTimeout = 2 * time.Second
)

// eventsSpec describes the event stream, which is served like a command.
var eventsSpec = Spec{Name: "events", Access: AllowPairedDevices}

// Handshake is the first line of every event stream.
type Handshake struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
	// IsDaemon is false for an engine without timers, which one CLI command hosts while it runs.
	IsDaemon bool `json:"resident"`
}

type route struct {
	access  Access
	handler http.HandlerFunc
}

// Server dispatches commands and streams events to attached clients.
type Server struct {
	*eventBroker
	// Fallback, if set, receives the requests for which this server has no handler.
	Fallback   http.Handler
	routes     map[string]route
	httpServer http.Server
}

// NewServer returns a server that has the event stream and no commands.
func NewServer(handshake Handshake) *Server {
	server := &Server{
		eventBroker: &eventBroker{handshake: handshake, subscribers: map[chan heartbeat.Event]bool{}},
		routes:      map[string]route{},
	}
	server.registerRoute(eventsSpec, server.streamEvents)
	server.httpServer = http.Server{Handler: server, ReadHeaderTimeout: readHeaderTimeout}
	return server
}

// NewBranch returns a server without commands that publishes events to the clients of s.
func (s *Server) NewBranch() *Server {
	return &Server{eventBroker: s.eventBroker, routes: map[string]route{}}
}

func (s *Server) registerRoute(spec Spec, handler http.HandlerFunc) {
	if _, exists := s.routes[spec.buildPath()]; exists {
		panic("rpc: command " + spec.Name + " already has a handler")
	}
	s.routes[spec.buildPath()] = route{access: spec.Access, handler: handler}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case http.ErrAbortHandler:
			panic(cause)
		default:
			slog.Error("command panicked", "path", r.URL.Path, "cause", cause, "stack", string(debug.Stack()))
			WriteError(w, apperror.CodeFailed.Errorf("internal error: %v", "内部错误：%v", cause))
		}
	}()
	route, exists := s.routes[r.URL.Path]
	if !exists {
		s.serveFallback(w, r)
		return
	}
	if err := route.access.authorizeRequest(r.Context()); err != nil {
		WriteError(w, err)
		return
	}
	route.handler(w, r)
}

func (s *Server) serveFallback(w http.ResponseWriter, r *http.Request) {
	if s.Fallback != nil {
		s.Fallback.ServeHTTP(w, r)
		return
	}
	WriteError(w, apperror.CodeFailed.Errorf("the running engine has no command %s; after an upgrade, run `systole quit` and try again",
		"正在运行的引擎没有 %s 命令；升级后请先运行 `systole quit` 再重试", r.URL.Path))
}

// Serve accepts connections from listener until Close.
func (s *Server) Serve(listener net.Listener) { _ = s.httpServer.Serve(listener) }

// Close ends the event streams, and waits up to shutdownTimeout for running commands.
func (s *Server) Close() {
	s.rejectNewSubscribers()
	s.DisconnectClients()
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if s.httpServer.Shutdown(ctx) != nil {
		_ = s.httpServer.Close()
	}
}

// WriteError writes err as JSON, with the HTTP status that matches its code.
func WriteError(w http.ResponseWriter, err error) {
	apiErr := apperror.From(err)
	status := http.StatusInternalServerError
	switch apiErr.Code {
	case apperror.CodeInvalid:
		status = http.StatusBadRequest
	case apperror.CodeNotFound:
		status = http.StatusNotFound
	case apperror.CodeConflict:
		status = http.StatusConflict
	}
	writeJSON(w, status, apiErr)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Fails only if the client has disconnected.
}

// ServeUntil runs handler with a request that is cancelled when ctx is. It also sets a write
// deadline then, so that a client that has stopped reading cannot block the handler.
func ServeUntil(ctx context.Context, handler http.Handler, w http.ResponseWriter, r *http.Request) {
	requestCtx, cancel := context.WithCancel(r.Context())
	defer cancel()
	deadlineSet := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(deadlineSet)
		cancel()
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Second))
	})
	defer func() {
		if !stop() {
			<-deadlineSet // w must not be used after this function returns.
		}
	}()
	handler.ServeHTTP(w, r.WithContext(requestCtx))
}
