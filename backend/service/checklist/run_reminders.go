package checklist

import (
	"cmp"
	"fmt"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/parser/checklistfile"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/task"
	"systole/backend/store"
)

// maxReminderDeferral limits how far one reminder can skip occurrences that fall in quiet hours.
const maxReminderDeferral = 24 * time.Hour

// FireReminders adds a finding, in the user's own words, for each reminder item that is due.
func (r *Run) FireReminders(tx *store.Store, now instant.Time) error {
	if r.beat.IsStoppedAgentRelease() {
		return nil
	}
	scheduleContext := NewScheduleContext(r.beat.Agent, now)
	countsAsBeat := r.beat.IsFull() && !r.beat.IsBlocked()
	for _, item := range r.snapshot.Items {
		if !item.IsReminder() || item.FindDueTime(scheduleContext) == 0 {
			continue
		}
		if item.Schedule.BeatCount > 0 && !countsAsBeat {
			continue
		}
		err := progressRecords.Update(tx, r.beat.Agent.ID, item.ID, func(progress *schedule.Progress) {
			r.fireReminder(item.Item, progress, scheduleContext)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fireReminder checks the due time again with progress from the transaction, because another queue may have fired it.
func (r *Run) fireReminder(parsed checklistfile.Item, progress *schedule.Progress, scheduleContext schedule.Context) {
	item, now := schedule.NewItem(parsed, *progress), scheduleContext.Now
	dueAt := item.FindDueTime(scheduleContext)
	if dueAt == 0 {
		return
	}
	occurrences := item.ListElapsedOccurrences(scheduleContext)
	if occurrences == nil {
		occurrences = []instant.Time{dueAt}
	}
	finding := task.NewReminderFinding(item.Title, occurrences, item.Schedule.HasExplicitTime(), r.beat.Agent.Config, now)
	finding.Subject = fmt.Sprint(item.ID, "@", dueAt)
	finding.Urgency = cmp.Or(heartbeat.Urgency(item.Urgency), finding.Urgency)
	r.beat.Report.Findings = append(r.beat.Report.Findings, finding)
	r.beat.Result.CheckedItems++

	progress.RecordRun(scheduleContext)
	if !item.Schedule.HasExplicitTime() {
		// One held reminder stands for every occurrence until the quiet hours end.
		progress.LastRunAt = max(dueAt, min(r.beat.FindQuietEnd(now), now.Add(maxReminderDeferral)))
	}
}
