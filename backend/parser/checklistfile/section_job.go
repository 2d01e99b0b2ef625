package checklistfile

import "slices"

// isSingleJobSection reports whether the heading n names one job, of which lines are the steps or fields.
func isSingleJobSection(n *node, lines []*node) bool {
	instructionCount, hasSteps := 0, false
	for _, line := range lines {
		listsJobs := line.checkbox != checkboxNone || line.kind == nodeTable && line.presetRole.result == roleJob
		if listsJobs && !n.isNumbered {
			return false
		}
		if line.field == fieldName || line.field == fieldAction && line.value != "" {
			instructionCount++
		}
		hasSteps = hasSteps || isStepOrField(line)
	}
	hasParts := slices.ContainsFunc(n.children[len(lines):], isJobPart)
	isEmpty := len(lines) == 0 && !hasParts
	if isEmpty || instructionCount > 1 || hasRepeatedSchedule(lines) {
		return false
	}
	hasPlainLine := slices.ContainsFunc(lines, func(line *node) bool { return line.checkbox == checkboxNone })
	isNamedJob := (n.isNumbered || isInstruction(n.getTiming().key)) && hasPlainLine
	isStructured := hasSteps || hasParts || isNamedJob
	return isStructured || !slices.ContainsFunc(lines, isListEntry)
}

func isStepOrField(n *node) bool {
	isStep := n.kind == nodeBullet && n.isNumbered
	isScript := n.kind == nodeCode && isShellBlock(n)
	isField := !n.hasField(fieldNone, fieldProbe) || isScheduleLine(n)
	return isStep || isScript || isField
}

func isListEntry(n *node) bool {
	introducesList := !n.isLeaf() && n.children[0].kind != nodeCode
	return n.kind == nodeBullet || n.kind == nodeTable || introducesList
}

// isJobPart matches a subheading such as "Steps" or "Step 2".
func isJobPart(n *node) bool {
	if !n.isHeading() {
		return false
	}
	field := classifyLabel(n.text)
	isField := field == fieldDetail || field == fieldAction && !isGenericName(n.key)
	return isField || terms.StepNames.matchesPrefix(n.key)
}

// parseSingleJobSection adds one job for the section n. Lines with their own schedule or role are parsed separately.
func (p *parser) parseSingleJobSection(n *node, outer, inner scope) {
	sectionJob := job{head: n}
	var separate []*node
	hasWork, isScheduleShared := false, hasSharedSchedule(n.children, true)
	for _, child := range n.children {
		lineRole := classifyLine(child, scope{isNested: true, isInsideJob: true, isRoutine: inner.isRoutine}).result
		switch {
		case isJobPart(child), isScheduleShared && isScheduleLine(child):
			sectionJob.lines = append(sectionJob.lines, child)
			hasWork = hasWork || isJobPart(child)
		case isOutsideJob(child, lineRole):
			separate = append(separate, child)
		default:
			sectionJob.lines = append(sectionJob.lines, child)
			hasWork = hasWork || lineRole == roleJob
		}
	}
	hasOtherJobs := slices.ContainsFunc(separate, func(child *node) bool {
		return child.isHeading() || isStandaloneJob(child) || child.checkbox == checkboxChecked
	})
	isHeadingJob := !hasOtherJobs && (isJobHeading(n) || slices.ContainsFunc(sectionJob.lines, isScheduleLine))
	if hasWork || isHeadingJob {
		outer.jobTiming, outer.urgency = inner.jobTiming, inner.urgency
		p.addJob(sectionJob, outer)
	} else {
		separate = filterNodes(n.children, func(child *node) bool { return !isScheduleLine(child) })
	}
	p.parseBody(separate, inner)
}

func isOutsideJob(n *node, lineRole role) bool {
	isSkipped := func(r role) bool { return !slices.Contains([]role{roleJob, roleGuidance, roleReference}, r) }
	if n.isHeading() || isStandaloneJob(n) || isSkipped(lineRole) {
		return true
	}
	return lineRole == roleGuidance && isFileGuidance(n) ||
		!n.isLeaf() && isSkipped(classifySection(n).result)
}

// isFileGuidance matches guidance for the whole file, which authors append to the last job.
func isFileGuidance(n *node) bool {
	isDefaultReply := silenceTokens.occursIn(n.key) && terms.AllClearWords.occursIn(n.key) && !terms.RefinementPrefixes.matchesPrefix(n.key)
	return isDefaultReply || refersToAllJobs(n.key) || parseHours(n, hoursNone) != nil
}
