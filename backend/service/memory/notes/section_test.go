package notes

import (
	"strings"
	"testing"

	"systole/backend/platform/workspace"
	"systole/backend/service/memory/notetext"
)

// FuzzFindSection checks that a written section is found again, and that no byte of the user's text is lost.
func FuzzFindSection(f *testing.F) {
	f.Add("# Mine\n<!-- systole:notes -->\nold\n<!-- /systole:notes -->\nmine", "new")
	f.Add("<!--SYSTOLE:notes-->\r\n<!-- /systole:notes -->\r\n<!-- systole:notes -->", "")
	f.Add("no section", "- a\n")
	f.Fuzz(func(t *testing.T, text, newBody string) {
		section, err := FindSection(workspace.File{Text: text}, notesSectionName, "# Day")
		if err != nil {
			return
		}
		if section.Exists && section.ReplaceBody(section.Body) != text {
			t.Fatalf("existing section %+v does not reproduce the file", section)
		}
		if !section.Exists && !strings.HasPrefix(section.Prefix, text) {
			t.Fatalf("new section %+v does not preserve the file", section)
		}
		newBody = notetext.EscapeMarkup(newBody)
		reparsed, err := FindSection(workspace.File{Text: section.ReplaceBody(newBody)}, notesSectionName, "# Day")
		if err != nil || reparsed.Prefix != section.Prefix || reparsed.Suffix != section.Suffix {
			t.Fatalf("%+v was parsed back as %+v, %v", section, reparsed, err)
		}
		merged := notetext.MergeLines(section.Body, section.Body, newBody)
		if strings.Join(notetext.SplitTrimmedLines(merged), "\n") != strings.Join(notetext.SplitTrimmedLines(newBody), "\n") {
			t.Fatalf("merging no change into %q returned %q", newBody, merged)
		}
	})
}
