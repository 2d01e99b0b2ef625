package refine

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"systole/backend/service/memory/notetext"
)

func TestRemoveDuplicates_RemovesOnlyRepeatedLastingFacts(t *testing.T) {
	const managedText = "<!-- systole:memory -->\n## Facts\n\n- Likes tea ([2027-03-01](memory/daily/2027-03-01.md))\n<!-- /systole:memory -->\n"
	for text, expected := range map[string]string{
		"- Likes tea\n- Owns a cat\n\n* Likes  tea\n": "* Likes  tea",
		"- 喜欢喝茶\n- 喜欢喝茶":                              "- 喜欢喝茶",
		"-\u00a0Likes tea\n-\u3000Likes tea\n":        "-\u3000Likes tea",
		managedText + "- Likes tea\n":                 "- Likes tea ([2027-03-01](memory/daily/2027-03-01.md))",

		"## A\n- Status: done\n## B\n- Status: done\n":         "",
		"Project A:\n- Paid\n\nProject B:\n- Paid\n":           "",
		"- Trip\n  - Paid\n- Rent\n  - Paid\n":                 "",
		"- Trip\n- Trip\n  to Porto\n":                         "",
		"```\n- a line\n- a line\n```\n":                       "",
		"- dose is 15 mg\n- dose is 1 5 mg\n":                  "",
		"- id is abc\n- id is AbC\n- id is ABC\n":              "",
		"- took 1 pill\n- took 1 pill\n- Coffee\n- Coffee\n":   "",
		"- 吃了药\n- 吃了药\n- BP is 120\n- BP is 120\n":             "",
		"## Mood log\n### May\n- Mood is low\n- Mood is low\n": "",
		"- Likes tea\n- Likes tea!\n":                          "",
		"1. Stir\n2. Stir\n":                                   "",
		"- Knows C\n- Knows C++\n":                             "",
		"- [ ] Pay rent\n- [x] Pay rent\n":                     "",
		"- Ran 5 km (2027-03-01)\n- Ran 5 km (2027-03-02)\n":   "",
	} {
		if _, removedLines := RemoveDuplicates(text, nil); strings.Join(removedLines, "\n") != expected {
			t.Errorf("%q: merged %q, expected %q", text, removedLines, expected)
		}
	}
}

func TestRemoveDuplicates_KeepsEveryFactAndIsIdempotent(t *testing.T) {
	choices := []string{"- tea\n", "- Tea.\n", "- likes tea\n", "* cat\n", "  - tea\n", "# H\n", "\n", "prose\n", "```\n", "<!-- systole:memory -->\n",
		"<!-- /systole:memory -->\n", "- tea ([2027-03-01](memory/daily/2027-03-01.md))\n"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(choices), 0, 14).Draw(t, "lines"), "")
		newText, _ := RemoveDuplicates(text, nil)
		for _, line := range notetext.SplitLines(text) {
			if !slices.ContainsFunc(notetext.SplitLines(newText), func(remainingLine string) bool {
				return notetext.NormalizeFact(remainingLine) == notetext.NormalizeFact(line)
			}) {
				t.Fatalf("%q was lost from %q", line, text)
			}
		}
		if _, secondPassLines := RemoveDuplicates(newText, nil); secondPassLines != nil {
			t.Fatalf("a second pass over %q merged %q", newText, secondPassLines)
		}
	})
}
