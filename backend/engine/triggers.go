package engine

import (
	"context"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/store"
)

const (
	// Events within eventMergeWindow share one beat, and event beats are at least minEventBeatGap apart.
	eventMergeWindow = 250 * time.Millisecond
	minEventBeatGap  = 30 * time.Second
	// eventBeatTimeout is how long an event waits for its beat before it is delivered alone.
	eventBeatTimeout = 2 * time.Second
)

// beatRequest says why a beat runs.
type beatRequest struct {
	trigger heartbeat.Trigger
	// advancesSchedule is set for the beat that NextBeat was scheduled for.
	advancesSchedule bool
	ignoreCache      bool
}

// Tick runs one beat, after any that is running.
func (e *Engine) Tick(_ context.Context, request agentapi.TickRequest) (result heartbeat.Result, err error) {
	if _, err := e.runtime.Store.GetAgent(request.Agent); err != nil {
		return result, err
	}
	done, err := e.runtime.TrackWork()
	if err != nil {
		return result, err
	}
	defer done()
	trigger := heartbeat.TriggerManual
	if request.Scheduled {
		trigger = heartbeat.TriggerTimer
	}
	err = e.runInQueue(timerKey{request.Agent, beatQueue}, func() (err error) {
		result, err = e.runBeat(request.Agent, beatRequest{trigger: trigger, ignoreCache: request.BypassesCache})
		return err
	})
	return result.WithGateResults(), err
}

// runBeatIfDue checks the due times again, because they may have changed since the timer was set.
func (e *Engine) runBeatIfDue(agentID string) error {
	stored, err := e.runtime.Store.GetAgent(agentID)
	if err != nil || !stored.Running {
		return err
	}
	if stored, err = e.resumeDeferredBeat(stored); err != nil {
		return err
	}
	request, err := e.selectDueBeat(stored)
	if err != nil || request.trigger == "" {
		return err
	}
	_, err = e.runBeat(agentID, request)
	return err
}

// selectDueBeat returns a request without a trigger if no beat is due.
func (e *Engine) selectDueBeat(stored store.Agent) (beatRequest, error) {
	now := e.runtime.Now()
	if e.runtime.IsDaemon && stored.NextBeat.IsReached(now) {
		if instant.IsMissed(stored.NextBeat, now) {
			return beatRequest{trigger: heartbeat.TriggerCatchUp, advancesSchedule: true}, nil
		}
		return beatRequest{trigger: heartbeat.TriggerTimer, advancesSchedule: true}, nil
	}
	if !stored.Config.Enabled {
		return beatRequest{}, nil
	}
	if stored.IsEventPending && stored.EventAt.IsReached(now) {
		return beatRequest{trigger: heartbeat.TriggerEvent}, nil
	}
	snapshot, err := e.services.Checklists.LoadSnapshot(stored)
	if err != nil || !snapshot.FindNextTimedRun(stored, now).IsReached(now) {
		return beatRequest{}, err
	}
	return beatRequest{trigger: heartbeat.TriggerTimed}, nil
}

// ReportFindings commits findings from outside a beat through the same alert policy, together with
// any reminders and held alerts that are due. It never waits for a model.
func (e *Engine) ReportFindings(agentID string, report heartbeat.Report) error {
	run, err := e.newBeatRun(agentID, beatRequest{trigger: heartbeat.TriggerDue})
	isEmpty := len(report.Findings)+len(report.Cleared) == 0
	if err != nil || isEmpty && !run.Agent.Config.Enabled {
		return err
	}
	run.Report = report
	run.BusyUntil = e.checkBusyBetweenBeats(run.Agent, run.StartedAt)
	return e.commitBeat(run)
}

// ReportFindingsInQueue is ReportFindings after any running pass of the reminder queue.
func (e *Engine) ReportFindingsInQueue(agentID string, report heartbeat.Report) error {
	return e.runInQueue(timerKey{agentID, reminderQueue}, func() error { return e.ReportFindings(agentID, report) })
}

// ScheduleEventBeat schedules an event beat for stored, or joins the pending one. It returns the
// time at which the event is released even if that beat has not finished.
func (e *Engine) ScheduleEventBeat(stored *store.Agent) instant.Time {
	now := e.runtime.Now()
	if stored.EventAt > now.Add(minEventBeatGap) {
		stored.EventAt = 0 // The clock was set back.
	}
	if !e.runtime.IsDaemon { // Without timers, nothing can be scheduled for later.
		if stored.Running && now.Sub(stored.EventAt) >= minEventBeatGap {
			stored.EventAt, stored.IsEventPending = now, true
		}
		return now
	}
	if stored.EventAt <= now {
		stored.EventAt = max(now.Add(eventMergeWindow), stored.EventAt.Add(minEventBeatGap))
	}
	stored.IsEventPending = stored.Running
	if stored.Running {
		return stored.EventAt.Add(eventBeatTimeout)
	}
	return stored.EventAt
}

// DispatchEvent releases a new event and runs its beat if there are no timers to do so.
func (e *Engine) DispatchEvent(agentID string) {
	if !e.runtime.IsDaemon {
		e.dispatchDueWork(timerKey{agentID, reminderQueue})
		e.dispatchDueWork(timerKey{agentID, beatQueue})
	}
}
