package evaluator

import (
	"cmp"
	"slices"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/evidence"
	"systole/backend/parser/checklistfile"
	"systole/backend/service/checklist/schedule"
)

// findAuthorizedJob returns the due job on whose behalf ref may run as an action, or nil. An action
// belongs to the item that it was approved for, so that prompt injection in another item's evidence
// cannot trigger it. Without an approval, the result is a job that names ref or, for an MCP tool,
// any per-occurrence job; the call then requests a grant for that job.
func (b *batchEvaluation) findAuthorizedJob(ref heartbeat.Ref) *DueJob {
	target := ref.Target
	isMCPCall := ref.Kind == heartbeat.RefMCP
	if isMCPCall {
		target, _ = ref.SplitToolCall()
	}
	isApproved := func(job *DueJob) bool { return b.Evidence.Authorizer.IsActionApproved(ref.Kind, target, job.ID) }
	namesTarget := func(job *DueJob) bool {
		return slices.Contains(job.namedRefs, ref) || namesAction(job.Item, ref) || isMCPCall && MentionsTool(job.Text, target)
	}
	canUseAnyTool := func(job *DueJob) bool { return isMCPCall && job.IsPerOccurrence() }
	return cmp.Or(b.findDueJob(isApproved), b.findDueJob(namesTarget), b.findDueJob(canUseAnyTool))
}

// findDueJob returns the first job that runs on schedule and satisfies matches, or nil.
func (b *batchEvaluation) findDueJob(matches func(*DueJob) bool) *DueJob {
	for _, job := range b.jobs {
		if job.Occurrence != 0 && matches(job) {
			return job
		}
	}
	return nil
}

// canRunMCPAction reports whether job runs on schedule and has an action grant for an MCP tool.
func (e *Evaluator) canRunMCPAction(job *DueJob) bool {
	return job.Occurrence != 0 && slices.ContainsFunc(e.Evidence.Tools, func(tool evidence.Tool) bool {
		return tool.Mode == grantapi.ModeAction && e.Evidence.Authorizer.IsActionApproved(heartbeat.RefMCP, tool.ID, job.ID)
	})
}

// namesAction reports whether the text of item gives ref as one of its actions.
func namesAction(item schedule.Item, ref heartbeat.Ref) bool {
	return ref.Kind == heartbeat.RefCommand && slices.ContainsFunc(item.Actions, func(action checklistfile.Action) bool { return action.Command == ref.Target })
}

// updateAttachmentDigests keeps the verdict's dependencies true when job runs one of its own
// actions. The digests from before the action are cleared, or the same failure would later match
// the cached verdict; evidence that the model reads again gets its new digest.
func (job *DueJob) updateAttachmentDigests(snapshot evidence.Snapshot) {
	ranOwnAction := snapshot.IsActionOutput && namesAction(job.Item, snapshot.Ref)
	for i, attachment := range job.attachments {
		if ranOwnAction {
			job.attachments[i].Digest = ""
		} else if attachment.Digest == "" && attachment.Ref == snapshot.Ref {
			job.attachments[i].Digest = snapshot.Digest
		}
	}
}
