package evaluator

import (
	"slices"

	"systole/backend/api/heartbeat"
	"systole/backend/evidence"
)

// These limits keep a request small enough for a local model.
const (
	maxBatchItems = 25
	maxBatchBytes = 48 << 10
)

// verdictTokens is the room in the reply that each job of a batch needs.
const verdictTokens = 80

// planBatches returns the batches to send for jobs. A batch whose prompt overflows the context
// window is divided later, by evaluateBatch.
func (e *Evaluator) planBatches(jobs []*DueJob) (batches [][]*DueJob) {
	var batchedJobs []*DueJob
	var singleJobBatches [][]*DueJob
	for _, job := range jobs {
		// With its own request, prompt injection in another item's evidence cannot set the arguments
		// of the job's MCP action, and the job's failure cannot delay another job.
		if e.canRunMCPAction(job) || job.Verdict.Failure.IsIsolated {
			singleJobBatches = append(singleJobBatches, []*DueJob{job})
		} else {
			batchedJobs = append(batchedJobs, job)
		}
	}
	for _, batch := range splitIntoBatches(batchedJobs) {
		batches = slices.AppendSeq(batches, slices.Chunk(batch, e.computeMaxBatchSize()))
	}
	return append(batches, singleJobBatches...)
}

// computeMaxBatchSize returns the number of jobs whose verdicts fit in one reply. A self-hosted
// model gets one job at a time, because a small model lets one item's verdict affect the next.
func (e *Evaluator) computeMaxBatchSize() int {
	if e.prefersSchemaToTools() {
		return 1
	}
	if windowTokens := e.Model.GetContextWindow().Tokens; windowTokens > 0 {
		return max(windowTokens/replyShareDivisor/verdictTokens, 1)
	}
	return maxBatchItems
}

// splitIntoBatches groups jobs into requests. A plain-text reply applies to its whole batch, so
// per-occurrence items are separated from recurring checks, and each report gets its own batch.
func splitIntoBatches(jobs []*DueJob) [][]*DueJob {
	var recurringJobs, perOccurrenceJobs []*DueJob
	for _, job := range jobs {
		if job.IsPerOccurrence() {
			perOccurrenceJobs = append(perOccurrenceJobs, job)
		} else {
			recurringJobs = append(recurringJobs, job)
		}
	}
	return slices.Concat(packBatches(recurringJobs), packBatches(perOccurrenceJobs))
}

// packBatches fills batches in order, up to maxBatchItems and maxBatchBytes.
func packBatches(jobs []*DueJob) (batches [][]*DueJob) {
	var batch []*DueJob
	batchBytes := 0
	includedRefs := map[heartbeat.Ref]bool{}
	for _, job := range jobs {
		if job.AlwaysNotifies() {
			batches = append(batches, []*DueJob{job})
			continue
		}
		exceedsByteLimit := len(batch) > 0 && batchBytes+job.countAddedBytes(includedRefs) > maxBatchBytes
		if len(batch) == maxBatchItems || exceedsByteLimit {
			batches = append(batches, batch)
			batch, batchBytes = nil, 0
			clear(includedRefs)
		}
		batch = append(batch, job)
		batchBytes += job.countAddedBytes(includedRefs)
		for _, snapshot := range job.attachments {
			includedRefs[snapshot.Ref] = true
		}
	}
	if batch != nil {
		batches = append(batches, batch)
	}
	return batches
}

// countAddedBytes returns the size that job adds to a request that already contains includedRefs.
func (job *DueJob) countAddedBytes(includedRefs map[heartbeat.Ref]bool) int {
	byteCount := len(job.Text)
	for _, snapshot := range job.attachments {
		if !includedRefs[snapshot.Ref] {
			byteCount += min(len(snapshot.Text), evidence.MaxExcerptBytes)
		}
	}
	return byteCount
}
