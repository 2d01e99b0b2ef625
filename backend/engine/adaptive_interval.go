package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/recurrence"
	"systole/backend/engine/interval"
	"systole/backend/engine/timer"
	"systole/backend/evidence"
	"systole/backend/service/checklist"
	"systole/backend/service/checklist/evaluator"
	"systole/backend/service/checklist/schedule"
	"systole/backend/store"
)

// intervalRecords holds the interval state of a running agent whose interval is adaptive.
const intervalRecords store.RecordKind[interval.State] = "pace"

func isAdapting(stored store.Agent) bool { return stored.Running && stored.Config.AdaptiveInterval }

// loadIntervalState falls back to the configured interval if the record is unreadable. The next beat rewrites it.
func loadIntervalState(db *store.Store, stored store.Agent) interval.State {
	if isAdapting(stored) {
		if state, err := intervalRecords.Get(db, stored.ID, ""); err == nil && state.Minutes > 0 {
			return state
		}
	}
	return interval.NewState(stored.Config)
}

// DescribeInterval returns the agent's current interval and, if it is adaptive, the reason for it.
func (e *Engine) DescribeInterval(stored store.Agent) (time.Duration, string) {
	state := loadIntervalState(e.runtime.Store, stored)
	return state.GetInterval(), state.DescribeReason(stored.Config)
}

// ScheduleFirstBeat sets the first beat to one interval after the start, and resets the adaptive state.
func (e *Engine) ScheduleFirstBeat(tx *store.Store, stored *store.Agent) error {
	stored.NextBeat = stored.StartedAt.Add(stored.Config.GetInterval())
	return intervalRecords.Delete(tx, stored.ID, "")
}

// RescheduleNextBeat moves the next beat of a running agent whose settings changed from previous.
func (e *Engine) RescheduleNextBeat(tx *store.Store, stored *store.Agent, previous heartbeat.Config) error {
	before := *stored
	before.Config = previous
	var state interval.State
	state, stored.NextBeat = predictIntervalChange(tx, before, stored.Config, e.runtime.Now())
	if !stored.Config.AdaptiveInterval {
		return nil
	}
	return intervalRecords.Put(tx, stored.ID, "", state)
}

// predictIntervalChange returns the interval state and next beat that a running agent would have under config.
func predictIntervalChange(db *store.Store, stored store.Agent, config heartbeat.Config, now instant.Time) (interval.State, instant.Time) {
	state, previous := loadIntervalState(db, stored), stored.Config
	hasSameInterval := config.GetInterval() == previous.GetInterval() && config.AdaptiveInterval == previous.AdaptiveInterval
	hasSameBounds := config.AdaptiveMinMinutes == previous.AdaptiveMinMinutes && config.AdaptiveMaxMinutes == previous.AdaptiveMaxMinutes
	if hasSameInterval && hasSameBounds {
		return state, stored.NextBeat
	}
	return interval.NewState(config), timer.RescheduleBeat(stored.NextBeat, now, state.GetInterval(), config.GetInterval())
}

// AdvanceNextBeat shortens an adaptive interval because the user has just sent a message.
func (e *Engine) AdvanceNextBeat(agentID string) error {
	if stored, err := e.runtime.Store.GetAgent(agentID); err != nil || !isAdapting(stored) {
		return err
	}
	defer e.runtime.PublishChange(agentID, heartbeat.TopicStatus)
	_, err := e.runtime.Store.UpdateAgent(agentID, func(tx *store.Store, current *store.Agent) error {
		if !isAdapting(*current) {
			return nil
		}
		state := loadIntervalState(tx, *current).ApplyUserActivity(current.Config)
		current.NextBeat = min(current.NextBeat, e.runtime.Now().Add(state.GetInterval()))
		return intervalRecords.Put(tx, agentID, "", state)
	})
	return err
}

