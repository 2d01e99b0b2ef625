package evaluator

import (
	"cmp"
	"errors"
	"slices"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
	"systole/backend/integration/llm"
	"systole/backend/service/grant"
)

// These are token estimates for Verdict.ItemTokens.
const (
	replyEntryTokens  = 15
	evidenceTagTokens = 15
)

// applyVerdicts stores reply in the jobs' verdicts, and adds the findings to the Outcome.
func (b *batchEvaluation) applyVerdicts(reply parsedReply) {
	for i, job := range b.jobs {
		result := reply.results[i]
		if !result.isAnswered && len(reply.sharedProblems) == 0 {
			b.markUnanswered(job, reply.isEmpty)
			continue
		}
		b.clearFailure(job)
		job.Verdict = b.buildVerdict(job, result, reply)
		job.VerdictChanged = true
		job.HasRun = true
		isScheduledReport := job.AlwaysNotifies() && job.Schedule.HasExplicitTime()
		if isScheduledReport && len(job.Verdict.Problems) == 0 {
			b.reportItemText(job, "")
		} else {
			b.reportVerdict(job, false)
		}
		b.recordUnreadableEvidence(job)
		for _, subject := range result.clearedSubjects {
			b.Cleared = append(b.Cleared, b.buildFinding(job, Problem{Subject: subject}).BuildKey(b.Model.AgentID))
		}
	}
}

// buildVerdict returns the verdict that replaces job.Verdict. result is the part of reply for job.
func (b *batchEvaluation) buildVerdict(job *DueJob, result itemResult, reply parsedReply) Verdict {
	verdict := Verdict{
		EvaluatedAt:   b.Now,
		State:         heartbeat.CheckOK,
		Problems:      slices.Concat(b.assignSubjects(job, result.problems), reply.sharedProblems),
		ContextDigest: b.computeContextDigest(job),
		Evidence:      b.collectDependencies(job, result, reply),
		LastTokens:    job.Verdict.LastTokens,
		TotalTokens:   job.Verdict.TotalTokens,
		WithoutTools:  b.Model.GetCapabilities().ToolsUnsupported,
		ItemTokens:    b.estimateItemTokens(job),
	}
	if result.recheckInterval > 0 {
		verdict.RecheckAt = b.Now.Add(result.recheckInterval)
	}
	lang := b.Config.Language
	denial := job.findDenial()
	// A shared problem does not count against an item whose evidence the model could not see.
	hasSharedProblem := len(reply.sharedProblems) > 0 && denial == nil
	switch {
	case len(result.problems) > 0 || hasSharedProblem:
		verdict.State = heartbeat.CheckProblem
		verdict.Summary = textutil.Truncate(verdict.Problems[0].Message, maxSummaryLength)
	case denial != nil:
		verdict.State = heartbeat.CheckWaiting
		verdict.Summary = grant.DescribeDenial(denial, lang)
	case result.isUnknown:
		verdict.State = heartbeat.CheckWaiting
		verdict.Summary = cmp.Or(result.unknownReason, lang.Sprintf("The model could not check it.", "模型无法检查此项。"))
	case b.lacksTools && b.requiresTool(job, result):
		verdict.State = heartbeat.CheckFailed
		verdict.Summary = lang.Sprintf("Not checked: this item needs a tool, and the model does not support tools or failed to call one. Name a file, command or URL in the item, or use another model.",
			"未检查：此项需要调用工具，但该模型不支持工具或未能调用。请在此项中写明文件、命令或网址，或改用其他模型。")
	}
	return verdict
}

// requiresTool reports whether result cannot rest on evidence unless the model called a tool.
func (b *batchEvaluation) requiresTool(job *DueJob, result itemResult) bool {
	citesAttachment := func(otherJob *DueJob) bool {
		return slices.ContainsFunc(otherJob.attachments, func(snapshot evidence.Snapshot) bool { return result.citesEvidence(snapshot.Ref) })
	}
	isOwnEvidence := func(snapshot evidence.Snapshot) bool { return !containsRef(job.indirectEvidence, snapshot.Ref) }
	hasEvidence := slices.ContainsFunc(job.attachments, isOwnEvidence) || slices.ContainsFunc(b.jobs, citesAttachment)
	return !hasEvidence || b.mentionsGrantedTool(job)
}

