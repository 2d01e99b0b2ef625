package notification

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/backoff"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/evidence"
	"systole/backend/notify"
	"systole/backend/service/alert/policy"
)

const (
	minRetryDelay = time.Second
	// quietHoursGrace lets a delivery that was queued just before or during quiet hours be sent.
	quietHoursGrace = time.Minute
)

var deliveryBackoff = backoff.Exponential{Initial: 15 * time.Second, Max: 15 * time.Minute}

// deliveryPass is one pass of a worker over the due deliveries of its channel.
type deliveryPass struct {
	service    *Service
	language   locale.Language
	quietHours heartbeat.QuietHours
	// loadSecrets is called only for a message that leaves this machine.
	loadSecrets func() []string
	// connectionErr is set when the channel was unreachable. The remaining groups then fail without an attempt.
	connectionErr error
}

// sendDueDeliveries marks each delivery only after it is sent, so a crash can repeat one but never lose one.
func (s *Service) sendDueDeliveries(agentID string, channel heartbeat.Channel) error {
	agent, err := s.Store.GetAgent(agentID)
	if err != nil {
		return err
	}
	if !isChannelEnabled(agent.Config, channel) {
		return s.Store.DeleteChannelDeliveries(agentID, channel)
	}
	quietHours, quietHoursErr := s.QuietHours.LoadQuietHours(agent)
	pending, pendingErr := s.Store.ListPendingDeliveries(agentID, channel)
	pass := deliveryPass{
		service: s, language: agent.Config.Language, quietHours: quietHours,
		loadSecrets: sync.OnceValue(func() []string { return s.listAllSecrets(agent) }),
	}
	for _, group := range groupDeliveries(selectDueDeliveries(pending, s.Now())) {
		if err := pass.sendGroup(group); err != nil {
			return err
		}
	}
	return errors.Join(quietHoursErr, pendingErr)
}

// selectDueDeliveries returns nil if none is due. Otherwise it also includes earlier failures that
// are not yet due, so that a backlog becomes one message with one retry schedule.
func selectDueDeliveries(pending []heartbeat.Delivery, now instant.Time) []heartbeat.Delivery {
	if !slices.ContainsFunc(pending, func(delivery heartbeat.Delivery) bool { return delivery.DueAt <= now }) {
		return nil
	}
	return slices.DeleteFunc(pending, func(delivery heartbeat.Delivery) bool { return delivery.DueAt > now && delivery.Attempts == 0 })
}

// groupDeliveries returns one group per notification. A delivery without a GroupKey is its own group.
func groupDeliveries(deliveries []heartbeat.Delivery) (groups [][]heartbeat.Delivery) {
	indexByKey := map[string]int{}
	for _, delivery := range deliveries {
		if index, exists := indexByKey[delivery.GroupKey]; exists && delivery.GroupKey != "" {
			groups[index] = append(groups[index], delivery)
			continue
		}
		indexByKey[delivery.GroupKey] = len(groups)
		groups = append(groups, []heartbeat.Delivery{delivery})
	}
	return groups
}

func (p *deliveryPass) sendGroup(group []heartbeat.Delivery) error {
	group, err := p.deferForQuietHours(group)
	if err != nil {
		return err
	}
	alerts, err := p.service.Store.ListAlertsForDeliveries(group)
	if err != nil || len(alerts) == 0 {
		return err
	}
	last, startedAt := group[len(group)-1], p.service.Now()
	sendErr := p.connectionErr
	if sendErr == nil {
		notification := p.composeNotification(alerts, last)
		sendErr = p.service.sendNotification(last.Channel, notification, computeMessageID(group, notification))
	}
	if sendErr == nil {
		return p.service.Store.MarkDelivered(group, p.service.Now())
	}
	return cmp.Or(p.service.Context.Err(), p.scheduleRetry(group, startedAt, sendErr))
}

// deferForQuietHours postpones the deliveries that must not be sent now and returns the others. A
// backlog from the day is postponed even if it shares a group with a reminder that bypasses quiet hours.
func (p *deliveryPass) deferForQuietHours(group []heartbeat.Delivery) (sendable []heartbeat.Delivery, err error) {
	now := p.service.Now()
	quietEnd := p.quietHours.FindEnd(now)
	if quietEnd == 0 {
		return group, nil
	}
	alerts, err := p.service.Store.ListAlertsForDeliveries(group)
	if err != nil {
		return nil, err
	}
	bypassesQuietHours := map[int64]bool{}
	for _, alert := range alerts {
		bypassesQuietHours[alert.ID] = alert.BypassesQuietHours
	}
	var deferred []heartbeat.Delivery
	for _, delivery := range group {
		if bypassesQuietHours[delivery.AlertID] || now.Sub(delivery.QueuedAt).Abs() <= quietHoursGrace {
			sendable = append(sendable, delivery)
		} else {
			deferred = append(deferred, delivery)
		}
	}
	return sendable, p.service.Store.PostponeDeliveries(deferred, quietEnd, "")
}

// composeNotification redacts secrets and adds details for a remote channel, whose reader cannot open the inbox.
func (p *deliveryPass) composeNotification(alerts []heartbeat.Alert, last heartbeat.Delivery) heartbeat.Notification {
	if _, isRemote := parseRemoteChannel(last.Channel); !isRemote {
		return policy.ComposeNotification(alerts, last.GroupKey, last.OmittedCount, p.language)
	}
	alerts = notify.RedactAlerts(alerts, p.loadSecrets())
	notification := policy.ComposeNotification(alerts, last.GroupKey, last.OmittedCount, p.language)
	notification.Body += policy.FormatDetails(alerts, p.language)
	return notification
}

// scheduleRetry postpones group after sendErr, by deliveryBackoff or as long as the provider
// requests. A rateLimitError does not count as an attempt.
func (p *deliveryPass) scheduleRetry(group []heartbeat.Delivery, startedAt instant.Time, sendErr error) error {
	if limited, ok := errors.AsType[*rateLimitError](sendErr); ok {
		return p.service.Store.PostponeDeliveries(group, limited.retryAt, "")
	}
	now := p.service.Now()
	retryAt := max(startedAt.Add(deliveryBackoff.ComputeDelay(group[len(group)-1].Attempts)), now.Add(minRetryDelay))
	if failure, ok := errors.AsType[*notify.Failure](sendErr); ok && failure.ServerResponded {
		retryAt = max(retryAt, now.Add(failure.RetryAfter))
	} else {
		p.connectionErr = sendErr
	}
	return p.service.Store.PostponeDeliveries(group, retryAt, sendErr.Error())
}

// computeMessageID lets a receiver deduplicate retries. It covers the text too, because an alert
// can change while its delivery is pending.
func computeMessageID(group []heartbeat.Delivery, notification heartbeat.Notification) string {
	parts := []string{notification.Title, notification.Body, string(notification.Urgency), string(notification.Language)}
	for _, delivery := range group {
		parts = append(parts, fmt.Sprint(delivery.ID, "@", delivery.QueuedAt))
	}
	return messageIDPrefix + evidence.ComputeDigest(parts...)
}
