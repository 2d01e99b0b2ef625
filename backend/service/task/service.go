package task

import (
	"context"
	"errors"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/recurrence"
	"systole/backend/service"
	"systole/backend/service/alert"
	"systole/backend/service/grant"
	"systole/backend/store"
)

// previewOccurrenceCount is the number of occurrences in the reply of Remind.
const previewOccurrenceCount = 3

// Scheduler is the part of the engine that tasks call.
type Scheduler interface {
	service.FindingReporter
	// ReportFindingsInQueue is ReportFindings after any running pass of the reminder queue.
	ReportFindingsInQueue(agentID string, report heartbeat.Report) error
}

// Service is the task service: reminders, their commands, and check-ins.
type Service struct {
	*service.Runtime
	Alerts    *alert.Service
	Grants    *grant.Service
	Scheduler Scheduler
}

// RegisterCommands registers the handlers of taskapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	taskapi.Remind.Handle(server, s.Remind)
	taskapi.ListTasks.Handle(server, s.ListTasks)
	taskapi.ActOnTask.Handle(server, s.ActOnTask)
	taskapi.EditTask.Handle(server, s.EditTask)
	taskapi.RecordCheckIn.Handle(server, s.RecordCheckIn)
	taskapi.ListCheckIns.Handle(server, s.ListCheckIns)
}

// Remind adds a task from a sentence. A dry run only returns how the sentence was parsed.
func (s *Service) Remind(_ context.Context, request taskapi.RemindRequest) (taskapi.Reminder, error) {
	agent, _, err := s.GetAgentOrDefault(s.Store, request.Agent, request.Locale)
	if err != nil {
		return taskapi.Reminder{}, err
	}
	zone := agent.Config.GetLocation()
	task, err := Parse(request.Text, request.Undated, s.Now().In(zone))
	if err != nil {
		return taskapi.Reminder{}, err
	}
	if task.Urgency, err = request.Urgency.ValidateOrDefault(); err != nil {
		return taskapi.Reminder{}, err
	}
	if !request.DryRun {
		err = s.RunAgentTransaction(request.Agent, func(tx *store.Store, agent store.Agent) error { return insertTask(tx, agent, &task) }, heartbeat.TopicTasks)
	}
	view := ToAPITask(task, agent.Config.Language, s.Now())
	return taskapi.Reminder{
		ID: task.ID, Title: task.Title, Schedule: view.Schedule, ScheduleDescription: view.ScheduleDescription,
		Next: ListOccurrences(task, zone, func(count int, _ instant.Time) bool { return count < previewOccurrenceCount }),
	}, err
}

func insertTask(tx *store.Store, agent store.Agent, task *store.Task) error {
	if err := service.RequireEnabled(agent); err != nil {
		return err
	}
	if task.Title == "" {
		return apperror.CodeInvalid.Errorf("that is only a time: say what to remind you of", "只有时间：请写明要提醒的事")
	}
	task.AgentID = agent.ID
	return tx.SaveTask(task)
}

// ListTasks returns the pending tasks, soonest first, unless request selects all or finished ones.
func (s *Service) ListTasks(_ context.Context, request heartbeat.ListRequest) ([]taskapi.Task, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return nil, err
	}
	var tasks []store.Task
	if request.Done {
		tasks, err = s.Store.ListDoneTasks(agent.ID, request.Limit)
	} else {
		tasks, err = s.Store.ListTasks(agent.ID, request.All, request.Limit)
	}
	views, now := make([]taskapi.Task, len(tasks)), s.Now()
	for i, task := range tasks {
		views[i] = ToAPITask(task, agent.Config.Language, now)
	}
	return views, err
}

// ActOnTask completes, reopens, snoozes or deletes a task, and resolves its reminders.
func (s *Service) ActOnTask(_ context.Context, request heartbeat.ActionRequest) (taskapi.Task, error) {
	return s.updateTask(request.Agent, request.ID, func(tx *store.Store, task *store.Task, now time.Time) error {
		if err := s.Alerts.ResolveTaskReminders(tx, task.AgentID, task.ID); err != nil {
			return err
		}
		if request.Action == "rm" {
			return tx.DeleteTask(task.ID)
		}
		if err := ApplyAction(task, request.Action, request.Minutes, now); err != nil {
			return err
		}
		return tx.SaveTask(task)
	})
}

