package evaluator

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/backoff"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/evidence"
	"systole/backend/integration/llm"
	"systole/backend/parser/checklistfile"
	"systole/backend/service/model"
)

const (
	// persistentFailureCount is the number of consecutive attempts without a verdict after which an
	// unanswered job is shown as not checked, and a rejected job is no longer sent on every beat.
	persistentFailureCount = 3
	// reportRetryPeriod is how long a report waits for the model before the item's text is sent instead.
	reportRetryPeriod = 3 * time.Hour
	// failureSubject cannot collide with a model's subject, from which normalizeSubject removes hyphens.
	failureSubject = "not-checked"
)

var requestBackoff = backoff.Exponential{Initial: time.Hour, Max: 6 * time.Hour}

// Failure describes the consecutive attempts that gave an item no verdict.
type Failure struct {
	// Since is the time of the first attempt.
	Since instant.Time `json:"since"`
	// Count excludes the attempts on which the model as a whole was unavailable.
	Count int `json:"count,omitempty"`
	// IsIsolated means that the item may be the cause, and gets its own request.
	IsIsolated bool `json:"isolated,omitempty"`
	// RetryAt, if set, postpones the next request while the item's inputs still have InputDigest.
	RetryAt     instant.Time `json:"retry_at,omitzero"`
	InputDigest string       `json:"inputs,omitempty"`
}

// markStale records that job has no current verdict. Its open problems are kept.
func (e *Evaluator) markStale(job *DueJob, state heartbeat.CheckState, summary string) {
	verdict := &job.Verdict
	isUnchanged := verdict.Stale && verdict.Summary == summary && verdict.Failure.Since != 0
	job.VerdictChanged = job.VerdictChanged || !isUnchanged
	verdict.State, verdict.Summary, verdict.Stale = state, summary, true
	verdict.Failure.Since = min(cmp.Or(verdict.Failure.Since, e.Now), e.Now)
	job.ChunkHashes = nil
}

// markUnevaluated records that jobs needed the model and that err, which is not specific to any of
// them, prevented the call. An item that the user expects a notification for still produces one,
// from the item's own text, unless the error may be transient.
func (e *Evaluator) markUnevaluated(jobs []*DueJob, err error) {
	if len(jobs) == 0 {
		return
	}
	e.Err = err
	state, summary := describeModelError(err, e.Config.Language)
	isTransient := e.isTransientError(err)
	for _, job := range jobs {
		e.markStale(job, state, summary)
		isScheduledForUser := job.Schedule.HasExplicitTime() && job.Kind != checklistfile.KindMaintenance
		fallsBackToReminder := isScheduledForUser && errors.Is(err, model.ErrNoModel)
		canRetry := isTransient && e.Now.Sub(job.Verdict.Failure.Since) < reportRetryPeriod
		if fallsBackToReminder || job.AlwaysNotifies() && !canRetry {
			e.reportItemText(job, summary)
		}
	}
}

// isTransientError reports whether a later beat may succeed after err without the user's action.
func (e *Evaluator) isTransientError(err error) bool {
	if errors.Is(err, model.ErrNoModel) || errors.Is(err, model.ErrBudgetExhausted) {
		return false
	}
	modelErr, _ := errors.AsType[*llm.Error](err)
	if errors.Is(err, model.ErrBackoff) {
		health, _ := e.Model.GetHealth() // An unknown cause counts as transient.
		modelErr = health.Failure
	}
	return modelErr == nil || !modelErr.NeedsUserAction()
}

// describeModelError returns the verdict for an item that was not evaluated because of err.
func describeModelError(err error, lang locale.Language) (state heartbeat.CheckState, summary string) {
	switch {
	case errors.Is(err, model.ErrNoModel):
		return heartbeat.CheckWaiting, FormatNoModelSummary(lang)
	case errors.Is(err, model.ErrBudgetExhausted):
		return heartbeat.CheckWaiting, lang.Sprintf("Waiting: today's token budget is spent.", "等待中：今天的 token 预算已用完。")
	}
	return heartbeat.CheckFailed, lang.Sprintf("Not evaluated: the model is not responding.", "未能判断：模型没有正常回答。")
}

