package evaluator

import (
	"context"
	"slices"
	"time"

	"systole/backend/base/instant"
	"systole/backend/evidence"
)

// ExpiryTolerance lets a beat that starts slightly early renew a verdict, which would otherwise
// stay in use for another whole interval.
const ExpiryTolerance = 5 * time.Second

// maxUnnamedAttachments limits the recorded dependencies that an item adds to each request. Above
// the limit, only the named evidence is attached and the model must fetch the rest again.
const maxUnnamedAttachments = 24

// computeConfigDigest covers the inputs that all verdicts share. The order and content of the
// inputs are a stored format: a change invalidates every cached verdict.
func (e *Evaluator) computeConfigDigest() string {
	inputs := []string{
		e.buildInstructions() + e.describeGrantedTools(),
		e.Config.Model.BaseURL, e.Config.Model.Name, e.Config.Timezone, e.Config.Workspace,
	}
	return evidence.ComputeDigest(append(inputs, e.Guidance...)...)
}

func (e *Evaluator) computeContextDigest(job *DueJob) string {
	return evidence.ComputeDigest(e.configDigest, job.Section, job.Text)
}

// refreshEvidence reads the evidence of job, and sets job.needsModel if any digest differs from
// the one in the cached verdict.
func (e *Evaluator) refreshEvidence(ctx context.Context, job *DueJob) {
	job.namedRefs = ListNamedRefs(job.Item, e.Evidence.Workspace)
	for _, ref := range job.namedRefs {
		snapshot := e.Evidence.Read(ctx, ref, job.Title)
		job.attachments = append(job.attachments, snapshot)
		if !slices.Contains(job.Verdict.Evidence, EvidenceDigest{Ref: ref, Digest: snapshot.Digest}) {
			job.needsModel = true
		}
	}
	for _, dependency := range job.Verdict.Evidence {
		if !slices.Contains(job.namedRefs, dependency.Ref) {
			e.refreshDependency(ctx, job, dependency)
		}
	}
	if len(job.attachments) > len(job.namedRefs)+maxUnnamedAttachments {
		job.attachments = job.attachments[:len(job.namedRefs)]
	}
}

// refreshDependency reads a dependency that the item does not name. An indirect dependency is
// attached only if it has changed.
func (e *Evaluator) refreshDependency(ctx context.Context, job *DueJob, dependency EvidenceDigest) {
	snapshot := e.Evidence.Read(ctx, dependency.Ref, job.Title)
	hasChanged := snapshot.Digest != dependency.Digest
	if hasChanged {
		job.needsModel = true
	}
	if dependency.Indirect {
		dependency.Digest = snapshot.Digest
		job.indirectEvidence = append(job.indirectEvidence, dependency)
	}
	if hasChanged || !dependency.Indirect {
		job.attachments = append(job.attachments, snapshot)
	}
}

// markStaleJobs sets needsModel on each job whose cached verdict cannot be reused.
func (e *Evaluator) markStaleJobs(jobs []*DueJob) {
	// Items that run on every beat are renewed together: staggered expiries would double the cost.
	renewsAll := slices.ContainsFunc(jobs, func(job *DueJob) bool { return e.hasReachedMaxAge(job) && job.RunsEveryBeat() })
	for _, job := range jobs {
		isRenewed := renewsAll && job.RunsEveryBeat()
		if isRenewed || !e.isVerdictReusable(job) {
			job.needsModel = true
		}
	}
	markJobsSharingProblems(jobs)
}

// markJobsSharingProblems sets needsModel on each job that shares a problem with a stale job. A
// shared problem belongs to no single item, so it can clear only if all of them are evaluated again.
func markJobsSharingProblems(jobs []*DueJob) {
	staleSubjects := map[string]bool{}
	for _, job := range filterStaleJobs(jobs) {
		for _, problem := range job.Verdict.Problems {
			if problem.Shared {
				staleSubjects[problem.Subject] = true
			}
		}
	}
	isStale := func(problem Problem) bool { return problem.Shared && staleSubjects[problem.Subject] }
	for _, job := range jobs {
		if slices.ContainsFunc(job.Verdict.Problems, isStale) {
			job.needsModel = true
		}
	}
}

func filterStaleJobs(jobs []*DueJob) []*DueJob {
	return slices.DeleteFunc(slices.Clone(jobs), func(job *DueJob) bool { return !job.needsModel })
}

// isVerdictReusable checks everything about the cached verdict of job except its evidence.
func (e *Evaluator) isVerdictReusable(job *DueJob) bool {
	verdict := job.Verdict
	if e.IgnoreCache || verdict.Stale {
		return false
	}
	if verdict.WithoutTools && !e.Model.GetCapabilities().ToolsUnsupported {
		return false
	}
	isFromFuture := verdict.EvaluatedAt > e.Now // The clock was set back.
	if isFromFuture || verdict.ContextDigest != e.computeContextDigest(job) {
		return false
	}
	return e.computeExpiry(job) > e.Now.Add(ExpiryTolerance)
}

// computeExpiry returns when the verdict of job expires even if no input changes. It returns
// EvaluatedAt for an item that needs the model on every run.
func (e *Evaluator) computeExpiry(job *DueJob) instant.Time {
	verdict := job.Verdict
	lacksRecheckTime := job.ClockDependent && verdict.RecheckAt == 0
	if job.IsPerOccurrence() || lacksRecheckTime {
		return verdict.EvaluatedAt
	}
	var dateExpiry instant.Time
	if job.DateDependent {
		midnight := findNextMidnight(verdict.EvaluatedAt.In(e.Config.GetLocation()))
		dateExpiry = instant.FromTime(midnight).Add(ExpiryTolerance)
	}
	return instant.FindEarliest(dateExpiry, verdict.RecheckAt, verdict.EvaluatedAt.Add(e.getMaxVerdictAge()))
}

func findNextMidnight(after time.Time) time.Time {
	year, month, day := after.Date()
	return time.Date(year, month, day+1, 0, 0, 0, 0, after.Location())
}

func (e *Evaluator) hasReachedMaxAge(job *DueJob) bool {
	evaluatedAt := job.Verdict.EvaluatedAt
	return evaluatedAt != 0 && e.Now.Add(ExpiryTolerance).Sub(evaluatedAt) >= e.getMaxVerdictAge()
}

func (e *Evaluator) getMaxVerdictAge() time.Duration {
	return time.Duration(e.Config.MaxVerdictAgeMinutes) * time.Minute
}