// findDenial returns the first grant error among the named evidence of job, or nil.
// grant.ErrActionOnly is ignored, because the model can still run the action with a tool call.
func (job *DueJob) findDenial() error {
	for _, snapshot := range job.attachments {
		isDenied := grant.IsDenied(snapshot.Err) && !errors.Is(snapshot.Err, grant.ErrActionOnly)
		if isDenied && slices.Contains(job.namedRefs, snapshot.Ref) {
			return snapshot.Err
		}
	}
	return nil
}

// recordUnreadableEvidence adds a read error to an OK verdict, and changes the state to waiting if
// no evidence at all was read. It runs after reportVerdict, which has cleared the item's alerts.
func (b *batchEvaluation) recordUnreadableEvidence(job *DueJob) {
	var unreadable []evidence.Snapshot
	for _, snapshot := range job.attachments {
		hasReadError := snapshot.Err != nil && !grant.IsDenied(snapshot.Err)
		if hasReadError && slices.Contains(job.namedRefs, snapshot.Ref) {
			unreadable = append(unreadable, snapshot)
		}
	}
	if len(unreadable) == 0 || job.Verdict.State != heartbeat.CheckOK {
		return
	}
	lang := b.Config.Language
	reason := apperror.From(unreadable[0].Err).Localize(lang)
	job.Verdict.Summary = redact.MaskSecrets(lang.Sprintf("%s could not be read: %s", "无法读取 %s：%s", unreadable[0].Ref.Target, reason))
	if len(unreadable) == len(job.attachments) && !slices.ContainsFunc(b.fetchedEvidence, isSuccessfulRead) {
		job.Verdict.State = heartbeat.CheckWaiting
	}
}

func isSuccessfulRead(snapshot evidence.Snapshot) bool { return snapshot.Err == nil }

// estimateItemTokens sums the text of job, its entry in the reply, and its share of the evidence.
// An attachment is shared by the jobs that attach it, and fetched evidence by all jobs.
func (b *batchEvaluation) estimateItemTokens(job *DueJob) int {
	tokenCount := llm.EstimateTokens(job.Text) + replyEntryTokens
	for _, snapshot := range slices.Concat(job.attachments, b.fetchedEvidence) {
		sharingJobCount := 0
		for _, otherJob := range b.jobs {
			if otherJob.hasAttachment(snapshot.Ref) || !job.hasAttachment(snapshot.Ref) {
				sharingJobCount++
			}
		}
		excerpt := snapshot.Text[:min(len(snapshot.Text), evidence.MaxExcerptBytes)]
		tokenCount += (evidenceTagTokens + llm.EstimateTokens(excerpt)) / sharingJobCount
	}
	return tokenCount
}

// collectDependencies returns the evidence whose change invalidates the new verdict of job.
func (b *batchEvaluation) collectDependencies(job *DueJob, result itemResult, reply parsedReply) (dependencies []EvidenceDigest) {
	addDependency := func(ref heartbeat.Ref, digest string, isIndirect bool) {
		if !containsRef(dependencies, ref) {
			dependencies = append(dependencies, EvidenceDigest{Ref: ref, Digest: digest, Indirect: isIndirect})
		}
	}
	for _, snapshot := range job.attachments {
		if !containsRef(job.indirectEvidence, snapshot.Ref) {
			addDependency(snapshot.Ref, snapshot.Digest, false)
		}
	}
	for _, snapshot := range b.fetchedEvidence {
		isCitedOnlyByOthers := reply.citesEvidence(snapshot.Ref) && !result.citesEvidence(snapshot.Ref)
		if !isCitedOnlyByOthers || len(job.namedRefs) == 0 {
			addDependency(snapshot.Ref, snapshot.Digest, false)
		}
	}
	// For an item without evidence of its own, a plain-text reply may have used any other item's.
	lacksOwnEvidence := len(dependencies) == 0
	mayUseAnyEvidence := lacksOwnEvidence && !reply.isStructured
	for _, otherJob := range b.jobs {
		for _, snapshot := range otherJob.attachments {
			if isCited := result.citesEvidence(snapshot.Ref); isCited || mayUseAnyEvidence {
				addDependency(snapshot.Ref, snapshot.Digest, !isCited)
			}
		}
	}
	// Earlier indirect dependencies are dropped at the maximum age: their items may have been deleted.
	if lacksOwnEvidence && !b.hasReachedMaxAge(job) {
		for _, dependency := range job.indirectEvidence {
			addDependency(dependency.Ref, dependency.Digest, true)
		}
	}
	return dependencies
}
