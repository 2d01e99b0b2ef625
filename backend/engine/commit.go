package engine

import (
	"errors"
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/engine/timer"
	"systole/backend/service/grant"
	"systole/backend/service/systemcheck"
	"systole/backend/service/task"
	"systole/backend/store"
)

// commitBeat stores everything that the beat did in one transaction, then starts the deliveries and notifies clients.
func (e *Engine) commitBeat(run *beatRun) error {
	agentID, isRecorded := run.Agent.ID, false
	_, err := e.runtime.Store.UpdateAgent(agentID, func(tx *store.Store, current *store.Agent) (err error) {
		now, hasAlertChanges := e.runtime.Now(), false
		if !run.isSkipped() {
			if err := errors.Join(run.checklistRun.SaveResults(tx), run.collectDueWork(tx, now)); err != nil {
				return err
			}
			if hasAlertChanges, err = e.services.Alerts.ApplyFindings(tx, run.Beat, current.Config, now); err != nil {
				return err
			}
		}
		// A pass of the reminder queue that changed no alert leaves no history record.
		isRecorded = hasAlertChanges || run.Trigger != heartbeat.TriggerDue
		if !isRecorded {
			return nil
		}
		if err := e.resolveObsoleteAlerts(tx, run.Agent); err != nil {
			return err
		}
		run.finishResult(now)
		if err := e.advanceSchedule(tx, run, current, now); err != nil {
			return err
		}
		return run.saveResult(tx, current, now)
	})
	if err != nil || !isRecorded {
		return err
	}
	e.DispatchDeliveries(agentID)
	e.runtime.Publish(heartbeat.Event{Agent: agentID, Topic: heartbeat.TopicBeat, Result: new(run.Result.WithGateResults())})
	e.services.Tasks.StartDueCommands(run.Beat)
	return nil
}

// collectDueWork adds the findings that depend only on the clock. It runs in the transaction, so
// that two queues cannot fire the same reminder.
func (r *beatRun) collectDueWork(tx *store.Store, now instant.Time) error {
	agentID, config := r.Agent.ID, r.Agent.Config
	if !config.Enabled && !r.IsManual() {
		return nil
	}
	taskReport, tasksErr := task.FireDueReminders(tx, agentID, config, now, r.FindQuietEnd(now))
	checkInReport, checkInsErr := task.ReportLateCheckIns(tx, agentID, config, now)
	if err := errors.Join(tasksErr, checkInsErr, r.checklistRun.FireReminders(tx, now)); err != nil {
		return err
	}
	if r.Trigger == heartbeat.TriggerDue {
		r.Report.Merge(taskReport)
		r.Report.Merge(checkInReport)
		return nil
	}
	grants, err := tx.ListGrants(agentID, true)
	if err != nil {
		return err
	}
	r.Report.Findings = append(r.Report.Findings, grant.BuildRequestFindings(grants, config.Language)...)
	if taskReport.Check, err = task.SummarizeTasks(tx, agentID, len(taskReport.Findings), config.Language, now); err != nil {
		return err
	}
	r.AddCheckReports(taskReport, checkInReport)
	if r.IsFull() && !r.HasGate(heartbeat.ReasonInterrupted) {
		r.Report = systemcheck.CollapseNetworkFailures(r.Report, config.Language)
	}
	return nil
}

// resolveObsoleteAlerts resolves the alerts that ask the user for something that is no longer needed.
func (e *Engine) resolveObsoleteAlerts(tx *store.Store, stored store.Agent) error {
	requests, err := tx.ListRequestAlerts(stored.ID)
	if err != nil {
		return err
	}
	return errors.Join(
		e.services.Grants.ResolveSupersededAlerts(tx, requests),
		e.services.Reflections.ResolveObsoleteAlerts(tx, stored, requests),
		e.services.Chat.ResolveObsoleteAdvice(tx, stored, requests),
	)
}

func (r *beatRun) finishResult(now instant.Time) {
	result := &r.Result
	result.Status, result.Reason, result.DurationMS = "ok", r.selectReason(), now.Sub(r.StartedAt).Milliseconds()
	if len(result.Alerts) > 0 {
		result.Status = "alert"
	}
	hasEvent := slices.ContainsFunc(result.Alerts, func(released heartbeat.Alert) bool { return released.Source == heartbeat.SourceEvent }) ||
		slices.ContainsFunc(result.Suppressed, func(held heartbeat.Suppressed) bool { return held.Source == heartbeat.SourceEvent })
	if r.Trigger == heartbeat.TriggerDue && hasEvent {
		result.Trigger = heartbeat.TriggerEvent
	}
}

// advanceSchedule sets the next beat, if run is the scheduled one. A beat that shutdown cut short
// leaves it due, so that it runs again after the restart.
func (e *Engine) advanceSchedule(tx *store.Store, run *beatRun, current *store.Agent, now instant.Time) error {
	isScheduledBeat := run.advancesSchedule && current.NextBeat.IsReached(run.StartedAt)
	if !isScheduledBeat || e.runtime.Context.Err() != nil {
		return nil
	}
	nextInterval, err := e.updateInterval(tx, run, *current)
	if err != nil {
		return err
	}
	current.NextBeat = timer.ComputeNextBeat(current.NextBeat, run.StartedAt, nextInterval, run.QuietHours)
	if current.NextBeat <= now {
		current.NextBeat = now.Add(nextInterval) // A beat that took longer than the interval is not followed at once by another.
	}
	return nil
}

// saveResult stores the history record, and for a full beat updates current and the day's counts.
func (r *beatRun) saveResult(tx *store.Store, current *store.Agent, now instant.Time) error {
	if r.Trigger != heartbeat.TriggerDue {
		current.TimedItemsCheckedAt = r.StartedAt
	}
	if !r.IsFull() {
		return tx.AddResults(&r.Result)
	}
	current.LastBeat = r.StartedAt
	current.BeatCount++
	current.IsEventPending = current.IsEventPending && current.EventAt > now
	if r.Result.Checks != nil {
		current.Checks = r.Result.Checks
	}
	if r.FindQuietEnd(r.StartedAt) == 0 {
		current.DeferredAt = 0
	} else if current.DeferredAt == 0 || !r.IsBlocked() {
		current.DeferredAt = r.StartedAt
	}
	usage := heartbeat.DayUsage{Day: r.StartedAt.In(current.Config.GetLocation()).Format(time.DateOnly), Beats: 1}
	if r.Result.Usage.Requests == 0 {
		usage.ZeroTokenBeats = 1
	}
	return errors.Join(tx.AddUsage(current.ID, usage), tx.AddResults(&r.Result))
}
