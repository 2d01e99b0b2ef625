// Package relay is a paired device's side of service/device. It stores the pairing, forwards local
// commands to the remote engine, and receives that engine's events and notifications.
package relay

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/base/backoff"
	"systole/backend/platform/datadir"
	"systole/backend/service/device"
)

var reconnectBackoff = backoff.Exponential{Initial: 250 * time.Millisecond, Max: 15 * time.Second}

// slowFailureThreshold is how long a command may wait for a first connection attempt that fails,
// and still make an attempt of its own.
const slowFailureThreshold = time.Second

// EventPublisher sends events to the clients on this machine.
type EventPublisher interface {
	Publish(heartbeat.Event)
	// DisconnectClients makes clients reconnect and reload their state.
	DisconnectClients()
}

// Relay replaces the engine on a paired device.
type Relay struct {
	transport    *engineTransport
	engineClient *rpc.Client
	publisher    EventPublisher
	// notifications is nil in a one-shot command, which would exit before a button could be clicked.
	notifications *NotificationClient
	cancel        context.CancelFunc
	goroutines    sync.WaitGroup
	// firstAttemptDone is closed when the first connection attempt ends.
	firstAttemptDone chan struct{}
	// reconnectNow ends the backoff delay before the next attempt.
	reconnectNow chan struct{}

	mu sync.Mutex
	// connectionErr is the result of the last connection attempt.
	connectionErr error
}

// New connects to the paired engine in the background and reconnects until Close. notifications may be nil.
func New(dir datadir.Dir, pairing Pairing, publisher EventPublisher, notifications *NotificationClient) *Relay {
	transport := newEngineTransport(pairing, newTokenLoader(dir, pairing.TokenBackend))
	ctx, cancel := context.WithCancel(context.Background())
	relay := &Relay{
		transport:        transport,
		engineClient:     rpc.NewCommandClient(transport),
		publisher:        publisher,
		notifications:    notifications,
		cancel:           cancel,
		firstAttemptDone: make(chan struct{}),
		reconnectNow:     make(chan struct{}, 1),
	}
	relay.goroutines.Go(func() { relay.maintainConnection(ctx) })
	return relay
}

// Close disconnects from the engine.
func (r *Relay) Close() {
	r.cancel()
	r.goroutines.Wait()
	r.transport.CloseIdleConnections()
}

// maintainConnection runs until ctx ends or the device is revoked.
func (r *Relay) maintainConnection(ctx context.Context) {
	for retryCount := 0; ; retryCount++ {
		eventClient, err := rpc.AttachWithTransport(ctx, r.transport, r.publisher.Publish)
		if ctx.Err() != nil {
			return
		}
		r.recordAttempt(err)
		if errors.Is(err, r.transport.errRevoked) {
			if r.notifications != nil {
				r.notifications.notifyRevoked(ctx, r.transport.errRevoked)
			}
			return
		}
		if err == nil {
			r.pollWhileConnected(ctx, eventClient)
			retryCount = 0
		}
		select {
		case <-time.After(reconnectBackoff.ComputeDelay(retryCount)):
		case <-r.reconnectNow:
		case <-ctx.Done():
		}
	}
}

// pollWhileConnected shows notifications until eventClient's stream ends.
func (r *Relay) pollWhileConnected(ctx context.Context, eventClient *rpc.Client) {
	ctx, cancel := context.WithCancel(ctx)
	var polling sync.WaitGroup
	if r.notifications != nil {
		polling.Go(func() { r.notifications.runPollLoop(ctx, r.engineClient) })
	}
	<-eventClient.Done()
	eventClient.Close()
	cancel()
	polling.Wait()
}

// recordAttempt stores the result of a connection attempt. After a reconnection or a lost
// connection it makes local clients reload, since they may have missed events.
func (r *Relay) recordAttempt(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.firstAttemptDone:
		if err == nil || r.connectionErr == nil {
			r.publisher.DisconnectClients()
		}
	default:
		close(r.firstAttemptDone)
	}
	r.connectionErr = err
}

// waitForConnectionResult waits for the first attempt to end, and returns the last attempt's error.
func (r *Relay) waitForConnectionResult(ctx context.Context) error {
	select {
	case <-r.firstAttemptDone:
	case <-ctx.Done():
		return ctx.Err()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.connectionErr
}

// ServeHTTP forwards a command to the engine. It first waits for the event stream, so that the
// events caused by the command are not missed.
func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	startedAt := time.Now()
	if err := r.waitForConnectionResult(request.Context()); err != nil {
		if time.Since(startedAt) > slowFailureThreshold {
			rpc.WriteError(w, err) // Dialing again would only repeat the slow failure.
			return
		}
		r.requestReconnect()
	}
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(*httputil.ProxyRequest) {}, // The transport sets the URL.
		Transport:    r.transport,
		ErrorLog:     log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { rpc.WriteError(w, err) },
	}
	proxy.ServeHTTP(w, request)
}

func (r *Relay) requestReconnect() {
	select {
	case r.reconnectNow <- struct{}{}:
	default:
	}
}

// GetPairingState returns the pairing and whether the engine is connected.
func (r *Relay) GetPairingState(ctx context.Context) deviceapi.Pairing {
	pairing := r.transport.pairing
	state := deviceapi.Pairing{Paired: true, Name: pairing.Name, Server: pairing.Server, Addresses: pairing.Addresses, Connected: true}
	if err := r.waitForConnectionResult(ctx); err != nil {
		state.Connected = false
		state.Problem = apperror.From(err)
	}
	return state
}

// RevokeOwnDevice asks the engine to revoke this device. It succeeds if the device is already revoked.
func (r *Relay) RevokeOwnDevice(ctx context.Context) error {
	r.cancel() // Otherwise maintainConnection would notify the user of the revocation.
	_, err := device.LeaveCommand.Call(ctx, r.engineClient, heartbeat.None{})
	if errors.Is(err, r.transport.errRevoked) {
		return nil
	}
	return err
}
