package checklistfile

import (
	"cmp"
	"slices"
	"strings"

	"systole/backend/base/recurrence"
)

// parseSection parses a heading, or a line that introduces a list, with its descendants.
func (p *parser) parseSection(n *node, current scope) {
	sectionRole := classifySection(n)
	// A file title such as "Heartbeat rules" does not classify the whole file.
	isDescriptive := slices.Contains([]role{roleGuidance, roleExample, roleReference}, sectionRole.result)
	if n.level == 1 && isDescriptive && terms.HeartbeatNames.occursIn(n.key) {
		sectionRole = roleDecision{}
	}
	if current.isDelegated && terms.HeartbeatNames.occursIn(n.key) {
		current.isDelegated = false
	}
	switch {
	case sectionRole.result == roleJob && current.isDelegated:
		p.parseCronSection(n, roleDecision{"after-cron-notice", roleCron}, current)
	case sectionRole.result == roleJob:
		p.parseJobSection(n, current)
	case sectionRole.result == roleGuidance:
		p.parseGuidanceSection(n, current)
	case sectionRole.result == roleCron:
		p.parseCronSection(n, sectionRole, current)
	case sectionRole.result == roleReference:
		p.parseReferenceSection(n, sectionRole, current)
	default:
		p.skipSection(n, sectionRole, current)
	}
}

// skipSection records a skipped section, but keeps a job that was appended to a log or a completed list.
func (p *parser) skipSection(n *node, sectionRole roleDecision, current scope) {
	reason, skipped := sectionRole.result, p.checklist.Skipped
	if last := len(skipped) - 1; reason == roleLog && last >= 0 && skipped[last].Reason == SkipReasonLog {
		skipped[last].EndLine = max(skipped[last].EndLine, n.findEndLine())
	} else {
		p.addSkipped(n, sectionRole)
	}
	if reason == roleDisabled || reason == roleEvent {
		return
	}
	var appended []*node
	for i, child := range n.children {
		isLast := i == len(n.children)-1
		canBeAppended := isLast || n.level == 1
		switch {
		case child.isHeading() && canBeAppended && isRecurringSection(child):
			p.parseSection(child, current)
		case reason == roleExample:
			continue
		case child.isHeading() && isLast:
			p.skipSection(child, sectionRole, current)
		case !child.isHeading() && isAppendedJob(child, reason):
			appended = append(appended, child)
		}
	}
	p.parseBody(appended, scope{isNested: true})
}

func isRecurringSection(n *node) bool {
	timing := n.getTiming()
	return timing.isRecurring() && !timing.schedule.IsTimeOnly && classifySection(n).result == roleJob
}

func isAppendedJob(n *node, reason role) bool {
	if n.checkbox == checkboxUnchecked {
		return true
	}
	startsWithTime := timeStampPattern().MatchString(truncateText(n.key, len("[00:00]")))
	isEntry := reason == roleDone || startsWithTime || isResult(n)
	return !isEntry && (isExplicitJob(n) || isDatedCheck(n))
}

// parseCronSection keeps the checks that monitor cron, unless the heading states that cron runs every line.
func (p *parser) parseCronSection(n *node, sectionRole roleDecision, current scope) {
	var checks []*node
	isScheduledByCron := current.isDelegated && (n.getTiming().isFound || n.hasChild(isScheduleLine))
	if !isRunByCron(n) && !isScheduledByCron && !strings.Contains(n.key, memorySkillTitle) {
		checks = filterNodes(n.children, monitorsCron)
	}
	p.parseExceptions(n, checks, sectionRole, current)
}

// parseReferenceSection keeps explicit jobs and classifies subsections separately.
func (p *parser) parseReferenceSection(n *node, sectionRole roleDecision, current scope) {
	jobs := filterNodes(n.children, func(child *node) bool {
		if child.isHeading() {
			return child.getTiming().isRecurring() || child.hasChild(isExplicitJob) || child.hasChild(isScheduleLine)
		}
		isRequest := child.checkbox == checkboxUnchecked || isCheckRequest(child.getTiming().key) || isExplicitJob(child)
		return isRequest && !isDefinition(child)
	})
	p.parseExceptions(n, jobs, sectionRole, current)
}

// parseExceptions skips the section n except for jobs.
func (p *parser) parseExceptions(n *node, jobs []*node, sectionRole roleDecision, current scope) {
	if len(jobs) == 0 || len(jobs) < len(n.children) {
		p.addSkipped(n, sectionRole)
	}
	current.topic, current.isNested = truncateText(n.text, maxTitleLength), true
	p.parseBody(jobs, current)
}

