package checklistfile

import (
	"slices"
	"strings"

	"systole/backend/base/recurrence"
)

// isInstruction reports whether key starts with a known verb.
func isInstruction(key string) bool { return instructionVerbs.startsInstruction(key) }

func isCheckInstruction(key string) bool { return terms.CheckVerbs.startsInstruction(key) }

// isWorkInstruction excludes the verbs that guidance about replies also uses.
func isWorkInstruction(key string) bool {
	return isInstruction(key) && !terms.ReplyVerbs.startsInstruction(key)
}

func isQuestion(key string) bool {
	return strings.Contains(key, "?") || terms.QuestionWords.occursIn(key) || terms.QuestionPrefixes.matchesPrefix(key)
}

// isImplicitCondition matches a condition without "if", such as "on failure".
func isImplicitCondition(key string) bool {
	return terms.ImplicitConditions.occursIn(key) || terms.ImplicitConditionPrefixes.matchesPrefix(key)
}

// isCheckRequest matches a check instruction or a conditional notification.
func isCheckRequest(key string) bool {
	isConditional := terms.ConditionWords.occursIn(key) || isImplicitCondition(key)
	return isCheckInstruction(key) || isConditional && terms.NotifyVerbs.occursIn(key)
}

// isGenericName matches a name such as "Tasks", which does not identify a job.
func isGenericName(key string) bool {
	namesFile := strings.Contains(key, placeholder) || strings.Contains(key, ".md") && !terms.ChecklistNouns.occursIn(key)
	return !hasWords(key) || terms.StopWords.matchesName(key) && !namesFile
}

// refersToAllJobs matches "do the following", unless the list is in the same line.
func refersToAllJobs(key string) bool {
	_, list, _ := strings.Cut(key, ":")
	return list == "" && terms.AllJobs.occursIn(key)
}

// isThreshold matches "Never more than 100 rows in queue.csv". A limit on messages is guidance instead.
func isThreshold(key string) bool {
	limit, isProhibition := terms.Prohibitions.cutPrefix(key)
	if !isProhibition || !terms.Comparisons.matchesPrefix(limit) {
		return false
	}
	return strings.Contains(replacePaths(limit), placeholder) || !terms.MessageUnits.occursIn(limit)
}

// isExplicitJob is the strict test for a line in a section that normally has no jobs.
func isExplicitJob(n *node) bool { return applyRules(explicitJobRules, n).result }

var explicitJobRules = []rule[*node, bool]{
	{"code", false, func(n *node) bool { return n.kind == nodeCode }},
	{"probe", true, hasExplicitProbe},
	{"do-not-forget", true, func(n *node) bool { return terms.FalseProhibitions.matchesPrefix(n.getTiming().key) }},
	{"question", true, func(n *node) bool { return endsWithAny(n.key, "?") }},
	{"threshold", true, func(n *node) bool { return isThreshold(n.key) && hasReferences(n) }},
	{"prohibition", false, func(n *node) bool { return terms.Prohibitions.startsInstruction(n.getTiming().key) }},
	{"question-about-source", true, func(n *node) bool { return terms.QuestionWords.occursIn(n.key) && hasReferences(n) }},
	{"procedure", false, func(n *node) bool {
		return terms.ProcedureWords.occursIn(n.getTiming().key) && n.getTiming().schedule.Kind == recurrence.KindEachBeat
	}},
	{"check-instruction", true, func(n *node) bool {
		key := n.getTiming().key
		return isCheckInstruction(key) && (!terms.AlertVerbs.startsInstruction(key) || !terms.RateLimitWords.occursIn(key))
	}},
	{"notification-request", true, func(n *node) bool { return terms.TellMe.occursIn(n.key) && !terms.OnlyWords.occursIn(n.key) }},
	{"specific-instruction", true, isSpecificInstruction},
}

// isSpecificInstruction matches an instruction with a checkbox, a schedule or a command.
func isSpecificInstruction(n *node) bool {
	timing := n.getTiming()
	if !isInstruction(timing.key) {
		return false
	}
	isScheduled := timing.schedule.HasExplicitTime() || timing.isRecurring() && !terms.MaximumWords.occursIn(n.key)
	return isScheduled || n.checkbox == checkboxUnchecked || len(extractReferences(n).commands) > 0
}

// requestsAttention reports whether n has an instruction, a question or a condition in any clause.
func requestsAttention(n *node) bool {
	key := n.getTiming().key
	asksUser := isQuestion(key) || terms.ConditionWords.occursIn(key) || terms.NotifyVerbs.occursIn(key)
	return asksUser || terms.RemindWords.occursIn(key) || slices.ContainsFunc(splitClauses(key), isInstruction)
}
