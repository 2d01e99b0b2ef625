// Package notification routes alerts to channels and delivers them. It owns the remote channels,
// the delivery workers, the pause, and the ping to an external monitor.
package notification

import (
	"context"
	"errors"
	"time"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/service"
	"systole/backend/store"
)

// DesktopNotifier shows desktop notifications.
type DesktopNotifier interface {
	Send(ctx context.Context, notification heartbeat.Notification) error
	// CheckAvailability returns the reason why notifications cannot be shown, or nil.
	CheckAvailability(ctx context.Context) error
}

// withdrawer is implemented by a DesktopNotifier that can remove a shown notification.
type withdrawer interface {
	Withdraw(agentID string, alertID int64)
}

// Scheduler is the part of the engine that runs the delivery queue.
type Scheduler interface {
	DispatchDeliveries(agentID string)
	DelayDeliveries(agentID string, delay time.Duration)
}

// QuietHoursSource combines the quiet hours of an agent's settings, checklist and pause.
type QuietHoursSource interface {
	LoadQuietHours(agent store.Agent) (heartbeat.QuietHours, error)
}

// SecretLister lists an agent's secret values, which are redacted from outgoing messages.
type SecretLister interface {
	ListSecrets(agent store.Agent) ([]string, error)
}

// Service is the notification service.
type Service struct {
	*service.Runtime
	Desktop       DesktopNotifier
	Scheduler     Scheduler
	QuietHours    QuietHoursSource
	SecretListers []SecretLister

	states service.StateMap[agentState]
}

// RegisterCommands registers the handlers of channelapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	channelapi.ListChannelKinds.Handle(server, s.ListChannelKinds)
	channelapi.ListChannels.Handle(server, s.ListChannels)
	channelapi.SaveChannel.Handle(server, s.SaveChannel)
	channelapi.RemoveChannel.Handle(server, s.RemoveChannel)
	channelapi.TestChannel.Handle(server, s.TestChannel)
	channelapi.TestNotification.Handle(server, s.TestNotification)
}

// WithdrawNotification removes the desktop notification of alert, where the platform supports that.
func (s *Service) WithdrawNotification(alert heartbeat.Alert) {
	desktop, ok := s.Desktop.(withdrawer)
	if !ok {
		return
	}
	s.RunInBackground(alert.AgentID, func() error {
		desktop.Withdraw(alert.AgentID, alert.ID)
		return nil
	})
}

// Diagnose reports on the desktop, each remote channel and the monitor ping. It sends nothing.
func (s *Service) Diagnose(ctx context.Context, diagnostics *service.Diagnostics, agent store.Agent) error {
	var desktopErr error
	if isChannelEnabled(agent.Config, heartbeat.ChannelDesktop) {
		var pending []heartbeat.Delivery
		pending, desktopErr = s.Store.ListPendingDeliveries(agent.ID, heartbeat.ChannelDesktop)
		s.DiagnoseDesktop(ctx, diagnostics, len(pending))
	}
	return errors.Join(desktopErr, s.diagnoseChannels(ctx, diagnostics, agent), s.diagnosePing(diagnostics, agent))
}

// DiagnoseDesktop reports whether desktop notifications can be shown.
func (s *Service) DiagnoseDesktop(ctx context.Context, diagnostics *service.Diagnostics, pendingCount int) {
	diagnostics.AddResult("notifications", s.Desktop.CheckAvailability(ctx), diagnostics.Sprintf("desktop notifications work", "桌面通知可用"),
		diagnostics.Sprintf("Alerts stay in the inbox (%d not yet shown). Start the engine inside a desktop session with a notification service, or set notify_channel=ui.",
			"提醒会留在收件箱（%d 条尚未显示）。请在带通知服务的桌面会话中启动引擎，或设置 notify_channel=ui。", pendingCount))
}
