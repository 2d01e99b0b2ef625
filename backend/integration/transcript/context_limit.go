package transcript

import (
	"strconv"
	"strings"

	"systole/backend/base/textmatch"
)

const (
	claudeStandardContextTokens = 200_000
	claudeExtendedContextTokens = 1_000_000
)

// claudeVersionRegexp captures the major and minor version in a name such as claude-3-5-haiku,
// claude-sonnet-4-20250514 or anthropic/claude-opus-4.6. A date is not a minor version.
var claudeVersionRegexp = textmatch.CompileLazily(`claude-(?:[a-z]+-)?(\d{1,2})(?:[-.](\d{1,2}))?\b`)

// inferContextLimit returns the context limit of a session that uses modelName and contains
// tokenCount tokens, or 0 if it is unknown. Claude Code records the model's name but not its limit.
func inferContextLimit(modelName string, tokenCount int) int {
	match := claudeVersionRegexp().FindStringSubmatch(strings.ToLower(modelName))
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2]) // 0 if the name has no minor version.
	switch {
	case major > 5:
		return 0
	case major == 5, tokenCount > claudeStandardContextTokens:
		return claudeExtendedContextTokens
	case major == 4 && minor >= 6:
		// The limit depends on the user's plan and on a [1m] suffix that the transcript omits.
		return 0
	}
	return claudeStandardContextTokens
}
