package evaluator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/redact"
	"systole/backend/base/textmatch"
	"systole/backend/evidence"
	"systole/backend/integration/llm"
)

// describeGrantedTools lists the granted MCP tools and item actions for the config digest, so that
// a new grant invalidates the verdicts that were made without it.
func (e *Evaluator) describeGrantedTools() string {
	var description strings.Builder
	for _, tool := range e.Evidence.Tools {
		fmt.Fprintf(&description, "%s %s\n", tool.ID, tool.Mode)
	}
	if e.Config.ProactivityLevel != heartbeat.LevelAutonomous {
		return description.String()
	}
	grants, _ := e.Model.Store.ListGrants(e.Model.AgentID, false) // Any use of a grant reports the same error.
	for _, storedGrant := range grants {
		isApprovedAction := storedGrant.State == grantapi.StateApproved && storedGrant.Mode == grantapi.ModeAction
		if isApprovedAction && storedGrant.ItemID != "" {
			fmt.Fprintf(&description, "%s %s\n", storedGrant.ItemID, storedGrant.Target)
		}
	}
	return description.String()
}

func (b *batchEvaluation) listOfferedMCPTools() (tools []llm.Tool) {
	for _, tool := range b.Evidence.Tools {
		if b.isToolOffered(tool) {
			tools = append(tools, tool.Tool)
		}
	}
	return tools
}

// isToolOffered reports whether the model may call tool. An action is not offered to a batch of
// recurring checks, where prompt injection in an email could trigger it on any beat.
func (b *batchEvaluation) isToolOffered(tool evidence.Tool) bool {
	if tool.Mode == grantapi.ModeCheck {
		return true
	}
	canUseTool := func(job *DueJob) bool { return job.IsPerOccurrence() || MentionsTool(job.Text, tool.ID) }
	return b.Config.ProactivityLevel == heartbeat.LevelAutonomous && b.findDueJob(canUseTool) != nil
}

var toolNamePattern = textmatch.CompileLazily(`\w+(?:[-.]\w+)*`)

// MentionsTool reports whether text contains, as a whole word, the name in toolID ("server/name").
func MentionsTool(text, toolID string) bool {
	_, name, _ := strings.Cut(strings.ToLower(toolID), "/")
	return slices.Contains(toolNamePattern().FindAllString(strings.ToLower(text), -1), name)
}

// parseMCPCall returns the zero Ref unless toolName is offered and arguments is a JSON object. The
// arguments are encoded canonically, so that equal calls have equal refs.
func (b *batchEvaluation) parseMCPCall(toolName, arguments string) heartbeat.Ref {
	index := slices.IndexFunc(b.Evidence.Tools, func(tool evidence.Tool) bool { return tool.Name == toolName && b.isToolOffered(tool) })
	if index < 0 {
		return heartbeat.Ref{}
	}
	values := map[string]any{}
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(arguments, "{}")))
	decoder.UseNumber()
	if err := decoder.Decode(&values); err != nil || values == nil {
		return heartbeat.Ref{}
	}
	var canonicalArguments strings.Builder
	encoder := json.NewEncoder(&canonicalArguments)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(values) // Decoded values always encode.
	return heartbeat.NewToolCallRef(b.Evidence.Tools[index].ID, strings.TrimSpace(canonicalArguments.String()))
}

// applyMCPResults overrides the results in reply from the MCP calls that they depend on: a failed
// call makes the item unknown, and a time in the arguments limits its recheck interval.
func (b *batchEvaluation) applyMCPResults(reply *parsedReply) {
	for i := range reply.results {
		result := &reply.results[i]
		result.citedTargets = append(result.citedTargets, b.resolveCitedTools(result.citedTargets)...)
	}
	for i, job := range b.jobs {
		result := &reply.results[i]
		calls := b.listMCPDependencies(job, *result, *reply)
		hasSuccessfulCall := slices.ContainsFunc(calls, isSuccessfulRead)
		for _, call := range calls {
			if b.isCallSuperseded(call.Ref) {
				continue
			}
			isRequired := b.Evidence.IsCheckToolGranted(call.Ref) || !hasSuccessfulCall
			if call.Err != nil && isRequired {
				toolID, _ := call.Ref.SplitToolCall()
				result.isUnknown = true
				result.unknownReason = redact.MaskSecrets(toolID + ": " + apperror.From(call.Err).Localize(b.Config.Language))
			}
			result.recheckInterval = b.limitRecheckInterval(call.Ref, result.recheckInterval)
		}
	}
}

// listMCPDependencies returns the MCP calls that the new verdict of job would directly depend on.
func (b *batchEvaluation) listMCPDependencies(job *DueJob, result itemResult, reply parsedReply) (calls []evidence.Snapshot) {
	snapshots := slices.Concat(b.fetchedEvidence, job.attachments)
	for _, dependency := range b.collectDependencies(job, result, reply) {
		if dependency.Kind != heartbeat.RefMCP || dependency.Indirect {
			continue
		}
		if index := findSnapshot(snapshots, dependency.Ref); index >= 0 {
			calls = append(calls, snapshots[index])
		}
	}
	return calls
}

