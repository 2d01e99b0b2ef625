package notetext

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"systole/backend/integration/llm"
)

// generateEdit removes random lines of baseLines, and adds lines that start with author.
func generateEdit(t *rapid.T, baseLines []string, author string) (text string, addedLines, removedLines []string) {
	for i, line := range append(slices.Clone(baseLines), "") {
		if rapid.IntRange(0, 3).Draw(t, author) == 0 {
			addedLine := fmt.Sprintln(author, i)
			addedLines = append(addedLines, addedLine)
			text += addedLine
		}
		if line != "" && rapid.IntRange(0, 3).Draw(t, author) == 0 {
			removedLines = append(removedLines, line)
		} else {
			text += line
		}
	}
	return text, addedLines, removedLines
}

func TestMergeLines_PreservesTheirChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var baseLines []string
		for i := range rapid.IntRange(0, 12).Draw(t, "lines") {
			baseLines = append(baseLines, fmt.Sprintln("base", i))
		}
		ours, oursAdded, oursRemoved := generateEdit(t, baseLines, "ours")
		theirs, theirsAdded, theirsRemoved := generateEdit(t, baseLines, "theirs")
		merged := MergeLines(strings.Join(baseLines, ""), ours, theirs)
		hasCommonRemoval := slices.ContainsFunc(oursRemoved, func(line string) bool { return slices.Contains(theirsRemoved, line) })
		for _, line := range slices.Concat(baseLines, theirsAdded, oursAdded) {
			expectedCount := 1
			if slices.Contains(oursRemoved, line) || slices.Contains(theirsRemoved, line) {
				expectedCount = 0
			}
			// The merge drops our rewrite of a line that theirs deleted.
			mayBeDropped := hasCommonRemoval && slices.Contains(oursAdded, line)
			actualCount := strings.Count(merged, line)
			if actualCount != expectedCount && (!mayBeDropped || actualCount != 0) {
				t.Fatalf("%q occurs %d times in %q", line, actualCount, merged)
			}
		}
	})
}

var textGenerator = rapid.StringMatching(`[a-c1 .\n好é😀]{0,300}`)

func TestTruncation_RespectsTokenLimitAndRuneBoundaries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, tokenLimit := textGenerator.Draw(t, "text"), rapid.IntRange(8, 100).Draw(t, "tokenLimit")
		prefix := TakePrefix(text, tokenLimit)
		if !strings.HasPrefix(text, prefix) || prefix == "" && text != "" {
			t.Fatalf("TakePrefix returned %q", prefix)
		}
		for _, result := range []string{prefix, TruncateMiddle(text, tokenLimit)} {
			if !utf8.ValidString(result) || llm.EstimateTokens(result) > tokenLimit {
				t.Fatalf("%q is invalid UTF-8 or exceeds %d tokens", result, tokenLimit)
			}
		}
	})
}

func TestAppendFolded_LowersOnlyLetters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := textGenerator.Draw(t, "text")
		if actual := string(AppendFolded(nil, []byte(strings.ToUpper(text)+"@AZ[`az{"))); actual != text+"@az[`az{" {
			t.Fatalf("AppendFolded returned %q", actual)
		}
	})
}
