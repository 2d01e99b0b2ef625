// Package evaluator evaluates checklist items with a model, and caches each verdict until the
// item, its evidence or the configuration changes, or the verdict expires.
package evaluator

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/evidence"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/model"
)

// maxConcurrentJobs limits the goroutines of ForEachJob.
const maxConcurrentJobs = 8

// Evaluator evaluates the due items of one beat.
type Evaluator struct {
	Model    *model.BudgetedClient
	Evidence *evidence.Reader
	Config   heartbeat.Config
	Guidance []string
	Now      instant.Time
	// IgnoreCache sends every item to the model, even if its cached verdict is valid.
	IgnoreCache bool

	// configDigest covers the inputs that all verdicts share.
	configDigest string
	// modelErr is a failure of the model as a whole, after which no further batch is sent.
	modelErr error
	Outcome
}

// Outcome is the result of EvaluateJobs.
type Outcome struct {
	heartbeat.Report
	// Replies contains the model's final reply to each batch, with secrets masked.
	Replies []string
	// ReusedCount is the number of verdicts that were taken from the cache.
	ReusedCount int
	// Err is the reason that some items were not evaluated: a sentinel of package model, or a failure.
	Err error
}

// DueJob is a checklist item that is due, with the state of its evaluation.
type DueJob struct {
	schedule.Item
	// Occurrence is the scheduled time that the item is due for, or 0 if it runs off schedule.
	Occurrence instant.Time
	Verdict    Verdict
	// HasRun means that the occurrence is consumed and must not run again.
	HasRun bool
	// VerdictChanged means that Verdict must be stored.
	VerdictChanged bool
	// ChunkHashes, if not nil, must be stored in ChunkHashRecords.
	ChunkHashes map[string]evidence.ChunkHashes

	// namedRefs is the evidence that the item's text names.
	namedRefs []heartbeat.Ref
	// attachments is the evidence to include in the request, starting with namedRefs.
	attachments []evidence.Snapshot
	// indirectEvidence contains the current digests of the verdict's indirect dependencies.
	indirectEvidence []EvidenceDigest
	// needsModel means that the cached verdict cannot be reused.
	needsModel bool
}

func (job *DueJob) hasAttachment(ref heartbeat.Ref) bool {
	return findSnapshot(job.attachments, ref) >= 0
}

// findSnapshot returns the index of the first snapshot of ref, or -1.
func findSnapshot(snapshots []evidence.Snapshot, ref heartbeat.Ref) int {
	return slices.IndexFunc(snapshots, func(snapshot evidence.Snapshot) bool { return snapshot.Ref == ref })
}

// EvaluateJobs sets the Verdict of each job, from the cache or from the model.
func (e *Evaluator) EvaluateJobs(ctx context.Context, jobs []*DueJob) Outcome {
	if !e.Config.Model.IsConfigured() {
		e.markUnevaluated(jobs, model.ErrNoModel)
		return e.Outcome
	}
	e.configDigest = e.computeConfigDigest()
	if err := ForEachJob(jobs, func(job *DueJob) { e.refreshEvidence(ctx, job) }); err != nil {
		e.markUnevaluated(jobs, err)
		return e.Outcome
	}
	e.markStaleJobs(jobs)
	e.reuseCachedVerdicts(jobs)
	staleJobs := slices.DeleteFunc(filterStaleJobs(jobs), e.isRetryPostponed)
	if len(staleJobs) == 0 {
		return e.Outcome
	}
	e.discoverContextWindow(ctx)
	for _, batch := range e.planBatches(staleJobs) {
		e.evaluateBatch(ctx, batch)
	}
	return e.Outcome
}

func (e *Evaluator) discoverContextWindow(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, e.getModelTimeout())
	defer cancel()
	e.Model.DiscoverContextWindow(ctx)
}

func (e *Evaluator) reuseCachedVerdicts(jobs []*DueJob) {
	for _, job := range jobs {
		if !job.needsModel {
			job.HasRun = true
			e.ReusedCount++
			e.reportVerdict(job, true)
		}
	}
}

// ForEachJob calls process for each job concurrently, because a job may wait on a slow command or
// URL. A panic in process is returned as an error.
func ForEachJob(jobs []*DueJob, process func(*DueJob)) error {
	var group errgroup.Group
	group.SetLimit(maxConcurrentJobs)
	for _, job := range jobs {
		group.Go(func() error { return apperror.RunWithRecover(func() { process(job) }) })
	}
	return group.Wait()
}
