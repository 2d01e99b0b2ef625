package catalog

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/notify"
	"systole/backend/notify/notifytest"
)

const wrongCredential = "wrong-credential"

var testTime = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func newFakeServices() *notifytest.Server {
	return &notifytest.Server{Clock: func() time.Time { return testTime }}
}

func startServer(t *testing.T, handler http.Handler) (baseURL string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// sendMessage creates a channel from kind and values, and sends one message through it.
func sendMessage(ctx context.Context, kind string, values notify.Values, title, body string) error {
	channel, secrets, err := ApplyRequest(notify.Channel{}, nil, channelapi.ChannelRequest{Kind: kind, Values: values})
	if err != nil {
		return err
	}
	message := notify.Message{Agent: "main", Title: title, Body: body, Urgency: heartbeat.UrgencyHigh, ID: "msg_1", SentAt: testTime}
	return Send(ctx, http.DefaultTransport, channel, secrets, message)
}

func assertFailure(t *testing.T, err error, expectedCause string) {
	t.Helper()
	_ = requireFailure(t, err, expectedCause)
}

// requireFailure returns err as a Failure. It must contain expectedCause, have a Chinese
// translation, and contain no credential.
func requireFailure(t *testing.T, err error, expectedCause string) *notify.Failure {
	t.Helper()
	failure, ok := errors.AsType[*notify.Failure](err)
	if !ok || !strings.Contains(failure.Error(), expectedCause) || failure.Cause.MessageZh == failure.Cause.Message {
		t.Fatalf("actual %v, expected a bilingual failure with %q", err, expectedCause)
	}
	for _, credential := range []string{notifytest.Key, notifytest.Secret, wrongCredential} {
		if strings.Contains(failure.Cause.Message+failure.Cause.MessageZh, credential) {
			t.Fatalf("%q is in %v", credential, failure)
		}
	}
	return failure
}