// EditTask changes the title, time or urgency of a task. A new time resolves its reminders.
func (s *Service) EditTask(_ context.Context, request taskapi.EditTaskRequest) (taskapi.Task, error) {
	return s.updateTask(request.Agent, request.ID, func(tx *store.Store, task *store.Task, now time.Time) (err error) {
		if request.Title != "" {
			if err := heartbeat.ValidateText(request.Title); err != nil {
				return err
			}
			task.Title = strings.TrimSpace(request.Title)
		}
		if request.Urgency != "" {
			if task.Urgency, err = request.Urgency.ValidateOrDefault(); err != nil {
				return err
			}
		}
		if request.When != "" || request.Undated {
			schedule, err := ParseTime(request.When, request.Undated, now)
			if err != nil {
				return err
			}
			if err := errors.Join(SetSchedule(task, schedule, now), s.Alerts.ResolveTaskReminders(tx, task.AgentID, task.ID)); err != nil {
				return err
			}
		}
		return tx.SaveTask(task)
	})
}

// updateTask runs update on one task in a transaction. now is in the agent's zone.
func (s *Service) updateTask(agentID string, taskID int64, update func(tx *store.Store, task *store.Task, now time.Time) error) (view taskapi.Task, err error) {
	err = s.RunAgentTransaction(agentID, func(tx *store.Store, agent store.Agent) error {
		task, err := tx.GetTask(agentID, taskID)
		if err != nil {
			return err
		}
		err = update(tx, &task, s.Now().In(agent.Config.GetLocation()))
		view = ToAPITask(task, agent.Config.Language, s.Now())
		return err
	}, heartbeat.TopicTasks, heartbeat.TopicAlerts, heartbeat.TopicStatus)
	return view, err
}

// HandleNotificationAction applies a notification's button to its task, or to its alert if it has no task.
func (s *Service) HandleNotificationAction(notification heartbeat.Notification, action string) {
	s.RunInBackground(notification.Agent, func() (err error) {
		if notification.TaskID != 0 {
			_, err = s.ActOnTask(s.Context, heartbeat.ActionRequest{Agent: notification.Agent, ID: notification.TaskID, Action: action})
		} else {
			_, err = s.Alerts.ActOnAlert(s.Context, heartbeat.ActionRequest{Agent: notification.Agent, ID: notification.AlertID, Action: action})
		}
		return err
	})
}

// RescheduleForZone recomputes calendar tasks after agent's zone has changed, so that "daily at
// 09:00" stays at 09:00 local time.
func RescheduleForZone(tx *store.Store, agent store.Agent, now instant.Time) error {
	tasks, err := tx.ListTasks(agent.ID, false, 0)
	for _, task := range tasks {
		isUpcoming := task.Schedule.Kind == recurrence.KindCalendar && task.Due > now && task.SnoozedUntil == 0
		if isUpcoming && SetSchedule(&task, task.Schedule, now.In(agent.Config.GetLocation())) == nil {
			err = errors.Join(err, tx.SaveTask(&task))
		}
	}
	return err
}

// RescheduleAfterPause restores the interval occurrences that were skipped until previousEnd, for
// a pause that now ends at the earlier newEnd.
func RescheduleAfterPause(tx *store.Store, agent store.Agent, previousEnd, newEnd instant.Time) error {
	tasks, err := tx.ListTasks(agent.ID, false, 0)
	for _, task := range tasks {
		previousDue := task.Due
		isInterval := IsRecurring(task) && !task.Schedule.HasExplicitTime()
		wasSkipped := isInterval && previousDue > previousEnd && task.SnoozedUntil == 0
		if !wasSkipped {
			continue
		}
		if SetSchedule(&task, task.Schedule, newEnd.In(agent.Config.GetLocation())) == nil && task.Due < previousDue {
			err = errors.Join(err, tx.SaveTask(&task))
		}
	}
	return err
}
