package device

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"systole/backend/api/deviceapi"
	"systole/backend/base/apperror"
)

const (
	listenRetryInterval = 15 * time.Second
	serverPingInterval  = 30 * time.Second
	readHeaderTimeout   = 10 * time.Second
	idleTimeout         = time.Minute
	maxHeaderBytes      = 16 << 10
)

// ConfigureListener enables or disables the listener; devices stay paired either way. If the new
// address cannot be bound, the previous settings are kept.
func (s *Server) ConfigureListener(_ context.Context, request deviceapi.ListenerRequest) (deviceapi.DeviceList, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	address, err := normalizeAddress(cmp.Or(request.Listen, s.settings.ListenAddress), defaultPort)
	if err == nil && request.Listen != "" {
		err = validateListenAddress(address)
	}
	if err != nil {
		return deviceapi.DeviceList{}, err
	}
	s.stopListening()
	err = s.saveListenerSettings(request.Enabled, address)
	s.restartListener()
	return s.buildDeviceList(), err
}

func (s *Server) saveListenerSettings(enabled bool, address string) error {
	if enabled {
		boundAddress, err := probeListenAddress(address)
		if err != nil {
			return err
		}
		address = boundAddress
	}
	settings := s.settings
	settings.Enabled = enabled
	settings.ListenAddress = address
	return s.saveSettings(settings)
}

// probeListenAddress checks that address can be bound. It replaces port 0 with the assigned port,
// because devices must find the same port after a restart.
func probeListenAddress(address string) (string, error) {
	listener, err := listenTCP(address)
	if err != nil {
		return "", err
	}
	host, _, _ := net.SplitHostPort(address)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return net.JoinHostPort(host, port), listener.Close()
}

func listenTCP(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, apperror.CodeFailed.Errorf("cannot listen: %v", "无法监听：%v", err)
	}
	return listener, nil
}

// restartListener applies s.settings and retries until it succeeds, because the address may not be
// assigned yet at boot. s.mu must be held.
func (s *Server) restartListener() {
	s.stopListening()
	s.startErr = nil
	if !s.settings.Enabled || !s.IsDaemon {
		return
	}
	s.startErr = s.startListening()
	if s.startErr != nil {
		time.AfterFunc(listenRetryInterval, s.retryListening)
	}
}

func (s *Server) retryListening() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.startErr != nil && s.IsDaemon {
		s.restartListener()
	}
}

func (s *Server) startListening() error {
	certificate, err := loadOrCreateCertificate(s.Dir.CertificatePath())
	if err != nil {
		return err
	}
	s.listener, err = listenTCP(s.settings.ListenAddress)
	if err != nil {
		return err
	}
	s.httpServer = &http.Server{
		Handler:           s.newAuthHandler(),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13},
		HTTP2:             NewKeepaliveConfig(serverPingInterval),
		ReadHeaderTimeout: readHeaderTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          log.New(io.Discard, "", 0), // Port scans would fill the log with handshake errors.
	}
	go s.httpServer.ServeTLS(s.listener, "", "") //nolint:errcheck // It returns only after Close.
	return nil
}

func (s *Server) stopListening() {
	if s.httpServer == nil {
		return
	}
	_ = s.listener.Close() // ServeTLS may not have started yet, in which case httpServer would not close it.
	_ = s.httpServer.Close()
	s.httpServer = nil
}
