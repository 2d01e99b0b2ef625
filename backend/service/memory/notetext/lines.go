package notetext

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"systole/backend/api/heartbeat"
)

// Values of heartbeat.DiffLine.Op.
const (
	OpContext = " "
	OpDelete  = "-"
	OpInsert  = "+"
)

// deletedLineIndex is the index that mapLineIndexes gives a line that is no longer present.
const deletedLineIndex = -1

// SplitLines returns the lines of text with their line endings.
func SplitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

// SplitTrimmedLines returns the lines of text without trailing white space, which editors change.
func SplitTrimmedLines(text string) []string {
	lines := SplitLines(text)
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r\n")
	}
	return lines
}

// JoinLines concatenates lines, and adds a line feed to each line but the last that lacks one.
func JoinLines(lines []string) string {
	var builder strings.Builder
	for i, line := range lines {
		builder.WriteString(line)
		if i < len(lines)-1 && !strings.HasSuffix(line, "\n") {
			builder.WriteByte('\n')
		}
	}
	return builder.String()
}

// MergeLines is a three-way merge that applies the change from base to ours onto theirs. It keeps
// every line that theirs added, and does not restore a line that theirs deleted or rewrote.
func MergeLines(base, ours, theirs string) string {
	if theirs == base || theirs == ours {
		return ours
	}
	baseLines, ourLines, theirLines := SplitTrimmedLines(base), SplitLines(ours), SplitLines(theirs)
	theirIndexes := mapLineIndexes(baseLines, SplitTrimmedLines(theirs))
	var merged []string
	consumedCount := 0
	for _, hunk := range lcs.DiffLines(baseLines, SplitTrimmedLines(ours)) {
		// Drop the lines that the hunk replaces and that theirs still has.
		replacedCount := 0
		for _, index := range theirIndexes[hunk.Start:hunk.End] {
			if index != deletedLineIndex {
				merged = append(merged, theirLines[consumedCount:index]...)
				consumedCount = index + 1
				replacedCount++
			}
		}
		insertIndex := consumedCount
		if replacedCount == 0 {
			insertIndex = findFirstPresentIndex(theirIndexes[hunk.End:])
		}
		precedingLines := theirLines[consumedCount:insertIndex]
		merged = append(merged, precedingLines...)
		consumedCount = insertIndex

		addedLines := ourLines[hunk.ReplStart:hunk.ReplEnd]
		rewritesDeletedLines := replacedCount == 0 && len(addedLines) <= hunk.End-hunk.Start
		isAlreadyPresent := strings.Contains("\n"+strings.Join(precedingLines, ""), "\n"+strings.Join(addedLines, ""))
		if !rewritesDeletedLines && !isAlreadyPresent {
			merged = append(merged, addedLines...)
		}
	}
	return JoinLines(append(merged, theirLines[consumedCount:]...))
}

// mapLineIndexes returns the index in newLines of each line of oldLines, or deletedLineIndex. One
// more element at the end is len(newLines).
func mapLineIndexes(oldLines, newLines []string) []int {
	indexes := make([]int, 0, len(oldLines)+1)
	sentinel := lcs.Diff{Start: len(oldLines) + 1, End: len(oldLines) + 1}
	offset := 0
	for _, hunk := range append(lcs.DiffLines(oldLines, newLines), sentinel) {
		for len(indexes) < hunk.Start {
			indexes = append(indexes, len(indexes)+offset)
		}
		for len(indexes) < hunk.End {
			indexes = append(indexes, deletedLineIndex)
		}
		offset = hunk.ReplEnd - hunk.End
	}
	return indexes
}

// findFirstPresentIndex takes a suffix of the result of mapLineIndexes, whose last element is never
// deletedLineIndex.
func findFirstPresentIndex(indexes []int) int {
	return indexes[slices.IndexFunc(indexes, func(index int) bool { return index != deletedLineIndex })]
}

// DiffLines returns the diff from oldText to newText with one line of context around each hunk.
func DiffLines(oldText, newText string) []heartbeat.DiffLine {
	oldLines, newLines := SplitTrimmedLines(oldText), SplitTrimmedLines(newText)
	var diff []heartbeat.DiffLine
	appendLines := func(op string, lines []string) {
		for _, line := range lines {
			diff = append(diff, heartbeat.DiffLine{Op: op, Text: line})
		}
	}
	previousEnd := 0
	for i, hunk := range lcs.DiffLines(oldLines, newLines) {
		if i > 0 && previousEnd < hunk.Start-1 {
			appendLines(OpContext, oldLines[previousEnd:previousEnd+1])
		}
		appendLines(OpContext, oldLines[max(previousEnd, hunk.Start-1):hunk.Start])
		appendLines(OpDelete, oldLines[hunk.Start:hunk.End])
		appendLines(OpInsert, newLines[hunk.ReplStart:hunk.ReplEnd])
		previousEnd = hunk.End
	}
	if diff != nil {
		appendLines(OpContext, oldLines[previousEnd:min(previousEnd+1, len(oldLines))])
	}
	return diff
}
