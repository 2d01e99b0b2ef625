// Package alert owns the inbox: it turns findings into alerts and deliveries, stores inbound
// events, and applies the user's actions. The decisions themselves are in package policy.
package alert

import (
	"context"
	"errors"

	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/instant"
	"systole/backend/service"
	"systole/backend/service/alert/policy"
	"systole/backend/service/notification"
	"systole/backend/store"
)

// Scheduler is the part of the engine that runs beats for events.
type Scheduler interface {
	// ScheduleEventBeat updates agent's event beat, and returns the latest time to release the event.
	ScheduleEventBeat(agent *store.Agent) instant.Time
	// DispatchEvent runs that beat now if the engine has no timers.
	DispatchEvent(agentID string)
}

// Service is the alert service.
type Service struct {
	*service.Runtime
	Notifications *notification.Service
	Scheduler     Scheduler
	// OnUserAction is called with an alert before the user's action changes it, in the same transaction.
	OnUserAction func(tx *store.Store, alert heartbeat.Alert, action string, now instant.Time) error
}

// RegisterCommands registers the handlers of alertapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	alertapi.ListAlerts.Handle(server, s.ListAlerts)
	alertapi.ActOnAlert.Handle(server, s.ActOnAlert)
	alertapi.Wake.Handle(server, s.Wake)
	alertapi.ReportCommandExit.Handle(server, s.ReportCommandExit)
}

// ListAlerts returns the open alerts, newest first, unless request selects all or priority order.
func (s *Service) ListAlerts(_ context.Context, request heartbeat.ListRequest) ([]heartbeat.Alert, error) {
	if _, err := s.Store.GetAgent(request.Agent); err != nil {
		return nil, err
	}
	switch {
	case request.ByPriority:
		return s.Store.ListAlertsByPriority(request.Agent, request.FirstID, request.Limit)
	case request.All:
		return s.Store.ListAlerts(request.Agent, true, request.Limit)
	default:
		return s.Store.ListOpenAlerts(request.Agent, request.Limit)
	}
}

// ActOnAlert acknowledges, snoozes or resolves an alert for the user.
func (s *Service) ActOnAlert(_ context.Context, request heartbeat.ActionRequest) (alert heartbeat.Alert, err error) {
	err = s.RunAgentTransaction(request.Agent, func(tx *store.Store, _ store.Agent) (err error) {
		if alert, err = tx.GetAlert(request.Agent, request.ID); err != nil {
			return err
		}
		if err := s.OnUserAction(tx, alert, request.Action, s.Now()); err != nil {
			return err
		}
		alert, err = s.applyAction(tx, alert, request.Action, request.Minutes)
		return err
	}, heartbeat.TopicAlerts, heartbeat.TopicStatus)
	return alert, err
}

// applyAction stores alert with action applied, and cancels its pending and shown notifications.
func (s *Service) applyAction(tx *store.Store, alert heartbeat.Alert, action string, snoozeMinutes int) (heartbeat.Alert, error) {
	alert, err := policy.ApplyAction(alert, action, snoozeMinutes, s.Now())
	if err != nil {
		return alert, err
	}
	s.Notifications.WithdrawNotification(alert)
	err = errors.Join(tx.SaveAlert(&alert), tx.DeleteAlertDeliveries(alert.ID))
	return alert, err
}

// ResolveAlert resolves alert on the system's behalf, so OnUserAction is not called.
func (s *Service) ResolveAlert(tx *store.Store, alert heartbeat.Alert) error {
	_, err := s.applyAction(tx, alert, "resolve", 0)
	return err
}

// ResolveBySource resolves all of the agent's alerts from source.
func (s *Service) ResolveBySource(tx *store.Store, agentID string, source heartbeat.Source) error {
	return s.ResolveMatching(tx, agentID, source, func(heartbeat.Alert) bool { return true })
}

// ResolveMatching resolves the agent's alerts from source for which matches returns true.
func (s *Service) ResolveMatching(tx *store.Store, agentID string, source heartbeat.Source, matches func(heartbeat.Alert) bool) error {
	alerts, err := tx.ListUnresolvedAlerts(agentID, source, 0)
	for _, alert := range alerts {
		if matches(alert) {
			err = errors.Join(err, s.ResolveAlert(tx, alert))
		}
	}
	return err
}

// ResolveTaskReminders resolves the reminders of one task.
func (s *Service) ResolveTaskReminders(tx *store.Store, agentID string, taskID int64) error {
	alerts, err := tx.ListUnresolvedAlerts(agentID, heartbeat.SourceReminder, taskID)
	for _, alert := range alerts {
		err = errors.Join(err, s.ResolveAlert(tx, alert))
	}
	return err
}

// QueueFinding stores finding as an alert that the next run of the reminder queue releases.
func (s *Service) QueueFinding(tx *store.Store, agentID string, finding heartbeat.Finding) error {
	now := s.Now()
	return tx.SaveAlert(new(policy.NewQueuedAlert(agentID, finding, now, now)))
}
