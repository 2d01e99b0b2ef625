package policy

import (
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

// Release is an alert to send. Releases with the same non-empty GroupKey form one notification.
type Release struct {
	Alert    *heartbeat.Alert
	GroupKey string
}

// Group keys. The values are stored with deliveries.
const (
	// GroupDigest contains the alerts that were held during quiet hours.
	GroupDigest = "digest"
	// GroupEvents contains external events.
	GroupEvents = "events"
	// GroupOverflow contains the alerts over MaxAlerts that no full beat released in time.
	GroupOverflow = "rest"
)

// overflowDelay is how long an alert over MaxAlerts waits, in addition to any wait for the next beat.
const overflowDelay = time.Minute

// isReleasable reports whether the hold on alert has ended.
func (b *decisionBuilder) isReleasable(alert *heartbeat.Alert) bool {
	isExpired := alert.ReleaseAt.IsReached(b.Now)
	switch alert.HoldReason {
	case heartbeat.ReasonQuietHours:
		return isExpired || b.QuietUntil == 0
	case heartbeat.ReasonCap, heartbeat.ReasonQueued, heartbeat.ReasonBusy:
		return isExpired || b.IsFullBeat
	}
	return isExpired
}

// releaseAlerts sends or defers each alert that needs a notification, in priority order.
func (b *decisionBuilder) releaseAlerts() {
	remainingCapacity := b.MaxAlerts
	for _, alert := range b.listReleaseCandidates() {
		if alert.State == heartbeat.AlertSnoozed {
			reopenAlert(alert)
		}
		gateReason, gateOpensAt := b.findBlockingGate(alert)
		switch {
		case gateReason != "":
			b.deferAlert(alert, gateReason, gateOpensAt)
		case alert.HoldReason == heartbeat.ReasonQuietHours:
			b.releaseAlert(alert, GroupDigest)
		case alert.HoldReason == heartbeat.ReasonCap && !b.IsFullBeat:
			// One grouped notification is less disruptive than a series of capped batches.
			b.releaseAlert(alert, GroupOverflow)
		case remainingCapacity == 0:
			b.OmittedCount++
			b.deferAlert(alert, heartbeat.ReasonCap, b.computeOverflowReleaseTime(alert))
		case alert.Source == heartbeat.SourceEvent:
			remainingCapacity--
			b.releaseAlert(alert, GroupEvents)
		default:
			remainingCapacity--
			b.releaseAlert(alert, "")
		}
	}
}

func (b *decisionBuilder) listReleaseCandidates() []*heartbeat.Alert {
	var candidates []*heartbeat.Alert
	for _, alert := range b.alerts {
		if b.shouldNotify[alert] || b.isReleasable(alert) {
			candidates = append(candidates, alert)
		}
	}
	slices.SortStableFunc(candidates, func(left, right *heartbeat.Alert) int { return computePriority(right) - computePriority(left) })
	return candidates
}

// computePriority orders alerts by urgency and, within one urgency, prefers those that the user scheduled
// for an explicit time. Recoveries have the lowest priority.
func computePriority(alert *heartbeat.Alert) int {
	if alert.State == heartbeat.AlertResolved {
		return 0
	}
	priority := 2 * alert.Urgency.GetRank()
	if alert.BypassesQuietHours {
		priority++
	}
	return priority
}

// findBlockingGate returns the gate that blocks alert and the time at which it opens, or an empty reason.
func (b *decisionBuilder) findBlockingGate(alert *heartbeat.Alert) (heartbeat.Reason, instant.Time) {
	if alert.BypassesQuietHours {
		return "", 0
	}
	if b.QuietUntil != 0 {
		return heartbeat.ReasonQuietHours, b.QuietUntil
	}
	bypassesBusyGate := alert.Urgency == heartbeat.UrgencyHigh || isReminderOrEvent(alert)
	if b.BusyUntil != 0 && !bypassesBusyGate {
		return heartbeat.ReasonBusy, b.BusyUntil
	}
	return "", 0
}

func isReminderOrEvent(alert *heartbeat.Alert) bool {
	return alert.Source == heartbeat.SourceReminder || alert.Source == heartbeat.SourceEvent
}

// computeOverflowReleaseTime returns when an alert over MaxAlerts is released. Time-sensitive alerts do
// not wait for the next beat.
func (b *decisionBuilder) computeOverflowReleaseTime(alert *heartbeat.Alert) instant.Time {
	if alert.BypassesQuietHours || isReminderOrEvent(alert) {
		return b.Now.Add(overflowDelay)
	}
	return b.Now.Add(b.Interval + overflowDelay)
}

// deferAlert holds alert until releaseAt and reports it as suppressed.
func (b *decisionBuilder) deferAlert(alert *heartbeat.Alert, reason heartbeat.Reason, releaseAt instant.Time) {
	b.setHold(alert, reason, releaseAt)
	b.recordSuppression(alert, reason)
}

// releaseAlert sets SentAt before delivery, so that alert is not released again while its delivery is retried.
func (b *decisionBuilder) releaseAlert(alert *heartbeat.Alert, groupKey string) {
	b.clearHold(alert)
	alert.SentAt = b.Now
	alert.SentUrgency = alert.Urgency
	b.isChanged[alert] = true
	b.Released = append(b.Released, Release{Alert: alert, GroupKey: groupKey})
}
