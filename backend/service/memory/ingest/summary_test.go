package ingest

import (
	"strings"
	"testing"
)

func FuzzParseSummary(f *testing.F) {
	f.Add(`{"title":"Trip","tags":["travel"],"summary":"Planned a trip.","decisions":["Go by train"],"findings":["It takes an hour"]}`)
	f.Add("- a (2026-03-02)\n## b")
	f.Fuzz(func(t *testing.T, reply string) {
		if summary, _, _ := parseSummary(reply); strings.Contains(summary.Title+summary.Summary, "\n") {
			t.Fatalf("summary contains a line feed: %+v", summary)
		}
	})
}
