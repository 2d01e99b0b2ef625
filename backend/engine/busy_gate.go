package engine

import (
	"context"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/service/chat"
	"systole/backend/store"
)

// These limit the time spent reading conversation sources. The second applies where a reminder may be waiting.
const (
	beatScanTimeout     = 2 * time.Second
	reminderScanTimeout = 250 * time.Millisecond
)

// evaluateBusyGate blocks model calls, and holds alerts that can wait, while the user is in a conversation.
func (e *Engine) evaluateBusyGate(run *beatRun) {
	e.scanConversations(run.Agent, beatScanTimeout)
	if !run.IsBlocked() && !run.IsManual() {
		run.BusyUntil = e.extendDeferral(run.Agent, run.IsFull())
	}
	if !run.IsFull() {
		return
	}
	if run.BusyUntil != 0 {
		run.BlockingGate = heartbeat.ReasonBusy
	} else if e.getActiveDeferral(run.Agent).Since != 0 {
		e.runtime.LogError(run.Agent.ID, chat.DeferralRecords.Delete(e.runtime.Store, run.Agent.ID, ""))
	}
}

// checkBusyBetweenBeats is the busy gate for the reminder queue. It reads the sources only when a deferral expires.
func (e *Engine) checkBusyBetweenBeats(stored store.Agent, now instant.Time) (busyUntil instant.Time) {
	if e.getActiveDeferral(stored).Until.IsReached(now) {
		e.scanConversations(stored, reminderScanTimeout)
	}
	return e.extendDeferral(stored, false)
}

func (e *Engine) scanConversations(stored store.Agent, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(e.runtime.Context, timeout)
	defer cancel()
	e.runtime.LogError(stored.ID, e.services.Chat.OpenConversations(stored).ScanExternalConversations(ctx))
}

// extendDeferral starts or extends the deferral, and returns when to check again. It returns zero
// if the user is not busy, and also on an error, because a missed alert is worse than an interruption.
func (e *Engine) extendDeferral(stored store.Agent, defersBeat bool) (until instant.Time) {
	lastActivity, err := e.services.Chat.OpenConversations(stored).GetLastActivity()
	now := e.runtime.Now()
	lastActivity = max(lastActivity, e.services.Chat.GetReplyActivity(stored.ID, now))
	if _, isRecentlyActive := (chat.Deferral{}).Extend(now, lastActivity, 0); isRecentlyActive && err == nil {
		err = chat.DeferralRecords.Update(e.runtime.Store, stored.ID, "", func(deferral *chat.Deferral) {
			var isBusy bool
			if *deferral, isBusy = deferral.Extend(now, lastActivity, stored.Config.GetInterval()); isBusy {
				until, deferral.BeatPending = deferral.Until, deferral.BeatPending || defersBeat
			}
		})
	}
	if err != nil {
		e.runtime.LogError(stored.ID, err)
		return 0
	}
	return until
}

// getActiveDeferral returns the zero value if there is no deferral or it has lapsed.
func (e *Engine) getActiveDeferral(stored store.Agent) chat.Deferral {
	deferral, err := chat.DeferralRecords.Get(e.runtime.Store, stored.ID, "")
	e.runtime.LogError(stored.ID, err)
	if !deferral.IsActive(e.runtime.Now(), stored.Config.GetInterval()) {
		return chat.Deferral{}
	}
	return deferral
}

// findDeferredBeatTime returns when to check whether a deferred beat can run, or zero if none was deferred.
func (e *Engine) findDeferredBeatTime(stored store.Agent) instant.Time {
	if deferral := e.getActiveDeferral(stored); deferral.BeatPending {
		return deferral.Until
	}
	return 0
}

// resumeDeferredBeat moves the next beat to now once the user is no longer busy, so that one beat replaces all deferred ones.
func (e *Engine) resumeDeferredBeat(stored store.Agent) (store.Agent, error) {
	now := e.runtime.Now()
	canAdvanceBeat := e.runtime.IsDaemon && stored.Config.Enabled && !stored.NextBeat.IsReached(now)
	if !canAdvanceBeat || !e.findDeferredBeatTime(stored).IsReached(now) {
		return stored, nil
	}
	e.scanConversations(stored, beatScanTimeout)
	if e.extendDeferral(stored, true) != 0 {
		return stored, nil
	}
	return e.runtime.Store.UpdateAgent(stored.ID, func(tx *store.Store, current *store.Agent) error {
		current.NextBeat = min(current.NextBeat, e.runtime.Now())
		return chat.DeferralRecords.Update(tx, current.ID, "", func(deferral *chat.Deferral) { deferral.BeatPending = false })
	})
}
