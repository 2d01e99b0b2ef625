package ingest

import (
	"cmp"
	"context"
	"slices"

	"systole/backend/service/memory/completion"
)

// maxConsecutiveRejections ends a run. One request-specific error may be caused by a conversation;
// two in a row suggest a problem with the model.
const maxConsecutiveRejections = 2

// syncJob processes one conversation.
type syncJob struct {
	// name is the key in completion.FailureRecords.
	name    string
	run     func(context.Context) error
	failure completion.Failure
}

// prioritizeJobs removes the jobs that are in backoff, and moves those that have failed before to
// the end so that they do not block the others.
func (r *syncRun) prioritizeJobs(jobs []syncJob) ([]syncJob, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	failuresByName, err := completion.FailureRecords.GetAll(r.store, r.ownerKey)
	var runnableJobs []syncJob
	for _, job := range jobs {
		job.failure = failuresByName[job.name]
		if !r.IsManual && job.failure.IsInBackoff(r.Files.Now()) {
			r.addProblem(job.failure.GetError())
			continue
		}
		runnableJobs = append(runnableJobs, job)
	}
	slices.SortStableFunc(runnableJobs, func(left, right syncJob) int { return cmp.Compare(left.failure.RunCount, right.failure.RunCount) })
	return runnableJobs, err
}

// runJobs runs up to maxSessionsPerRun jobs, and writes the notes after every batchSize jobs.
func (r *syncRun) runJobs(ctx context.Context, jobs []syncJob) error {
	r.report.Remaining = len(jobs)
	jobs, err := r.prioritizeJobs(jobs)
	jobCount := min(len(jobs), r.Settings.MaxSessionsPerRun)
	rejectionCount := 0
	for i := 0; i < jobCount && err == nil; i++ {
		r.reportProgress(i, jobCount)
		jobErr := jobs[i].run(ctx)
		r.addJobOutcome(jobErr)
		err = completion.RecordOutcome(r.Files, jobs[i].name, jobs[i].failure, jobErr)
		if completion.GetStopReason(jobErr) == "" {
			rejectionCount = 0
		} else {
			rejectionCount++
			if !completion.IsRequestSpecificError(jobErr) || rejectionCount == maxConsecutiveRejections {
				return err
			}
		}
		if err == nil && (i+1)%r.Settings.BatchSize == 0 {
			err = r.writeDirtyNotes()
		}
	}
	if jobCount < len(jobs) {
		r.report.StopReason = cmp.Or(r.report.StopReason, completion.StopLimit)
	}
	return err
}

// addJobOutcome updates the report for a job that returned jobErr.
func (r *syncRun) addJobOutcome(jobErr error) {
	if jobErr == nil {
		r.report.Remaining--
		return
	}
	stopReason := completion.GetStopReason(jobErr)
	if stopReason == "" {
		r.recordReadFailure(jobErr)
		return
	}
	r.report.StopReason = stopReason
	if stopReason == completion.StopModelError {
		r.addProblem(completion.DescribeError(jobErr))
	}
}
