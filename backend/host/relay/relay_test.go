package relay

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"systole/backend/api/agentapi"
	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/platform/datadir"
	"systole/backend/service/device"
	"systole/backend/store"
)

const testTimeout = 30 * time.Second

// fakeEngine implements device.Engine, and sends each action to its channel.
type fakeEngine chan string

func (fakeEngine) GetStatus(context.Context, heartbeat.AgentRequest) (agentapi.Status, error) {
	return agentapi.Status{}, nil
}

func (e fakeEngine) HandleNotificationAction(_ heartbeat.Notification, action string) { e <- action }

// fakeNotifier implements Notifier, and sends each notification to its channel.
type fakeNotifier chan heartbeat.Notification

func (n fakeNotifier) Send(_ context.Context, notification heartbeat.Notification) error {
	n <- notification
	return nil
}

func (fakeNotifier) CheckAvailability(context.Context) error { return nil }
func (fakeNotifier) Withdraw(string, int64)                  {}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func receiveWithTimeout[T any](t *testing.T, values <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-values:
	case <-time.After(testTimeout):
		t.Fatal("nothing was received within", testTimeout)
	}
	return value
}

// startDeviceServer listens on a loopback port and returns a pairing code for the device "laptop".
func startDeviceServer(t *testing.T, engine fakeEngine) (server *device.Server, code string) {
	keyring.MockInit()
	dir := datadir.Dir(t.TempDir())
	db := must(store.Open(dir.DatabasePath()))
	t.Cleanup(func() { db.Close() })
	server = device.NewServer(device.Options{Dir: dir, Store: db, Clock: time.Now, Publish: func(heartbeat.Event) {}, IsDaemon: true})
	t.Cleanup(server.Close)
	server.Start(engine, rpc.NewServer(rpc.Handshake{Version: heartbeat.Version}))
	must(server.ConfigureListener(t.Context(), deviceapi.ListenerRequest{Enabled: true, Listen: "127.0.0.1:0"}))
	return server, must(server.CreateInvitation(t.Context(), deviceapi.InviteRequest{Name: "laptop"})).Code
}

func TestRelay_ShowsNotificationsAndReportsActionsUntilRevoked(t *testing.T) {
	engine := make(fakeEngine, 8)
	server, code := startDeviceServer(t, engine)
	dir := datadir.Dir(t.TempDir())
	must(0, Join(t.Context(), dir, code))
	notifier := make(fakeNotifier, 8)
	client := &NotificationClient{Notifier: notifier}
	relay := New(dir, *must(LoadPairing(dir)), rpc.NewServer(rpc.Handshake{}), client)
	defer relay.Close()
	if state := relay.GetPairingState(t.Context()); !state.Connected || state.Name != "laptop" {
		t.Fatalf("pairing state is %+v: %v", state, state.Problem)
	}

	alert := heartbeat.Alert{AgentID: "main", Title: "Disk full", State: heartbeat.AlertOpen}
	must(0, server.Store.SaveAlert(&alert))
	must(server.EnqueueNotification(heartbeat.Notification{Agent: "main", Title: alert.Title, AlertID: alert.ID}))
	shown := receiveWithTimeout(t, notifier)
	if shown.Title != alert.Title {
		t.Errorf("actual title %q, expected %q", shown.Title, alert.Title)
	}
	client.HandleAction(shown, "ack")
	if actual := receiveWithTimeout(t, engine); actual != "ack" {
		t.Errorf("the engine received action %q", actual)
	}

	must(server.RevokeDevice(t.Context(), deviceapi.DeviceRequest{Name: "laptop"}))
	if actual := receiveWithTimeout(t, notifier); !strings.Contains(actual.Body, "systole unpair") {
		t.Errorf("the notification after revocation is %+v", actual)
	}
}

func TestJoin_RejectsCertificateThatIsNotPinned(t *testing.T) {
	_, codeText := startDeviceServer(t, nil)
	code := must(device.ParsePairingCode(codeText))
	code.Fingerprint[0]++
	dir := datadir.Dir(t.TempDir())
	if err := Join(t.Context(), dir, code.String()); err == nil || !strings.Contains(err.Error(), "another certificate") {
		t.Errorf("actual %v, expected a certificate error", err)
	}
	if pairing := must(LoadPairing(dir)); pairing != nil {
		t.Errorf("the pairing %+v was stored", pairing)
	}
	// The failed attempt did not send the secret, so the code is still valid.
	must(0, Join(t.Context(), dir, codeText))
}
