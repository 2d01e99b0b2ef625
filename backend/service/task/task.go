// Package task manages tasks, reminders and check-ins.
package task

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/recurrence"
	"systole/backend/base/textutil"
	"systole/backend/parser/timeexpr"
	"systole/backend/service/alert/policy"
	"systole/backend/store"
)

const defaultTaskSnoozeMinutes = 10

// Parse splits text into a title and a schedule. If undated is set, all of text is the title.
func Parse(text string, undated bool, now time.Time) (store.Task, error) {
	task := store.Task{Title: strings.TrimSpace(text), CreatedAt: instant.FromTime(now)}
	if err := heartbeat.ValidateText(text); err != nil {
		return task, err
	}
	if undated {
		return task, nil
	}
	reminder, err := timeexpr.ParseReminder(text, now)
	if err != nil {
		return task, WrapParseError(err)
	}
	task.Title = reminder.Title
	err = SetSchedule(&task, reminder.Schedule, now)
	return task, err
}

// ParseTime parses text that contains only a time expression. If undated is set, it returns the zero schedule.
func ParseTime(text string, undated bool, now time.Time) (recurrence.Schedule, error) {
	// Parse rejects empty text, which is valid here when undated is set.
	task, err := Parse(cmp.Or(text, "-"), undated, now)
	if err != nil || undated {
		return task.Schedule, err
	}
	if task.Title != "" {
		return task.Schedule, apperror.CodeInvalid.Errorf("%q is not part of a time", "“%s”不是时间的一部分", textutil.Truncate(task.Title, 40))
	}
	return task.Schedule, nil
}

// WrapParseError converts a *timeexpr.Error to an error with CodeInvalid. Other errors are returned unchanged.
func WrapParseError(err error) error {
	if parseErr, ok := errors.AsType[*timeexpr.Error](err); ok {
		return &apperror.Error{Code: apperror.CodeInvalid, Message: parseErr.Error(), MessageZh: parseErr.GetChineseMessage()}
	}
	return err
}

// SetSchedule replaces the schedule of task, cancels any snooze and computes the next due time.
// The zero schedule makes task undated.
func SetSchedule(task *store.Task, schedule recurrence.Schedule, now time.Time) error {
	task.Schedule = schedule
	task.SnoozedUntil = 0
	task.Due = findOccurrenceAfter(schedule, instant.FromTime(now), now.Location())
	task.FireAt = task.Due
	if task.Due == 0 && schedule.Kind != recurrence.KindEachBeat {
		return apperror.CodeInvalid.Errorf("%q has no future occurrence", "“%s”不会再到来", schedule.String())
	}
	if task.DoneAt != 0 {
		task.FireAt = 0
	}
	return nil
}

// findOccurrenceAfter returns the first occurrence of schedule strictly after the given time, or 0.
func findOccurrenceAfter(schedule recurrence.Schedule, after instant.Time, zone *time.Location) instant.Time {
	occurrence, _ := schedule.FindNextOccurrence(after.In(zone), zone)
	return instant.FromTime(occurrence)
}

// IsRecurring reports whether task has an interval or calendar schedule.
func IsRecurring(task store.Task) bool {
	return task.Schedule.Kind == recurrence.KindInterval || task.Schedule.Kind == recurrence.KindCalendar
}

// ListOccurrences returns the occurrences of task, starting at its due time, for as long as shouldInclude
// returns true. count is the number of occurrences collected so far.
func ListOccurrences(task store.Task, zone *time.Location, shouldInclude func(count int, occurrence instant.Time) bool) []time.Time {
	var occurrences []time.Time
	occurrence := task.Due
	for occurrence != 0 && shouldInclude(len(occurrences), occurrence) {
		occurrences = append(occurrences, occurrence.In(zone))
		occurrence = findOccurrenceAfter(task.Schedule, occurrence, zone)
	}
	return occurrences
}

// ApplyAction applies the user's action to task: "done", "reopen" or "snooze". snoozeMinutes applies only
// to "snooze"; 0 selects the default.
func ApplyAction(task *store.Task, action string, snoozeMinutes int, now time.Time) error {
	currentTime := instant.FromTime(now)
	switch action {
	case "done":
		markTaskDone(task, currentTime)
	case "reopen":
		markTaskPending(task, currentTime)
	case "snooze":
		return applyTaskSnooze(task, cmp.Or(snoozeMinutes, defaultTaskSnoozeMinutes), currentTime)
	default:
		return apperror.CodeInvalid.Errorf("the action must be done, reopen, snooze or rm, not %q", "操作必须是 done、reopen、snooze 或 rm，而不是 %q", textutil.Truncate(action, 40))
	}
	return nil
}

// markTaskDone completes task. For a recurring task it completes only the occurrence that has already
// fired, so that repeating the action cannot skip the next occurrence.
func markTaskDone(task *store.Task, now instant.Time) {
	task.SnoozedUntil = 0
	if IsRecurring(*task) && task.Due != 0 {
		task.FireAt = task.Due
		return
	}
	task.DoneAt = cmp.Or(task.DoneAt, now)
	task.FireAt = 0
}

// markTaskPending reopens task. It fires again only if its due time is in the future.
func markTaskPending(task *store.Task, now instant.Time) {
	task.DoneAt = 0
	if task.Due > now {
		task.FireAt = cmp.Or(task.SnoozedUntil, task.Due)
	}
}

// applyTaskSnooze delays the next reminder by minutes. The delay starts at now, or at the due time of a
// one-time task that is not due yet.
func applyTaskSnooze(task *store.Task, minutes int, now instant.Time) error {
	if task.DoneAt != 0 && !IsRecurring(*task) {
		return apperror.CodeInvalid.Errorf("task %d is already done", "任务 %d 已完成", task.ID)
	}
	duration, err := policy.ParseSnoozeDuration(minutes)
	if err != nil {
		return err
	}
	start := now
	if !IsRecurring(*task) {
		start = max(now, task.Due)
	}
	task.DoneAt = 0
	task.SnoozedUntil = start.Add(duration)
	task.FireAt = task.SnoozedUntil
	return nil
}

// ToAPITask converts task to its API representation, with the state that it has at now.
func ToAPITask(task store.Task, lang locale.Language, now instant.Time) taskapi.Task {
	apiTask := taskapi.Task{
		ID:           task.ID,
		AgentID:      task.AgentID,
		Title:        task.Title,
		Urgency:      task.Urgency,
		Due:          task.Due,
		Recurring:    IsRecurring(task),
		State:        "pending",
		SnoozedUntil: task.SnoozedUntil,
		CreatedAt:    task.CreatedAt,
		DoneAt:       task.DoneAt,
	}
	if task.Schedule.Kind != recurrence.KindEachBeat {
		apiTask.Schedule = task.Schedule.String()
		apiTask.ScheduleDescription = task.Schedule.Describe(lang == locale.Chinese)
	}
	if task.DoneAt != 0 {
		apiTask.State = "done"
	} else if max(task.Due, task.SnoozedUntil).IsReached(now) {
		apiTask.State = "overdue"
	}
	return apiTask
}
