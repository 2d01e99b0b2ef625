// Package device lets other machines use this machine's engine. Its Server pairs devices,
// authenticates their requests over TLS and queues their notifications. The client is host/relay.
package device

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/platform/datadir"
	"systole/backend/store"
)

// Commands is the part of the engine that a Server calls.
type Commands interface {
	GetStatus(context.Context, heartbeat.AgentRequest) (agentapi.Status, error)
	HandleNotificationAction(notification heartbeat.Notification, action string)
}

// Options are the dependencies of a Server.
type Options struct {
	Dir     datadir.Dir
	Store   *store.Store
	Clock   func() time.Time
	Publish func(heartbeat.Event)
	// IsDaemon is false in a one-shot command, where the server never listens. Close sets it to false.
	IsDaemon bool
}

// serverSettings is a stored format. It holds only digests, so the database cannot leak a token.
type serverSettings struct {
	Enabled       bool           `json:"enabled"`
	ListenAddress string         `json:"listen"`
	Devices       []deviceRecord `json:"members"`
}

const settingsRecords store.RecordKind[serverSettings] = "devices"

// Server serves paired devices. It exists whether or not its listener is enabled.
type Server struct {
	Options
	engine     Commands
	apiHandler http.Handler
	// pollWakeup wakes the long polls when a queue or an alert may have changed.
	pollWakeup broadcastSignal

	mu                 sync.Mutex
	settings           serverSettings
	sessionsByDeviceID map[string]*deviceSession
	// httpServer is nil while the server is not listening.
	httpServer *http.Server
	listener   net.Listener
	// startErr is the last error from loading the settings or starting the listener.
	startErr error
}

// NewServer returns a server that can queue notifications at once, but listens only after Start.
func NewServer(options Options) *Server {
	server := &Server{Options: options, sessionsByDeviceID: map[string]*deviceSession{}}
	server.settings, server.startErr = settingsRecords.Get(options.Store, "", "")
	return server
}

// RegisterCommands registers the commands that manage the listener and the paired devices.
func (s *Server) RegisterCommands(server *rpc.Server) {
	deviceapi.ListDevices.Handle(server, s.GetDevices)
	deviceapi.SetDeviceListener.Handle(server, s.ConfigureListener)
	deviceapi.InviteDevice.Handle(server, s.CreateInvitation)
	deviceapi.RevokeDevice.Handle(server, s.RevokeDevice)
}

// Start serves apiHandler to paired devices if the listener is enabled. An error such as a port in
// use does not stop the engine; GetDevices and Diagnose report it.
func (s *Server) Start(engine Commands, apiHandler http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.engine = engine
	s.apiHandler = apiHandler
	if s.startErr == nil {
		s.restartListener()
	}
}

// Close stops listening and ends all retries.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.IsDaemon = false
	s.stopListening()
}

// IsEnabled reports whether the user has enabled the listener.
func (s *Server) IsEnabled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings.Enabled
}

// Diagnose returns the `doctor` result for the listener, or nil if it is disabled.
func (s *Server) Diagnose(lang locale.Language) []heartbeat.Diagnostic {
	list, _ := s.GetDevices(context.Background(), heartbeat.None{})
	if list.Problem != nil {
		return []heartbeat.Diagnostic{{Name: "devices", State: heartbeat.CheckFailed, Detail: list.Problem.Localize(lang), Fix: "systole devices on [--listen IP:PORT]"}}
	}
	if !list.Enabled {
		return nil
	}
	onlineCount := 0
	for _, pairedDevice := range list.Devices {
		if pairedDevice.State == deviceapi.DeviceOnline {
			onlineCount++
		}
	}
	detail := lang.Sprintf("listening on %s; %d of %d online", "正在监听 %s；%d/%d 台在线", list.Listen, onlineCount, len(list.Devices))
	return []heartbeat.Diagnostic{{Name: "devices", State: heartbeat.CheckOK, Detail: detail}}
}

// saveSettings replaces s.settings only after settings are stored. s.mu must be held.
func (s *Server) saveSettings(settings serverSettings) error {
	if err := settingsRecords.Put(s.Store, "", "", settings); err != nil {
		return err
	}
	s.settings = settings
	s.Publish(heartbeat.Event{Topic: heartbeat.TopicDevices})
	return nil
}

func (s *Server) getCurrentTime() instant.Time { return instant.FromTime(s.Clock()) }
