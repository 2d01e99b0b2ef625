package refine

import (
	"strings"
	"testing"

	"systole/backend/service/memory/notetext"
)

func TestParseEdits_IgnoresLinesUnsupportedByNotes(t *testing.T) {
	batch := []noteChunk{{"2026-03-02", "Lin made a request: the tea is to be green. 林喜欢喝绿茶。"}}
	for reply, expectedCount := range map[string]int{
		"I cannot do that because:\n- the request is unclear\n- it is not in the notes": 0,
		"无法完成：\n1. 请求不明确":                                                               0,
		"Facts:\n- Lin likes green tea\n- 林喜欢绿茶\n- Owns a yacht":                        2,
	} {
		if edits, ok := parseEdits(reply, nil, batch); len(edits) != expectedCount || ok != (expectedCount > 0) {
			t.Errorf("parseEdits(%q) = %v, %v", reply, edits, ok)
		}
	}
}

func FuzzParseEdits(f *testing.F) {
	f.Add(`{"add": [{"kind": "preference", "text": "Likes tea", "note": "2026-03-02", "replaces": [1]}]}`)
	f.Add(`{"title":"Trip","tags":["travel"],"summary":"Planned a trip.","decisions":["Go by train"],"findings":["It takes an hour"]}`)
	f.Add("- a (2026-03-02)\n## b")
	f.Fuzz(func(t *testing.T, reply string) {
		edits, _ := parseEdits(reply, nil, []noteChunk{{"2026-03-02", "tea"}})
		section := managedSection{ownedLineHashes: map[string]bool{}}
		for _, edit := range edits {
			section.applyEdit(edit)
		}
		section.enforceSizeLimit()
		if strings.Contains(notetext.JoinLines(section.lines), "<") {
			t.Fatalf("section contains markup: %q", section.lines)
		}
	})
}