func (p *parser) parseGuidanceSection(n *node, current scope) {
	name, _, _ := strings.Cut(n.key, "(")
	current.isGuidance, current.isNested = true, true
	current.hoursKind, current.isProhibition = applyRules(hoursNameRules, n.key).result, isProhibitionName(name)
	if !terms.GuidanceNames.matchesName(n.key) || current.isProhibition {
		current.topic = truncateText(n.text, maxTitleLength)
	}
	p.recordHours(n, current)
	if n.isLeaf() && p.checklist.QuietHours != nil {
		p.addGuidance(n, scope{})
	}
	p.parseBody(n.children, current)
}

func (p *parser) parseJobSection(n *node, outer scope) {
	lines := n.children
	if i := slices.IndexFunc(lines, (*node).isHeading); i >= 0 {
		lines = lines[:i]
	}
	inner := p.enterSection(n, lines, outer)
	switch {
	case n.isLeaf() && n.level > 1 && isJobHeading(n):
		p.addJob(job{head: n}, outer)
	case inner.topic != outer.topic && !inner.isGuidance && isSingleJobSection(n, lines):
		p.parseSingleJobSection(n, outer, inner)
	default:
		p.parseBody(n.children, inner)
	}
}

// isJobHeading reports whether a heading is a job even without lines.
func isJobHeading(n *node) bool {
	timing := n.getTiming()
	isSpecificCheck := isCheckInstruction(timing.key) && len(timing.key) > len("check inbox")
	isSpecific := timing.isFound || isSpecificCheck || hasReferences(n)
	return isSpecific && !isGenericName(timing.key)
}

// enterSection returns the scope of lines, which are the children of n above its first subheading.
func (p *parser) enterSection(n *node, lines []*node, current scope) scope {
	timing := n.getTiming()
	isFileTitle := n.level == 1 && !timing.isFound && !n.isNumbered
	current.isNested, current.isProhibition = current.isNested || !isFileTitle, false
	namesJob := !isFileTitle || slices.ContainsFunc(lines, isScheduleLine) || isCheckInstruction(n.key)
	if namesJob && !isGenericName(timing.key) && !terms.RotationPhrases.occursIn(n.key) {
		current.topic = truncateText(strings.TrimRight(timing.remainder, ":："), maxTitleLength)
	}
	var sharedLines []*node
	if hasSharedSchedule(lines, current.topic != "") {
		sharedLines = filterNodes(lines, isScheduleLine)
	}
	var isScheduled bool
	if current.jobTiming, isScheduled = current.applyLines(n, sharedLines); isScheduled {
		current.schedule = p.applyZone(current.schedule, lines)
		current.isRoutine, current.isGuidance = current.schedule.IsRecurring(), false
		current.unparsed = ""
	}
	for _, line := range append([]*node{n}, sharedLines...) {
		current.applyWindow(line)
		current.unparsed = cmp.Or(findUnparsedSchedule(line), current.unparsed)
		if !isFileTitle {
			current.timeOfDay = cmp.Or(findTimeOfDay(line, current.window != nil), current.timeOfDay)
		}
	}
	if current.topic != "" && n.level != 1 {
		current.applyActiveHours(lines)
	}
	if !terms.ChecklistNouns.occursIn(n.key) && hasReferences(n) {
		current.referenceNode = n
	}
	if jobCount := countRotatingJobs(n, lines); jobCount > 1 && current.schedule.Kind == recurrence.KindEachBeat {
		current.setSchedule(recurrence.Schedule{Kind: recurrence.KindBeats, BeatCount: jobCount})
		current.isRoutine = true
	}
	current.isRoutine = current.isRoutine || terms.RoutineWords.occursIn(n.key)
	current.isReminderList = current.isReminderList || terms.ReminderNames.matchesName(timing.key)
	current.urgency = cmp.Or(findUrgency(n), current.urgency)
	current.condition = cmp.Or(findGoverningCondition(n), current.condition)
	return current
}

// countRotatingJobs returns the number of jobs under n that run one per beat, or 0 without a rotation.
func countRotatingJobs(n *node, lines []*node) int {
	statesRotation := func(key string) bool {
		isTagged := terms.RotationNames.matchesName(key) || slices.ContainsFunc(extractTags(key), terms.RotationNames.matchesExactly)
		return (isTagged || terms.RotationPhrases.occursIn(key)) && !terms.PluralCounts.occursIn(key)
	}
	leadStatesRotation := len(lines) > 0 && lines[0].isParagraph() && statesRotation(lines[0].key)
	if !statesRotation(n.key) && !leadStatesRotation {
		return 0
	}
	return len(filterNodes(n.children, func(child *node) bool {
		isEntry := child.kind == nodeBullet || child.isHeading()
		return isEntry && !child.getTiming().isFound && classifyLine(child, scope{isRoutine: true}).result == roleJob
	}))
}
