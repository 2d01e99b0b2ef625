package checklistfile

import (
	"slices"
	"strings"

	"systole/backend/base/textmatch"
)

// parseBody parses sibling nodes. Each line is a job, unless it continues the preceding job.
func (p *parser) parseBody(nodes []*node, current scope) {
	var pending *job
	flushJob := func() {
		if pending != nil {
			p.addJob(*pending, current)
		}
		pending = nil
	}
	isScheduleShared := current.isRoutine && hasSharedSchedule(nodes, current.topic != "")
	isScheduleFirst, sectionTiming := hasLeadingSchedules(nodes), current.jobTiming
	followsSkippedJob := false
	for i, n := range nodes {
		isAttribute := !n.hasField(fieldNone, fieldName, fieldAction) && !isStandaloneJob(n)
		switch {
		case len(p.checklist.Items) > MaxJobCount:
			return
		case n.isHeading() || isGroupLabel(n):
			flushJob()
			p.parseSection(n, current)
			continue
		case isScheduleLine(n) && isScheduleShared, followsSkippedJob && isAttribute:
			continue
		case isScheduleLine(n) && isScheduleFirst:
			flushJob()
			if i > 0 && !isScheduleLine(nodes[i-1]) {
				current.jobTiming = sectionTiming
			}
		}
		lineRole := classifyLine(n, current)
		followsSkippedJob = false
		if pending != nil && applyRules(continuationRules, continuationFeatures{n, *pending, lineRole.result, current.topic != ""}).result {
			pending.lines = append(pending.lines, n)
			continue
		}
		// A reply instruction between numbered steps does not end their job.
		if lineRole.result != roleGuidance || !n.isNumbered {
			flushJob()
		}
		switch {
		case lineRole.result == roleGuidance:
			p.addGuidance(n, current)
		case lineRole.result != roleJob:
			p.addSkipped(n, lineRole)
			followsSkippedJob = lineRole.result == roleDone || lineRole.result == roleDisabled
			current.isDelegated = current.isDelegated || n.isParagraph() && isCronNotice(n)
		case n.kind == nodeTable:
			p.parseBody(n.children, current)
		case isScheduleLine(n):
			current = p.enterSection(n, nil, current)
		default:
			pending = p.startJob(n, current)
		}
	}
	flushJob()
}

// startJob returns the job that n starts. If n contains two jobs, it adds both and returns nil.
func (p *parser) startJob(n *node, current scope) *job {
	first, second := splitCompoundLine(n)
	if first == nil {
		return &job{head: n, lines: slices.Clip(n.children)}
	}
	p.addJob(job{head: first}, current)
	current.topic, current.referenceNode = formatTitle(first.text), first
	p.addJob(job{head: second}, current)
	return nil
}

// isGroupLabel matches a line that only labels its children, such as "Daily:" or "Rules:".
func isGroupLabel(n *node) bool {
	isJobField := n.field == fieldName || n.field == fieldAction && n.value != ""
	isList := !n.isLeaf() && n.kind != nodeTable && n.checkbox != checkboxChecked
	if isJobField || !isList {
		return false
	}
	if classifySection(n).result != roleJob {
		return endsWithAny(n.key, ":") || n.children[0].kind == nodeBullet
	}
	key := n.getTiming().key
	isGeneric := isGenericName(key) && !n.hasChild(isScheduleLine)
	introducesJobs := terms.RotationPhrases.occursIn(key) || n.kind == nodeProse && refersToAllJobs(key)
	return n.children[0].kind != nodeCode && (isGeneric || introducesJobs)
}

var (
	sentenceEndPattern        = textmatch.CompileLazily(`([;；。]|\. )`)
	commaBeforeCadencePattern = textmatch.CompileLazily(`(?i)([,，] *(?:and |plus |另外)?)(?:每|(?:every|daily|weekly|monthly)\b)`)
)

// splitCompoundLine splits a continuous check from a scheduled report: "Alert if prod is down; summary on Fridays".
func splitCompoundLine(n *node) (first, second *node) {
	isPlainLine := n.isLeaf() && n.field == fieldNone && len(n.text) <= maxRuleBytes
	if !isPlainLine || !n.getTiming().isRecurring() {
		return nil, nil
	}
	text := maskReferences(n.text)
	span := sentenceEndPattern().FindStringSubmatchIndex(text)
	if firstClause, _ := cutFirstClause(n.key); span == nil && (terms.UrgentWords.occursIn(n.key) || terms.ConditionWords.occursIn(firstClause)) {
		span = commaBeforeCadencePattern().FindStringSubmatchIndex(text)
	}
	if span == nil {
		return nil, nil
	}
	first, second = newNode(n.kind, n.text[:span[2]], n.line), newNode(n.kind, n.text[span[3]:], n.line)
	first.now, first.endLine = n.now, n.endLine
	second.now, second.endLine = n.now, n.endLine
	if !isCheckThenReport(first.getTiming(), second.getTiming()) && !isReportThenAlert(first.getTiming(), second.getTiming()) {
		return nil, nil
	}
	return first, second
}

func isCheckThenReport(check, report *lineTiming) bool {
	isUrgent := terms.UrgentWords.occursIn(check.key)
	isCheck := !check.isFound && (isUrgent || isCheckRequest(check.key))
	delivers := reportNouns.occursIn(report.key) || terms.ReportVerbs.startsInstruction(report.key) || terms.RemindWords.startsInstruction(report.key)
	isReport := delivers || isUrgent && isInstruction(report.key)
	return isCheck && report.isFound && isReport
}

func isReportThenAlert(report, alert *lineTiming) bool {
	isReport := report.isFound && reportNouns.occursIn(report.key) && !isCheckInstruction(report.key)
	return isReport && !alert.isFound && terms.UrgentWords.occursIn(alert.key)
}

// hasSharedSchedule reports whether the schedule lines among nodes apply to all of them.
func hasSharedSchedule(nodes []*node, hasTopic bool) bool {
	runCount := 0
	for i, n := range nodes {
		if isScheduleLine(n) && (i == 0 || !isScheduleLine(nodes[i-1])) {
			runCount++
		}
	}
	if runCount != 1 {
		return false
	}
	startsWithProse := len(nodes) > 1 && nodes[0].kind == nodeProse && nodes[1].kind == nodeProse
	precedesList := startsWithProse && nodes[len(nodes)-1].kind == nodeBullet
	return hasTopic || precedesList || isScheduleLine(nodes[0])
}

// hasRepeatedSchedule reports whether a schedule label occurs again after other lines, which indicates a second job.
func hasRepeatedSchedule(nodes []*node) bool {
	labels := map[string]bool{}
	for i, n := range nodes {
		if isScheduleLine(n) {
			label, _, _ := strings.Cut(n.key, ":")
			if labels[label] && !isScheduleLine(nodes[i-1]) {
				return true
			}
			labels[label] = true
		}
	}
	return false
}

// hasLeadingSchedules reports whether each of several jobs follows its schedule line instead of preceding it.
func hasLeadingSchedules(nodes []*node) bool {
	if !hasRepeatedSchedule(nodes) {
		return false
	}
	i := slices.IndexFunc(nodes, isScheduleLine)
	startsParagraph := i == 0 || nodes[i].line > nodes[i-1].findEndLine()+1
	return startsParagraph && !isScheduleLine(nodes[len(nodes)-1])
}
