package evaluator

import (
	"context"
	"errors"
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
	"systole/backend/integration/llm"
	"systole/backend/integration/toolloop"
)

// These limits apply to the tool loop of one prompt.
const (
	maxToolRounds        = 8
	maxToolCallsPerRound = 16
)

// selfHostedProviders are the servers that usually run small models, which need constrained output.
var selfHostedProviders = []string{"ollama", "llamacpp", "lmstudio", "vllm"}

// prefersSchemaToTools reports whether the server is self-hosted, and enforces a schema only in a
// request without tools.
func (e *Evaluator) prefersSchemaToTools() bool {
	capabilities := e.Model.GetCapabilities()
	if capabilities.OutputFormat != llm.FormatJSONSchema || !capabilities.FormatExcludesTools {
		return false
	}
	return slices.Contains(selfHostedProviders, capabilities.Provider)
}

// mayNeedTools reports whether the attachments of job may be insufficient for a verdict.
func (e *Evaluator) mayNeedTools(job *DueJob) bool {
	isIncomplete := func(snapshot evidence.Snapshot) bool {
		return snapshot.Err != nil || len(snapshot.Text) > evidence.MaxExcerptBytes || snapshot.Ref.Kind == heartbeat.RefDir
	}
	if len(job.namedRefs) == 0 || job.IsPerOccurrence() {
		return true
	}
	return e.mentionsGrantedTool(job) || slices.ContainsFunc(job.attachments, isIncomplete)
}

func (e *Evaluator) mentionsGrantedTool(job *DueJob) bool {
	return slices.ContainsFunc(e.Evidence.Tools, func(tool evidence.Tool) bool { return MentionsTool(job.Text, tool.ID) })
}

// requestReply returns the model's verdicts for input. Most servers cannot combine a schema with
// tools. A self-hosted model therefore gets tools only if a job may need them or its first answer
// is "unknown", and an unconstrained reply that is not usable is requested again without tools.
func (b *batchEvaluation) requestReply(ctx context.Context, input prompt) (parsedReply, error) {
	if b.prefersSchemaToTools() && !slices.ContainsFunc(b.jobs, b.mayNeedTools) {
		reply, err := b.requestWithoutTools(ctx, input)
		if err != nil || !reply.hasUnknownResult() || b.Model.GetCapabilities().ToolsUnsupported {
			return reply, err
		}
	}
	input.requestsToolCall = b.prefersSchemaToTools() && len(input.frames) == 0 && !b.jobs[0].IsPerOccurrence()
	request := b.buildRequest(input)
	request.Tools = b.listTools()
	modelReply, err := b.runToolLoop(ctx, request)
	if err != nil {
		return parsedReply{}, err
	}
	b.lacksTools = b.lacksTools || input.requestsToolCall && len(b.toolFrames) == 0
	reply := parseReply(modelReply.Text, len(b.jobs))
	if b.needsConstrainedRetry(reply, modelReply.OutputFormat) {
		input.frames = slices.Concat(input.frames, b.toolFrames)
		b.lacksTools = b.lacksTools || len(input.frames) == 0
		return b.requestWithoutTools(ctx, input)
	}
	return reply, reply.validateFormat()
}

// needsConstrainedRetry reports whether reply, which was generated with format, is worth a second
// request. Prose from a small model is often an all-clear that would be read as an alert.
func (b *batchEvaluation) needsConstrainedRetry(reply parsedReply, format llm.OutputFormat) bool {
	canConstrain := format == llm.FormatText && b.Model.GetCapabilities().OutputFormat != llm.FormatText
	if !canConstrain || reply.isEmpty {
		return false
	}
	isMalformed := len(reply.sharedProblems) > 0 || reply.hasUnansweredItem()
	return reply.isUnrecognized || isMalformed && b.prefersSchemaToTools()
}

func (b *batchEvaluation) requestWithoutTools(ctx context.Context, input prompt) (parsedReply, error) {
	input.isConstrained, input.requestsToolCall = true, false
	modelReply, err := b.runToolLoop(ctx, b.buildRequest(input))
	if err != nil {
		return parsedReply{}, err
	}
	reply := parseReply(modelReply.Text, len(b.jobs))
	return reply, reply.validateFormat()
}

// runToolLoop returns the model's last reply to request, and adds its raw text to Outcome.Replies.
func (b *batchEvaluation) runToolLoop(ctx context.Context, request llm.Request) (llm.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, b.getModelTimeout())
	defer cancel()
	loop := toolloop.Loop{
		Model:             sizeCheckedModel{b.Evaluator},
		MaxRounds:         maxToolRounds,
		MaxCallsPerRound:  maxToolCallsPerRound,
		SkippedCallResult: "Too many calls at once.",
		RunTool:           b.runTool,
	}
	result, err := loop.Run(ctx, request)
	if errors.Is(err, toolloop.ErrRoundLimit) {
		err = b.Model.RecordFailure(&llm.Error{Kind: llm.ToolRoundLimit})
	}
	if rawText := result.Reply.RawText; rawText != "" {
		b.Replies = append(b.Replies, textutil.Truncate(redact.MaskSecrets(rawText), maxReplyLength))
	}
	b.lacksTools = b.lacksTools || result.Reply.ToolsDropped
	return result.Reply, err
}

func (e *Evaluator) getModelTimeout() time.Duration {
	return time.Duration(e.Config.Model.TimeoutSeconds) * time.Second
}
