package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/instant"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
)

const (
	// maxDisplayedTitleLength limits a task title in a reply, in characters.
	maxDisplayedTitleLength = 200
	maxListedTasks          = 200
	// maxPronounBytes is the length from which a reminder title is never treated as a pronoun.
	maxPronounBytes = 40
)

// errUnknownTask is a tool result for the model.
var errUnknownTask = errors.New("there is no such open task")

// handleAddReminder implements the add_reminder tool.
func (t *Turn) handleAddReminder(ctx context.Context, text string) (string, error) {
	preview, err := t.previewReminder(ctx, text)
	if err != nil {
		return "", err
	}
	requestsSnooze := t.refersToAlert(preview.Title) && t.intent.requestsAlertAction(alertActionSnooze)
	isRequested := requestsSnooze || t.intent.requestsReminder(preview.Title, t.previousUserText)
	description := t.Config.Language.Sprintf("set a reminder: %s", "设置提醒：%s", text)
	return t.executeIfRequested(ctx, isRequested, toolAction{Tool: toolAddReminder, Text: text, ID: t.Alert.ID}, description)
}

// previewReminder parses text as a reminder without storing it.
func (t *Turn) previewReminder(ctx context.Context, text string) (taskapi.Reminder, error) {
	return t.Commands.Remind(ctx, taskapi.RemindRequest{Agent: t.AgentID, Text: text, DryRun: true})
}

// createReminder stores the reminder in text. In reply to an alert, a single time without a title
// of its own snoozes the alert instead.
func (t *Turn) createReminder(ctx context.Context, text string) (string, error) {
	preview, err := t.previewReminder(ctx, text)
	if err == nil && t.refersToAlert(preview.Title) && len(preview.Next) == 1 {
		delay := instant.FromTime(preview.Next[0]).Sub(t.Now())
		roundedUpMinutes := int((delay + 59*time.Second) / time.Minute)
		return t.applyAlertAction(ctx, alertActionSnooze, max(roundedUpMinutes, 1))
	}
	reminder, err := t.Commands.Remind(ctx, taskapi.RemindRequest{Agent: t.AgentID, Text: text})
	if err != nil {
		return "", err
	}
	scheduleText := t.formatTime(instant.FromTime(reminder.Next[0]))
	if len(reminder.Next) > 1 {
		scheduleText = t.Config.Language.Sprintf("%s, first at %s", "%s，首次 %s", reminder.ScheduleDescription, scheduleText)
	}
	return t.recordAction(chatapi.ActionReminder, reminder.ID,
		"Reminder %d is set (%s): %s", "已设置提醒 %d（%s）：%s", reminder.ID, scheduleText, truncateTitle(reminder.Title)), nil
}

var pronounPattern = textmatch.CompileLazily(`^(?:again|about|of|this|that|it|再|一次|这个|这件事|此事| )*$`)

// refersToAlert reports whether the message answers an alert and title is empty or only a pronoun.
func (t *Turn) refersToAlert(title string) bool {
	return t.Alert.ID != 0 && len(title) < maxPronounBytes && pronounPattern().MatchString(normalizeShortCommand(title))
}

func truncateTitle(title string) string { return textutil.Truncate(title, maxDisplayedTitleLength) }

func (t *Turn) formatTime(timestamp instant.Time) string {
	zone := t.Config.GetLocation()
	return t.Config.Language.FormatTime(timestamp.In(zone), t.Now().In(zone))
}

// handleListTasks implements the list_tasks tool.
func (t *Turn) handleListTasks(ctx context.Context) (string, error) {
	tasks, err := t.Commands.ListTasks(ctx, heartbeat.ListRequest{Agent: t.AgentID, Limit: maxListedTasks})
	if err != nil {
		return "", err
	}
	lines := []string{fmt.Sprintf("%d open:", len(tasks))}
	for _, task := range tasks {
		line := fmt.Sprintf("id %d: %s (%s)", task.ID, truncateTitle(task.Title), strings.TrimSpace(task.State+" "+task.ScheduleDescription))
		if task.Due != 0 {
			line += ", due " + task.Due.In(t.Config.GetLocation()).Format("Mon 2006-01-02 15:04")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), nil
}

// handleCompleteTask implements the complete_task tool.
func (t *Turn) handleCompleteTask(ctx context.Context, taskID int64) (string, error) {
	openTasks, err := t.Commands.ListTasks(ctx, heartbeat.ListRequest{Agent: t.AgentID})
	if err != nil {
		return "", err
	}
	index := slices.IndexFunc(openTasks, func(task taskapi.Task) bool { return task.ID == taskID })
	if index < 0 {
		return "", errUnknownTask
	}
	task := openTasks[index]
	resolvesTaskAlert := t.Alert.TaskID == taskID && t.intent.requestsAlertAction(alertActionResolve)
	isRequested := resolvesTaskAlert || t.intent.requestsCompletion(task, len(openTasks) == 1)
	description := t.Config.Language.Sprintf("complete task %d: %s", "完成任务 %d：%s", taskID, truncateTitle(task.Title))
	return t.executeIfRequested(ctx, isRequested, toolAction{Tool: toolCompleteTask, ID: taskID}, description)
}

func (t *Turn) completeTask(ctx context.Context, taskID int64) (string, error) {
	task, err := t.Commands.ActOnTask(ctx, heartbeat.ActionRequest{Agent: t.AgentID, ID: taskID, Action: "done"})
	if err != nil {
		return "", err
	}
	title := truncateTitle(task.Title)
	if isRecurring := task.DoneAt == 0; isRecurring {
		return t.recordAction(chatapi.ActionDone, taskID, "Done for now; it recurs, next at %s: %s", "本次已完成；这是重复任务，下次 %s：%s", t.formatTime(task.Due), title), nil
	}
	return t.recordAction(chatapi.ActionDone, taskID, "Task %d is done: %s", "任务 %d 已完成：%s", taskID, title), nil
}
