package notification

import (
	"errors"
	"net/http"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/backoff"
	"systole/backend/evidence"
	"systole/backend/notify"
	"systole/backend/service"
	"systole/backend/store"
)

const (
	maxPingAttempts = 3
	pingRetryDelay  = 10 * time.Second
)

// pingState is the result of the last ping.
type pingState struct {
	notify.ChannelState
	// URLDigest identifies ping.url without storing it, since the URL is often a secret.
	URLDigest string `json:"address"`
}

const pingRecords store.RecordKind[pingState] = "ping"

// PingMonitor requests ping.url in the background, to tell an external monitor that a beat has run.
func (s *Service) PingMonitor(agent store.Agent) {
	url := agent.Config.Ping.URL
	if url == "" {
		return
	}
	s.RunInBackground(agent.ID, func() error {
		failure := s.pingWithRetry(s.NewAgentTransport(agent), url)
		if s.Context.Err() != nil {
			return nil
		}
		state := pingState{URLDigest: evidence.ComputeDigest(url)}
		state.RecordAttempt(failure, s.Now())
		return pingRecords.Put(s.Store, agent.ID, "", state)
	})
}

// pingWithRetry retries network errors, because one lost ping can page someone. A CLI command
// cannot wait for retries, so only a daemon makes them.
func (s *Service) pingWithRetry(transport http.RoundTripper, url string) *notify.Failure {
	for attempt := 1; ; attempt++ {
		failure, _ := errors.AsType[*notify.Failure](notify.PingMonitor(s.Context, transport, url, s.Clock()))
		isNetworkError := failure != nil && !failure.ServerResponded
		canRetry := s.IsDaemon && attempt < maxPingAttempts
		if !isNetworkError || !canRetry || backoff.Sleep(s.Context, pingRetryDelay) != nil {
			return failure
		}
	}
}

// diagnosePing sends no ping itself, which would make a stopped engine look alive to the monitor.
func (s *Service) diagnosePing(diagnostics *service.Diagnostics, agent store.Agent) error {
	if agent.Config.Ping.URL == "" {
		return nil
	}
	state, err := pingRecords.Get(s.Store, agent.ID, "")
	switch {
	case state.URLDigest != evidence.ComputeDigest(agent.Config.Ping.URL):
		diagnostics.AddLine("ping", heartbeat.CheckWaiting, diagnostics.Sprintf("goes out after the next beat", "将在下次心跳后发出"), "")
	case state.Failure != nil:
		diagnostics.AddFailure("ping", state.Failure, diagnostics.Sprintf("Check ping.url.", "请检查 ping.url。"))
	default:
		zone := agent.Config.GetLocation()
		sentAt := diagnostics.FormatTime(state.LastSent.In(zone), s.Now().In(zone))
		diagnostics.AddLine("ping", heartbeat.CheckOK, diagnostics.Sprintf("last sent at %s", "上次发送于 %s", sentAt), "")
	}
	return err
}
