package notes

import (
	"strings"

	"systole/backend/base/apperror"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory/notetext"
)

// Names of the sections that Systole manages.
const (
	// MemorySectionName marks the facts in MEMORY.md and the settings in HEARTBEAT.md.
	MemorySectionName = "memory"
	notesSectionName  = "notes"
)

// Section is a file split at a pair of Systole's marker comments. Prefix ends with the start marker
// and Suffix begins with the end marker.
type Section struct {
	Prefix, Body, Suffix string
	// Exists is false if the file has no markers yet.
	Exists bool
}

// ReplaceBody returns the text of the whole file with body between the markers.
func (s Section) ReplaceBody(body string) string {
	if body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	return s.Prefix + body + s.Suffix
}

// FormatMarkers returns the comments that enclose the section name.
func FormatMarkers(name string) (startMarker, endMarker string) {
	return "<!-- systole:" + name + " -->", "<!-- /systole:" + name + " -->"
}

// FindSection returns the section name of file. If there is none, it returns an empty section at the
// end of the file, and an empty file starts with title.
func FindSection(file workspace.File, name, title string) (Section, error) {
	startMarker, endMarker := FormatMarkers(name)
	offset, bodyOffset, startLineNumber := 0, -1, 0
	for i, line := range notetext.SplitLines(file.Text) {
		switch {
		case IsMarker(line, startMarker):
			bodyOffset = offset + len(line)
			startLineNumber = i + 1
		case IsMarker(line, endMarker) && bodyOffset >= 0:
			return Section{Prefix: file.Text[:bodyOffset], Body: file.Text[bodyOffset:offset], Suffix: file.Text[offset:], Exists: true}, nil
		}
		offset += len(line)
	}
	if bodyOffset >= 0 {
		return Section{}, apperror.CodeInvalid.Errorf("%s was left as it is: line %d opens Systole's section, but no line %s closes it",
			"%s 未作改动：第 %d 行是 Systole 区块的开头，但缺少结尾行 %s", file.Path, startLineNumber, endMarker)
	}
	prefix := file.Text
	if prefix == "" {
		prefix = title
	}
	for prefix != "" && !strings.HasSuffix(prefix, "\n\n") {
		prefix += "\n"
	}
	return Section{Prefix: prefix + startMarker + "\n", Suffix: endMarker + "\n"}, nil
}

// IsMarker reports whether line equals marker, ignoring case and white space.
func IsMarker(line, marker string) bool {
	return strings.Contains(line, "-->") && strings.EqualFold(strings.Join(strings.Fields(line), ""), strings.ReplaceAll(marker, " ", ""))
}
