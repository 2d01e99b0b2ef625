package alert

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/service"
	"systole/backend/service/alert/policy"
	"systole/backend/store"
)

const (
	wakeModeNow      = "now"
	wakeModeNextBeat = "next-heartbeat"

	// Events beyond these counts in one minute go to the inbox without a notification.
	maxEventsPerMinute       = 30
	maxUrgentEventsPerMinute = 300
	floodWarningInterval     = time.Hour

	maxReportedCommandLength = 2000
)

// Wake stores an event, and has it delivered now or with the next beat.
func (s *Service) Wake(_ context.Context, request alertapi.WakeRequest) (event heartbeat.Alert, err error) {
	if request, err = normalizeWakeRequest(request); err != nil {
		return event, err
	}
	finding := heartbeat.Finding{
		Source: heartbeat.SourceEvent, Subject: rand.Text(), Urgency: request.Urgency, IsOneShot: true,
		Title: textutil.ExtractTitle(request.Text), Content: strings.TrimSpace(request.Text),
	}
	_, err = s.Store.UpdateAgent(request.Agent, func(tx *store.Store, agent *store.Agent) error {
		if err := service.RequireEnabled(*agent); err != nil {
			return err
		}
		var releaseAt instant.Time
		if request.Mode == wakeModeNow {
			releaseAt = s.Scheduler.ScheduleEventBeat(agent)
		}
		event = policy.NewQueuedAlert(agent.ID, finding, s.Now(), releaseAt)
		return errors.Join(applyFloodLimit(tx, *agent, &event), tx.SaveAlert(&event))
	})
	if err != nil {
		return event, err
	}
	if request.Mode == wakeModeNow {
		s.Scheduler.DispatchEvent(request.Agent)
	}
	s.PublishChange(request.Agent, heartbeat.TopicAlerts, heartbeat.TopicStatus)
	return event, nil
}

// normalizeWakeRequest validates request and fills in the default mode and urgency.
func normalizeWakeRequest(request alertapi.WakeRequest) (_ alertapi.WakeRequest, err error) {
	request.Mode = cmp.Or(request.Mode, wakeModeNow)
	if request.Mode != wakeModeNow && request.Mode != wakeModeNextBeat {
		return request, apperror.CodeInvalid.Errorf("the mode must be now or next-heartbeat, not %q", "mode 必须是 now 或 next-heartbeat，而不是 %q", textutil.Truncate(request.Mode, 40))
	}
	if request.Urgency, err = request.Urgency.ValidateOrDefault(); err != nil {
		return request, err
	}
	return request, heartbeat.ValidateText(request.Text)
}

// applyFloodLimit holds event in the inbox if the per-minute limit is reached, and queues a warning
// at most once per floodWarningInterval.
func applyFloodLimit(tx *store.Store, agent store.Agent, event *heartbeat.Alert) error {
	now, lang := event.Timestamp, agent.Config.Language
	limit := maxEventsPerMinute
	if event.Urgency == heartbeat.UrgencyHigh {
		limit = maxUrgentEventsPerMinute
	}
	recentCount, err := tx.CountEvents(agent.ID, now.Add(-time.Minute), now)
	if err != nil || recentCount < limit {
		return err
	}
	warning := policy.NewQueuedAlert(agent.ID, heartbeat.Finding{
		Source: heartbeat.SourceSystem, Subject: "flood", Urgency: heartbeat.UrgencyHigh, IsOneShot: true,
		Title:   lang.Sprintf("Events are flooding in", "事件过于频繁"),
		Content: lang.Sprintf("More than %d came in a minute. The rest are in the inbox, without notifications.", "一分钟内超过 %d 个。其余事件只记入收件箱，不再通知。", maxEventsPerMinute),
	}, now, event.ReleaseAt)
	event.HoldReason, event.ReleaseAt = heartbeat.ReasonFlood, 0
	lastWarningAt, err := tx.FindLastAlertTime(warning.Key)
	if err != nil || now.Sub(lastWarningAt).Abs() < floodWarningInterval {
		return err
	}
	return tx.SaveAlert(&warning)
}

// ReportCommandExit reports a finished command as an event, with high urgency if it failed.
func (s *Service) ReportCommandExit(ctx context.Context, exit alertapi.CommandExit) (heartbeat.Alert, error) {
	agent, err := s.Store.GetAgent(exit.Agent)
	if err != nil {
		return heartbeat.Alert{}, err
	}
	lang := agent.Config.Language
	command := textutil.Truncate(redact.MaskSecrets(exit.Command), maxReportedCommandLength)
	duration := lang.FormatDuration(time.Duration(exit.DurationMS) * time.Millisecond)
	request := alertapi.WakeRequest{
		Agent: agent.ID, Urgency: heartbeat.UrgencyMedium,
		Text: lang.Sprintf("Finished in %s with exit status 0: %s", "已完成，用时 %s，退出码 0：%s", duration, command),
	}
	if exit.ExitCode != 0 {
		request.Urgency = heartbeat.UrgencyHigh
		request.Text = lang.Sprintf("Failed after %s with exit status %d: %s", "运行 %s后失败，退出码 %d：%s", duration, exit.ExitCode, command)
	}
	return s.Wake(ctx, request)
}
