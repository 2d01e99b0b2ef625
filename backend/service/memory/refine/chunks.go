package refine

import (
	"slices"
	"strings"

	"systole/backend/base/redact"
	"systole/backend/integration/llm"
	"systole/backend/service/memory/completion"
	"systole/backend/service/memory/notetext"
)

// chronologicalBatchCount is how many of the newest batches are processed oldest first, so that the
// model sees a newer fact supersede an older one.
const chronologicalBatchCount = 8

// These parts of a rendered note change without adding information.
var (
	counterLabels = []string{"- Conversations", "- 对话", "- Activity", "- 活动"}
	stateLines    = []string{"- State: active", "- State: deleted", "- State: reset", "- 状态：活跃", "- 状态：已删除", "- 状态：已重置"}
)

// noteChunk is a daily note, or as much of one as fits in a request. Its fields and their order are
// inputs of stored hashes.
type noteChunk struct{ day, text string }

func (c noteChunk) computeHash() string { return notetext.HashValues(c) }

// listBatches groups the unprocessed chunks into requests. Recent notes come before old ones, in
// case the token budget runs out.
func (r *refinementRun) listBatches() ([][]noteChunk, error) {
	days, err := r.Files.ListDays()
	if err != nil {
		return nil, err
	}
	var batches [][]noteChunk
	batchTokens := completion.MaxInputTokens
	for _, day := range slices.Backward(days) {
		file, err := r.Files.ReadFile(r.Files.ResolveNotePath(day))
		if err != nil {
			r.problems = notetext.AppendProblem(r.problems, err, r.Files.Config.Language)
			continue
		}
		for _, chunk := range slices.Backward(splitNote(day, file.Text)) {
			if r.state.ChunkHashes[chunk.computeHash()] {
				continue
			}
			chunkTokens := llm.EstimateTokens(chunk.text)
			batchTokens += chunkTokens
			if batchTokens > completion.MaxInputTokens {
				batches = append(batches, nil)
				batchTokens = chunkTokens
			}
			lastIndex := len(batches) - 1
			batches[lastIndex] = slices.Insert(batches[lastIndex], 0, chunk)
		}
	}
	slices.Reverse(batches[:min(len(batches), chronologicalBatchCount)])
	return batches, nil
}

// splitBatch returns two parts of batch, or nil if batch is one chunk that is too short to split.
func splitBatch(batch []noteChunk) [][]noteChunk {
	if len(batch) > 1 {
		return [][]noteChunk{batch[:len(batch)/2], batch[len(batch)/2:]}
	}
	chunk := batch[0]
	tokenCount := llm.EstimateTokens(chunk.text)
	if tokenCount < completion.MinSplitTokens {
		return nil
	}
	prefix := notetext.TakePrefix(chunk.text, tokenCount/2)
	return [][]noteChunk{{{day: chunk.day, text: prefix}}, {{day: chunk.day, text: chunk.text[len(prefix):]}}}
}

// splitNote returns the chunks of a note, without metadata lines and with secrets masked.
func splitNote(day, text string) []noteChunk {
	lines := slices.DeleteFunc(notetext.SplitTrimmedLines(text), func(line string) bool { return isMetadataLine(line, day) })
	remainingText := redact.MaskSecrets(strings.Join(lines, "\n"))
	var chunks []noteChunk
	for remainingText != "" {
		prefix := notetext.TakePrefix(remainingText, completion.MaxInputTokens)
		chunks = append(chunks, noteChunk{day: day, text: prefix})
		remainingText = remainingText[len(prefix):]
	}
	return chunks
}

// isMetadataLine reports whether line is blank, the title, a comment, a counter or a conversation state.
func isMetadataLine(line, day string) bool {
	isComment := strings.HasPrefix(line, "<!--") && strings.HasSuffix(line, "-->")
	if line == "" || line == "# "+day || isComment {
		return true
	}
	label, _, _ := strings.Cut(strings.Replace(line, "：", ":", 1), ":")
	return slices.Contains(counterLabels, label) || slices.Contains(stateLines, line)
}
