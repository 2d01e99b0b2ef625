package device

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/platform/datadir"
	"systole/backend/service/alert/policy"
	"systole/backend/store"
)

// testEnv is a Server on a fake clock, with a real database and one paired device. It also
// implements Engine.
type testEnv struct {
	*Server
	t               *testing.T
	token           string
	shownIDs        []string
	quietUntil      time.Time
	receivedActions []string
}

func (e *testEnv) GetStatus(context.Context, heartbeat.AgentRequest) (agentapi.Status, error) {
	var status agentapi.Status
	if time.Now().Before(e.quietUntil) {
		status.QuietUntil = instant.FromTime(e.quietUntil)
	}
	return status, nil
}

func (e *testEnv) HandleNotificationAction(notification heartbeat.Notification, action string) {
	e.receivedActions = append(e.receivedActions, fmt.Sprint(action, notification.AlertID))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func runWithFakeClock(t *testing.T, scenario func(env *testEnv)) {
	synctest.Test(t, func(t *testing.T) {
		dir := datadir.Dir(t.TempDir())
		db := must(store.Open(dir.DatabasePath()))
		defer db.Close()
		env := &testEnv{t: t, token: rand.Text(), Server: NewServer(Options{Dir: dir, Store: db, Clock: time.Now, Publish: func(heartbeat.Event) {}})}
		env.engine = env
		env.settings = serverSettings{Enabled: true, ListenAddress: "127.0.0.1:1"}
		must(env.redeemInvitation(t.Context(), JoinRequest{Secret: env.inviteDevice("laptop"), Token: env.token}))
		scenario(env)
	})
}

func (e *testEnv) inviteDevice(name string) (invitationSecret []byte) {
	invitation := must(e.CreateInvitation(e.t.Context(), deviceapi.InviteRequest{Name: name}))
	code := must(ParsePairingCode(invitation.Code))
	return code.Secret[:]
}

// raiseAlerts stores an alert per title and queues one notification for them all. A title that
// ends in "!" bypasses quiet hours.
func (e *testEnv) raiseAlerts(titles ...string) []heartbeat.Alert {
	var alerts []heartbeat.Alert
	for _, title := range titles {
		alert := heartbeat.Alert{AgentID: "main", Title: title, Content: title, State: heartbeat.AlertOpen, BypassesQuietHours: strings.HasSuffix(title, "!")}
		must(0, e.Store.SaveAlert(&alert))
		alerts = append(alerts, alert)
	}
	must(e.EnqueueNotification(policy.ComposeNotification(alerts, "", 0, locale.English)))
	return alerts
}

func (e *testEnv) acknowledgeAlert(alert heartbeat.Alert) {
	alert.State = heartbeat.AlertAcknowledged
	must(0, e.Store.SaveAlert(&alert))
}

// assertNotifications polls for up to timeout and compares the received texts with expected.
func (e *testEnv) assertNotifications(timeout time.Duration, expected ...string) {
	e.t.Helper()
	var actual []string
	for _, queued := range e.pollAsDevice(timeout, PollRequest{ShownIDs: e.shownIDs}).Notifications {
		actual = append(actual, strings.Join(strings.Fields(queued.Notification.Title+" "+queued.Notification.Body), " "))
		e.shownIDs = append(e.shownIDs, queued.ID)
	}
	if !slices.Equal(actual, expected) {
		e.t.Fatalf("actual %q, expected %q", actual, expected)
	}
}

func (e *testEnv) assertNoNotifications(timeout time.Duration) {
	e.t.Helper()
	e.assertNotifications(timeout)
}

func (e *testEnv) pollAsDevice(timeout time.Duration, request PollRequest) PollResponse {
	caller, _ := e.authenticateRequest(e.token)
	defer e.finishRequest(caller)
	ctx, cancel := context.WithTimeout(context.WithValue(e.t.Context(), callerKey{}, caller), timeout)
	defer cancel()
	response, _ := e.pollNotifications(ctx, request)
	return response
}

func (e *testEnv) simulateRestart() { clear(e.sessionsByDeviceID) }

func TestPoll_MergesBacklogOfOpenAlerts(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.acknowledgeAlert(env.raiseAlerts("a", "b")[0])
		env.acknowledgeAlert(env.raiseAlerts("c")[0])
		env.raiseAlerts("d")
		must(env.EnqueueNotification(heartbeat.Notification{Agent: "main", Title: "All is well"}))
		time.Sleep(time.Hour)
		env.assertNotifications(time.Second, "b", "d")
		env.assertNoNotifications(time.Hour)

		for _, title := range []string{"e", "f", "g", "h"} {
			env.raiseAlerts(title)
		}
		time.Sleep(time.Hour)
		env.raiseAlerts("fresh")
		env.assertNotifications(time.Second, "4 alerts • e • f • g • h", "fresh")
		env.assertNoNotifications(time.Hour)
	})
}

