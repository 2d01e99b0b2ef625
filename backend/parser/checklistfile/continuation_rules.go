package checklistfile

import (
	"slices"
	"strings"
)

// continuationFeatures is a line and the job that precedes it.
type continuationFeatures struct {
	*node
	job      job
	role     role
	hasTopic bool
}

// continuationRules decide whether a line belongs to the preceding job. The default is false.
var continuationRules = []rule[continuationFeatures, bool]{
	{"script", true, func(f continuationFeatures) bool {
		return f.kind == nodeCode && f.role == roleJob && f.job.head.kind != nodeCode
	}},
	{"further-script", true, func(f continuationFeatures) bool { return f.kind == nodeCode && f.role == roleJob && f.hasTopic }},
	{"introduced-sample", true, func(f continuationFeatures) bool {
		return f.kind == nodeCode && f.role == roleExample && endsWithAny(f.getPrevious().key, ":")
	}},
	{"other-code", false, func(f continuationFeatures) bool { return f.kind == nodeCode }},
	{"own-schedule", true, func(f continuationFeatures) bool {
		return isScheduleLine(f.node) && (f.field != fieldNone || f.isAdjacentProse())
	}},
	{"status-field", true, func(f continuationFeatures) bool { return f.hasField(fieldStatus, fieldEnabled) }},
	{"own-probe", true, func(f continuationFeatures) bool { return f.field == fieldProbe && f.isAdjacentProse() }},
	{"separate-entry", false, continuationFeatures.isSeparateEntry},
	{"own-field", true, continuationFeatures.isOwnField},
	{"other-field", false, func(f continuationFeatures) bool { return f.field != fieldNone }},
	{"script-comment", true, func(f continuationFeatures) bool { return f.followsScript() && !isCheckInstruction(f.key) }},
	{"check-after-script", false, continuationFeatures.followsScript},
	{"follow-up", true, continuationFeatures.isFollowUp},
	{"dependent-step", true, continuationFeatures.isDependentStep},
}

func (f continuationFeatures) getPrevious() *node {
	if len(f.job.lines) == 0 {
		return f.job.head
	}
	return f.job.lines[len(f.job.lines)-1]
}

func (f continuationFeatures) isAdjacentProse() bool {
	return f.kind == nodeProse && f.line == f.getPrevious().line+1
}

func (f continuationFeatures) followsScript() bool {
	return f.kind == nodeProse && f.getPrevious().kind == nodeCode
}

func (f continuationFeatures) isSeparateEntry() bool {
	startsEntry := f.checkbox != checkboxNone || f.kind == nodeTable || f.hasField(fieldName, fieldProbe)
	isScheduled := f.getTiming().isFound || isStandaloneJob(f.node)
	return f.role != roleJob || startsEntry || isScheduled
}

func (f continuationFeatures) isOwnField() bool {
	head := f.job.head
	if f.field == fieldAction {
		return f.value == "" || head.field == fieldName && f.getPrevious().field != fieldAction
	}
	isInRecord := f.kind == nodeProse || f.hasTopic || !head.hasField(fieldNone, f.field)
	return f.field != fieldNone && isInRecord
}

// isFollowUp matches "Otherwise, …" and, under a topic, "If …" and "Alert if …".
func (f continuationFeatures) isFollowUp() bool {
	isAlert := (terms.NotifyVerbs.matchesPrefix(f.key) || terms.WarnVerbs.matchesPrefix(f.key)) && !hasReferences(f.node)
	refinesTopic := isAlert || terms.RefinementPrefixes.matchesPrefix(f.key) || terms.ConditionPrefixes.matchesPrefix(f.key)
	isAnaphoric := terms.FollowUpPrefixes.matchesPrefix(f.key) && !terms.ImpersonalConditions.matchesPrefix(f.key)
	hasBareCondition := slices.ContainsFunc(splitClauses(truncateText(f.key, maxLabelBytes)), terms.BareConditions.matchesExactly)
	return isAnaphoric || hasBareCondition ||
		f.hasTopic && refinesTopic
}

// isDependentStep matches a line that uses the result of the job's source: a numbered step, or "If it is down, run `X`".
func (f continuationFeatures) isDependentStep() bool {
	head := f.job.head
	isConditional := terms.ConditionPrefixes.matchesPrefix(f.key)
	isNumberedStep := f.isNumbered && head.isNumbered
	if !isConditional && !isNumberedStep {
		return false
	}
	if head.isLong() || !hasReferences(head) || hasExplicitProbe(head) {
		return false
	}
	first, _ := cutFirstClause(replacePaths(f.key))
	hasOwnSource := strings.Contains(first, placeholder)
	if !isNumberedStep {
		return !hasOwnSource && terms.FailureWords.occursIn(first) && len(extractReferences(f.node).commands) > 0
	}
	usesResult := terms.StepPrefixes.matchesPrefix(f.key) || terms.ResultReferences.occursIn(first)
	return usesResult && !isCheckInstruction(f.key) ||
		isConditional && !hasOwnSource
}
