package evaluator

import (
	"cmp"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/integration/llm"
	"systole/backend/service/checklist/schedule"
)

// defaultItemOverheadTokens estimates the evidence and reply of an item that was never evaluated.
const defaultItemOverheadTokens = 100

// CostSimulator forecasts model calls and tokens. It applies the verdict cache rules without a
// model, and assumes that no evidence changes.
type CostSimulator struct {
	evaluator Evaluator
	jobs      []*DueJob
	// baseTokens is the size of a request without items.
	baseTokens int
	// recheckIntervals contains the interval that the model last gave each job.
	recheckIntervals map[*DueJob]time.Duration
}

// NewCostSimulator returns a simulator that starts from verdicts, which are keyed by item ID.
func NewCostSimulator(config heartbeat.Config, guidance []string, items []schedule.Item, verdicts map[string]Verdict) *CostSimulator {
	simulator := &CostSimulator{
		evaluator:        Evaluator{Config: config, Guidance: guidance},
		recheckIntervals: map[*DueJob]time.Duration{},
	}
	emptyRequest := simulator.evaluator.buildRequest(prompt{})
	emptyRequest.Tools = listBuiltinTools()
	simulator.baseTokens = emptyRequest.EstimateTokens()
	if !config.Model.IsConfigured() {
		return simulator
	}
	for _, item := range items {
		if item.Probe != nil || item.IsReminder() {
			continue
		}
		job := &DueJob{Item: item, Verdict: verdicts[item.ID]}
		job.Verdict.ContextDigest = simulator.evaluator.computeContextDigest(job)
		if job.Verdict.RecheckAt != 0 {
			simulator.recheckIntervals[job] = job.Verdict.RecheckAt.Sub(job.Verdict.EvaluatedAt)
		}
		simulator.jobs = append(simulator.jobs, job)
	}
	return simulator
}

// SimulateBeat returns the cost of a beat that evaluates the due items accepted by passesGates.
// A batch that would exceed tokenBudget is skipped.
func (s *CostSimulator) SimulateBeat(beat schedule.Context, tokenBudget int, passesGates func(schedule.Item) bool) (callCount, tokenCount int) {
	var dueJobs []*DueJob
	for _, job := range s.jobs {
		job.needsModel = false
		if passesGates(job.Item) && job.FindDueTime(beat) != 0 {
			dueJobs = append(dueJobs, job)
			job.RecordRun(beat)
		}
	}
	s.evaluator.Now = beat.Now
	s.evaluator.markStaleJobs(dueJobs)
	for _, batch := range splitIntoBatches(filterStaleJobs(dueJobs)) {
		batchTokens := s.estimateBatchTokens(batch)
		if tokenCount+batchTokens > tokenBudget {
			continue
		}
		callCount++
		tokenCount += batchTokens
		s.renewVerdicts(batch, beat.Now)
	}
	return callCount, tokenCount
}

func (s *CostSimulator) estimateBatchTokens(batch []*DueJob) int {
	tokenCount := s.baseTokens
	for _, job := range batch {
		tokenCount += cmp.Or(job.Verdict.ItemTokens, llm.EstimateTokens(job.Text)+defaultItemOverheadTokens)
	}
	return tokenCount
}

func (s *CostSimulator) renewVerdicts(batch []*DueJob, now instant.Time) {
	for _, job := range batch {
		job.Verdict.EvaluatedAt = now
		job.Verdict.Stale = false
		if interval := s.recheckIntervals[job]; interval > 0 {
			job.Verdict.RecheckAt = now.Add(interval)
		}
	}
}
