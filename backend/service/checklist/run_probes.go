package checklist

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/base/redact"
	"systole/backend/evidence"
	"systole/backend/parser/checklistfile"
	"systole/backend/service/checklist/evaluator"
	"systole/backend/service/checklist/probe"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/grant"
)

// runsCommandDirectly reports whether an item that consists of a command is run without the model.
// If the command is approved as a check, the model evaluates its output, provided there is a model.
func (r *Run) runsCommandDirectly(item schedule.Item) bool {
	if item.Action == "" {
		return false
	}
	if !r.beat.Agent.Config.Model.IsConfigured() {
		return true
	}
	commandGrant := r.findCommandGrant(item.Action)
	if commandGrant.State == grantapi.StateApproved && commandGrant.Mode == grantapi.ModeCheck {
		return false
	}
	return r.beat.IsAutonomous() || commandGrant.Mode == grantapi.ModeAction || item.Kind == checklistfile.KindMaintenance
}

// runProbes runs jobs concurrently and merges their reports in checklist order.
func (r *Run) runProbes(ctx context.Context, jobs []*evaluator.DueJob, reader *evidence.Reader) (merged heartbeat.Report, err error) {
	var mu sync.Mutex
	reportByJob := map[*evaluator.DueJob]heartbeat.Report{}
	err = evaluator.ForEachJob(jobs, func(job *evaluator.DueJob) {
		report := r.runProbe(ctx, job, reader.ForItem(job.Item.Item))
		job.Verdict = evaluator.Verdict{EvaluatedAt: r.beat.StartedAt, State: report.State, Summary: report.Detail}
		job.VerdictChanged = ctx.Err() == nil
		// While approval is pending, an interval stays due, but a clock time is skipped.
		job.HasRun = report.State != heartbeat.CheckWaiting || job.Schedule.HasExplicitTime()
		mu.Lock()
		defer mu.Unlock()
		reportByJob[job] = report
	})
	for _, job := range jobs {
		merged.Merge(reportByJob[job])
	}
	return merged, err
}

// runProbe evaluates job by its probe, or by its command if it has no probe.
func (r *Run) runProbe(ctx context.Context, job *evaluator.DueJob, reader *evidence.Reader) heartbeat.Report {
	item, isDue, lang := job.Item, job.Occurrence != 0, r.beat.Agent.Config.Language
	if item.Probe == nil {
		item.Probe = &checklistfile.Probe{Kind: checklistfile.ProbeCommand, Target: item.Action}
	}
	canBeAction := item.Probe.Kind == checklistfile.ProbeCommand && isDue && !item.RunsEveryBeat()
	if !canBeAction {
		// No grant is requested for a command that the item would not be allowed to run now.
		if item.Action != "" && r.findCommandGrant(item.Action).ID == 0 {
			return heartbeat.Report{State: heartbeat.CheckWaiting, Detail: grant.DescribeDenial(grant.ErrAutonomyDisabled, lang)}
		}
		return r.runCheck(ctx, item, isDue, reader)
	}
	commandGrant := r.findCommandGrant(item.Probe.Target)
	isUnapprovedCommand := job.Probe == nil && commandGrant.State != grantapi.StateApproved
	if commandGrant.Mode != grantapi.ModeAction && !isUnapprovedCommand {
		return r.runCheck(ctx, item, isDue, reader)
	}
	if !r.beat.IsAutonomous() && commandGrant.State != grantapi.StateRevoked {
		return newActionSuggestion(item, lang)
	}
	report := probe.EvaluateItem(ctx, item, isDue, reader, r.beat.StartedAt)
	if ctx.Err() != nil && report.State == heartbeat.CheckProblem {
		report.Findings = []heartbeat.Finding{grant.NewActionStoppedFinding(fmt.Sprint(item.ID, "@", job.Occurrence), item.Probe.Target, lang)}
	}
	return report
}

// runCheck runs a read-only probe. A probe that was cancelled, for example by revoking its grant, has no finding.
func (r *Run) runCheck(ctx context.Context, item schedule.Item, isDue bool, reader *evidence.Reader) heartbeat.Report {
	report := probe.EvaluateItem(ctx, item, isDue, reader, r.beat.StartedAt)
	if errors.Is(ctx.Err(), context.Canceled) && report.State == heartbeat.CheckProblem {
		return heartbeat.Report{State: heartbeat.CheckWaiting, Detail: r.beat.Agent.Config.Language.Sprintf("It was stopped.", "已中止。")}
	}
	return report
}

// newActionSuggestion has one subject per item, so it notifies once however often the item is due.
func newActionSuggestion(item schedule.Item, lang locale.Language) heartbeat.Report {
	return heartbeat.Report{
		State: heartbeat.CheckWaiting, Detail: grant.DescribeDenial(grant.ErrAutonomyDisabled, lang),
		Findings: []heartbeat.Finding{{
			Source: heartbeat.SourceAutonomy, Subject: "suggest/" + item.ID, Urgency: heartbeat.UrgencyLow, IsOneShot: true,
			Title: lang.Sprintf("Due, and not run: %s", "已到时间，但未运行：%s", redact.MaskSecrets(item.Title)),
			Content: lang.Sprintf("%s\nRun it yourself, or set proactivity_level=autonomous and approve it to have it run on time. This notification is not repeated.",
				"%s\n请自行运行；或设置 proactivity_level=autonomous 并批准它，即可按时自动运行。此提示不再重复。", grant.DescribeTarget(heartbeat.RefCommand, item.Probe.Target, lang)),
		}},
	}
}
