//go:build !darwin && !windows

package osnotify

import (
	"context"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/godbus/dbus/v5"

	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/notify/osnotify/bustest"
)

// fakeServer is a notification server on a real bus.
type fakeServer struct {
	conn         *dbus.Conn
	capabilities []string
	received     chan receivedNotification
	closedIDs    chan uint32
}

type receivedNotification struct {
	title, body string
	actions     []string
	urgency     any
}

func (s *fakeServer) GetCapabilities() ([]string, *dbus.Error) { return s.capabilities, nil }

// Notify always returns the ID 1.
func (s *fakeServer) Notify(_ string, _ uint32, _, title, body string, actions []string, hints map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	s.received <- receivedNotification{title, body, actions, hints["urgency"].Value()}
	return 1, nil
}

func (s *fakeServer) CloseNotification(id uint32) *dbus.Error {
	s.closedIDs <- id
	return nil
}

// emitSignal makes a round trip to the bus, so that the signal is forwarded before it returns.
func (s *fakeServer) emitSignal(t *testing.T, name string, body ...any) {
	assertNoError(t, s.conn.Emit(busPath, busName+"."+name, body...))
	assertNoError(t, s.conn.BusObject().Call("org.freedesktop.DBus.GetId", 0).Err)
}

// startFakeServer replaces any earlier server on bus.
func startFakeServer(t *testing.T, bus bustest.Bus, capabilities ...string) *fakeServer {
	conn, err := dbus.Connect(bus.Address)
	assertNoError(t, err)
	t.Cleanup(func() { conn.Close() })
	server := &fakeServer{conn: conn, capabilities: capabilities, received: make(chan receivedNotification, 8), closedIDs: make(chan uint32, 8)}
	assertNoError(t, conn.Export(server, busPath, busName))
	_, err = conn.RequestName(busName, dbus.NameFlagAllowReplacement|dbus.NameFlagReplaceExisting)
	assertNoError(t, err)
	return server
}

func assertNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newTestNotifier returns a notifier, its bus, which is not started, and its clicks as "TITLE ACTION".
func newTestNotifier(t *testing.T) (*Notifier, bustest.Bus, <-chan string) {
	bus := bustest.New(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", bus.Address)
	clicks := make(chan string, 8)
	notifier := NewNotifier(func(notification heartbeat.Notification, action string) { clicks <- notification.Title + " " + action })
	t.Cleanup(notifier.Close)
	return notifier, bus, clicks
}

func countTrackedNotifications(notifier *Notifier) int {
	notifier.backend.mu.Lock()
	defer notifier.backend.mu.Unlock()
	return len(notifier.backend.tracker.displayed)
}

func TestSend_SanitizesAndTruncatesText(t *testing.T) {
	notifier, bus, _ := newTestNotifier(t)
	bus.Start(t)
	notification := heartbeat.Notification{Title: "a < b\n磁盘\x00", Body: "<b>R&D</b>\n\x1b\xff", Urgency: heartbeat.UrgencyHigh}
	for capability, expectedBody := range map[string]string{"body-markup": "&lt;b&gt;R&amp;D&lt;/b&gt;\n\ufffd", "body": "<b>R&D</b>\n\ufffd"} {
		server := startFakeServer(t, bus, capability)
		assertNoError(t, notifier.Send(t.Context(), notification))
		if actual := <-server.received; actual.title != "a < b 磁盘" || actual.body != expectedBody || actual.urgency != byte(2) {
			t.Errorf("%s: received %q", capability, actual)
		}
		assertNoError(t, notifier.Send(t.Context(), heartbeat.Notification{Body: strings.Repeat("长", 100_000)}))
		if actual := <-server.received; actual.title != appName || utf8.RuneCountInString(actual.body) != maxBodyLength {
			t.Errorf("a long body was received with title %q and %d bytes", actual.title, len(actual.body))
		}
	}
}

func TestSend_ChoosesButtonsByNotificationType(t *testing.T) {
	notifier, bus, _ := newTestNotifier(t)
	bus.Start(t)
	server := startFakeServer(t, bus, "actions")
	for notification, expected := range map[heartbeat.Notification][]string{
		{AlertID: 1, TaskID: 2, Language: locale.Chinese}: {"done", "完成", "snooze", "稍后提醒"},
		{AlertID: 1}:      {"ack", "Got it", "snooze", "Snooze"},
		{Title: "digest"}: {},
	} {
		assertNoError(t, notifier.Send(t.Context(), notification))
		if actual := <-server.received; !slices.Equal(actual.actions, expected) {
			t.Errorf("%+v has actions %q, expected %q", notification, actual.actions, expected)
		}
	}
}

func TestNotifier_ReportsOnlyClicksOnTrackedButtons(t *testing.T) {
	notifier, bus, clicks := newTestNotifier(t)
	bus.Start(t)
	server := startFakeServer(t, bus, "actions")
	assertNoError(t, notifier.Send(t.Context(), heartbeat.Notification{Title: "dismissed", AlertID: 1}))
	server.emitSignal(t, "NotificationClosed", uint32(1), uint32(2))
	server.emitSignal(t, "ActionInvoked", uint32(1), "ack")
	for countTrackedNotifications(notifier) > 0 {
		time.Sleep(time.Millisecond)
	}

	startFakeServer(t, bus, "actions")
	assertNoError(t, notifier.Send(t.Context(), heartbeat.Notification{Title: "of a replaced server", AlertID: 2}))
	server = startFakeServer(t, bus, "actions")
	assertNoError(t, notifier.Send(t.Context(), heartbeat.Notification{Title: "tablets", AlertID: 3, TaskID: 3}))
	server.emitSignal(t, "ActionInvoked", uint32(2), "done")
	server.emitSignal(t, "ActionInvoked", uint32(1), "default")
	server.emitSignal(t, "ActionInvoked", uint32(1), "snooze")
	if actual := <-clicks; actual != "tablets snooze" {
		t.Errorf("the first reported click is %q", actual)
	}
}

func TestWithdraw_ClosesOnlyMatchingAlert(t *testing.T) {
	notifier, bus, _ := newTestNotifier(t)
	notifier.Withdraw("main", 7) // Must not panic without a connection.
	bus.Start(t)
	firstServer := startFakeServer(t, bus)
	assertNoError(t, notifier.Send(t.Context(), heartbeat.Notification{Agent: "main", AlertID: 7}))
	secondServer := startFakeServer(t, bus, "actions")
	assertNoError(t, notifier.Send(t.Context(), heartbeat.Notification{Agent: "work", AlertID: 7}))
	assertNoError(t, notifier.Send(t.Context(), heartbeat.Notification{Agent: "main", AlertID: 8}))

	notifier.Withdraw("main", 7)
	if closedID := <-firstServer.closedIDs; closedID != 1 {
		t.Errorf("closed ID %d, expected 1", closedID)
	}
	if closedCount := len(secondServer.closedIDs); closedCount != 0 {
		t.Errorf("closed %d notifications on the second server", closedCount)
	}
	if trackedCount := countTrackedNotifications(notifier); trackedCount != 2 {
		t.Errorf("%d notifications are tracked, expected 2", trackedCount)
	}
}

func TestNotifier_ReportsMissingBusOrServiceAndRecovers(t *testing.T) {
	notifier, bus, _ := newTestNotifier(t)
	assertUnavailable := func(expectedCause string) {
		t.Helper()
		for _, err := range []error{notifier.Send(t.Context(), heartbeat.Notification{}), notifier.CheckAvailability(t.Context())} {
			if err == nil || !strings.Contains(err.Error(), expectedCause) {
				t.Fatalf("actual %v, expected %q", err, expectedCause)
			}
		}
	}
	for range 2 {
		assertUnavailable("session bus")
		stopBus := bus.Start(t)
		assertUnavailable("no notification service")
		startFakeServer(t, bus)
		assertNoError(t, notifier.Send(t.Context(), heartbeat.Notification{Title: "recovered"}))
		stopBus()
	}
}

func TestSend_TimesOutOnUnresponsiveBus(t *testing.T) {
	socketPath := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socketPath)
	assertNoError(t, err)
	defer listener.Close()
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+socketPath)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if NewNotifier(nil).Send(ctx, heartbeat.Notification{}) == nil {
		t.Error("Send succeeded on a bus that never responded")
	}
}
