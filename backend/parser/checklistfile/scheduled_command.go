package checklistfile

import (
	"slices"
	"strings"

	"systole/backend/base/recurrence"
)

// findScheduledCommand returns the command of a scheduled item that only runs it, or "". key has no cadence.
func findScheduledCommand(item Item, key string) string {
	isScheduledWork := item.Schedule.Kind != recurrence.KindEachBeat && item.Probe == nil && item.Kind != KindReminder
	if !isScheduledWork {
		return ""
	}
	return findOnlyCommand(item.Commands, item.URLs, key)
}

// ExtractCommand returns the command that a task's title asks to run, or "".
func ExtractCommand(title string) string {
	references := extractReferences(&node{raw: truncateText(title, maxRuleBytes)})
	return findOnlyCommand(references.commands, references.urls, buildKey(title))
}

// findOnlyCommand is strict, because nothing reads the output. key must have no condition, check or
// notification, and at most one instruction beside the command, as in "back up the notes: §".
func findOnlyCommand(commands, urls []string, key string) string {
	if len(commands) != 1 || len(urls) > 0 || len(key) > maxRuleBytes {
		return ""
	}
	if strings.Contains(key, "?") || evaluationWords.occursIn(key) {
		return ""
	}
	// A fenced command has no placeholder and counts as the end of key.
	before, after, isInline := strings.Cut(key, placeholder)
	clauses := splitClauses(before + placeholder)
	introduction := terms.InstructionPrefixes.trimPrefixes(strings.TrimSuffix(clauses[len(clauses)-1], placeholder))
	isIntroduced := introduction == "" || terms.RunWords.matchesSuffix(introduction) || terms.InstrumentWords.matchesSuffix(introduction)
	if isInline && !isIntroduced {
		return "" // In "delete §", the script is the object of the instruction.
	}
	steps := slices.DeleteFunc(splitClauses(before), func(step string) bool { return !isInstruction(step) || terms.RunWords.startsInstruction(step) })
	isOnlyStep := len(steps) == 0 || len(steps) == 1 && terms.MaintenanceVerbs.startsInstruction(steps[0])
	if !isOnlyStep || slices.ContainsFunc(splitClauses(after), isInstruction) {
		return ""
	}
	return commands[0]
}
