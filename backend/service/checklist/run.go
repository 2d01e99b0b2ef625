package checklist

import (
	"context"
	"errors"
	"slices"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/evidence"
	"systole/backend/service"
	"systole/backend/service/checklist/evaluator"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/model"
	"systole/backend/store"
)

// Run is the checklist's part of one beat.
type Run struct {
	// IgnoreCache evaluates every item, whether or not it is due or its verdict is current.
	IgnoreCache bool

	service  *Service
	beat     *service.Beat
	snapshot Snapshot
	client   *model.BudgetedClient
	jobs     []*evaluator.DueJob
}

// NewRun returns the run of snapshot for beat. client is used for all of its model calls.
func (s *Service) NewRun(beat *service.Beat, snapshot Snapshot, client *model.BudgetedClient) *Run {
	return &Run{service: s, beat: beat, snapshot: snapshot, client: client}
}

func (r *Run) getScheduleContext() schedule.Context {
	return NewScheduleContext(r.beat.Agent, r.beat.StartedAt)
}

// EvaluateItems runs the probes of the due items and has the model evaluate the others. It stores
// no verdict; SaveResults does that in the beat's transaction.
func (r *Run) EvaluateItems(ctx context.Context) (report heartbeat.Report, err error) {
	if r.snapshot.ReadErr != nil {
		r.beat.RecordFailure(heartbeat.ReasonChecklistError)
		return report, r.snapshot.ReadErr
	}
	config := r.beat.Agent.Config
	verdicts, err := evaluator.VerdictRecords.GetAll(r.service.Store, r.beat.Agent.ID)
	if err != nil {
		return report, err
	}
	if err := r.requestUpcomingGrants(); err != nil {
		return report, err
	}
	probeJobs, modelJobs := r.selectDueJobs(verdicts)
	r.jobs = slices.Concat(probeJobs, modelJobs)
	reader := &evidence.Reader{Workspace: r.service.OpenWorkspace(config), Authorizer: r.newJobAuthorizer(), Config: config, Transport: r.service.NewAgentTransport(r.beat.Agent)}
	detachTools := r.service.MCP.AttachTools(r.beat, reader)
	defer detachTools()

	if report, err = r.runProbes(ctx, probeJobs, reader); err != nil {
		return report, err
	}
	jobEvaluator := &evaluator.Evaluator{Model: r.client, Evidence: reader, Config: config, Guidance: r.snapshot.Parsed.Guidance, Now: r.beat.StartedAt, IgnoreCache: r.IgnoreCache}
	outcome := jobEvaluator.EvaluateJobs(ctx, modelJobs)
	report.Merge(outcome.Report)
	r.recordOutcome(outcome)
	for _, job := range r.jobs {
		verdicts[job.ID] = job.Verdict
	}
	report.Check = summarizeVerdicts(r.snapshot, verdicts, config.Language)
	// Only Systole's own errors fail this check. The model check reports the model's.
	if internalErr, ok := errors.AsType[*apperror.Error](outcome.Err); ok {
		return report, internalErr
	}
	return report, nil
}

// selectDueJobs omits reminders, which FireReminders handles without a model.
func (r *Run) selectDueJobs(verdicts map[string]evaluator.Verdict) (probeJobs, modelJobs []*evaluator.DueJob) {
	scheduleContext := r.getScheduleContext()
	for _, item := range r.snapshot.Items {
		job := &evaluator.DueJob{Item: item, Occurrence: item.FindDueTime(scheduleContext), Verdict: verdicts[item.ID]}
		isDue := job.Occurrence != 0
		isDueByClock := isDue && item.Schedule.HasExplicitTime()
		isSelected := isDueByClock || r.beat.IsFull() && (isDue || r.IgnoreCache)
		if item.IsReminder() || !isSelected {
			continue
		}
		if item.Probe != nil || r.runsCommandDirectly(item) {
			probeJobs = append(probeJobs, job)
		} else if !r.beat.IsBlocked() || isDueByClock && r.bypassesGate(job) {
			modelJobs = append(modelJobs, job)
		}
	}
	return probeJobs, modelJobs
}

