package chat

import (
	"testing"

	"systole/backend/base/locale"
)

func TestSummarizeContextUsages_ExcludesUnknownLimitsFromPercent(t *testing.T) {
	known := contextUsage{tokenCount: 150_000, contextLimit: 1_000_000, isSynced: true}
	unknown := contextUsage{tokenCount: 150_000, isSynced: true}
	for expected, usages := range map[string][]contextUsage{
		"1 live, the fullest at 15% of its context":                                 {known},
		"1 live; 1 with an unknown context size":                                    {unknown},
		"2 live, the fullest at 15% of its context; 1 with an unknown context size": {known, unknown},
	} {
		if actual := summarizeContextUsages(usages, locale.English); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}
