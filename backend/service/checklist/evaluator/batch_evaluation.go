package evaluator

import (
	"context"
	"errors"

	"systole/backend/evidence"
	"systole/backend/integration/llm"
	"systole/backend/service/model"
)

// batchEvaluation is the evaluation of jobs that share a prompt.
type batchEvaluation struct {
	*Evaluator
	jobs []*DueJob
	// fetchedEvidence is the evidence that the model read with tool calls.
	fetchedEvidence []evidence.Snapshot
	// toolFrames contains the results of the model's tool calls, for later requests without tools.
	toolFrames []evidenceFrame
	// lacksTools means that the model accepts no tools, or that it answered without any evidence
	// after failing to call one.
	lacksTools bool
}

// evaluateBatch gives each of jobs a verdict or a failure. It bisects the batch on an error that
// is specific to the request, so that only the job that causes the error is not checked.
func (e *Evaluator) evaluateBatch(ctx context.Context, jobs []*DueJob) {
	if e.modelErr != nil {
		e.markUnevaluated(jobs, e.modelErr)
		return
	}
	err := e.requestVerdicts(ctx, jobs)
	if err == nil {
		return
	}
	requestErr, isModelError := errors.AsType[*llm.Error](err)
	switch {
	case !isModelError || !requestErr.IsRequestSpecific():
		// The error applies to all later batches, except that a smaller one may still fit the budget.
		if !errors.Is(err, model.ErrBudgetExhausted) {
			e.modelErr = err
		}
		e.markUnevaluated(jobs, err)
	case len(jobs) == 1:
		e.markRequestFailed(jobs[0], requestErr)
	default:
		middle := len(jobs) / 2
		e.evaluateBatch(ctx, jobs[:middle])
		e.evaluateBatch(ctx, jobs[middle:])
	}
}

// requestVerdicts sends jobs to the model and applies its reply. An error means that no job was evaluated.
func (e *Evaluator) requestVerdicts(ctx context.Context, jobs []*DueJob) error {
	batch := &batchEvaluation{Evaluator: e, jobs: jobs}
	frames, err := e.renderAttachments(jobs)
	if err != nil {
		return err
	}
	tokensBefore := e.Model.Usage.CountTokens()
	reply, err := batch.requestFittedReply(ctx, frames)
	batch.recordTokenUsage(e.Model.Usage.CountTokens() - tokensBefore)
	if err != nil {
		return err
	}
	batch.applyMCPResults(&reply)
	batch.applyVerdicts(reply)
	batch.pruneMCPDependencies()
	return nil
}

// requestFittedReply asks for the verdicts with one prompt. If the evidence of a single job
// overflows the context window, it is sent in parts.
func (b *batchEvaluation) requestFittedReply(ctx context.Context, frames []evidenceFrame) (parsedReply, error) {
	reply, err := b.requestReply(ctx, prompt{jobs: b.jobs, frames: frames})
	if !isContextOverflow(err) || len(b.jobs) > 1 {
		return reply, err
	}
	return b.requestReplyInParts(ctx, frames, err)
}

// recordTokenUsage divides tokenCount equally among the jobs.
func (b *batchEvaluation) recordTokenUsage(tokenCount int) {
	tokensPerJob := tokenCount / len(b.jobs)
	if tokensPerJob <= 0 {
		return
	}
	for _, job := range b.jobs {
		job.Verdict.LastTokens = tokensPerJob
		job.Verdict.TotalTokens += tokensPerJob
		job.VerdictChanged = true
	}
}
