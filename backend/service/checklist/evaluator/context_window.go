package evaluator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"systole/backend/base/textutil"
	"systole/backend/integration/llm"
)

const (
	// replyShareDivisor and maxReplyTokens set the part of the context window that is left for the reply.
	replyShareDivisor = 4
	maxReplyTokens    = 8192
	// maxEvidenceParts limits the prompts for the evidence of one job.
	maxEvidenceParts = 12
	// minPartTokens is the smallest amount of evidence that is worth a request.
	minPartTokens = 100
	// partNoteTokens is reserved for the text of formatPartNote.
	partNoteTokens = 150
	// maxEarlierMessageLength limits what a part's prompt quotes of the earlier replies, in characters.
	maxEarlierMessageLength = 100
)

// computeInputLimit returns the largest request estimate that leaves room for the reply.
func (e *Evaluator) computeInputLimit() int {
	window := e.Model.GetContextWindow()
	return window.ComputeInputLimit(min(window.Tokens/replyShareDivisor, maxReplyTokens))
}

// sizeCheckedModel sends only requests that fit the context window, because some servers truncate
// a larger one without an error.
type sizeCheckedModel struct{ evaluator *Evaluator }

// Complete returns an llm.ContextOverflow error without a model call if request does not fit.
func (m sizeCheckedModel) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	client := m.evaluator.Model
	if request.EstimateTokens() <= m.evaluator.computeInputLimit() {
		return client.Complete(ctx, request)
	}
	overflow := &llm.Error{Kind: llm.ContextOverflow, ContextTokens: client.GetContextWindow().Tokens}
	if client.GetContextWindow().Source != llm.ContextFromSetting {
		overflow.Provider = client.GetCapabilities().Provider
	}
	return llm.Reply{}, overflow
}

func isContextOverflow(err error) bool {
	modelErr, ok := errors.AsType[*llm.Error](err)
	return ok && modelErr.Kind == llm.ContextOverflow
}

// requestReplyInParts evaluates a single job whose frames, or whose tool results, caused
// overflowErr. It returns the last overflow error if the evidence needs more than maxEvidenceParts.
func (b *batchEvaluation) requestReplyInParts(ctx context.Context, attachedFrames []evidenceFrame, overflowErr error) (parsedReply, error) {
	// The server may overflow below its known size, so each attempt reduces the parts by a third.
	partTokens := countFrameTokens(slices.Concat(attachedFrames, b.toolFrames))
	for {
		// The results of earlier tool calls become evidence, and the model gets no further tools.
		hasTools := len(b.toolFrames) == 0
		partTokens = min(partTokens*2/3, b.computeEvidenceLimit(hasTools))
		if partTokens < minPartTokens {
			return parsedReply{}, overflowErr
		}
		parts := splitFrames(slices.Concat(attachedFrames, b.toolFrames), partTokens)
		if len(parts) > maxEvidenceParts {
			return parsedReply{}, overflowErr
		}
		reply, err := b.requestParts(ctx, parts, hasTools)
		if !isContextOverflow(err) {
			return reply, err
		}
		overflowErr = err
		if hasTools && len(b.toolFrames) > 0 {
			partTokens = countFrameTokens(slices.Concat(attachedFrames, b.toolFrames))
		}
	}
}

// computeEvidenceLimit returns the tokens that are available for the frames of one part.
func (b *batchEvaluation) computeEvidenceLimit(hasTools bool) int {
	request := b.buildRequest(prompt{jobs: b.jobs, isConstrained: !hasTools})
	if hasTools {
		request.Tools = b.listTools()
	}
	return b.computeInputLimit() - request.EstimateTokens() - partNoteTokens
}

// requestParts sends one prompt for each of parts, and merges the replies.
func (b *batchEvaluation) requestParts(ctx context.Context, parts [][]evidenceFrame, hasTools bool) (parsedReply, error) {
	sendPrompt := b.requestWithoutTools
	if hasTools {
		sendPrompt = b.requestReply
	}
	var merged parsedReply
	for i, frames := range parts {
		reply, err := sendPrompt(ctx, prompt{jobs: b.jobs, frames: frames, note: formatPartNote(i, len(parts), merged)})
		if err != nil || reply.hasUnansweredItem() {
			return reply, err
		}
		if i == 0 {
			merged = reply
		} else {
			merged.mergePart(reply)
		}
	}
	if b.jobs[0].AlwaysNotifies() {
		merged.joinProblems()
	}
	return merged, nil
}

