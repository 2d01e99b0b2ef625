package checklistfile

import (
	"cmp"
	"slices"

	"systole/backend/base/recurrence"
	"systole/backend/parser/timeexpr"
)

// hoursKind is the meaning of a time range that applies to the whole file.
type hoursKind int

const (
	hoursNone hoursKind = iota
	hoursQuiet
	hoursActive
)

type statedHours struct {
	kind   hoursKind
	window recurrence.DailyWindow
}

var hoursNameRules = []rule[string, hoursKind]{
	{"active-hours", hoursActive, terms.ActiveNames.occursIn},
	{"quiet-hours", hoursQuiet, terms.QuietNames.occursIn},
}

var hoursPhraseRules = []rule[string, hoursKind]{
	{"notify-only-between", hoursActive, terms.ActivePhrases.occursIn},
	{"do-not-notify-between", hoursQuiet, terms.QuietPhrases.occursIn},
}

func isHoursName(name string) bool {
	isNamed := terms.QuietNames.matchesPrefix(name) || terms.ActiveNames.matchesPrefix(name)
	return isNamed && !isInstruction(name) && !terms.JobNouns.occursIn(name)
}

// parseHours returns the quiet or active hours that n states, or nil. sectionKind is that of the heading.
func parseHours(n *node, sectionKind hoursKind) *statedHours {
	if n.kind == nodeCode || n.isLong() {
		return nil
	}
	kind := cmp.Or(applyRules(hoursNameRules, n.key).result, applyRules(hoursPhraseRules, n.key).result, sectionKind)
	if kind == hoursNone {
		return nil
	}
	isJob := isCheckInstruction(n.key)
	if kind != sectionKind {
		isJob = isWindowedJob(n.key)
	}
	window, isFound := timeexpr.FindDailyWindow(n.text)
	if isJob || !isFound || window.StartMinute == window.EndMinute {
		return nil
	}
	return &statedHours{kind, window}
}

// isWindowedJob matches one job that is restricted to a time range.
func isWindowedJob(key string) bool {
	if first, _ := cutFirstClause(key); isHoursName(first) || terms.Prohibitions.matchesPrefix(first) {
		return false
	}
	mentionsCheck := terms.WindowedJobVerbs.occursIn(key) && !terms.NegatedJobVerbs.occursIn(key)
	return mentionsCheck || slices.ContainsFunc(splitClauses(key), isWorkInstruction)
}

var jobWindowRole = roleDecision{"job-window", roleGuidance}

// applyActiveHours takes active hours that are next to a job's schedule line as its window, and not the file's.
func (t *jobTiming) applyActiveHours(lines []*node) {
	for i, n := range lines {
		if !slices.ContainsFunc(lines[max(0, i-1):min(len(lines), i+2)], isScheduleLine) {
			continue
		}
		if hours := parseHours(n, hoursNone); hours != nil && hours.kind == hoursActive {
			t.window, t.isWindowAssumed = &hours.window, false
			n.presetRole = jobWindowRole
		}
	}
}

// recordHours stores the hours that n states, unless an earlier line stated some.
func (p *parser) recordHours(n *node, current scope) {
	hours := parseHours(n, current.hoursKind)
	if hours == nil || p.checklist.QuietHours != nil || n.presetRole == jobWindowRole {
		return
	}
	window := hours.window
	window.Zone = cmp.Or(window.Zone, p.zone)
	if hours.kind == hoursActive {
		p.checklist.ActiveHours = new(window)
		window.StartMinute, window.EndMinute = window.EndMinute, window.StartMinute
	}
	p.checklist.QuietHours = &window
}
