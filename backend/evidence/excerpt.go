package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"systole/backend/base/redact"
)

// MaxExcerptBytes limits the text of one snapshot that the model receives at a time.
const MaxExcerptBytes = 12 << 10

const (
	// excerptTailBytes is the end of a text that an excerpt always includes.
	excerptTailBytes = 2 << 10
	// reservedErrorChunkCount is the number of known error chunks that take priority over other new
	// chunks. An error that dropped out of the excerpt would appear to be fixed.
	reservedErrorChunkCount = 3
	// A text is repetitive if it has more than minLinesPerTemplate lines for each distinct template.
	minLinesPerTemplate = 10
	// maxOutlierOccurrences is how often a template may occur in a repetitive text to count as an outlier.
	maxOutlierOccurrences = 2
)

// RenderExcerpt returns the text of snapshot for the model, with secrets masked and reduced to about
// MaxExcerptBytes. isKnownChunk reports whether the model saw a chunk at its last verdict. The
// hashes are nil unless NeedsChunkHashes is true.
func RenderExcerpt(snapshot Snapshot, isKnownChunk func(hash uint32) bool) (string, ChunkHashes) {
	text := redact.MaskSecrets(snapshot.Text)
	if !NeedsChunkHashes(snapshot) {
		return text, nil
	}
	chunks := splitIntoChunks(text)
	hashes := make(ChunkHashes, len(chunks))
	for i, chunk := range chunks {
		hashes[i] = chunk.hash
	}
	if len(text) <= MaxExcerptBytes {
		return text, hashes
	}
	var excerpt strings.Builder
	fmt.Fprintf(&excerpt, "[An excerpt of %d bytes: the start, what is new or looks like trouble, and the end.]\n", len(text))
	offset := 0
	for _, chunk := range selectChunks(text, chunks, isKnownChunk) {
		if chunk.start > offset {
			fmt.Fprintf(&excerpt, "\n[offset %d to %d left out]\n", offset, chunk.start)
		}
		excerpt.WriteString(text[chunk.start:chunk.end])
		offset = chunk.end
	}
	return excerpt.String(), hashes
}

// RenderFromOffset returns up to MaxExcerptBytes of the masked text of snapshot, starting at the byte offset.
func RenderFromOffset(snapshot Snapshot, offset int) string {
	text := redact.MaskSecrets(snapshot.Text)
	start := min(offset, len(text))
	end := min(start+MaxExcerptBytes, len(text))
	return fmt.Sprintf("[offset %d to %d of %d]\n%s", start, end, len(text), strings.ToValidUTF8(text[start:end], ""))
}

// selectChunks returns the highest-ranked chunks that fit in MaxExcerptBytes, in text order.
func selectChunks(text string, chunks []textChunk, isKnownChunk func(hash uint32) bool) (selected []textChunk) {
	remainingBytes := MaxExcerptBytes
	for _, chunk := range rankChunks(text, chunks, isKnownChunk) {
		remainingBytes -= chunk.end - chunk.start
		if remainingBytes < 0 {
			break
		}
		selected = append(selected, chunk)
	}
	slices.SortFunc(selected, func(a, b textChunk) int { return cmp.Compare(a.start, b.start) })
	return selected
}

// rankChunks orders chunks by priority: both ends of text, new errors, a few known errors, other new
// chunks, and the remaining known errors. Later chunks come first within a group, and known chunks
// without errors are omitted.
func rankChunks(text string, chunks []textChunk, isKnownChunk func(hash uint32) bool) []textChunk {
	var edgeChunks, newErrorChunks, newChunks, knownErrorChunks []textChunk
	containsOutlier := newOutlierDetector(text)
	for i, chunk := range slices.Backward(chunks) {
		chunkText := text[chunk.start:chunk.end]
		isNew := !isKnownChunk(chunk.hash)
		hasError := ContainsErrorKeyword(chunkText) || containsOutlier(chunkText)
		switch {
		case i == 0 || len(text)-chunk.end < excerptTailBytes:
			edgeChunks = append(edgeChunks, chunk)
		case isNew && hasError:
			newErrorChunks = append(newErrorChunks, chunk)
		case isNew:
			newChunks = append(newChunks, chunk)
		case hasError:
			knownErrorChunks = append(knownErrorChunks, chunk)
		}
	}
	reservedCount := min(len(knownErrorChunks), reservedErrorChunkCount)
	return slices.Concat(edgeChunks, newErrorChunks, knownErrorChunks[:reservedCount], newChunks, knownErrorChunks[reservedCount:])
}

// newOutlierDetector returns a function that reports whether a chunk of text contains a rare kind of
// line. It always reports false unless text is repetitive, like a log whose lines differ only in numbers.
func newOutlierDetector(text string) func(chunkText string) bool {
	countByTemplate := map[uint32]int{}
	lineCount := 0
	for line := range strings.Lines(text) {
		countByTemplate[hashLineTemplate(line)]++
		lineCount++
	}
	isRepetitive := len(countByTemplate) < lineCount/minLinesPerTemplate
	return func(chunkText string) bool {
		if !isRepetitive {
			return false
		}
		for line := range strings.Lines(chunkText) {
			if countByTemplate[hashLineTemplate(line)] <= maxOutlierOccurrences {
				return true
			}
		}
		return false
	}
}

// hashLineTemplate hashes line without the bytes up to '9': digits, spaces and most punctuation.
func hashLineTemplate(line string) (hash uint32) {
	for _, character := range []byte(line) {
		if character > '9' {
			hash = hash*31 + uint32(character)
		}
	}
	return hash
}

var errorKeywords = []string{
	"error", "fail", "fatal", "panic", "critical", "urgent", "overdue", "exception", "denied", "refused", "killed", "crash", "timeout",
	"错误", "失败", "异常", "紧急", "逾期", "严重",
}

// ContainsErrorKeyword reports whether text contains one of errorKeywords, ignoring case.
func ContainsErrorKeyword(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(errorKeywords, func(keyword string) bool { return strings.Contains(text, keyword) })
}
