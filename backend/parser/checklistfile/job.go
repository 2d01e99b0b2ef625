package checklistfile

import (
	"cmp"
	"slices"
	"strings"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
)

// job is a first line or heading, and the lines that belong to it.
type job struct {
	head  *node
	lines []*node
}

func (j job) listNodes() []*node { return append([]*node{j.head}, j.lines...) }

func filterNodes(nodes []*node, matches func(*node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !matches(n) })
}

// findInstruction returns the line that says what to do: an action field, the only step under a heading, or the head.
func (j job) findInstruction() *node {
	if i := slices.IndexFunc(j.lines, func(n *node) bool { return n.field == fieldAction && n.value != "" }); i >= 0 {
		return j.lines[i]
	}
	if steps := j.listSteps(); len(steps) == 1 && j.head.isHeading() && steps[0].kind != nodeCode {
		return steps[0]
	}
	return j.head
}

// listSteps returns the lines that are not only a schedule, an urgency or a status.
func (j job) listSteps() []*node {
	return filterNodes(j.lines, func(n *node) bool {
		isSchedule := n.getTiming().isFound && !hasWords(n.getTiming().key)
		return !isSchedule && !n.hasField(fieldUrgency, fieldZone, fieldStatus, fieldEnabled)
	})
}

// extractInstructionText returns the instruction without its cadence, and whether the job has no other step.
func (j job) extractInstructionText() (text string, isSingleLine bool) {
	n, steps := j.findInstruction(), j.listSteps()
	text = n.getTiming().remainder
	if n.hasField(fieldAction, fieldName) {
		_, text = parseField(text)
	}
	isOnlyStep := len(steps) == 1 && steps[0] == n && n.isLeaf()
	return text, len(steps) == 0 || isOnlyStep && !isInstruction(j.head.key)
}

// addJob adds an item for j, and further items for its lines that have their own schedule or probe.
func (p *parser) addJob(j job, current scope) {
	if hasDisabledStatus(&node{children: j.lines}) {
		p.addSkipped(j.head, roleDecision{"disabled-status", roleDisabled})
		return
	}
	current.jobTiming = p.resolveJobTiming(j, current)
	j, subjobs := p.extractSubjobs(j, current)
	hasOwnWork := len(j.lines) > 0 || isInstruction(j.head.key) || hasExplicitProbe(j.head)
	if len(subjobs) == 0 || hasOwnWork || j.head.getTiming().isFound {
		p.checklist.Items = append(p.checklist.Items, p.buildItem(j, current))
	}
	current.topic, current.referenceNode = j.buildTitle(), j.head
	current.isGuidance, current.condition = false, cmp.Or(findGoverningCondition(j.head), current.condition)
	for _, n := range subjobs {
		p.parseBody([]*node{n}, current)
	}
}

// extractSubjobs removes the lines that are completed, disabled or jobs themselves. A job keeps one probe.
func (p *parser) extractSubjobs(j job, current scope) (remaining job, subjobs []*node) {
	remaining.head = j.head
	hasProbe := hasExplicitProbe(j.head)
	isProbeJob := hasProbe || slices.ContainsFunc(j.lines, func(n *node) bool { return n.field == fieldProbe })
	isOneOff := !current.isRoutine && current.schedule.Kind == recurrence.KindEachBeat
	for _, n := range j.lines {
		isBullet, marker := n.kind == nodeBullet, classifyMarkers(n)
		isWorkBesideProbe := isProbeJob && isWorkInstruction(n.key) && !terms.NotifyVerbs.matchesPrefix(n.key)
		switch {
		case n.field == fieldProbe && !hasProbe:
			hasProbe = true
			remaining.lines = append(remaining.lines, n)
		case isBullet && marker.result == roleDisabled:
			p.addSkipped(n, marker)
		case isBullet && n.checkbox == checkboxChecked && isOneOff:
			p.addSkipped(n, roleDecision{"checked-box", roleDone})
		case n.field == fieldProbe, isBullet && isStandaloneJob(n), isWorkBesideProbe:
			subjobs = append(subjobs, n)
		case n.field != fieldState:
			remaining.lines = append(remaining.lines, n)
		}
	}
	return remaining, subjobs
}

// isStandaloneJob reports whether a line under a job has its own schedule or probe.
func isStandaloneJob(n *node) bool {
	timing := n.getTiming()
	startsWithSchedule := timing.isLeading && !isScheduleLine(n) && n.hasField(fieldNone, fieldSchedule)
	hasScheduleField := n.kind == nodeBullet && n.field != fieldAction && n.hasChild(isScheduleLine)
	isScheduled := hasScheduleField || startsWithSchedule && !terms.Prohibitions.matchesPrefix(timing.key)
	return isScheduled || hasExplicitProbe(n)
}

var remindPrefixPattern = textmatch.CompileLazily(`(?i)^(?:please |请|记得)?(?:remind me(?: to| that| about| of|[:,])?\s+|reminder\s*[:：]\s*|提醒(?:一下)?我(?:一下)?[:：,，]?\s*|提醒[:：]\s*|叫我)`)

func (p *parser) buildItem(j job, current scope) Item {
	tree := *j.head
	tree.children = j.lines
	item := Item{
		Title: j.buildTitle(), Text: renderMarkdown(&tree), Section: current.topic, Line: tree.line, EndLine: tree.findEndLine(),
		Schedule: current.schedule, Urgency: current.urgency,
	}
	var references referenceSet
	var lineKeys []string
	for n := range tree.walk {
		references.addNode(n)
		item.Urgency = cmp.Or(findUrgency(n), item.Urgency)
		item.Probe = cmp.Or(item.Probe, parseExplicitProbe(n))
		lineKeys = append(lineKeys, n.getTiming().key)
	}
	instruction, isSingleLine := j.extractInstructionText()
	if item.Probe == nil && isSingleLine {
		item.Probe = parseProbeSentence(instruction)
	}
	references.addProbe(item.Probe)
	ownCommandCount := len(references.commands)
	if item.Probe == nil && current.referenceNode != nil {
		references.addNode(current.referenceNode)
	}
	item.Files, item.Commands, item.URLs = references.files, references.commands, references.urls

	// "In 20 minutes" gives another time on every parse, so it is not part of the ID.
	if j.findInstruction().getTiming().isRelative || j.head.getTiming().isRelative {
		current.idSchedule = recurrence.Schedule{}
	}
	item.ID = p.computeID(item, &references, current.idSchedule)

	features := extractKindFeatures(&item, j, current, lineKeys)
	kind := applyRules(kindRules, features)
	item.Kind, item.Rule = kind.result, kind.name
	if item.Kind == KindReminder {
		message := instruction[len(remindPrefixPattern().FindString(instruction)):]
		item.Title = cmp.Or(flattenMarkdown(strings.TrimRight(message, ".。")), flattenMarkdown(item.Text))
	} else if item.Probe == nil {
		item.setTimeDependence(features)
	}
	if ownCommandCount > 0 {
		item.Action = findScheduledCommand(item, strings.Join(lineKeys, ", "))
	}
	item.separateActions(&tree, &references, ownCommandCount, current.condition)
	p.reviewItem(&item, &tree, j, current.jobTiming)
	return item
}
