package checklistfile

import (
	"cmp"
	"strings"

	"systole/backend/base/textmatch"
)

// actionFeatures describes the first mention of a command in a job.
type actionFeatures struct {
	command, condition string
	effect             commandEffect
	// introduction is the key of the phrase that precedes the command, and purpose is that of the phrase after it.
	introduction, purpose string
	// isLabel is set if introduction is a separate clause, as in "Queue depth: `X`".
	isLabel bool
	// followsSource is set if the job has an earlier source command.
	followsSource bool
}

// actionRules decide whether a command is an action. A source runs on any beat, so the default is an action.
var actionRules = []rule[actionFeatures, bool]{
	{"conditional", true, func(f actionFeatures) bool { return f.condition != "" }},
	{"changes-state", true, func(f actionFeatures) bool { return f.effect == effectMutating }},
	{"read-only", false, func(f actionFeatures) bool { return f.effect == effectReadOnly }},
	{"remedy", true, actionFeatures.isRemedy},
	{"subject", false, actionFeatures.isSubject},
	{"unknown", true, func(actionFeatures) bool { return true }},
}

// isRemedy matches "restart it with `X`", "run `X` to fix it", and `./restart.sh` after a source.
func (f actionFeatures) isRemedy() bool {
	isIntroduced := terms.RemedyVerbs.startsInstruction(f.introduction) && !terms.DiagnosticWords.occursIn(f.introduction)
	hasPurpose := terms.RemedyVerbs.matchesPrefix(terms.PurposeWords.trimPrefixes(f.purpose))
	hasRemedyName := terms.RemedyVerbs.occursIn(strings.ReplaceAll(normalizeText(f.command), "_", " "))
	return isIntroduced || hasPurpose ||
		f.followsSource && hasRemedyName
}

// isFailureResponse matches "Not running → `X`" after a source. The label is the condition.
func (f actionFeatures) isFailureResponse() bool {
	namesFailure := terms.FailureWords.occursIn(f.introduction) || terms.NegationWords.matchesPrefix(f.introduction)
	isResponse := f.followsSource && f.isLabel && f.effect != effectReadOnly
	return isResponse && namesFailure && !isInstruction(f.introduction)
}

// isSubject matches the command that the job says to run or check.
func (f actionFeatures) isSubject() bool {
	if f.isLabel || !hasWords(f.introduction) {
		return true
	}
	return sourceIntroducers.occursIn(f.introduction+" "+f.purpose) || !terms.InstrumentWords.matchesSuffix(f.introduction)
}

// separateActions moves the actions from item.Commands to item.Actions. Only the first ownCommandCount
// commands are the job's own; an action named by its heading belongs to another job and is dropped.
func (item *Item) separateActions(tree *node, references *referenceSet, ownCommandCount int, condition string) {
	if len(item.Commands) == 0 {
		return
	}
	contexts := map[*node]commandContext{}
	collectContexts(tree, commandContext{condition: condition}, contexts)
	item.Commands = nil
	for i, command := range references.commands {
		mention := references.mentions[command]
		features := extractActionFeatures(command, mention, contexts[mention.node])
		features.followsSource = len(item.Commands) > 0
		if features.isFailureResponse() {
			features.condition = cmp.Or(features.condition, strings.TrimSpace(features.introduction))
		}
		isProbe := item.Probe != nil && item.Probe.Target == command
		if isProbe || command != item.Action && !applyRules(actionRules, features).result {
			item.Commands = append(item.Commands, command)
		} else if i < ownCommandCount {
			item.Actions = append(item.Actions, Action{command, features.condition})
		}
	}
}

// commandContext is what a node's position in its job implies for the commands in it.
type commandContext struct {
	condition string
	// label is the text that introduces a code block or a bullet.
	label string
}

func collectContexts(n *node, context commandContext, contexts map[*node]commandContext) {
	contexts[n] = context
	context = commandContext{cmp.Or(findGoverningCondition(n), context.condition), n.text}
	previous := context
	for _, child := range n.children {
		childContext := context
		if child.kind == nodeCode || terms.ThenWords.matchesPrefix(child.key) {
			childContext = previous
		}
		collectContexts(child, childContext, contexts)
		if child.kind != nodeCode {
			previous = commandContext{cmp.Or(findGoverningCondition(child), childContext.condition), child.text}
		}
	}
}

var conjunctionPattern = textmatch.CompileLazily(`.*(?:\b(?:and|then)\b|然后|并且?|再)`)

func extractActionFeatures(command string, mention commandMention, context commandContext) actionFeatures {
	before := stripFormatting(mention.before)
	f := actionFeatures{command: command, effect: classifyCommand(command)}
	f.condition = cmp.Or(findLeadingCondition(before), findTrailingCondition(before, mention.after), context.condition)
	if !hasWords(before) {
		before = truncateText(context.label, maxRuleBytes) + ":"
	}
	clauses := splitClauses(buildKey(before) + " " + placeholder)
	f.introduction = strings.TrimSuffix(clauses[len(clauses)-1], placeholder)
	if !hasWords(f.introduction) && len(clauses) > 1 {
		f.introduction, f.isLabel = clauses[len(clauses)-2], true
	}
	f.introduction = conjunctionPattern().ReplaceAllString(f.introduction, "")
	if after := buildKey(mention.after); !startsWithAny(after, ",.;。") {
		f.purpose, _ = cutFirstClause(after)
	}
	return f
}
