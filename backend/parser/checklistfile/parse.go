package checklistfile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"systole/backend/base/apperror"
)

// Parse parses a checklist. A time without a zone is in the file's stated zone, or else in the zone of now.
func Parse(text string, now time.Time) Checklist {
	lines := normalizeMarkdown(text)
	// An outline needs far more memory than its text, so a long file is parsed in growing prefixes
	// and rejected at the first one over the limit. Geometric growth keeps the total cost linear.
	const growthFactor = 4
	for lineCount := growthFactor * MaxJobCount; ; lineCount *= growthFactor {
		checklist := parseLines(lines[:min(lineCount, len(lines))], now)
		if len(checklist.Items) > MaxJobCount {
			return Checklist{Err: apperror.CodeInvalid.Errorf(
				"the checklist has more than %d jobs, which is the limit; remove or merge some",
				"清单中的任务超过了 %d 项的上限，请删除或合并一些", MaxJobCount)}
		}
		if lineCount >= len(lines) {
			return checklist
		}
	}
}

// parser accumulates a Checklist while it traverses the outline.
type parser struct {
	checklist Checklist
	// zone is the IANA name of the file's stated time zone, or "".
	zone     string
	idCounts map[string]int
}

func parseLines(lines []string, now time.Time) Checklist {
	root := buildOutline(parseBlocks(lines))
	p := parser{idCounts: map[string]int{}}
	if location := findFileZone(root, now); location != nil {
		p.zone, now = location.String(), now.In(location)
	}
	for n := range root.walk {
		n.now = now
	}
	p.parseBody(root.children, scope{})
	slices.SortStableFunc(p.checklist.Items, func(a, b Item) int { return cmp.Compare(a.Line, b.Line) })
	return p.checklist
}

// scope is what a line inherits from the headings above it.
type scope struct {
	jobTiming
	// topic is the nearest heading that is more specific than "Tasks" or a cadence.
	topic   string
	urgency string
	// condition is the nearest heading such as "If the site is down".
	condition string
	// referenceNode is the nearest heading that names a file, command or URL.
	referenceNode *node
	// hoursKind is the meaning of a time range in this section.
	hoursKind hoursKind
	// isRoutine is set for recurring jobs, which a checked box does not complete.
	isRoutine bool
	// isNested is false above the first subheading, where prose usually describes the file.
	isNested bool
	// isDelegated is set after a notice that cron runs the jobs below.
	isDelegated bool
	// isInsideJob is set for the lines of a section that is one job.
	isInsideJob bool
	// isProhibition is set under "Do not", whose lines have the form of jobs.
	isProhibition, isGuidance, isReminderList bool
}

func (p *parser) addSkipped(n *node, decision roleDecision) {
	p.checklist.Skipped = append(p.checklist.Skipped, SkippedEntry{
		Text: formatTitle(cmp.Or(n.text, n.raw)), Line: n.line, EndLine: n.findEndLine(),
		Reason: string(decision.result), Rule: decision.name,
	})
}

// addGuidance records an instruction to the model, prefixed by its topic.
func (p *parser) addGuidance(n *node, current scope) {
	for line := range n.walk {
		p.recordHours(line, current)
	}
	guidance := renderMarkdown(n)
	if current.topic != "" {
		guidance = strings.TrimRight(current.topic, ":：") + ": " + guidance
	}
	p.checklist.Guidance = append(p.checklist.Guidance, guidance)
}
