package checklistfile

import (
	"slices"
	"strings"
	"time"

	"systole/backend/base/textmatch"
)

const resultSymbols = "✅❌✓✔✗🟢"

var (
	dateStampPattern   = textmatch.CompileLazily(`(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})`)
	timeStampPattern   = textmatch.CompileLazily(`\d{1,2}:\d\d`)
	leadingDatePattern = textmatch.CompileLazily(`^\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?(?: \d{1,2}:\d\d)?`)
)

// isLog matches a section in which an agent recorded its results.
func (f sectionFeatures) isLog() bool {
	if terms.AmbiguousLogNames.matchesExactly(f.name) && !f.hasChild(isLogEntry) {
		// "Log" can also be the topic of checks on a log file.
		if f.hasChild(func(n *node) bool { return isQuestion(n.key) || hasReferences(n) }) {
			return false
		}
	}
	if terms.LogNames.matchesLabel(f.name) || terms.AmbiguousLogNames.matchesExactly(f.name) {
		hasEntries := !f.isLeaf() && (!isExplicitJob(f.children[0]) || hasMostlyResults(f.node))
		return hasEntries && !f.getTiming().isRecurring()
	}
	ageDays := countDaysSinceStamp(f.key, f.now)
	hasStamp := ageDays >= 0 || timeStampPattern().MatchString(f.key)
	if !hasStamp || terms.RecurrenceWords.occursIn(f.key) || f.hasChild(isOpenTask) {
		return false
	}
	isNamedEntry := terms.LogWords.occursIn(f.key) && (ageDays >= 0 || !f.hasChild(isExplicitJob))
	isOldNote := ageDays > 1 && !f.hasChild(func(n *node) bool { return isInstruction(n.key) || n.getTiming().isFound })
	return isNamedEntry || isOldNote || hasMostlyResults(f.node)
}

func isOpenTask(n *node) bool {
	return n.checkbox == checkboxUnchecked || terms.RemindWords.occursIn(n.key) && !terms.ResultWords.occursIn(n.key)
}

func isLogEntry(n *node) bool {
	hasStamp := countDaysSinceStamp(n.key, n.now) >= 0 || timeStampPattern().MatchString(n.key) && !n.getTiming().isRecurring()
	listsResults := n.isHeading() && hasMostlyResults(n)
	return hasStamp || listsResults || isResult(n)
}

// hasMostlyResults reports whether at least half of the children of n are results.
func hasMostlyResults(n *node) bool {
	resultCount := 0
	for _, child := range n.children {
		if isResult(child) {
			resultCount++
		}
	}
	return resultCount > 0 && 2*resultCount >= len(n.children)
}

// isResult matches "✅ site is up" and "check mail: nothing new".
func isResult(n *node) bool {
	isMarked := strings.ContainsAny(n.raw, resultSymbols) || terms.ResultWords.occursIn(n.key)
	if !isMarked || n.checkbox == checkboxUnchecked || terms.WhetherWords.occursIn(n.key) {
		return false
	}
	_, finding, _ := strings.Cut(n.key, ":")
	return !isInstruction(n.key) || terms.ResultWords.occursIn(finding)
}

// isLogLine matches "2026-03-02 08:00 backup ran".
func (f lineFeatures) isLogLine() bool {
	key := trimPunctuation(f.key)
	startsWithPastDate := strings.HasPrefix(key, "2") && countDaysSinceStamp(truncateText(key, len(time.DateOnly)+1), f.now) >= 0
	if !startsWithPastDate || f.checkbox == checkboxUnchecked {
		return false
	}
	if terms.RemindWords.occursIn(key) || isDatedCheck(f.node) {
		return false
	}
	isOldNote := !isInstruction(f.getTiming().key) && !f.getTiming().isRecurring() && countDaysSinceStamp(key, f.now) > 1
	return isOldNote || isResult(f.node) || terms.LogWords.occursIn(key)
}

// isDatedCheck matches a dated note that continues with a check: "2026-12-30 invoice unpaid, check until it arrives".
func isDatedCheck(n *node) bool {
	if !strings.HasPrefix(n.key, "2") || n.isLong() {
		return false
	}
	stamp := leadingDatePattern().FindString(n.key)
	ageDays := countDaysSinceStamp(stamp, n.now)
	clauses := splitClauses(n.key[len(stamp):])
	if ageDays < 0 || len(clauses) == 0 {
		return false
	}
	isPastNote := ageDays > 0 && !isInstruction(clauses[0])
	hasLogFormat := timeStampPattern().MatchString(stamp) || terms.LogWords.matchesPrefix(clauses[0])
	return slices.ContainsFunc(clauses, func(clause string) bool {
		clause = terms.ContinuationWords.trimPrefixes(clause)
		isCheck := isCheckRequest(clause) && !terms.RemindWords.matchesPrefix(clause) || terms.CheckParticiples.matchesPrefix(clause)
		isOpen := terms.ConditionWords.occursIn(clause) || !terms.ResultWords.occursIn(clause) && !hasLogFormat
		isOngoing := terms.UntilWords.occursIn(n.key) || isPastNote && isOpen
		return isCheck && isOngoing
	})
}

// countDaysSinceStamp returns the age of the date in key, or -1 for a future date or none.
func countDaysSinceStamp(key string, now time.Time) int {
	match := dateStampPattern().FindStringSubmatch(key)
	if match == nil {
		return -1
	}
	date, err := time.ParseInLocation("2006-1-2", strings.Join(match[1:], "-"), now.Location())
	if err != nil || date.After(now) {
		return -1
	}
	return int(now.Sub(date) / oneDay)
}