// updateInterval returns the time from run to the next beat, and stores the adaptive state.
func (e *Engine) updateInterval(tx *store.Store, run *beatRun, current store.Agent) (time.Duration, error) {
	if !current.Config.AdaptiveInterval {
		return current.Config.GetInterval(), nil
	}
	beatAt := current.NextBeat
	if instant.IsMissed(beatAt, run.StartedAt) {
		beatAt = run.StartedAt
	}
	items, itemsErr := run.snapshot.ReloadProgress(tx, current.ID)
	verdicts, verdictsErr := evaluator.VerdictRecords.GetAll(tx, current.ID)
	lastActivity, activityErr := e.services.Chat.OpenConversations(current).GetLastActivity()

	signals := computeDeadlineSignals(current, items, run.QuietHours, beatAt)
	signals.EvidenceDigest = computeEvidenceDigest(verdicts)
	signals.IsUserActive = lastActivity != 0 && run.StartedAt.Sub(lastActivity).Abs() <= interval.ActivityWindow
	signals.HasUserReturned = lastActivity > max(current.LastBeat, current.StartedAt)
	signals.HasUnevaluatedItems = run.Result.Outcome != heartbeat.OutcomeCompleted || run.HasGate(heartbeat.ReasonBudget)
	state := loadIntervalState(tx, current).ComputeNext(signals, current.Config)
	return state.GetInterval(), errors.Join(itemsErr, verdictsErr, activityErr, intervalRecords.Put(tx, current.ID, "", state))
}

// computeEvidenceDigest covers the verdicts' states and evidence, and nothing that changes with time alone.
func computeEvidenceDigest(verdicts map[string]evaluator.Verdict) string {
	var parts []string
	for _, itemID := range slices.Sorted(maps.Keys(verdicts)) {
		parts = append(parts, itemID, fmt.Sprint(verdicts[itemID].State == heartbeat.CheckProblem))
		for _, dependency := range verdicts[itemID].Evidence {
			parts = append(parts, dependency.Digest)
		}
	}
	return evidence.ComputeDigest(parts...)
}

// computeDeadlineSignals returns the times that a long interval from beatAt must not skip: the end
// of quiet hours, or the next due time of an item that has no timer of its own.
func computeDeadlineSignals(stored store.Agent, items []schedule.Item, quietHours heartbeat.QuietHours, beatAt instant.Time) (signals interval.Signals) {
	if quietEnd := quietHours.FindEnd(beatAt); quietEnd != 0 {
		signals.UntilQuietHoursEnd = quietEnd.Sub(beatAt)
		return signals
	}
	var earliest instant.Time
	for _, item := range items {
		if checklist.HasOwnTimer(item) {
			continue
		}
		dueAt := item.FindNextDueTime(checklist.NewScheduleContext(stored, beatAt))
		if dueAt.IsReached(beatAt) {
			dueAt = beatAt.Add(stored.Config.GetInterval()) // A deferred item is retried at the configured interval.
		} else if item.Schedule.Kind == recurrence.KindInterval && dueAt != 0 {
			// The item ran just after its beat was due. That offset must not round the interval up by a minute.
			dueAt = max(dueAt.Add(-time.Second), beatAt+1)
		}
		earliest = instant.FindEarliest(earliest, dueAt)
	}
	if earliest != 0 {
		signals.UntilItemDue = earliest.Sub(beatAt)
	}
	return signals
}

// NewIdleBeatSequence returns a function from each beat time to the next, assuming no user activity and no change of evidence.
func (e *Engine) NewIdleBeatSequence(stored store.Agent, items []schedule.Item, quietHours heartbeat.QuietHours) func(instant.Time) instant.Time {
	return simulateIdleBeats(stored, loadIntervalState(e.runtime.Store, stored), items, quietHours)
}

// PreviewBeats is NewIdleBeatSequence under unsaved settings and without checklist items.
func (e *Engine) PreviewBeats(stored store.Agent, config heartbeat.Config) (first instant.Time, findNext func(instant.Time) instant.Time) {
	now := e.runtime.Now()
	state, first := interval.NewState(config), now.Add(config.GetInterval())
	if stored.Running {
		state, first = predictIntervalChange(e.runtime.Store, stored, config, now)
	}
	stored.Config = config
	return first, simulateIdleBeats(stored, state, nil, config.GetQuietHours())
}

func simulateIdleBeats(stored store.Agent, state interval.State, items []schedule.Item, quietHours heartbeat.QuietHours) func(instant.Time) instant.Time {
	items = slices.Clone(items)
	return func(beatAt instant.Time) instant.Time {
		if stored.Config.AdaptiveInterval {
			scheduleContext := checklist.NewScheduleContext(stored, beatAt)
			for i, item := range items {
				if !item.Schedule.HasExplicitTime() && !quietHours.Contains(beatAt) && item.FindDueTime(scheduleContext) != 0 {
					items[i].RecordRun(scheduleContext)
				}
			}
			signals := computeDeadlineSignals(stored, items, quietHours, beatAt)
			signals.EvidenceDigest = state.EvidenceDigest
			state = state.ComputeNext(signals, stored.Config)
		}
		return timer.ComputeNextBeat(beatAt, beatAt, state.GetInterval(), quietHours)
	}
}
