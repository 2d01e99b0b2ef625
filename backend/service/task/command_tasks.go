package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
	"systole/backend/parser/checklistfile"
	"systole/backend/service"
	"systole/backend/service/grant"
	"systole/backend/store"
)

// commandGracePeriod is how long after its reminder a task's command may still run, for example after a late approval.
const commandGracePeriod = 24 * time.Hour

// commandRunRecords holds, by task ID, the ID of the last reminder alert for which the command was started.
const commandRunRecords store.RecordKind[int64] = "task-run"

// commandTask is a task whose title names a command.
type commandTask struct {
	store.Task
	command       string
	accessRequest grant.AccessRequest
}

func (s *Service) listCommandTasks(agentID string) (commandTasks []commandTask, err error) {
	tasks, err := s.Store.ListTasksWithCodeSpan(agentID, s.Now().Add(-commandGracePeriod))
	for _, task := range tasks {
		if command := checklistfile.ExtractCommand(task.Title); command != "" {
			commandTasks = append(commandTasks, commandTask{task, command, grant.NewTaskCommandRequest(task.ID, task.Title, command)})
		}
	}
	return commandTasks, err
}

// RequestCommandGrants requests a grant for the command of each pending task, and deletes the grants of finished tasks.
func (s *Service) RequestCommandGrants(agentID string) error {
	tasks, tasksErr := s.listCommandTasks(agentID)
	grants, grantsErr := s.Store.ListGrants(agentID, true)
	err := errors.Join(tasksErr, grantsErr)
	if err != nil {
		return err
	}
	for _, task := range tasks {
		if task.DoneAt == 0 {
			_, _, requestErr := s.Grants.NewAuthorizer(agentID).RequestAction(task.accessRequest)
			err = errors.Join(err, requestErr)
		}
	}
	for _, existing := range grants {
		needsGrant := func(task commandTask) bool {
			return task.accessRequest.Target == existing.Target && (task.DoneAt == 0 || existing.State != grantapi.StatePending)
		}
		if existing.Kind != grantapi.KindTask || slices.ContainsFunc(tasks, needsGrant) {
			continue
		}
		err = errors.Join(err, s.Store.RunInTransaction(func(tx *store.Store) error {
			return errors.Join(tx.DeleteGrant(existing.ID), s.Grants.ResolveRequestAlerts(tx, agentID))
		}))
	}
	return err
}

// StartDueCommands starts the commands of tasks whose reminder has fired. Below the autonomous
// level, or while the agent is stopped, a task only reminds.
func (s *Service) StartDueCommands(beat *service.Beat) {
	if !beat.IsAutonomous() || beat.IsStoppedAgentRelease() || beat.IsHalted() {
		return
	}
	tasks, err := s.listCommandTasks(beat.Agent.ID)
	s.LogError(beat.Agent.ID, err)
	for _, task := range tasks {
		s.Grants.StartBackgroundWork(beat.Agent, task.accessRequest, func(ctx context.Context, agent store.Agent) error {
			return s.runTaskCommand(ctx, agent, task)
		})
	}
}

// runTaskCommand runs the command at most once per reminder, and reports the result.
func (s *Service) runTaskCommand(ctx context.Context, agent store.Agent, task commandTask) error {
	// A reminder that fired while the agent was stopped does not run its command later.
	now := s.Now()
	reminderID, err := s.findUnhandledReminder(task, max(now.Add(-commandGracePeriod), min(agent.StartedAt, now)))
	if err != nil || reminderID == 0 {
		return err
	}
	if isAllowed, err := s.Grants.AuthorizeAction(agent, task.accessRequest); !isAllowed {
		return err
	}
	authorizer := s.Grants.NewAuthorizer(agent.ID)
	authorizer.BeforeAction = func(grant.AccessRequest) error {
		return commandRunRecords.Put(s.Store, agent.ID, fmt.Sprint(task.ID), reminderID)
	}
	reader := &evidence.Reader{Workspace: s.OpenWorkspace(agent.Config), Authorizer: authorizer, Config: agent.Config}
	output := reader.RunCommand(ctx, task.command, task.accessRequest)
	if grant.IsDenied(output.Err) {
		return nil
	}
	defer s.PublishChange(agent.ID, heartbeat.TopicGrants, heartbeat.TopicAlerts)

	lang, title := agent.Config.Language, textutil.ExtractTitle(redact.MaskSecrets(task.Title))
	finding := heartbeat.Finding{Source: heartbeat.SourceAutonomy, Subject: fmt.Sprint("task/", reminderID), IsOneShot: true, Content: evidence.DescribeCommandExit(output, lang)}
	switch {
	case output.Err == nil && output.Code == 0:
		finding.Urgency, finding.Title = heartbeat.UrgencyLow, lang.Sprintf("Done: %s", "已完成：%s", title)
		_, err = s.ActOnTask(ctx, heartbeat.ActionRequest{Agent: agent.ID, ID: task.ID, Action: "done"})
	case ctx.Err() != nil:
		finding = grant.NewActionStoppedFinding(finding.Subject, task.command, lang)
	default:
		finding.Urgency, finding.Title = heartbeat.UrgencyHigh, lang.Sprintf("Failed: %s", "运行失败：%s", title)
	}
	return errors.Join(err, s.Scheduler.ReportFindings(agent.ID, heartbeat.Report{Findings: []heartbeat.Finding{finding}}))
}

// findUnhandledReminder returns the ID of the task's latest reminder alert. It returns 0 if that
// alert is older than since, is no longer open, or has already started the command.
func (s *Service) findUnhandledReminder(task commandTask, since instant.Time) (int64, error) {
	reminders, listErr := s.Store.ListUnresolvedAlerts(task.AgentID, heartbeat.SourceReminder, task.ID)
	lastRunID, runErr := commandRunRecords.Get(s.Store, task.AgentID, fmt.Sprint(task.ID))
	if err := errors.Join(listErr, runErr); err != nil {
		return 0, err
	}
	var latest heartbeat.Alert
	for _, reminder := range reminders {
		if reminder.ID > latest.ID {
			latest = reminder
		}
	}
	if latest.ID <= lastRunID || latest.State != heartbeat.AlertOpen || latest.Timestamp < since {
		return 0, nil
	}
	return latest.ID, nil
}