// resolveCitedTools returns the targets of the fetched calls to each tool whose Name or ID is in citations.
func (b *batchEvaluation) resolveCitedTools(citations []string) (targets []string) {
	for _, tool := range b.Evidence.Tools {
		if !slices.Contains(citations, tool.Name) && !slices.Contains(citations, tool.ID) {
			continue
		}
		for _, snapshot := range b.fetchedEvidence {
			if isCallToTool(snapshot.Ref, tool.ID) {
				targets = append(targets, snapshot.Ref.Target)
			}
		}
	}
	return targets
}

func isCallToTool(ref heartbeat.Ref, toolID string) bool {
	calledToolID, _ := ref.SplitToolCall()
	return ref.Kind == heartbeat.RefMCP && calledToolID == toolID
}

// A repeated call whose arguments contain a date or a time would keep querying a past period.
var (
	datePattern        = textmatch.CompileLazily(`20\d\d(?:[-/.年]\d\d?[-/.月]\d\d?|[01]\d[0-3]\d)|\b\d\d?[-/ ](?:\d\d?|[A-Za-z]{3,9})[-/ ]20\d\d\b|\b[A-Za-z]{3,9} \d\d?,? 20\d\d\b`)
	timeOfDayPattern   = textmatch.CompileLazily(`\d:\d\d|\dT\d{6}|\b[12]\d{9}(?:\d{3})?\b`)
	dayBoundaryPattern = textmatch.CompileLazily(`[T ](?:00:00(?::00)?|23:59(?::59)?)(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d)?`)
)

func hasDateArgument(ref heartbeat.Ref) bool {
	_, arguments := ref.SplitToolCall()
	return datePattern().MatchString(arguments)
}

// hasTimeArgument reports whether the arguments of ref contain a time of day or a Unix timestamp.
// 00:00 and 23:59 count as the boundaries of a date, unless they equal the current time.
func (b *batchEvaluation) hasTimeArgument(ref heartbeat.Ref) bool {
	_, arguments := ref.SplitToolCall()
	for _, zone := range []*time.Location{time.UTC, b.Config.GetLocation()} {
		if strings.Contains(arguments, b.Now.In(zone).Format("15:04")) {
			return true
		}
	}
	return timeOfDayPattern().MatchString(dayBoundaryPattern().ReplaceAllString(arguments, ""))
}

// limitRecheckInterval shortens interval to the time for which the arguments of ref stay current.
// An interval of 0 means no recheck.
func (b *batchEvaluation) limitRecheckInterval(ref heartbeat.Ref, interval time.Duration) time.Duration {
	if b.hasTimeArgument(ref) {
		return time.Millisecond // By the next beat the queried period has moved and may contain new entries.
	}
	if hasDateArgument(ref) {
		now := b.Now.In(b.Config.GetLocation())
		untilMidnight := findNextMidnight(now).Sub(now)
		return min(cmp.Or(interval, untilMidnight), untilMidnight)
	}
	return interval
}

// isCallSuperseded reports whether the call ref failed or is a recorded call with a date argument,
// and the model made a successful call to the same tool in this evaluation.
func (b *batchEvaluation) isCallSuperseded(ref heartbeat.Ref) bool {
	isOutdated := findSnapshot(b.fetchedEvidence, ref) < 0 && hasDateArgument(ref)
	if !isOutdated && !b.hasCallFailed(ref) {
		return false
	}
	toolID, _ := ref.SplitToolCall()
	return slices.ContainsFunc(b.fetchedEvidence, func(snapshot evidence.Snapshot) bool {
		return isCallToTool(snapshot.Ref, toolID) && snapshot.Err == nil
	})
}

func (b *batchEvaluation) hasCallFailed(ref heartbeat.Ref) bool {
	isFailedCall := func(snapshot evidence.Snapshot) bool { return snapshot.Ref == ref && snapshot.Err != nil }
	hasFailedAttachment := func(job *DueJob) bool { return slices.ContainsFunc(job.attachments, isFailedCall) }
	return slices.ContainsFunc(b.fetchedEvidence, isFailedCall) || slices.ContainsFunc(b.jobs, hasFailedAttachment)
}

// pruneMCPDependencies removes from each verdict the MCP calls that later beats should not repeat.
func (b *batchEvaluation) pruneMCPDependencies() {
	for _, job := range b.jobs {
		if job.Verdict.Stale {
			continue
		}
		job.Verdict.Evidence = slices.DeleteFunc(job.Verdict.Evidence, func(dependency EvidenceDigest) bool {
			return dependency.Kind == heartbeat.RefMCP && !b.isCallRepeatable(dependency.Ref)
		})
	}
}

func (b *batchEvaluation) isCallRepeatable(ref heartbeat.Ref) bool {
	return !b.hasTimeArgument(ref) && b.Evidence.IsCheckToolGranted(ref) && !b.isCallSuperseded(ref)
}
