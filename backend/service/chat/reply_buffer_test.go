package chat

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestReplyBuffer_OmitsReasoningForAnyChunking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reasoning := rapid.SampledFrom([]string{"", "<think>secret</think>\n", " <reasoning>" + strings.Repeat("secret ", 60) + "</reasoning>"}).Draw(t, "reasoning")
		content := rapid.SampledFrom([]string{"Two words", "<b>bold</b> and more", "a < b", "<3 you and all of yours"}).Draw(t, "content")
		var streamed strings.Builder
		buffer := replyBuffer{onText: func(chunk string) { streamed.WriteString(chunk) }}
		for remaining := reasoning + content; remaining != ""; {
			chunkLength := rapid.IntRange(1, min(len(remaining), 9)).Draw(t, "chunkLength")
			buffer.appendChunk(remaining[:chunkLength])
			remaining = remaining[chunkLength:]
		}
		buffer.endRound("")
		if streamed.String() != content || buffer.getText() != content {
			t.Fatalf("streamed %q and stored %q", streamed.String(), buffer.getText())
		}
	})
}
