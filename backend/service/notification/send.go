package notification

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/backoff"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/notify"
	"systole/backend/notify/catalog"
	"systole/backend/service"
	"systole/backend/store"
)

const (
	sendTimeout = time.Minute
	// maxRateLimitWait is the longest rate limit that a send waits for. A longer one postpones the
	// deliveries, which are then merged into one message.
	maxRateLimitWait = 2 * time.Second
	messageIDPrefix  = "msg_"
)

// rateLimitError means that nothing was sent, because the provider accepts no message before retryAt.
type rateLimitError struct {
	error
	retryAt instant.Time
}

func (e *rateLimitError) Unwrap() error { return e.error }

func generateMessageID() string { return messageIDPrefix + rand.Text() }

// sendNotification makes one attempt to send notification through channel.
func (s *Service) sendNotification(channel heartbeat.Channel, notification heartbeat.Notification, messageID string) error {
	if channel == heartbeat.ChannelUI {
		s.Publish(heartbeat.Event{Agent: notification.Agent, Topic: heartbeat.TopicNotification, Notification: &notification})
		return nil
	}
	ctx, cancel := context.WithTimeout(s.Context, sendTimeout)
	defer cancel()
	return service.CallWithRecover(func() error {
		if name, isRemote := parseRemoteChannel(channel); isRemote {
			return s.sendRemote(ctx, name, notify.Message{Notification: notification, ID: messageID})
		}
		return s.Desktop.Send(ctx, notification)
	})
}

// sendRemote makes one attempt within the provider's rate limit, and records the result in the channel's state.
func (s *Service) sendRemote(ctx context.Context, name string, message notify.Message) error {
	channel, err := channelRecords.Get(s.Store, message.Agent, name)
	if err != nil || !channel.exists() {
		return err // The deliveries of a channel that was just removed were deleted with it.
	}
	if err := s.waitForRateLimit(ctx, message.Agent, name, channel.Channel); err != nil {
		return err
	}
	agent, err := s.Store.GetAgent(message.Agent)
	if err != nil {
		return err
	}
	secrets, err := s.readChannelSecrets(name, channel)
	if err == nil {
		message.SentAt = s.Clock()
		err = catalog.Send(ctx, s.NewAgentTransport(agent), channel.Channel, secrets, message)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	failure, isFailure := errors.AsType[*notify.Failure](err)
	if err != nil && !isFailure {
		failure = &notify.Failure{Cause: apperror.From(err)}
	}
	s.LogError(message.Agent, s.recordAttempt(message.Agent, name, channel, failure))
	return err
}

// waitForRateLimit blocks until channel accepts a message, or returns a *rateLimitError if that
// would take longer than maxRateLimitWait.
func (s *Service) waitForRateLimit(ctx context.Context, agentID, name string, channel notify.Channel) error {
	state, err := channelStateRecords.Get(s.Store, agentID, name)
	now := s.Now()
	allowedAt := catalog.FindNextAllowedTime(channel, state, now)
	delay := allowedAt.Sub(now)
	if delay > maxRateLimitWait {
		return &rateLimitError{retryAt: allowedAt, error: apperror.CodeFailed.Errorf(
			"the service's rate limit allows no message for another %[1]s", "受该服务的频率限制，%[2]s后才能再次发送",
			locale.English.FormatDuration(delay), locale.Chinese.FormatDuration(delay))}
	}
	return errors.Join(err, backoff.Sleep(ctx, delay))
}

// recordAttempt stores the result of an attempt, unless the channel was replaced or removed during it.
func (s *Service) recordAttempt(agentID, name string, attempted storedChannel, failure *notify.Failure) error {
	defer s.Publish(heartbeat.Event{Agent: agentID, Topic: heartbeat.TopicChannels})
	return s.Store.RunInTransaction(func(tx *store.Store) error {
		current, err := channelRecords.Get(tx, agentID, name)
		if err != nil || !current.exists() || current.SecretName != attempted.SecretName {
			return err
		}
		return channelStateRecords.Update(tx, agentID, name, func(state *notify.ChannelState) { state.RecordAttempt(failure, s.Now()) })
	})
}
