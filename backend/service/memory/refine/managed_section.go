package refine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"systole/backend/base/locale"
	"systole/backend/base/redact"
	"systole/backend/integration/llm"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
)

const (
	// maxSectionBytes limits the total size of the lines that Systole owns in MEMORY.md.
	maxSectionBytes = 12 << 10
	// maxUserTextTokens limits the user's own text in a prompt.
	maxUserTextTokens = 1500
)

// factCategory is an index into categories.
type factCategory int

const (
	categoryPreference factCategory = iota
	categoryFact
	categoryDecision
)

// categories gives each category's name in a model reply and its heading in MEMORY.md.
var categories = [...]struct{ name, englishHeading, chineseHeading string }{
	categoryPreference: {"preference", "## Preferences", "## 偏好"},
	categoryFact:       {"fact", "## Facts", "## 事实"},
	categoryDecision:   {"decision", "## Decisions", "## 决策"},
}

// parseHeading returns the category whose heading, in either language, is line.
func parseHeading(line string) (category factCategory, ok bool) {
	line = strings.TrimSpace(line)
	for i, candidate := range categories {
		if line == candidate.englishHeading || line == candidate.chineseHeading {
			return factCategory(i), true
		}
	}
	return 0, false
}

// fact is a line that Systole writes. day identifies the note that it cites.
type fact struct {
	category  factCategory
	text, day string
}

func (f fact) formatLine() string {
	return fmt.Sprintf("- %s ([%s](%s))\n", f.text, f.day, notes.GetDailyPath(f.day))
}

// parseFactLine is the inverse of formatLine. It does not set the category.
func parseFactLine(line string) (fact, bool) {
	const bullet, citationStart = "- ", " (["
	beforeLink, linkTarget, _ := strings.Cut(strings.TrimSpace(line), "]("+notes.DailyDirectory+"/")
	citationIndex := strings.LastIndex(beforeLink, citationStart)
	if citationIndex < len(bullet) || linkTarget == "" {
		return fact{}, false
	}
	return fact{text: beforeLink[len(bullet):citationIndex], day: beforeLink[citationIndex+len(citationStart):]}, true
}

// factEdit adds a fact and removes the facts that it supersedes.
type factEdit struct {
	fact
	superseded []fact
}

// managedSection is Systole's section of MEMORY.md. It never changes a line that Systole did not
// write or that was edited afterwards.
type managedSection struct {
	original         notes.Section
	lines            []string
	ownedLineHashes  map[string]bool
	lang             locale.Language
	userDeletedFacts []fact
}

func hashLine(line string) string { return notetext.HashValues(strings.TrimSpace(line)) }

func (s *managedSection) isOwned(line string) bool { return s.ownedLineHashes[hashLine(line)] }

// renderFile returns the text of MEMORY.md with the current lines.
func (s *managedSection) renderFile() string {
	return s.original.ReplaceBody(notetext.JoinLines(s.lines))
}

// listFacts returns the owned facts in file order.
func (s *managedSection) listFacts() []fact {
	var facts []fact
	currentCategory := categoryFact
	for _, line := range s.lines {
		if category, ok := parseHeading(line); ok {
			currentCategory = category
		}
		if ownedFact, ok := parseFactLine(line); ok && s.isOwned(line) {
			ownedFact.category = currentCategory
			facts = append(facts, ownedFact)
		}
	}
	return facts
}

