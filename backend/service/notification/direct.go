package notification

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/notify"
	"systole/backend/service"
	"systole/backend/store"
)

// This file holds the notifications that are not alerts. They bypass the deliveries table and are not retried.

// storageWarningInterval limits NotifyStorageFailure to one notification per agent.
const storageWarningInterval = 24 * time.Hour

// SendOKNotification implements notify_ok: it reports a full beat that found no problem.
func (s *Service) SendOKNotification(beat *service.Beat) {
	config, agentID := beat.Agent.Config, beat.Agent.ID
	if !config.NotifyOK || !isAllClear(beat) {
		return
	}
	notification := heartbeat.Notification{
		Agent: agentID, Urgency: heartbeat.UrgencyLow, Language: config.Language,
		Title: config.Language.Sprintf("All is well", "一切正常"),
		Body:  config.Language.Sprintf("The heartbeat found nothing that needs you.", "本次心跳没有发现需要你处理的事。"),
	}
	channels, err := NewRouter(s.Store, agentID, config).SelectChannels(heartbeat.Alert{Urgency: notification.Urgency})
	s.LogError(agentID, err)
	for _, channel := range channels {
		s.RunInBackground(agentID, func() error { return s.sendNotification(channel, notification, generateMessageID()) })
	}
}

func isAllClear(beat *service.Beat) bool {
	result := beat.Result
	isUnrestricted := beat.IsFull() && !beat.IsBlocked() && beat.FindQuietEnd(beat.StartedAt) == 0
	hasFailedCheck := slices.ContainsFunc(result.Checks, func(check heartbeat.Check) bool {
		if check.Name == "model" {
			return check.State == heartbeat.CheckFailed // An untested or limited model has not failed this beat.
		}
		return check.State != heartbeat.CheckOK && check.State != heartbeat.CheckOff
	})
	hasProblem := hasFailedCheck || len(result.Alerts)+len(result.Suppressed) > 0
	return isUnrestricted && result.Outcome == heartbeat.OutcomeCompleted && !hasProblem
}

// NotifyStorageFailure sends cause straight to the desktop, because the inbox is in the database that failed.
func (s *Service) NotifyStorageFailure(agentID string, cause error) {
	if !s.states.GetOrCreate(agentID).claimStorageWarning(s.Now()) {
		return
	}
	// If the settings cannot be read either, the notification is sent regardless of them.
	agent, err := s.Store.GetAgent(agentID)
	isAllowed := !agent.Config.GetQuietHours().Contains(s.Now()) && isChannelEnabled(agent.Config, heartbeat.ChannelDesktop)
	if err == nil && !isAllowed {
		return
	}
	lang := agent.Config.Language
	s.LogError(agentID, s.Desktop.Send(s.Context, heartbeat.Notification{
		Agent: agentID, Urgency: heartbeat.UrgencyHigh, Language: lang,
		Title: lang.Sprintf("Systole cannot record its work", "Systole 无法记录工作"), Body: apperror.From(cause).Localize(lang),
	}))
}

// TestChannel sends one message regardless of level and quiet hours. If it succeeds, the channel's
// pending deliveries are retried at once.
func (s *Service) TestChannel(ctx context.Context, request channelapi.ChannelNameRequest) (heartbeat.TestResult, error) {
	agent, name, _, err := s.findChannel(request)
	if err != nil {
		return heartbeat.TestResult{}, err
	}
	lang := agent.Config.Language
	if err := s.sendRemote(ctx, name, notify.Message{Notification: newTestNotification(agent), ID: generateMessageID()}); err != nil {
		return heartbeat.TestResult{Detail: name + ": " + apperror.From(err).Localize(lang)}, nil
	}
	err = s.Store.MarkDeliveriesDue(agent.ID, formatRemoteChannel(name), s.Now())
	s.Scheduler.DispatchDeliveries(agent.ID)
	result := heartbeat.TestResult{OK: true, Detail: lang.Sprintf("Sent through %s.", "已通过 %s 发送。", name)}
	if disabledReason := explainRemoteDisabled(agent.Config); disabledReason != "" {
		result.Detail += " " + disabledReason
	}
	return result, err
}

// TestNotification sends a test notification through all of the agent's channels concurrently.
func (s *Service) TestNotification(_ context.Context, request heartbeat.AgentRequest) (heartbeat.TestResult, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return heartbeat.TestResult{}, err
	}
	lang := agent.Config.Language
	channels, err := NewRouter(s.Store, agent.ID, agent.Config).SelectChannels(heartbeat.Alert{Urgency: heartbeat.UrgencyHigh})
	if channels == nil {
		return heartbeat.TestResult{Detail: lang.Sprintf("At the silent level nothing is sent; alerts only go to the inbox.", "静默级别下不发送通知，提醒只进入收件箱。")}, err
	}
	sendErrs := make([]error, len(channels))
	var sends sync.WaitGroup
	for i, channel := range channels {
		sends.Go(func() { sendErrs[i] = s.sendNotification(channel, newTestNotification(agent), generateMessageID()) })
	}
	sends.Wait()
	return summarizeTestSends(channels, sendErrs, lang), err
}

func newTestNotification(agent store.Agent) heartbeat.Notification {
	lang := agent.Config.Language
	return heartbeat.Notification{
		Agent: agent.ID, Urgency: heartbeat.UrgencyLow, Language: lang,
		Title: lang.Sprintf("Systole can reach you", "Systole 可以通知到你"), Body: lang.Sprintf("This is a test notification.", "这是一条测试通知。"),
	}
}

// summarizeTestSends lists the failures first. sendErrs[i] is the result for channels[i].
func summarizeTestSends(channels []heartbeat.Channel, sendErrs []error, lang locale.Language) heartbeat.TestResult {
	var sentNames, sentences []string
	for i, channel := range channels {
		name, _ := parseRemoteChannel(channel)
		if sendErrs[i] == nil {
			sentNames = append(sentNames, name)
			continue
		}
		cause := strings.TrimRight(apperror.From(sendErrs[i]).Localize(lang), ".。")
		sentences = append(sentences, lang.Sprintf("Not sent through %s: %s.", "未能通过 %s 发送：%s。", name, cause))
	}
	if sentNames != nil {
		sentences = append(sentences, lang.Sprintf("Sent through %s.", "已通过 %s 发送。", strings.Join(sentNames, ", ")))
	}
	return heartbeat.TestResult{OK: len(sentNames) == len(channels), Detail: strings.Join(sentences, lang.Sprintf(" ", ""))}
}
