// Package policy deduplicates, holds and groups alerts. It performs no I/O.
package policy

import (
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
)

const (
	// repeatInterval is the minimum time between two notifications for an ongoing problem.
	repeatInterval = 24 * time.Hour

	// A problem that recurs within flapWindow of its resolution, flapThreshold times in a row, is
	// flapping. It is reported only if it then persists for flapHoldDuration.
	flapWindow       = 3 * time.Hour
	flapThreshold    = 3
	flapHoldDuration = time.Hour
)

// DecisionInput is the state of the agent at the time of a decision.
type DecisionInput struct {
	AgentID string
	Now     instant.Time
	// QuietUntil is the end of the current quiet hours, and BusyUntil the end of the current busy
	// period. Each is 0 while its gate is open.
	QuietUntil, BusyUntil instant.Time
	// MaxAlerts caps the number of alerts released individually by one decision.
	MaxAlerts int
	Interval  time.Duration
	// IsFullBeat is true for a full beat, which also releases the alerts held for the next beat.
	IsFullBeat bool
}

// Decision is the result of DecideAlerts.
type Decision struct {
	// Changed lists the alerts to store. New alerts have ID 0.
	Changed []*heartbeat.Alert
	// Released lists the alerts to send, most urgent first within each group.
	Released []Release
	// Suppressed lists the alerts that were observed or due but are not sent.
	Suppressed []Suppression
	// OmittedCount is the number of alerts held because of MaxAlerts.
	OmittedCount int
}

// Suppression is an alert that is not sent, with the reason.
type Suppression struct {
	Alert  *heartbeat.Alert
	Reason heartbeat.Reason
}

type alertSet map[*heartbeat.Alert]bool

// decisionBuilder holds the intermediate state of DecideAlerts.
type decisionBuilder struct {
	Decision
	DecisionInput
	alerts      []*heartbeat.Alert
	newestByKey map[string]*heartbeat.Alert
	isChanged   alertSet
	// isObserved contains the alerts that match a finding of this decision.
	isObserved alertSet
	// shouldNotify contains the alerts that are new, escalated, recovered or due for a repeat.
	shouldNotify alertSet
}

// DecideAlerts applies the findings and cleared scopes of report to knownAlerts and decides which alerts
// to send. knownAlerts must contain, oldest first, all active or held alerts and the newest alert for
// the key of each finding. The arguments are not modified.
func DecideAlerts(knownAlerts []heartbeat.Alert, report heartbeat.Report, input DecisionInput) Decision {
	b := &decisionBuilder{
		DecisionInput: input,
		newestByKey:   map[string]*heartbeat.Alert{},
		isChanged:     alertSet{},
		isObserved:    alertSet{},
		shouldNotify:  alertSet{},
	}
	for _, alert := range knownAlerts {
		b.addAlert(&alert)
	}
	// If several findings share a key, the most urgent one supplies the alert text.
	findings := slices.Clone(report.Findings)
	slices.SortStableFunc(findings, func(left, right heartbeat.Finding) int { return right.Urgency.GetRank() - left.Urgency.GetRank() })
	for _, finding := range findings {
		b.applyFinding(finding)
	}
	b.applyClearedScopes(report.Cleared, report.Removed)
	b.releaseAlerts()
	for _, alert := range b.alerts {
		if b.isChanged[alert] {
			b.Changed = append(b.Changed, alert)
		}
	}
	return b.Decision
}

// NewQueuedAlert creates an alert outside a beat. It is released by the next full beat, or at releaseAt
// if that is nonzero and earlier.
func NewQueuedAlert(agentID string, finding heartbeat.Finding, now, releaseAt instant.Time) heartbeat.Alert {
	alert := newAlert(agentID, finding, now)
	alert.HoldReason = heartbeat.ReasonQueued
	alert.ReleaseAt = releaseAt
	return alert
}

func newAlert(agentID string, finding heartbeat.Finding, now instant.Time) heartbeat.Alert {
	return heartbeat.Alert{
		AgentID:    agentID,
		Key:        finding.BuildKey(agentID),
		Source:     finding.Source,
		Title:      finding.Title,
		Content:    finding.Content,
		Urgency:    finding.Urgency,
		State:      heartbeat.AlertOpen,
		Timestamp:  now,
		TaskID:     finding.TaskID,
		IsActive:   !finding.IsOneShot,
		Scope:      finding.Scope,
		AlertFlags: finding.AlertFlags,
	}
}

func (b *decisionBuilder) addAlert(alert *heartbeat.Alert) {
	b.alerts = append(b.alerts, alert)
	b.newestByKey[alert.Key] = alert
}

func (b *decisionBuilder) applyFinding(finding heartbeat.Finding) {
	existing := b.newestByKey[finding.BuildKey(b.AgentID)]
	if existing == nil {
		b.raiseAlert(finding, nil)
		return
	}
	if finding.IsOneShot {
		return // A one-shot key is reported only once.
	}
	switch {
	case b.isObserved[existing]:
		b.extendScope(existing, finding.Scope)
	case existing.IsActive:
		b.updateActiveAlert(existing, finding)
	default:
		b.raiseAlert(finding, existing)
	}
}

