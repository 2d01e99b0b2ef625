package engine

import (
	"context"
	"slices"

	"systole/backend/api/heartbeat"
	"systole/backend/service"
	"systole/backend/service/checklist"
	"systole/backend/service/checklist/evaluator"
	"systole/backend/service/model"
	"systole/backend/service/systemcheck"
)

// beatRun is one beat: the state that the services share, and the engine's own.
type beatRun struct {
	*service.Beat
	advancesSchedule bool
	snapshot         checklist.Snapshot
	checklistRun     *checklist.Run
	modelClient      *model.BudgetedClient
}

func (e *Engine) newBeatRun(agentID string, request beatRequest) (*beatRun, error) {
	stored, err := e.runtime.Store.GetAgent(agentID)
	if err != nil {
		return nil, err
	}
	startedAt := e.runtime.Now()
	snapshot, err := e.services.Checklists.LoadSnapshot(stored)
	if err != nil {
		return nil, err
	}
	beat := &service.Beat{
		Agent: stored, StartedAt: startedAt, Trigger: request.trigger, QuietHours: snapshot.QuietHours,
		Result: heartbeat.Result{AgentID: agentID, Timestamp: startedAt, Trigger: request.trigger, Outcome: heartbeat.OutcomeCompleted},
	}
	run := &beatRun{Beat: beat, advancesSchedule: request.advancesSchedule, snapshot: snapshot, modelClient: e.services.Models.NewClient(stored)}
	run.modelClient.Manual = beat.IsManual()
	run.checklistRun = e.services.Checklists.NewRun(beat, snapshot, run.modelClient)
	run.checklistRun.IgnoreCache = request.ignoreCache
	return run, nil
}

// runBeat runs one beat. The caller holds the agent's beat queue.
func (e *Engine) runBeat(agentID string, request beatRequest) (heartbeat.Result, error) {
	ctx, unregister := e.registerBeat(agentID)
	defer unregister()
	run, err := e.newBeatRun(agentID, request)
	if err != nil {
		return heartbeat.Result{}, err
	}
	e.evaluateGates(run)
	if !run.isSkipped() {
		e.runChecks(ctx, run)
	}
	if err := e.commitBeat(run); err != nil {
		return run.Result, err
	}
	if run.IsFull() && !run.isSkipped() {
		e.startFollowUpWork(run.Beat)
	}
	return run.Result, nil
}

// runChecks evaluates the checklist while the system checks run concurrently.
func (e *Engine) runChecks(ctx context.Context, run *beatRun) {
	lang := run.Agent.Config.Language
	var systemChecks []systemcheck.Check
	if run.IsFull() {
		contextCheck := e.services.Chat.NewContextCheck(run.Beat)
		systemChecks = slices.Concat(e.services.SystemChecks.ListNetworkChecks(run.Beat), []systemcheck.Check{contextCheck}, e.extraChecks)
	}
	waitForSystemChecks := systemcheck.StartChecks(ctx, lang, systemChecks...)
	run.AddCheckReports(systemcheck.Check{Name: "checklist", Run: run.checklistRun.EvaluateItems}.RunWithoutTimeout(ctx, lang))
	if run.IsFull() {
		// These two start last, because they report on the model calls that the checklist has just made.
		waitForModelChecks := systemcheck.StartChecks(ctx, lang, systemcheck.NewModelCheck(run.modelClient, !run.IsBlocked()), systemcheck.NewQuotaCheck(run.modelClient))
		run.AddCheckReports(waitForModelChecks()...)
		run.Result.Usage = run.modelClient.Usage // The model check may have sent a probe.
	}
	run.AddCheckReports(waitForSystemChecks()...)
	if ctx.Err() != nil {
		run.recordInterruption()
	}
}

// startFollowUpWork does not block: each call starts a goroutine if it has work.
func (e *Engine) startFollowUpWork(beat *service.Beat) {
	services := e.services
	services.Notifications.SendOKNotification(beat)
	services.Memory.StartSync(beat, func() { services.Reflections.StartIfDue(beat) })
	if !beat.IsBlocked() && !beat.IsHalted() {
		services.Memory.StartCleanup(beat.Agent)
		services.Chat.StartCompaction(beat)
		services.Reflections.StartIfDue(beat)
	}
	services.Notifications.PingMonitor(beat.Agent)
	services.Agents.StartPruning(beat)
}

// isSkipped reports whether the beat only records that the agent is disabled.
func (r *beatRun) isSkipped() bool { return r.BlockingGate == heartbeat.ReasonDisabled }

// recordInterruption discards the results of a cancelled beat, since a cancelled check fails
// without having found a problem. It keeps the findings that would not be produced again.
func (r *beatRun) recordInterruption() {
	isRepeatable := func(finding heartbeat.Finding) bool {
		return !finding.IsOneShot && !evaluator.IsPerOccurrenceFinding(finding)
	}
	r.Report = heartbeat.Report{Findings: slices.DeleteFunc(r.Report.Findings, isRepeatable)}
	r.Result.Checks = nil
	r.RecordFailure(heartbeat.ReasonInterrupted)
}
