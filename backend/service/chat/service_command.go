package chat

import (
	"context"
	"crypto/rand"
	"errors"

	"systole/backend/api/alertapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/redact"
	"systole/backend/service"
	"systole/backend/service/grant"
	"systole/backend/store"
)

// errCommandAlreadyRunning is returned to the model as a tool result, so it is not translated.
var errCommandAlreadyRunning = errors.New("it is already running")

// runningCheckRecords holds, by command line, the check commands whose exit has not been reported.
// Actions are not recorded here, because an interrupted action is reported from the audit log.
const runningCheckRecords store.RecordKind[bool] = "chat-command"

// startBackgroundCommand starts command if its grant allows that. Otherwise it requests the grant and returns the denial.
func (s *Service) startBackgroundCommand(agent store.Agent, conversationID int64, command string, allowsAction bool) error {
	if err := service.RequireEnabled(agent); err != nil {
		return err
	}
	request := grant.AccessRequest{Kind: heartbeat.RefCommand, Target: command, ItemTitle: agent.Config.Language.Sprintf("Chat", "对话"), AllowsAction: allowsAction}
	defer s.PublishChange(agent.ID, heartbeat.TopicGrants)
	mode, err := s.Grants.NewAuthorizer(agent.ID).Authorize(request)
	if err != nil {
		return err
	}
	ctx, unregister, ok := s.Grants.RunningWork.Register(s.Context, grant.WorkKey{AgentID: agent.ID, Kind: request.Kind, Target: command})
	if !ok {
		return errCommandAlreadyRunning
	}
	s.RunInBackground(agent.ID, func() error {
		defer unregister()
		if mode == grantapi.ModeAction {
			return s.runAndReportCommand(ctx, agent, conversationID, request)
		}
		recordErr := runningCheckRecords.Put(s.Store, agent.ID, command, true)
		runErr := s.runAndReportCommand(ctx, agent, conversationID, request)
		return errors.Join(recordErr, runErr, runningCheckRecords.Delete(s.Store, agent.ID, command))
	})
	return nil
}

// runAndReportCommand reports the command's exit both in its conversation and as an event.
func (s *Service) runAndReportCommand(ctx context.Context, agent store.Agent, conversationID int64, request grant.AccessRequest) error {
	reader := s.newEvidenceReader(agent)
	reader.Config.CommandTimeoutSeconds = int(CommandTimeout.Seconds())
	runCommand := reader.Read
	if request.AllowsAction {
		runCommand = reader.ReadOrRunAction
	}
	startedAt := s.Now()
	output := runCommand(ctx, heartbeat.Ref{Kind: request.Kind, Target: request.Target}, request.ItemTitle)
	text, urgency := FormatCommandResult(output, s.Now().Sub(startedAt), agent.Config.Language)
	defer s.PublishChange(agent.ID, heartbeat.TopicChat, heartbeat.TopicGrants)
	saveErr := s.OpenConversations(agent).SaveEvent(conversationID, text)
	_, wakeErr := s.Alerts.Wake(ctx, alertapi.WakeRequest{Agent: agent.ID, Text: text, Urgency: urgency})
	return errors.Join(saveErr, wakeErr)
}

// ReportInterruptedCommands queues an alert for each check command that was running when the previous engine process ended.
func (s *Service) ReportInterruptedCommands(agent store.Agent) error {
	commands, err := runningCheckRecords.GetAll(s.Store, agent.ID)
	lang := agent.Config.Language
	for command := range commands {
		finding := heartbeat.Finding{
			Source: heartbeat.SourceEvent, Subject: rand.Text(), Urgency: heartbeat.UrgencyHigh, IsOneShot: true,
			Title:   lang.Sprintf("Systole ended during a background command, and its outcome is unknown", "Systole 在一条后台命令运行期间退出，其结果未知"),
			Content: lang.Sprintf("%s\nIt may have finished, or may still be running.", "%s\n它可能已经结束，也可能仍在运行。", redact.MaskSecrets(command)),
		}
		err = errors.Join(err, s.Store.RunInTransaction(func(tx *store.Store) error {
			return errors.Join(s.Alerts.QueueFinding(tx, agent.ID, finding), runningCheckRecords.Delete(tx, agent.ID, command))
		}))
	}
	return err
}
