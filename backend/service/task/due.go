package task

import (
	"fmt"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/textutil"
	"systole/backend/store"
)

const (
	// maxElapsedOccurrences bounds the work of counting missed occurrences after a long downtime.
	maxElapsedOccurrences = 1000
	// quietHoursBypassWindow is how long after its explicit time a reminder may still bypass quiet hours.
	quietHoursBypassWindow = 2 * time.Hour
)

// FireDueReminders returns a finding for each task of agentID that fires by now, and advances the task.
// tx must be the transaction that stores the alerts, so that a crash cannot lose or repeat a reminder.
func FireDueReminders(tx *store.Store, agentID string, config heartbeat.Config, now, quietUntil instant.Time) (heartbeat.Report, error) {
	var report heartbeat.Report
	dueTasks, err := tx.ListTasksFiringBy(agentID, now)
	if err != nil {
		return report, err
	}
	for _, task := range dueTasks {
		report.Findings = append(report.Findings, FireReminder(&task, config, now, quietUntil))
		if err := tx.SaveTask(&task); err != nil {
			return report, err
		}
	}
	return report, nil
}

// FireReminder returns the finding for task, which must be due, and advances task to its next occurrence.
// Any number of missed occurrences produce one finding. quietUntil is the end of the current quiet hours, or 0.
func FireReminder(task *store.Task, config heartbeat.Config, now, quietUntil instant.Time) heartbeat.Finding {
	fireAt := task.FireAt
	hasExplicitTime := task.Schedule.HasExplicitTime() || task.SnoozedUntil.IsReached(now)
	dueTimes := listElapsedDueTimes(*task, now, config.GetLocation())

	task.FireAt = 0
	task.SnoozedUntil = 0
	if IsRecurring(*task) {
		skipUntil := now
		if !hasExplicitTime {
			// This reminder is held until quiet hours end, and covers all occurrences before then.
			skipUntil = max(now, quietUntil)
		}
		advanceRecurringTask(task, now, skipUntil, config.GetLocation())
	}

	finding := NewReminderFinding(task.Title, dueTimes, hasExplicitTime, config, now)
	finding.Subject = fmt.Sprint(task.ID, "@", fireAt)
	finding.TaskID = task.ID
	finding.Urgency = task.Urgency
	return finding
}

// listElapsedDueTimes returns the occurrences of task from its fire time to now, or only the fire time
// if there are none. Occurrences before the fire time were snoozed and do not count as missed.
func listElapsedDueTimes(task store.Task, now instant.Time, zone *time.Location) []instant.Time {
	var dueTimes []instant.Time
	if IsRecurring(task) {
		for due := task.Due; due.IsReached(now) && len(dueTimes) < maxElapsedOccurrences; due = findOccurrenceAfter(task.Schedule, due, zone) {
			if due >= task.FireAt {
				dueTimes = append(dueTimes, due)
			}
		}
	}
	if len(dueTimes) == 0 {
		return []instant.Time{task.FireAt}
	}
	return dueTimes
}

// advanceRecurringTask moves an elapsed due time to the first occurrence after skipUntil. It completes
// task if no occurrence remains.
func advanceRecurringTask(task *store.Task, now, skipUntil instant.Time, zone *time.Location) {
	if task.Due.IsReached(now) {
		task.Due = findOccurrenceAfter(task.Schedule, skipUntil, zone)
	}
	task.FireAt = task.Due
	if task.Due == 0 {
		task.DoneAt = now
	}
}

// NewReminderFinding builds the finding for a reminder that quotes title verbatim. dueTimes lists its
// elapsed occurrences in ascending order and must not be empty. If hasExplicitTime is set, the finding
// bypasses quiet hours unless it is late by quietHoursBypassWindow or more.
func NewReminderFinding(title string, dueTimes []instant.Time, hasExplicitTime bool, config heartbeat.Config, now instant.Time) heartbeat.Finding {
	lang, zone := config.Language, config.GetLocation()
	formatTime := func(due instant.Time) string { return lang.FormatTime(due.In(zone), now.In(zone)) }
	firstDue, lastDue := dueTimes[0], dueTimes[len(dueTimes)-1]
	finding := heartbeat.Finding{
		Source:             heartbeat.SourceReminder,
		Urgency:            heartbeat.UrgencyMedium,
		IsOneShot:          true,
		BypassesQuietHours: hasExplicitTime && now.Sub(lastDue) < quietHoursBypassWindow,
	}
	if instant.IsMissed(lastDue, now) {
		finding.Title = lang.Sprintf("Missed reminder: %s", "错过的提醒：%s", textutil.ExtractTitle(title))
		finding.Content = lang.Sprintf("It was due at %s: %s", "原定 %s：%s", formatTime(firstDue), title)
		if len(dueTimes) > 1 {
			finding.Content += lang.Sprintf(" (missed %d times, up to %s)", "（共错过 %d 次，直到 %s）", len(dueTimes), formatTime(lastDue))
		}
		return finding
	}
	finding.Title = lang.Sprintf("Reminder: %s", "提醒：%s", textutil.ExtractTitle(title))
	finding.Content = lang.Sprintf("Due at %s: %s", "约定时间 %s：%s", formatTime(lastDue), title)
	if len(dueTimes) > 1 {
		finding.Content += lang.Sprintf(" (missed %d since %s)", "（自 %[2]s 起错过 %[1]d 次）", len(dueTimes)-1, formatTime(firstDue))
	}
	return finding
}

// SummarizeTasks returns the "tasks" check with the pending and overdue counts of agentID. firedCount is
// the number of reminders that fired in this beat.
func SummarizeTasks(tx *store.Store, agentID string, firedCount int, lang locale.Language, now instant.Time) (heartbeat.Check, error) {
	counts, err := tx.CountTasks(agentID, now)
	check := heartbeat.Check{Name: "tasks", State: heartbeat.CheckOK, Detail: lang.Sprintf("%d pending", "%d 项待办", counts.Pending)}
	if firedCount > 0 {
		check.Detail += lang.Sprintf(", %d due now", "，%d 项刚到期", firedCount)
	}
	if counts.Overdue > 0 {
		oldestTitle := textutil.Truncate(textutil.ExtractTitle(counts.Oldest), 40)
		check.State = heartbeat.CheckProblem
		check.Detail += lang.Sprintf(", %d overdue (oldest: %s)", "，%d 项已逾期（最早：%s）", counts.Overdue, oldestTitle)
	}
	return check, err
}