// bypassesGate reports whether a job with a clock time is evaluated although a gate blocks model
// calls. In quiet hours it must have been scheduled inside them, or always notify.
func (r *Run) bypassesGate(job *evaluator.DueJob) bool {
	return r.beat.BlockingGate != heartbeat.ReasonQuietHours || r.beat.QuietHours.Contains(job.Occurrence) || job.AlwaysNotifies()
}

// recordOutcome adds the evaluator's usage, replies and gates to the beat's result.
func (r *Run) recordOutcome(outcome evaluator.Outcome) {
	beat := r.beat
	beat.Result.CheckedItems, beat.Result.Replies, beat.Result.Usage = len(r.jobs), outcome.Replies, r.client.Usage
	switch {
	case len(r.snapshot.Items) == 0:
		beat.RecordGate(heartbeat.ReasonEmptyChecklist)
	case len(r.jobs) == 0 && !beat.IsBlocked():
		beat.RecordGate(heartbeat.ReasonNotDue)
	case outcome.ReusedCount > 0:
		beat.RecordGate(heartbeat.ReasonUnchanged)
	}
	switch {
	case errors.Is(outcome.Err, model.ErrNoModel):
		beat.RecordGate(heartbeat.ReasonNoModel)
	case errors.Is(outcome.Err, model.ErrBudgetExhausted):
		beat.RecordGate(heartbeat.ReasonBudget)
	case errors.Is(outcome.Err, model.ErrBackoff):
		beat.RecordFailure(heartbeat.ReasonBackoff)
	case outcome.Err != nil:
		beat.RecordFailure(heartbeat.ReasonModelError)
	}
}

// SaveResults stores the verdicts and progress of the run's jobs, and deletes the records of removed items.
func (r *Run) SaveResults(tx *store.Store) (err error) {
	agentID := r.beat.Agent.ID
	for _, job := range r.jobs {
		if job.VerdictChanged {
			err = errors.Join(err, evaluator.VerdictRecords.Put(tx, agentID, job.ID, job.Verdict))
		}
		if job.ChunkHashes != nil {
			err = errors.Join(err, evaluator.ChunkHashRecords.Put(tx, agentID, job.ID, job.ChunkHashes))
		}
		if job.HasRun {
			err = errors.Join(err, r.consumeOccurrence(tx, job))
		}
	}
	return errors.Join(err, r.deleteRemovedItems(tx))
}

// consumeOccurrence records that the job's due occurrence has run. An item that runs on every beat has no such record.
func (r *Run) consumeOccurrence(db *store.Store, job *evaluator.DueJob) error {
	if job.Occurrence == 0 || job.RunsEveryBeat() {
		return nil
	}
	return progressRecords.Update(db, r.beat.Agent.ID, job.ID, func(progress *schedule.Progress) { progress.RecordRun(r.getScheduleContext()) })
}

// deleteRemovedItems deletes the records of items that are no longer in the file, and clears their alerts.
func (r *Run) deleteRemovedItems(tx *store.Store) error {
	if r.snapshot.ReadErr != nil || !r.beat.IsFull() {
		return nil
	}
	agentID := r.beat.Agent.ID
	removedIDs, err := tx.ListRecordNames(agentID, string(evaluator.VerdictRecords), string(progressRecords))
	for _, item := range r.snapshot.Items {
		delete(removedIDs, item.ID)
	}
	for itemID := range removedIDs {
		r.beat.Report.Merge(heartbeat.Report{Cleared: []string{itemID}, Removed: []string{itemID}})
		err = errors.Join(err, evaluator.VerdictRecords.Delete(tx, agentID, itemID), evaluator.ChunkHashRecords.Delete(tx, agentID, itemID))
		// An empty file may be in the middle of a save. Progress is kept then, or its items would run again.
		if r.snapshot.File.Text != "" {
			err = errors.Join(err, progressRecords.Delete(tx, agentID, itemID))
		}
	}
	return err
}
