package evaluator

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/base/redact"
	"systole/backend/evidence"
	"systole/backend/integration/llm"
)

// maxTargetBytes limits the path, command, URL or MCP arguments of a tool call.
const maxTargetBytes = 4096

func listBuiltinTools() []llm.Tool {
	return []llm.Tool{
		{Name: "read_file", Description: "Read a workspace file.", Parameters: llm.NewObjectSchema("path", "string", "offset", "integer")},
		{Name: "list_dir", Description: "List a workspace folder.", Parameters: llm.NewObjectSchema("path", "string", "dates", "boolean")},
		{Name: "run_command", Description: "Run a shell command, if the user approves.", Parameters: llm.NewObjectSchema("command", "string")},
		{Name: "fetch_url", Description: "GET a URL, if the user approves.", Parameters: llm.NewObjectSchema("url", "string")},
	}
}

func (b *batchEvaluation) listTools() []llm.Tool {
	return slices.Concat(listBuiltinTools(), b.listOfferedMCPTools())
}

// runTool executes call and returns the result, or the error text, for the model.
func (b *batchEvaluation) runTool(ctx context.Context, call llm.ToolCall) string {
	arguments := gjson.Parse(call.Arguments)
	ref := b.parseToolCall(call.Name, arguments)
	if ref.Target == "" || len(ref.Target) > maxTargetBytes {
		return "No such tool, or its argument is missing or too long."
	}
	snapshot := b.fetchEvidence(ctx, ref)
	frame := evidenceFrame{snapshot: snapshot}
	if offset := arguments.Get("offset").Int(); offset > 0 && ref.Kind != heartbeat.RefMCP {
		frame.text = evidence.RenderFromOffset(snapshot, int(offset))
	} else {
		frame.text, _ = evidence.RenderExcerpt(snapshot, func(uint32) bool { return false })
	}
	isSameResult := func(other evidenceFrame) bool { return other.snapshot.Ref == snapshot.Ref && other.text == frame.text }
	if !slices.ContainsFunc(b.toolFrames, isSameResult) {
		b.toolFrames = append(b.toolFrames, frame)
	}
	return frame.format()
}

// fetchEvidence reads ref, or runs it as an action if a due job is authorized to. The output of an
// action is not recorded as a dependency.
func (b *batchEvaluation) fetchEvidence(ctx context.Context, requestedRef heartbeat.Ref) evidence.Snapshot {
	job, ref := b.findRequestingJob(requestedRef)
	var snapshot evidence.Snapshot
	if authorizedJob := b.findAuthorizedJob(ref); authorizedJob != nil {
		job = authorizedJob
		snapshot = b.Evidence.ForItem(job.Item.Item).ReadOrRunAction(ctx, ref, job.Title)
	} else {
		snapshot = b.Evidence.ForItem(job.Item.Item).Read(ctx, ref, job.Title)
	}
	job.updateAttachmentDigests(snapshot)
	if snapshot.IsActionOutput {
		job.HasRun = true // The action must not be repeated, even if the evaluation later fails.
	} else if findSnapshot(b.fetchedEvidence, ref) < 0 {
		// The dependency is the result of Read, which later beats compare with, and not the reason
		// that an action was denied.
		b.fetchedEvidence = append(b.fetchedEvidence, b.Evidence.Read(ctx, ref, job.Title))
	}
	return snapshot
}

// parseToolCall returns the evidence that a call requests. Target is empty if the call is invalid.
func (b *batchEvaluation) parseToolCall(toolName string, arguments gjson.Result) heartbeat.Ref {
	getArgument := func(name string) string { return strings.TrimSpace(arguments.Get(name).String()) }
	switch toolName {
	case "read_file":
		isClockDependent := slices.ContainsFunc(b.jobs, func(job *DueJob) bool { return job.ClockDependent })
		return heartbeat.Ref{Kind: heartbeat.RefFile, Target: getArgument("path"), IncludesMetadata: isClockDependent}
	case "list_dir":
		return heartbeat.Ref{Kind: heartbeat.RefDir, Target: cmp.Or(getArgument("path"), "."), IncludesMetadata: arguments.Get("dates").Bool()}
	case "run_command":
		return heartbeat.Ref{Kind: heartbeat.RefCommand, Target: getArgument("command")}
	case "fetch_url":
		if address := getArgument("url"); strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") {
			return heartbeat.Ref{Kind: heartbeat.RefURL, Target: address}
		}
	}
	return b.parseMCPCall(toolName, arguments.Raw)
}

// findRequestingJob returns the job that a call for ref most likely serves: one that names the
// target, else the first that names no evidence, else the first. In the first case it returns the
// job's own ref, because the model saw the target only with secrets masked.
func (b *batchEvaluation) findRequestingJob(ref heartbeat.Ref) (*DueJob, heartbeat.Ref) {
	for _, job := range b.jobs {
		for _, namedRef := range job.namedRefs {
			if namedRef.Kind != ref.Kind {
				continue
			}
			if namedRef.Target == ref.Target || redact.MaskSecrets(namedRef.Target) == ref.Target {
				return job, namedRef
			}
		}
	}
	index := slices.IndexFunc(b.jobs, func(job *DueJob) bool { return len(job.namedRefs) == 0 })
	return b.jobs[max(index, 0)], ref
}