// FormatNoModelSummary returns the summary of an item that needs a model while none is configured.
func FormatNoModelSummary(lang locale.Language) string {
	return lang.Sprintf("Waiting for a model: none is set.", "等待模型：尚未设置模型。")
}

// markRequestFailed records that a request for job alone failed with err, and notifies the user.
// The model check does not report such an error, because the model works for other requests.
func (e *Evaluator) markRequestFailed(job *DueJob, err *llm.Error) {
	e.Err = cmp.Or(e.Err, error(err))
	lang := e.Config.Language
	e.markStale(job, heartbeat.CheckFailed, lang.Sprintf("Not checked: %s", "未检查：%s", err.Localize(lang)))
	failure := job.countFailure()
	failure.IsIsolated = true
	if job.AlwaysNotifies() && job.Occurrence != 0 {
		if failure.Count >= persistentFailureCount {
			e.reportItemText(job, job.Verdict.Summary)
		}
		return
	}
	if failure.Count >= persistentFailureCount {
		failure.RetryAt = e.Now.Add(requestBackoff.ComputeDelay(failure.Count - persistentFailureCount))
		failure.InputDigest = e.computeInputDigest(job)
	}
	finding := e.buildFailureFinding(job)
	finding.Content = err.Localize(lang)
	e.Findings = append(e.Findings, finding)
}

// markUnanswered records that a reply was empty or omitted job. It neither raises nor resolves an alert.
func (e *Evaluator) markUnanswered(job *DueJob, isReplyEmpty bool) {
	lang := e.Config.Language
	state, summary := heartbeat.CheckWaiting, lang.Sprintf("The model's reply omitted this item.", "模型的回复遗漏了此项。")
	if isReplyEmpty {
		summary = lang.Sprintf("The model's reply was empty.", "模型的回复为空。")
	}
	failure := job.countFailure()
	isPersistent := failure.Count >= persistentFailureCount
	if isPersistent {
		state, summary = heartbeat.CheckFailed, lang.Sprintf("Not checked: %s", "未检查：%s", summary)
		failure.IsIsolated = failure.IsIsolated || !isReplyEmpty
	}
	e.markStale(job, state, summary)
	if isPersistent && job.AlwaysNotifies() {
		e.reportItemText(job, summary)
	}
}

// countFailure counts an attempt that gave job no verdict, and returns its Failure.
func (job *DueJob) countFailure() *Failure {
	job.VerdictChanged = true
	job.Verdict.Failure.Count++
	job.Verdict.Failure.RetryAt = 0
	return &job.Verdict.Failure
}

func (e *Evaluator) buildFailureFinding(job *DueJob) heartbeat.Finding {
	return heartbeat.Finding{
		Source:  heartbeat.SourceChecklist,
		Subject: job.ID + "/" + failureSubject,
		Title:   e.Config.Language.Sprintf("Not checked: %s", "未检查：%s", job.Title),
		Urgency: heartbeat.UrgencyMedium,
		Scope:   []string{job.ID},
	}
}

// clearFailure resolves the alert of markRequestFailed, even if the new verdict of job is a problem.
func (e *Evaluator) clearFailure(job *DueJob) {
	if job.Verdict.Failure.IsIsolated {
		e.Cleared = append(e.Cleared, e.buildFailureFinding(job).BuildKey(e.Model.AgentID))
	}
}

// isRetryPostponed reports whether job keeps failing with its current inputs and is not yet due for
// another request. A beat that the user started always retries.
func (e *Evaluator) isRetryPostponed(job *DueJob) bool {
	failure := job.Verdict.Failure
	if e.IgnoreCache || e.Model.Manual || failure.InputDigest != e.computeInputDigest(job) {
		return false
	}
	remainingDelay := failure.RetryAt.Sub(e.Now)
	return remainingDelay > ExpiryTolerance && remainingDelay <= requestBackoff.Max // A longer delay means that the clock was set back.
}

// computeInputDigest covers everything that determines whether a request for job can succeed.
func (e *Evaluator) computeInputDigest(job *DueJob) string {
	inputs := []string{e.computeContextDigest(job), strconv.Itoa(e.Config.Model.ContextTokens)}
	for _, snapshot := range job.attachments {
		inputs = append(inputs, snapshot.Digest)
	}
	return evidence.ComputeDigest(inputs...)
}
