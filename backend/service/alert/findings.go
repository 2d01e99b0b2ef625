package alert

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/service"
	"systole/backend/service/alert/policy"
	"systole/backend/service/notification"
	"systole/backend/store"
)

// maxSuppressedContentLength keeps a long-lived alert from repeating its full text in every beat's record.
const maxSuppressedContentLength = 500

// ApplyFindings runs the policy on beat.Report, stores the changed alerts and their deliveries in
// tx, and lists them in beat.Result. config is the agent's settings as read in tx.
func (s *Service) ApplyFindings(tx *store.Store, beat *service.Beat, config heartbeat.Config, now instant.Time) (hasChanges bool, err error) {
	agentID := beat.Agent.ID
	keys := make([]string, len(beat.Report.Findings))
	for i, finding := range beat.Report.Findings {
		keys[i] = finding.BuildKey(agentID)
	}
	known, err := tx.ListLiveAlerts(agentID, keys)
	if err != nil {
		return false, err
	}
	decision := policy.DecideAlerts(known, beat.Report, policy.DecisionInput{
		AgentID: agentID, Now: now, QuietUntil: beat.FindQuietEnd(now), BusyUntil: beat.BusyUntil,
		MaxAlerts: config.MaxAlertsPerTick, Interval: config.GetInterval(), IsFullBeat: beat.IsFull(),
	})
	for _, alert := range decision.Changed {
		if err := tx.SaveAlert(alert); err != nil {
			return false, err
		}
	}
	for _, suppression := range decision.Suppressed {
		alert := *suppression.Alert
		alert.Content = textutil.Truncate(alert.Content, maxSuppressedContentLength)
		beat.Result.Suppressed = append(beat.Result.Suppressed, heartbeat.Suppressed{Alert: alert, Reason: suppression.Reason})
	}
	for _, release := range decision.Released {
		beat.Result.Alerts = append(beat.Result.Alerts, *release.Alert)
	}
	return len(decision.Changed) > 0, queueDeliveries(tx, notification.NewRouter(tx, agentID, config), decision, now)
}

// queueDeliveries stores one delivery per released alert and channel. The last alert carries the
// number of alerts that the cap held back.
func queueDeliveries(tx *store.Store, router *notification.Router, decision policy.Decision, now instant.Time) error {
	var deliveries []heartbeat.Delivery
	for i, release := range decision.Released {
		delivery := heartbeat.Delivery{AgentID: release.Alert.AgentID, AlertID: release.Alert.ID, GroupKey: release.GroupKey, QueuedAt: now, DueAt: now}
		if i == len(decision.Released)-1 {
			delivery.OmittedCount = decision.OmittedCount
		}
		channels, err := router.SelectChannels(*release.Alert)
		if err != nil {
			return err
		}
		for _, channel := range channels {
			delivery.Channel = channel
			deliveries = append(deliveries, delivery)
		}
	}
	return tx.AddDeliveries(deliveries)
}
