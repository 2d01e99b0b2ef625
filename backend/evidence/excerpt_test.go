package evidence

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestRenderExcerpt_IncludesOutlierInRepetitiveLog(t *testing.T) {
	repeatedLines := strings.Repeat("GET /page/1 200\n", 3000)
	snapshot := Snapshot{Text: repeatedLines + "the fan has stopped\n" + repeatedLines}
	if excerpt, _ := RenderExcerpt(snapshot, func(uint32) bool { return false }); !strings.Contains(excerpt, "the fan") {
		t.Fatalf("the excerpt omits the outlier: %s", excerpt)
	}
}

func TestRenderExcerpt_IsBoundedAndIncludesNewLineAtAnyIndex(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := make([]string, rapid.IntRange(1, 3000).Draw(t, "lineCount"))
		lineText := rapid.SampledFrom([]string{"served", "正常", "error", strings.Repeat("长", 40)}).Draw(t, "lineText")
		for i := range lines {
			lines[i] = fmt.Sprint(i, " ", lineText)
		}
		_, hashes := RenderExcerpt(Snapshot{Text: strings.Join(lines, "\n")}, func(uint32) bool { return false })
		knownHashes := map[uint32]bool{}
		for _, hash := range hashes {
			knownHashes[hash] = true
		}
		lines[rapid.IntRange(0, len(lines)-1).Draw(t, "index")] += "\nnew line"
		excerpt, _ := RenderExcerpt(Snapshot{Text: strings.Join(lines, "\n")}, func(hash uint32) bool { return knownHashes[hash] })
		if !strings.Contains(excerpt, "new line") || len(excerpt) > MaxExcerptBytes+2000 || !utf8.ValidString(excerpt) {
			t.Fatalf("invalid excerpt of %d bytes: %.300s", len(excerpt), excerpt)
		}
	})
}