func TestPoll_KeepsNotificationUntilShown(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.raiseAlerts("a")
		env.pollAsDevice(time.Second, PollRequest{}) // This response is lost.
		env.simulateRestart()
		env.assertNotifications(time.Second, "a")
		env.assertNoNotifications(time.Second)
		env.simulateRestart()
		env.shownIDs = nil
		env.assertNoNotifications(time.Second)
	})
}

func TestPoll_DefersLateNotificationsDuringQuietHours(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.raiseAlerts("disk")
		env.raiseAlerts("tablets!")
		time.Sleep(5 * time.Hour)
		env.quietUntil = time.Now().Add(8 * time.Hour)
		env.assertNotifications(time.Second, "tablets!")
		env.assertNoNotifications(7 * time.Hour)
		env.assertNotifications(time.Hour+2*time.Minute, "disk")
	})
}

func TestEnqueueNotification_BoundsQueueOfOfflineDevice(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		for i := range 200 {
			env.raiseAlerts(fmt.Sprint(i))
			time.Sleep(time.Hour)
		}
		if queueLength := len(env.getSession(env.settings.Devices[0].ID).queue); queueLength > 32 {
			env.t.Errorf("queue length is %d", queueLength)
		}
		if actual := env.pollAsDevice(time.Second, PollRequest{}).Notifications; len(actual) != 1 || actual[0].Notification.Title != "200 alerts" {
			env.t.Errorf("received %+v", actual)
		}
	})
}

func TestPoll_IgnoresActionOnClosedAlert(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.acknowledgeAlert(env.raiseAlerts("a", "b")[0])
		env.pollAsDevice(time.Second, PollRequest{Actions: []ButtonAction{
			{Agent: "main", AlertID: 1, Action: "snooze"},
			{Agent: "main", AlertID: 2, Action: "ack"},
		}})
		if !slices.Equal(env.receivedActions, []string{"ack2"}) {
			env.t.Errorf("received actions %q", env.receivedActions)
		}
	})
}

func TestRedeemInvitation_RejectsReplacedExpiredAndEmptySecrets(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		assertRejected := func(description string, invitationSecret []byte) {
			if _, err := env.redeemInvitation(env.t.Context(), JoinRequest{Secret: invitationSecret, Token: rand.Text()}); err == nil {
				env.t.Errorf("the %s secret was accepted", description)
			}
		}
		replacedSecret := env.inviteDevice("desk")
		currentSecret := env.inviteDevice("desk")
		assertRejected("replaced", replacedSecret)
		time.Sleep(invitationLifetime)
		assertRejected("expired", currentSecret)
		assertRejected("empty", nil)

		env.inviteDevice("desk")
		if _, isAuthenticated := env.authenticateRequest(""); isAuthenticated {
			env.t.Error("an empty token matched an invited device")
		}
	})
}

func TestRetryLocalDelivery_StopsAfterSuccessClosureOrThreeAttempts(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.IsDaemon = true
		attemptedTitles := make(chan string, 16)
		serviceStartsAt := time.Now().Add(time.Minute)
		send := func(_ context.Context, notification heartbeat.Notification) error {
			attemptedTitles <- notification.Title
			if notification.Title == "no service" || time.Now().Before(serviceStartsAt) {
				return errors.New("no notification service")
			}
			return nil
		}
		for _, alert := range env.raiseAlerts("no service", "late service", "acknowledged") {
			env.RetryLocalDelivery(policy.ComposeNotification([]heartbeat.Alert{alert}, "", 0, locale.English), send)
			if alert.Title == "acknowledged" {
				env.acknowledgeAlert(alert)
			}
		}
		time.Sleep(time.Hour)
		synctest.Wait()
		close(attemptedTitles)
		attemptCounts := map[string]int{}
		for title := range attemptedTitles {
			attemptCounts[title]++
		}
		if expected := map[string]int{"late service": 2, "no service": 3}; !maps.Equal(attemptCounts, expected) {
			env.t.Errorf("actual %v, expected %v", attemptCounts, expected)
		}
	})
}
