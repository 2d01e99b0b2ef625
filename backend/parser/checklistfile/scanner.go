package checklistfile

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"systole/backend/base/textmatch"
)

var managedSectionPattern = textmatch.CompileLazily(`^<!--\s*systole:([\w.-]+)\s*-->`)

type lineScanner struct {
	lines []string
	index int
	// lastIndexes maps each closing delimiter to its last line, so that an unclosed block hides nothing.
	lastIndexes map[string]int
	// tasksEnd is the last line of the latest fenced "tasks:" block, which is scanned again as text.
	tasksEnd int
}

// scanLines removes comments and normalizes markers in place, outside code blocks.
func scanLines(lines []string) {
	s := lineScanner{lines: lines, lastIndexes: map[string]int{}}
	for i, line := range lines {
		if strings.Contains(line, "-->") {
			s.lastIndexes["-->"], s.lastIndexes[removeSpaces(line)] = i, i
		} else if fence := findFence(line); fence != "" && strings.TrimSpace(line) == fence {
			s.lastIndexes[fence[:3]] = i
		}
	}
	for ; s.index < len(lines); s.index++ {
		if fence := findFence(lines[s.index]); fence != "" {
			s.skipCodeBlock(fence)
			continue
		}
		if strings.Contains(lines[s.index], "<!--") {
			s.removeManagedSection()
			s.removeComments()
		}
		lines[s.index] = normalizeMarker(lines[s.index])
		s.convertSetextHeading()
	}
}

func (s *lineScanner) skipCodeBlock(fence string) {
	start, last := s.index, s.lastIndexes[fence[:3]]
	if last <= start {
		s.lines[start] = ""
		return
	}
	for s.index++; s.index < last; s.index++ {
		if line := strings.TrimSpace(s.lines[s.index]); strings.HasPrefix(line, fence) && line == findFence(line) {
			break
		}
	}
	indent, _, _ := strings.Cut(s.lines[start], fence)
	s.lines[s.index] = indent + fence
	if strings.TrimSpace(s.lines[start+1]) == "tasks:" && start >= s.tasksEnd {
		s.lines[start], s.lines[s.index] = "", ""
		s.tasksEnd, s.index = s.index, start
	}
}

func (s *lineScanner) removeManagedSection() {
	match := managedSectionPattern().FindStringSubmatch(strings.TrimSpace(s.lines[s.index]))
	if match == nil {
		return
	}
	closing := "<!--/systole:" + match[1] + "-->"
	for ; s.index < s.lastIndexes[closing] && removeSpaces(s.lines[s.index]) != closing; s.index++ {
		s.lines[s.index] = ""
	}
}

func (s *lineScanner) removeComments() {
	var output strings.Builder
	rest, isInCode := s.lines[s.index], false
	for {
		before, after, isOpened := strings.Cut(rest, "<!--")
		output.WriteString(before)
		if !isOpened {
			break
		}
		isInCode = isInCode != (strings.Count(before, "`")%2 == 1)
		if isInCode {
			output.WriteString("<!--")
			rest = after
			continue
		}
		var isClosed bool
		_, rest, isClosed = strings.Cut(after, "-->")
		for !isClosed && s.lastIndexes["-->"] > s.index {
			s.lines[s.index] = normalizeMarker(output.String())
			output.Reset()
			s.index++
			_, rest, isClosed = strings.Cut(s.lines[s.index], "-->")
		}
		if !isClosed {
			output.WriteString(after)
			break
		}
	}
	s.lines[s.index] = output.String()
}

// convertSetextHeading rewrites an underlined title. Exactly three dashes stay a divider, because a job can precede them.
func (s *lineScanner) convertSetextHeading() {
	underline := strings.TrimSpace(s.lines[s.index])
	followsParagraph := s.index > 1 && !isBlank(s.lines[s.index-2])
	if s.index == 0 || len(underline) < 3 || followsParagraph {
		return
	}
	title := s.lines[s.index-1]
	if first, _ := utf8.DecodeRuneInString(title); !unicode.IsLetter(first) {
		return
	}
	if strings.Trim(underline, "=") == "" {
		s.lines[s.index-1], s.lines[s.index] = "# "+title, ""
	} else if len(underline) > 3 && strings.Trim(underline, "-") == "" && !isInstruction(buildKey(title)) {
		s.lines[s.index-1], s.lines[s.index] = "## "+title, ""
	}
}
