package refine

import (
	"slices"
	"strings"

	"systole/backend/base/textmatch"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
)

var (
	lastingFactPattern = textmatch.CompileLazily(`(?i)\b(?:is|are|am|(?:dis)?likes?|loves?|hates?|prefers?|lives|owns?|uses|speaks?|knows?|works|wants?|always|never|allergic|favou?rite)\b|` +
		`\bI (?:live|use|work)\b|喜欢|喜歡|讨厌|討厭|偏好|习惯|習慣|住在|使用|过敏|過敏|是`)
	// eventPattern matches what can recur on another day: a number, a time, a checkbox or a past action.
	eventPattern          = textmatch.CompileLazily(`(?i)\pN|\[.\]|\b(?:today|tonight|yesterday|now|again|still|was|were|had|took|done|\w{3,}ed|(?:is|are|am) (?:\w+ing|up|down))\b|了|今|昨|又`)
	journalHeadingPattern = textmatch.CompileLazily(`(?i)\b(?:logs?|journal|diary|history|records?|tally|tracker)\b|日志|日誌|日记|日記|记录|記錄|打卡|流水`)
)

// RemoveDuplicates returns text without its duplicate list items, and the removed lines. It keeps a
// line whose notes.HashFact value is in exclusions.
//
// A user's item is a duplicate only if it exactly equals an earlier item of the same list (two projects
// may each have "- Status: done") and states a lasting fact (a second "- took a pill" is a second
// event). A generated item is compared after normalization, and is also a duplicate of any user's item.
func RemoveDuplicates(text string, exclusions map[string]bool) (newText string, removedLines []string) {
	lines := notetext.SplitLines(text)
	items := parseListItems(lines)
	userFactKeys := map[string]bool{}
	for _, item := range items {
		if !item.isGenerated {
			userFactKeys[notetext.NormalizeFact(item.text)] = true
		}
	}
	seenItems := map[itemKey]bool{}
	for _, item := range items {
		factKey := notetext.NormalizeFact(item.text)
		key := item.itemKey
		if item.isGenerated {
			key.text = factKey
		}
		duplicatesEarlierItem := seenItems[key] && !item.canRecur
		duplicatesUserFact := item.isGenerated && userFactKeys[factKey]
		if (duplicatesEarlierItem || duplicatesUserFact) && !exclusions[notes.HashFact(item.text)] {
			removedLines = append(removedLines, strings.TrimSpace(lines[item.lineIndex]))
			lines[item.lineIndex] = ""
		}
		seenItems[key] = true
	}
	return strings.Join(lines, ""), removedLines
}

// itemKey is equal for two items that may be duplicates.
type itemKey struct {
	listIndex int
	text      string
	// isGenerated is set for an item in Systole's section that cites a daily note.
	isGenerated bool
}

// listItem is a top-level bullet that has no continuation line.
type listItem struct {
	itemKey
	lineIndex int
	// canRecur is set if the same text could describe another event.
	canRecur bool
}

func parseListItems(lines []string) []listItem {
	startMarker, endMarker := notes.FormatMarkers(notes.MemorySectionName)
	var items []listItem
	var listIndex int
	var isInFence, isInManagedSection, isInJournal bool
	for i, line := range lines {
		trimmedLine := strings.TrimSpace(line)
		if strings.HasPrefix(trimmedLine, "```") || strings.HasPrefix(trimmedLine, "~~~") {
			isInFence = !isInFence
			continue
		}
		if isInFence || trimmedLine == "" {
			continue
		}
		if !isTopLevelBullet(line) {
			listIndex++
			isInManagedSection = notes.IsMarker(line, startMarker) || isInManagedSection && !notes.IsMarker(line, endMarker)
			isMajorHeading := strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "## ")
			isInJournal = journalHeadingPattern().MatchString(line) || isInJournal && !isMajorHeading
			continue
		}
		if hasContinuation(lines[i+1:]) || notetext.Normalize(notetext.NormalizeFact(line)) == "" {
			continue
		}
		item := listItem{lineIndex: i, listIndex: listIndex, text: "- " + strings.Join(strings.Fields(line)[1:], " ")}
		item.isGenerated = isInManagedSection && strings.Contains(line, "]("+notes.DailyDirectory+"/")
		item.canRecur = !item.isGenerated && (isInJournal || !isLastingFact(item.text))
		items = append(items, item)
	}
	return items
}

func isLastingFact(text string) bool {
	return lastingFactPattern().MatchString(text) && !eventPattern().MatchString(text)
}

func isTopLevelBullet(line string) bool {
	words := strings.Fields(line)
	return len(words) > 1 && strings.HasPrefix(line, words[0]) && slices.Contains([]string{"-", "*", "+", "•"}, words[0])
}

// hasContinuation reports whether the first non-blank line of followingLines belongs to the bullet
// before them.
func hasContinuation(followingLines []string) bool {
	index := slices.IndexFunc(followingLines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if index < 0 {
		return false
	}
	line := followingLines[index]
	if isIndented := line[0] == ' ' || line[0] == '\t'; isIndented {
		return true
	}
	startsNewBlock := isTopLevelBullet(line) || line[0] == '#' || line[0] == '<'
	return index == 0 && !startsNewBlock
}
