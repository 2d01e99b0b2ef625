package checklistfile

import (
	"slices"
	"strings"
)

// role classifies a section or line. Every role except roleJob and roleGuidance is a skip reason.
type role string

const (
	roleJob       role = ""
	roleGuidance  role = "guidance"
	roleDone      role = SkipReasonDone
	roleDisabled  role = SkipReasonDisabled
	roleExample   role = SkipReasonExample
	roleLog       role = SkipReasonLog
	roleCron      role = SkipReasonCron
	roleEvent     role = SkipReasonEvent
	roleComment   role = SkipReasonComment
	roleState     role = SkipReasonState
	roleReference role = SkipReasonReference
)

type roleDecision = decision[role]

// markerRules match the words with which an author excludes a line or section. They precede the other tables.
var markerRules = []rule[*node, role]{
	{"cancelled-box", roleDisabled, func(n *node) bool { return n.checkbox == checkboxCancelled }},
	{"strikethrough", roleDisabled, hasStrikethrough},
	{"disabled-tag", roleDisabled, func(n *node) bool { return slices.ContainsFunc(extractStatusTags(n.key), isDisabledStatus) }},
	{"disabled-status", roleDisabled, hasDisabledStatus},
	{"done-tag", roleDone, hasDoneTag},
	{"long-line", roleJob, (*node).isLong},
	{"run-by-cron", roleCron, isRunByCron},
	{"event-handler", roleEvent, isEventHandler},
}

// sectionRules classify a heading, or a line that introduces a list.
var sectionRules = []rule[sectionFeatures, role]{
	{"cron-section", roleCron, sectionFeatures.isCron},
	{"disabled-section", roleDisabled, sectionFeatures.isDisabled},
	{"done-section", roleDone, sectionFeatures.isDone},
	{"log-section", roleLog, sectionFeatures.isLog},
	{"scheduled-section", roleJob, func(f sectionFeatures) bool { return f.getTiming().isFound && !isHoursName(f.name) }},
	{"example-section", roleExample, sectionFeatures.isExample},
	{"state-section", roleState, sectionFeatures.isState},
	{"event-section", roleEvent, sectionFeatures.isEvent},
	{"prohibition-section", roleGuidance, func(f sectionFeatures) bool { return isProhibitionName(f.name) }},
	{"guidance-section", roleGuidance, sectionFeatures.isGuidance},
	{"reference-section", roleReference, sectionFeatures.isReference},
}

var codeRules = []rule[*node, role]{
	{"script", roleJob, func(n *node) bool { return isShellBlock(n) || programmingLanguages.matchesExactly(n.language) }},
	{"json-block", roleState, func(n *node) bool { return n.language == "json" || strings.HasPrefix(n.raw, "{") }},
	{"text-block", roleExample, func(*node) bool { return true }},
}

// lineRules classify any other line.
var lineRules = []rule[lineFeatures, role]{
	{"checked-box", roleDone, lineFeatures.isCompleted},
	{"state-field", roleState, lineFeatures.isStateField},
	{"long-line", roleJob, func(f lineFeatures) bool { return f.isLong() || f.field == fieldProbe }},
	{"state-instruction", roleState, lineFeatures.isStateInstruction},
	{"template-marker", roleComment, func(f lineFeatures) bool { return isTemplateMarker(f.node) }},
	{"idle-notice", roleComment, lineFeatures.isIdleNotice},
	{"inline-example", roleExample, lineFeatures.isInlineExample},
	{"log-line", roleLog, lineFeatures.isLogLine},
	{"stated-hours", roleGuidance, func(f lineFeatures) bool { return parseHours(f.node, f.scope.hoursKind) != nil }},
	{"prohibited-action", roleGuidance, func(f lineFeatures) bool { return f.scope.isGuidance && f.scope.isProhibition }},
	{"job-among-guidance", roleJob, func(f lineFeatures) bool { return f.scope.isGuidance && isExplicitJob(f.node) }},
	{"guidance-line", roleGuidance, func(f lineFeatures) bool { return f.scope.isGuidance }},
	{"cron-notice", roleCron, func(f lineFeatures) bool { return f.isParagraph() && isCronNotice(f.node) }},
	{"reply-instruction", roleGuidance, lineFeatures.isReplyInstruction},
	{"silence-instruction", roleGuidance, lineFeatures.isSilenceInstruction},
	{"prohibition", roleGuidance, lineFeatures.isProhibition},
	{"timed-prohibition", roleGuidance, lineFeatures.isTimedProhibition},
	{"labeled-note", roleGuidance, lineFeatures.isLabeledNote},
	{"introduction", roleGuidance, lineFeatures.isIntroduction},
	{"file-description", roleComment, lineFeatures.isFileDescription},
	{"after-cron-notice", roleCron, func(f lineFeatures) bool { return f.scope.isDelegated && !monitorsCron(f.node) }},
	{"job-step", roleJob, func(f lineFeatures) bool { return f.scope.isInsideJob }},
	{"preamble", roleComment, lineFeatures.isPreamble},
	{"quoted-message", roleExample, lineFeatures.isQuotedMessage},
	{"setting-definition", roleReference, lineFeatures.isSettingDefinition},
	{"past-event", roleReference, lineFeatures.isPastEvent},
}

func classifyMarkers(n *node) roleDecision {
	if n.presetRole.result != roleJob {
		return n.presetRole
	}
	return applyRules(markerRules, n)
}

func classifySection(n *node) roleDecision {
	if n.isLong() {
		return roleDecision{}
	}
	if marker := classifyMarkers(n); marker.result != roleJob {
		return marker
	}
	name, _, _ := strings.Cut(n.key, "(")
	return applyRules(sectionRules, sectionFeatures{n, name})
}

func classifyLine(n *node, current scope) roleDecision {
	if n.kind == nodeCode {
		return applyRules(codeRules, n)
	}
	if marker := classifyMarkers(n); marker.result != roleJob {
		return marker
	}
	return applyRules(lineRules, extractLineFeatures(n, current))
}
