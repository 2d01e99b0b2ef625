package checklistfile

import (
	"runtime"
	"strings"
	"testing"

	"systole/backend/base/apperror"
)

func TestParse_EnforcesJobLimit(t *testing.T) {
	if checklist := Parse(strings.Repeat("- a\n", MaxJobCount), referenceTime); checklist.Err != nil || len(checklist.Items) != MaxJobCount {
		t.Errorf("%d items, error %v", len(checklist.Items), checklist.Err)
	}
	const maxAllocatedBytes = 48 << 20
	for _, jobCount := range []int{MaxJobCount + 1, 1 << 18} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		checklist := Parse(strings.Repeat("- a\n", jobCount), referenceTime)
		runtime.ReadMemStats(&after)
		if checklist.Err == nil || len(checklist.Items) > 0 {
			t.Fatalf("%d jobs were accepted", jobCount)
		}
		if err := apperror.From(checklist.Err); !strings.Contains(err.Message, "2000") || !strings.Contains(err.MessageZh, "2000") {
			t.Errorf("the error does not name the limit: %+v", err)
		}
		if allocatedBytes := after.TotalAlloc - before.TotalAlloc; allocatedBytes > maxAllocatedBytes {
			t.Errorf("%d jobs allocated %d bytes", jobCount, allocatedBytes)
		}
	}
}

func TestParse_LogEntriesDoNotCountTowardLimit(t *testing.T) {
	text := "## History\n" + strings.Repeat("- 08:00 ok\n", 5*MaxJobCount) + "## Tasks\n- Check the mail\n"
	if item := parseSingleItem(t, text); item.Title != "Check the mail" {
		t.Errorf("actual title %q", item.Title)
	}
}

func TestParse_ReportsRuleAndLineRange(t *testing.T) {
	checklist := Parse("## Queue\nDaily at 09:00\nTell me if it is stuck:\n```sh\nq --list\n```\n\n## Examples\n- One\n- Two\n", referenceTime)
	if item := checklist.Items[0]; item.Line != 1 || item.EndLine != 6 || item.Rule == "" {
		t.Errorf("actual item %+v", item)
	}
	if expected := (SkippedEntry{"Examples", 8, 10, SkipReasonExample, "example-section"}); checklist.Skipped[0] != expected {
		t.Errorf("actual skipped entry %+v", checklist.Skipped[0])
	}
}

// Grants and history are keyed by these IDs, which earlier releases computed.
func TestParse_IDsMatchEarlierReleases(t *testing.T) {
	for text, expected := range map[string]string{
		"- Run `./status.sh`. If it is down, restart it with `./restart.sh`.": "415aff2f3b9d",
		"- Pick up the kids at 3:15 on weekdays":                              "a14b34951580",
		"## Pump\nInterval: 30m\nTime: 06:00-22:00\nCheck logs/pump.log":      "b619fb725034",
		"## 对账（每周）\n触发时机：每周二 10:00\n核对 https://a.example/账单":                  "917242aba37f",
	} {
		if actual := parseSingleItem(t, text).ID; actual != expected {
			t.Errorf("%q: actual ID %q, expected %q", text, actual, expected)
		}
	}
}
