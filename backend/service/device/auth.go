package device

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

// unauthenticatedReadTimeout limits how long a client without a token may take to send its body.
const unauthenticatedReadTimeout = 10 * time.Second

// deviceSession is a paired device's in-memory state. Server.mu guards its mutable fields.
type deviceSession struct {
	// authorization is cancelled when the device is revoked, which ends its active requests.
	authorization       context.Context
	cancelAuthorization context.CancelFunc
	activeRequestCount  int
	queue               []QueuedNotification
}

// getSession loads the stored queue on first use. s.mu must be held.
func (s *Server) getSession(deviceID string) *deviceSession {
	if session := s.sessionsByDeviceID[deviceID]; session != nil {
		return session
	}
	queue, err := queueRecords.Get(s.Store, "", deviceID)
	if err != nil {
		slog.Error("cannot read a device's notification queue", "error", err)
	}
	session := &deviceSession{queue: queue}
	session.authorization, session.cancelAuthorization = context.WithCancel(context.Background())
	s.sessionsByDeviceID[deviceID] = session
	return session
}

// authenticatedDevice is the sender of a request.
type authenticatedDevice struct {
	record  deviceRecord
	session *deviceSession
}

type callerKey struct{}

func getCaller(ctx context.Context) authenticatedDevice {
	return ctx.Value(callerKey{}).(authenticatedDevice)
}

// newAuthHandler serves requests that have a device token. Without one it serves only JoinCommand.
func (s *Server) newAuthHandler() http.Handler {
	publicRoutes := rpc.NewServer(rpc.Handshake{}).NewBranch()
	JoinCommand.Handle(publicRoutes, s.redeemInvitation)
	publicRoutes.Fallback = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })

	deviceRoutes := rpc.NewServer(rpc.Handshake{}).NewBranch()
	PollCommand.Handle(deviceRoutes, s.pollNotifications)
	LeaveCommand.Handle(deviceRoutes, s.revokeCaller)
	deviceRoutes.Fallback = s.apiHandler

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, isAuthenticated := s.authenticateRequest(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if !isAuthenticated {
			w.Header().Set("Connection", "close")
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(unauthenticatedReadTimeout))
			publicRoutes.ServeHTTP(w, r)
			return
		}
		defer s.finishRequest(caller)
		rpc.ServeUntil(caller.session.authorization, deviceRoutes, w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
	})
}

func (s *Server) revokeCaller(ctx context.Context, _ heartbeat.None) (heartbeat.None, error) {
	_, err := s.RevokeDevice(ctx, deviceapi.DeviceRequest{Name: getCaller(ctx).record.Name})
	return heartbeat.None{}, err
}

// authenticateRequest finds the device that owns token and counts the request as active; the caller
// must then call finishRequest. It compares digests, so its timing reveals nothing about a token.
func (s *Server) authenticateRequest(token string) (authenticatedDevice, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tokenDigest := ComputeDigest([]byte(token))
	index := slices.IndexFunc(s.settings.Devices, func(record deviceRecord) bool { return record.TokenDigest == tokenDigest })
	if index < 0 {
		return authenticatedDevice{}, false
	}
	record := s.settings.Devices[index]
	session := s.getSession(record.ID)
	session.activeRequestCount++
	if session.activeRequestCount == 1 {
		s.updateLastSeen(record.ID)
	}
	return authenticatedDevice{record: record, session: session}, true
}

func (s *Server) finishRequest(caller authenticatedDevice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	caller.session.activeRequestCount--
	if caller.session.activeRequestCount == 0 && s.IsDaemon {
		s.updateLastSeen(caller.record.ID)
	}
}

// updateLastSeen runs when a device connects or disconnects. s.mu must be held.
func (s *Server) updateLastSeen(deviceID string) {
	records := s.listDeviceRecords()
	if index := slices.IndexFunc(records, func(record deviceRecord) bool { return record.ID == deviceID }); index >= 0 {
		records[index].LastSeen = s.getCurrentTime()
		_ = s.saveDeviceRecords(records) // LastSeen is only displayed, so an error must not fail the request.
	}
}
