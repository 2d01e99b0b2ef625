package notify

import (
	"context"
	"net/http"
	"strings"
	"time"
)

// ignoredPingPrefix starts the 200 responses with which Healthchecks ignores a ping: "OK (not
// found)" and "OK (rate limited)".
const ignoredPingPrefix = "OK ("

// PingMonitor sends a GET request with no data to the external monitor at monitorURL. Its error is
// a *Failure that never quotes monitorURL.
func PingMonitor(ctx context.Context, transport http.RoundTripper, monitorURL string, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, SendTimeout)
	defer cancel()
	if err := sendPing(ctx, transport, monitorURL, now); err != nil {
		return newRedactedFailure(ctx, err, Values{WebhookURLKey: monitorURL})
	}
	return nil
}

func sendPing(ctx context.Context, transport http.RoundTripper, monitorURL string, now time.Time) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, monitorURL, nil)
	if err != nil {
		return err
	}
	response, err := sendHTTPRequest(&http.Client{Transport: transport}, request, now)
	switch {
	case err != nil:
		return err
	case !response.HasSuccessStatus():
		return response.BuildFailure("")
	case strings.HasPrefix(response.Body, ignoredPingPrefix):
		return NewRejection("the monitor ignored the ping: %s", "监控服务忽略了此次 ping：%s", response.Body)
	}
	return nil
}