// formatPartNote tells the model that it sees the part at index. Only the last part may report that
// something is absent, so its note quotes the replies to the earlier parts.
func formatPartNote(index, partCount int, earlierReply parsedReply) string {
	if partCount == 1 {
		return ""
	}
	note := fmt.Sprintf("This is part %d of %d of the evidence.", index+1, partCount)
	if index < partCount-1 {
		return note + " Do not alert on what is only missing from this part."
	}
	earlierMessages := strings.Join(earlierReply.results[0].okMessages, "; ")
	return note + fmt.Sprintf(" Your notes on the earlier parts: %q", textutil.Truncate(earlierMessages, maxEarlierMessageLength))
}

// mergePart adds the reply to another part of a single job's evidence. A problem in any part is a
// problem, and the result is unknown if any part is.
func (r *parsedReply) mergePart(part parsedReply) {
	result, partResult := &r.results[0], part.results[0]
	r.isStructured = r.isStructured && part.isStructured
	r.sharedProblems = appendNewProblems(r.sharedProblems, part.sharedProblems)
	result.problems = appendNewProblems(result.problems, partResult.problems)
	result.okMessages = append(result.okMessages, partResult.okMessages...)
	result.citedTargets = append(result.citedTargets, partResult.citedTargets...)
	result.limitRecheckInterval(partResult.recheckInterval)
	result.clearedSubjects = nil // A subject that is fine in one part may be a problem in another.
	if partResult.isUnknown {
		result.isUnknown, result.unknownReason = true, partResult.unknownReason
	}
}

func appendNewProblems(problems, candidates []Problem) []Problem {
	for _, candidate := range candidates {
		if !slices.Contains(problems, candidate) {
			problems = append(problems, candidate)
		}
	}
	return problems
}

// joinProblems combines the parts of a report into one problem, so that it is one notification.
func (r *parsedReply) joinProblems() {
	problems := slices.Concat(r.results[0].problems, r.sharedProblems)
	if len(problems) < 2 {
		return
	}
	report := Problem{Message: problems[0].Message, Urgency: problems[0].Urgency}
	for _, problem := range problems[1:] {
		report.Message += "\n\n" + problem.Message
	}
	r.results[0].problems, r.sharedProblems = []Problem{report}, nil
}

func countFrameTokens(frames []evidenceFrame) (tokenCount int) {
	for _, frame := range frames {
		tokenCount += llm.EstimateTokens(frame.format())
	}
	return tokenCount
}

// splitFrames distributes frames, in order, over parts of at most about maxTokens. A frame that is
// larger than a part continues in the next part.
func splitFrames(frames []evidenceFrame, maxTokens int) (parts [][]evidenceFrame) {
	var part []evidenceFrame
	for _, frame := range frames {
		for _, piece := range frame.split(maxTokens) {
			extendedPart := append(slices.Clone(part), piece)
			if len(part) > 0 && countFrameTokens(extendedPart) > maxTokens {
				parts = append(parts, part)
				extendedPart = []evidenceFrame{piece}
			}
			part = extendedPart
		}
	}
	return append(parts, part)
}

// split divides f at line ends into frames of at most about maxTokens.
func (f evidenceFrame) split(maxTokens int) (pieces []evidenceFrame) {
	tagTokens := llm.EstimateTokens(evidenceFrame{snapshot: f.snapshot}.format())
	maxTextTokens := max(maxTokens-tagTokens, utf8.UTFMax)
	piece, pieceTokens := evidenceFrame{snapshot: f.snapshot}, 0
	for line := range strings.Lines(f.text) {
		// One character is estimated as at most one token, so each segment fits in a piece.
		for segment := range slices.Chunk([]rune(line), maxTextTokens) {
			segmentTokens := llm.EstimateTokens(string(segment))
			if pieceTokens+segmentTokens > maxTextTokens {
				pieces = append(pieces, piece)
				piece.text, pieceTokens = "", 0
			}
			piece.text += string(segment)
			pieceTokens += segmentTokens
		}
	}
	return append(pieces, piece)
}
