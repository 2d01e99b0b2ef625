// Package webhook is the opt-in HTTP listener through which scripts send events and check-ins.
package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/systemapi"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/store"
)

const (
	// defaultAddress uses OpenClaw's port plus one, so that both programs can run.
	defaultAddress = "127.0.0.1:18790"
	minTokenLength = 12
	readTimeout    = 30 * time.Second
	idleTimeout    = time.Minute
	maxHeaderBytes = 16 << 10
)

// listenerSettings is a stored format. It holds only a digest, so the database cannot leak the token.
type listenerSettings struct {
	Enabled       bool   `json:"enabled"`
	ListenAddress string `json:"listen"`
	TokenDigest   string `json:"digest"`
}

const settingsRecords store.RecordKind[listenerSettings] = "hooks"

// Commands receives the events and check-ins.
type Commands interface {
	Wake(context.Context, alertapi.WakeRequest) (heartbeat.Alert, error)
	RecordCheckIn(context.Context, taskapi.CheckInRequest) (taskapi.CheckIn, error)
}

// Listener manages the HTTP server. It exists whether or not the server is enabled.
type Listener struct {
	store  *store.Store
	engine Commands

	mu sync.Mutex
	// isDaemon is false in a one-shot command, which never listens, and after Close.
	isDaemon bool
	settings listenerSettings
	// httpServer is nil while the listener is stopped.
	httpServer *http.Server
	socket     net.Listener
	// startErr is the last error from loading the settings or starting the server.
	startErr error
}

// Open starts listening if the listener is enabled and isDaemon is true. An error such as a port in
// use does not stop the engine; GetHooks and Diagnose report it.
func Open(db *store.Store, engine Commands, isDaemon bool) *Listener {
	listener := &Listener{store: db, engine: engine, isDaemon: isDaemon}
	listener.settings, listener.startErr = settingsRecords.Get(db, "", "")
	if listener.startErr == nil {
		listener.startErr = listener.restartServer()
	}
	return listener
}

// RegisterCommands registers the commands that read and change the listener's settings.
func (l *Listener) RegisterCommands(server *rpc.Server) {
	systemapi.GetWebhookListener.Handle(server, l.GetHooks)
	systemapi.SetWebhookListener.Handle(server, l.ConfigureHooks)
}

// restartServer applies l.settings. l.mu must be held.
func (l *Listener) restartServer() error {
	l.stopServer()
	if !l.settings.Enabled || !l.isDaemon {
		return nil
	}
	socket, err := net.Listen("tcp", l.settings.ListenAddress)
	if err != nil {
		return apperror.CodeFailed.Errorf("cannot listen: %v", "无法监听：%v", err)
	}
	l.socket = socket
	l.httpServer = &http.Server{
		Handler:        hookHandler{engine: l.engine, settings: l.settings},
		ReadTimeout:    readTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
	}
	go l.httpServer.Serve(socket) //nolint:errcheck // It returns only after Close.
	return nil
}

func (l *Listener) stopServer() {
	if l.httpServer == nil {
		return
	}
	_ = l.socket.Close() // Serve may not have started yet, in which case httpServer would not close it.
	_ = l.httpServer.Close()
	l.httpServer = nil
}

// Close stops listening.
func (l *Listener) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isDaemon = false
	l.stopServer()
}

// GetHooks returns the listener's state.
func (l *Listener) GetHooks(context.Context, heartbeat.None) (systemapi.WebhookListener, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buildState(locale.English), nil
}

func (l *Listener) buildState(lang locale.Language) systemapi.WebhookListener {
	state := systemapi.WebhookListener{Enabled: l.settings.Enabled, Listen: cmp.Or(l.settings.ListenAddress, defaultAddress)}
	switch {
	case l.httpServer != nil:
		state.Listen = l.socket.Addr().String()
	case l.startErr != nil:
		state.Problem = lang.FormatError(l.startErr)
	case state.Enabled:
		state.Problem = lang.Sprintf("no engine is running", "引擎未运行")
	}
	return state
}

// Diagnose returns the `doctor` result for the listener, or nil if it is disabled.
func (l *Listener) Diagnose(lang locale.Language) []heartbeat.Diagnostic {
	l.mu.Lock()
	defer l.mu.Unlock()
	state := l.buildState(lang)
	switch {
	case !state.Enabled:
		return nil
	case !l.isDaemon:
		return []heartbeat.Diagnostic{{Name: "hooks", State: heartbeat.CheckFailed, Detail: state.Problem, Fix: "systole serve --detach"}}
	case state.Problem != "":
		return []heartbeat.Diagnostic{{Name: "hooks", State: heartbeat.CheckFailed, Detail: state.Problem, Fix: "systole hooks on --listen HOST:PORT"}}
	}
	return []heartbeat.Diagnostic{{Name: "hooks", State: heartbeat.CheckOK, Detail: state.Listen}}
}

// ConfigureHooks enables or disables the listener. If the new address cannot be bound, the previous
// settings are kept. The reply contains the token only if this call generated it.
func (l *Listener) ConfigureHooks(_ context.Context, request systemapi.WebhookListenerRequest) (systemapi.WebhookListener, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	settings, generatedToken, err := l.settings.applyRequest(request)
	if err != nil {
		return systemapi.WebhookListener{}, err
	}
	previousSettings := l.settings
	if err := l.activateSettings(settings); err != nil {
		l.settings = previousSettings
		l.startErr = l.restartServer()
		return systemapi.WebhookListener{}, err
	}
	l.startErr = nil
	state := l.buildState(locale.English)
	state.Token = generatedToken
	return state, nil
}

// activateSettings stores settings only after the server has started with them.
func (l *Listener) activateSettings(settings listenerSettings) error {
	l.settings = settings
	if err := l.restartServer(); err != nil {
		return err
	}
	return settingsRecords.Put(l.store, "", "", settings)
}

// applyRequest returns s with request's changes. It generates a token if request asks for one, or
// enables a listener that has none.
func (s listenerSettings) applyRequest(request systemapi.WebhookListenerRequest) (updated listenerSettings, generatedToken string, err error) {
	address, err := normalizeListenAddress(cmp.Or(strings.TrimSpace(request.Listen), s.ListenAddress, defaultAddress))
	if err != nil {
		return s, "", err
	}
	token := strings.TrimSpace(request.Token)
	if request.Token != "" && len(token) < minTokenLength {
		return s, "", apperror.CodeInvalid.Errorf("the token must have at least %d characters", "令牌至少需要 %d 个字符", minTokenLength)
	}
	updated = listenerSettings{Enabled: request.Enabled, ListenAddress: address, TokenDigest: s.TokenDigest}
	needsFirstToken := request.Enabled && s.TokenDigest == ""
	switch {
	case token != "":
		updated.TokenDigest = computeTokenDigest(token)
	case request.NewToken || needsFirstToken:
		generatedToken = rand.Text()
		updated.TokenDigest = computeTokenDigest(generatedToken)
	}
	return updated, generatedToken, nil
}

// normalizeListenAddress replaces an empty host with loopback, so that listening on all interfaces
// needs an explicit address.
func normalizeListenAddress(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", apperror.CodeInvalid.Errorf("the address must be HOST:PORT, such as %s", "地址必须是 HOST:PORT 的形式，例如 %s", defaultAddress)
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

func computeTokenDigest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