// formatPrompt returns the model input: the user's text, the numbered facts, and batch.
// The user's text gets at most a sixth of inputLimit, and the known facts a third.
func (s *managedSection) formatPrompt(batch []noteChunk, inputLimit int) string {
	var prompt strings.Builder
	userLines := slices.DeleteFunc(notetext.SplitLines(s.renderFile()), func(line string) bool {
		isStructure := strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "<!--")
		return isStructure || s.isOwned(line)
	})
	if len(userLines) > 0 {
		userText := notetext.TruncateMiddle(redact.MaskSecrets(notetext.JoinLines(userLines)), min(maxUserTextTokens, inputLimit/6))
		fmt.Fprintf(&prompt, "Written by the user, and not to be repeated:\n%s\n", userText)
	}
	prompt.WriteString("Known:\n")
	remainingTokens := inputLimit / 3
	for i, knownFact := range s.listFacts() {
		line := fmt.Sprintf("%d. %s (%s)\n", i+1, knownFact.text, knownFact.day)
		if remainingTokens -= llm.EstimateTokens(line); remainingTokens < 0 {
			break
		}
		prompt.WriteString(line)
	}
	for _, chunk := range batch {
		fmt.Fprintf(&prompt, "\nNote %s:\n%s\n", chunk.day, chunk.text)
	}
	return prompt.String()
}

// applyEdit ignores edit if it would supersede a newer fact or restore one that the user deleted.
// It does not add a fact that the file already contains.
func (s *managedSection) applyEdit(edit factEdit) {
	supersedesNewerFact := slices.ContainsFunc(edit.superseded, func(oldFact fact) bool { return oldFact.day > edit.day })
	if supersedesNewerFact || slices.ContainsFunc(s.userDeletedFacts, edit.isRestatementOf) {
		return
	}
	key := notetext.NormalizeFact(edit.text)
	for _, oldFact := range edit.superseded {
		if notetext.NormalizeFact(oldFact.text) != key {
			s.removeFact(oldFact)
		}
	}
	for line := range strings.Lines(s.renderFile()) {
		if notetext.NormalizeFact(line) == key {
			return
		}
	}
	s.insertFact(edit.fact)
}

func (s *managedSection) removeFact(target fact) {
	targetLine := strings.TrimSpace(target.formatLine())
	s.lines = slices.DeleteFunc(s.lines, func(line string) bool { return strings.TrimSpace(line) == targetLine })
}

// insertFact appends newFact under the heading of its category, and adds that heading if necessary.
func (s *managedSection) insertFact(newFact fact) {
	newLine := newFact.formatLine()
	s.ownedLineHashes[hashLine(newLine)] = true
	headingIndex := slices.IndexFunc(s.lines, func(line string) bool {
		category, ok := parseHeading(line)
		return ok && category == newFact.category
	})
	if headingIndex < 0 {
		if len(s.lines) > 0 {
			s.lines = append(s.lines, "\n")
		}
		category := categories[newFact.category]
		s.lines = append(s.lines, s.lang.Sprintf(category.englishHeading, category.chineseHeading)+"\n", "\n", newLine)
		return
	}
	insertIndex := min(headingIndex+2, len(s.lines))
	for i := headingIndex + 1; i < len(s.lines) && !strings.HasPrefix(s.lines[i], "#"); i++ {
		if strings.TrimSpace(s.lines[i]) != "" {
			insertIndex = i + 1
		}
	}
	s.lines = slices.Insert(s.lines, insertIndex, newLine)
}

// enforceSizeLimit removes the oldest fact of the largest category until the facts fit in
// maxSectionBytes. The removed facts remain in their daily notes.
func (s *managedSection) enforceSizeLimit() {
	facts := s.listFacts()
	slices.SortStableFunc(facts, func(left, right fact) int { return cmp.Compare(left.day, right.day) })
	var bytesByCategory [len(categories)]int
	totalBytes := 0
	for _, ownedFact := range facts {
		lineBytes := len(ownedFact.formatLine())
		bytesByCategory[ownedFact.category] += lineBytes
		totalBytes += lineBytes
	}
	for totalBytes > maxSectionBytes {
		largestBytes := slices.Max(bytesByCategory[:])
		index := slices.IndexFunc(facts, func(candidate fact) bool { return bytesByCategory[candidate.category] == largestBytes })
		oldestFact := facts[index]
		s.removeFact(oldestFact)
		facts = slices.Delete(facts, index, index+1)
		lineBytes := len(oldestFact.formatLine())
		bytesByCategory[oldestFact.category] -= lineBytes
		totalBytes -= lineBytes
	}
}
