package chat

import (
	"testing"

	"pgregory.net/rapid"

	"systole/backend/integration/llm"
)

func TestTruncateToTokens_StaysWithinLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, maxTokens := rapid.String().Draw(t, "text"), rapid.IntRange(2, 40).Draw(t, "maxTokens")
		actual := truncateToTokens(text, maxTokens)
		isNeedlesslyChanged := llm.EstimateTokens(text) <= maxTokens && actual != text
		if llm.EstimateTokens(actual) > maxTokens || isNeedlesslyChanged {
			t.Fatalf("%q was truncated to %q", text, actual)
		}
	})
}