// raiseAlert creates an alert for finding. previous is the last alert with the same key, or nil.
func (b *decisionBuilder) raiseAlert(finding heartbeat.Finding, previous *heartbeat.Alert) {
	alert := new(newAlert(b.AgentID, finding, b.Now))
	b.addAlert(alert)
	b.isChanged[alert] = true
	b.isObserved[alert] = true
	if previous != nil {
		if previous.HoldReason != "" {
			b.clearHold(previous) // Its pending recovery notification is obsolete.
		}
		isRecentRecurrence := b.Now.Sub(previous.ResolvedAt) < flapWindow
		if isRecentRecurrence && finding.Urgency.GetRank() <= previous.Urgency.GetRank() {
			alert.FlapCount = previous.FlapCount + 1
		}
	}
	if alert.FlapCount >= flapThreshold {
		b.deferAlert(alert, heartbeat.ReasonFlapping, b.Now.Add(flapHoldDuration))
		return
	}
	b.shouldNotify[alert] = true
}

// updateActiveAlert handles a finding whose problem was already present at the previous check.
func (b *decisionBuilder) updateActiveAlert(alert *heartbeat.Alert, finding heartbeat.Finding) {
	isEscalated := finding.Urgency.GetRank() > max(alert.SentUrgency.GetRank(), alert.Urgency.GetRank())
	isRepeatDue := b.Now.Sub(max(alert.SentAt, alert.ResolvedAt)) >= repeatInterval
	isReconfirmed := isRepeatDue && !finding.IsCached
	if alert.State == heartbeat.AlertResolved && (isEscalated || isReconfirmed) {
		// The user resolved the alert but the problem persists, so a new alert replaces it.
		alert.IsActive = false
		b.isChanged[alert] = true
		b.raiseAlert(finding, nil)
		return
	}

	b.isObserved[alert] = true
	b.extendScope(alert, finding.Scope)
	b.updateContent(alert, finding)
	switch {
	case isEscalated:
		reopenAlert(alert)
		b.shouldNotify[alert] = true
	case alert.State == heartbeat.AlertAcknowledged:
		b.recordSuppression(alert, heartbeat.ReasonAcknowledged)
	case alert.HoldReason != "":
		if !b.isReleasable(alert) {
			b.recordSuppression(alert, alert.HoldReason)
		}
	case alert.State == heartbeat.AlertOpen && isRepeatDue:
		b.shouldNotify[alert] = true
	default:
		b.recordSuppression(alert, heartbeat.ReasonDuplicate)
	}
}

func reopenAlert(alert *heartbeat.Alert) {
	alert.State = heartbeat.AlertOpen
	alert.SnoozedUntil = 0
}

func (b *decisionBuilder) updateContent(alert *heartbeat.Alert, finding heartbeat.Finding) {
	hasSameText := alert.Title == finding.Title && alert.Content == finding.Content
	if hasSameText && alert.Urgency == finding.Urgency {
		return
	}
	alert.Title = finding.Title
	alert.Content = finding.Content
	alert.Urgency = finding.Urgency
	b.isChanged[alert] = true
}

func (b *decisionBuilder) extendScope(alert *heartbeat.Alert, scope []string) {
	for _, name := range scope {
		if !slices.Contains(alert.Scope, name) {
			// Clip prevents append from writing into the caller's backing array.
			alert.Scope = append(slices.Clip(alert.Scope), name)
			b.isChanged[alert] = true
		}
	}
}

// applyClearedScopes removes the names in cleared from the scope of each active alert, and resolves an
// unobserved alert if its key or its entire scope is cleared. removed lists the names that were cleared
// because they no longer exist.
func (b *decisionBuilder) applyClearedScopes(cleared, removed []string) {
	isCleared := map[string]bool{}
	for _, name := range cleared {
		isCleared[name] = true
	}
	for _, alert := range b.alerts {
		if !alert.IsActive {
			continue
		}
		remainingScope := slices.DeleteFunc(slices.Clone(alert.Scope), func(name string) bool { return isCleared[name] })
		isScopeReduced := len(remainingScope) < len(alert.Scope)
		isScopeCleared := isScopeReduced && len(remainingScope) == 0
		switch {
		case !b.isObserved[alert] && (isCleared[alert.Key] || isScopeCleared):
			b.shouldNotify[alert] = shouldNotifyRecovery(alert, removed)
			b.resolveAlert(alert)
		case isScopeReduced && !isScopeCleared:
			alert.Scope = remainingScope
			b.isChanged[alert] = true
		}
	}
}

// shouldNotifyRecovery reports whether the resolution of alert needs a notification. The user must have
// been notified of the problem, and removing the subject does not count as a recovery.
func shouldNotifyRecovery(alert *heartbeat.Alert, removed []string) bool {
	if !alert.NotifiesRecovery || alert.SentAt == 0 {
		return false
	}
	isRemoved := slices.ContainsFunc(alert.Scope, func(name string) bool { return slices.Contains(removed, name) })
	return alert.State != heartbeat.AlertResolved && !isRemoved
}

// resolveAlert marks alert as resolved because its problem no longer exists.
func (b *decisionBuilder) resolveAlert(alert *heartbeat.Alert) {
	alert.IsActive = false
	alert.State = heartbeat.AlertResolved
	alert.ResolvedAt = b.Now
	alert.SnoozedUntil = 0
	alert.BypassesQuietHours = false
	b.clearHold(alert)
	b.isChanged[alert] = true
}

func (b *decisionBuilder) setHold(alert *heartbeat.Alert, reason heartbeat.Reason, releaseAt instant.Time) {
	if alert.HoldReason == reason && alert.ReleaseAt == releaseAt {
		return
	}
	alert.HoldReason = reason
	alert.ReleaseAt = releaseAt
	b.isChanged[alert] = true
}

func (b *decisionBuilder) clearHold(alert *heartbeat.Alert) { b.setHold(alert, "", 0) }

func (b *decisionBuilder) recordSuppression(alert *heartbeat.Alert, reason heartbeat.Reason) {
	b.Suppressed = append(b.Suppressed, Suppression{Alert: alert, Reason: reason})
}
