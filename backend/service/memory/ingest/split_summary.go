package ingest

import (
	"context"
	"slices"
	"strings"

	"systole/backend/integration/llm"
	"systole/backend/service/memory/completion"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
	"systole/backend/store"
)

// requestSummary summarizes entry.SourceTurns. If they do not fit in the model's context, it
// summarizes each half and merges the results.
func (r *syncRun) requestSummary(ctx context.Context, entry store.NoteEntry, previous store.NoteSummary) (summary store.NoteSummary, commitments []string, err error) {
	err = r.client.CompleteWithRetry(ctx, r.newSummaryRequest(entry, previous), func(reply string) (ok bool) {
		summary, commitments, ok = parseSummary(reply)
		return ok
	})
	if !completion.IsContextOverflow(err) {
		return summary, commitments, err
	}
	halves := splitTurns(entry.SourceTurns)
	if halves == nil {
		return summary, commitments, err
	}
	for _, turns := range halves {
		entry.SourceTurns = turns
		partSummary, partCommitments, err := r.requestSummary(ctx, entry, previous)
		if err != nil {
			return summary, commitments, err
		}
		summary = mergeSummaries(summary, partSummary)
		commitments = append(commitments, partCommitments...)
		if notes.HasContent(partSummary) {
			previous = partSummary
		}
	}
	return summary, commitments, nil
}

// splitTurns returns two parts of turns, or nil if turns is one turn that is too short to split.
func splitTurns(turns []store.TranscriptTurn) [][]store.TranscriptTurn {
	if len(turns) > 1 {
		return [][]store.TranscriptTurn{turns[:len(turns)/2], turns[len(turns)/2:]}
	}
	first, second := turns[0], turns[0]
	tokenCount := llm.EstimateTokens(first.Text)
	if tokenCount < completion.MinSplitTokens {
		return nil
	}
	first.Text = notetext.TakePrefix(first.Text, tokenCount/2)
	second.Text = second.Text[len(first.Text):]
	return [][]store.TranscriptTurn{{first}, {second}}
}

func mergeSummaries(earlier, later store.NoteSummary) store.NoteSummary {
	if !notes.HasContent(earlier) {
		return later
	}
	if !completion.IsNonAnswer(later.Summary) && !strings.Contains(earlier.Summary, later.Summary) {
		earlier.Summary = strings.TrimSpace(earlier.Summary + " " + later.Summary)
	}
	earlier.Decisions = appendDistinct(earlier.Decisions, later.Decisions)
	earlier.Findings = appendDistinct(earlier.Findings, later.Findings)
	earlier.Tags = appendDistinct(earlier.Tags, later.Tags)
	earlier.Tags = earlier.Tags[:min(len(earlier.Tags), maxTags)]
	return earlier
}

func appendDistinct(texts, additions []string) []string {
	for _, text := range additions {
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}
