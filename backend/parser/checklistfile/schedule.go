package checklistfile

import (
	"cmp"
	"slices"
	"time"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
	"systole/backend/parser/timeexpr"
)

const oneDay = 24 * time.Hour

// defaultWorkHours is the window of "during work hours".
var defaultWorkHours = recurrence.DailyWindow{StartMinute: 9 * 60, EndMinute: 18 * 60}

// jobTiming is the schedule of a job or section, combined from its headings and lines.
type jobTiming struct {
	schedule recurrence.Schedule
	// idSchedule is the input of item IDs. It ignores qualified labels and active windows, so that existing IDs stay valid.
	idSchedule recurrence.Schedule
	window     *recurrence.DailyWindow
	// sources are the timings of the lines from which schedule was built.
	sources []*lineTiming
	// unparsed is a heading's malformed schedule, and timeOfDay is a heading's inexact time, such as "Evening".
	unparsed, timeOfDay string
	isWindowAssumed     bool
}

func (t *jobTiming) setSchedule(schedule recurrence.Schedule) {
	t.schedule, t.idSchedule = schedule, schedule
}

func hasTimeOfDay(schedule recurrence.Schedule) bool {
	return schedule.Kind == recurrence.KindCalendar || schedule.Kind == recurrence.KindOnce
}

// applyLines combines t with the schedule of head and of the schedule lines in lines.
func (t jobTiming) applyLines(head *node, lines []*node) (combined jobTiming, isFound bool) {
	fields := filterNodes(lines, isScheduleLine)
	if schedule, isFound := combineLines(head, filterNodes(fields, func(n *node) bool { return !n.timing.hasQualifiedLabel })); isFound {
		t.idSchedule = recurrence.CombineSchedules(t.idSchedule, schedule)
	}
	// Beside an interval, "Time: 07:00-23:00" is a window. Beside "daily", it gives the start time.
	cadenceFields := filterNodes(fields, func(n *node) bool { return parseWindowField(n) == nil })
	cadence, hasCadence := combineLines(head, cadenceFields)
	if !hasCadence {
		cadence = t.schedule
	}
	isFrequent := !hasTimeOfDay(cadence) && cadence.Interval < oneDay
	if isFrequent && (hasCadence || cadence.Kind != recurrence.KindEachBeat) {
		fields = cadenceFields
	}
	schedule, isFound := combineLines(head, fields)
	if isFound {
		t.schedule = recurrence.CombineSchedules(t.schedule, schedule)
		t.sources = slices.Clip(t.sources)
		for _, n := range append(fields, head) {
			t.sources = append(t.sources, n.timing)
		}
	}
	return t, isFound
}

// combineLines returns the schedule of head, overridden or completed by that of each field.
func combineLines(head *node, fields []*node) (schedule recurrence.Schedule, isFound bool) {
	schedule = head.getTiming().schedule
	for i, n := range fields {
		next := n.getTiming().schedule
		if i > 0 && schedule.IsTimeOnly && !next.IsTimeOnly {
			schedule, next = next, schedule
		}
		schedule = recurrence.CombineSchedules(schedule, next)
	}
	return schedule, head.getTiming().isFound || len(fields) > 0
}

// parseWindowField returns the range of a schedule line whose value is only a range, or nil.
func parseWindowField(n *node) *recurrence.DailyWindow {
	timing := n.getTiming()
	if !timing.schedule.IsTimeOnly || len(timing.schedule.MinutesOfDay) != 1 {
		return nil
	}
	if window, isFound := timeexpr.FindDailyWindow(timing.phrase); isFound {
		return &window
	}
	return nil
}

// applyWindow sets the window from a range or from "during work hours" in n.
func (t *jobTiming) applyWindow(n *node) {
	if window := parseWindowField(n); window != nil {
		t.window, t.isWindowAssumed = window, false
		return
	}
	key := buildKey(n.getTiming().residual)
	// Without a cadence or "only", a range can be what the job looks at: "Check logins from 1am to 5am".
	isScheduleContext := n.isHeading() || n.getTiming().isFound || n.field == fieldSchedule
	isRestriction := isScheduleContext || terms.WindowWords.occursIn(key) || startsWithAny(key, "0123456789")
	if !isRestriction || terms.OutsideWords.occursIn(key) {
		return
	}
	key = conditionClausePattern().ReplaceAllString(key, ",")
	if window, isFound := timeexpr.FindDailyWindow(key); isFound {
		t.window, t.isWindowAssumed = &window, false
	} else if terms.WorkHours.occursIn(key) {
		t.window, t.isWindowAssumed = new(defaultWorkHours), true
	}
}

// resolveJobTiming combines the schedule of j with the one that it inherits.
func (p *parser) resolveJobTiming(j job, current scope) jobTiming {
	if current.schedule.Kind == recurrence.KindEachBeat {
		reparseTrailingTime(j, current.isReminderList)
	}
	timing, hasOwnSchedule := current.applyLines(j.head, j.lines)
	if j.head.isHeading() && len(j.lines) > 0 {
		timing = current.jobTiming // enterSection has applied these lines.
	}
	instruction := j.findInstruction()
	if hasOwnSchedule {
		timing.unparsed = ""
	} else if timing.schedule.Kind == recurrence.KindEachBeat {
		timing.setSchedule(instruction.getTiming().schedule)
		timing.sources = []*lineTiming{instruction.getTiming()}
		if interval := j.findElapsedInterval(); interval > 0 {
			timing.setSchedule(recurrence.Schedule{Kind: recurrence.KindInterval, Interval: interval})
		}
	}
	for _, n := range j.listNodes() {
		isWindowLine := n.field == fieldSchedule || isScheduleLine(n) || terms.WindowWords.matchesPrefix(n.key)
		if n == j.head || n == instruction || isWindowLine {
			timing.applyWindow(n)
		}
	}
	timing.schedule = p.applyZone(timing.schedule, j.lines)
	return timing
}

var elapsedTimePattern = textmatch.CompileLazily(`(\d+)\+? ?([a-z]+) (?:have passed |has passed )?since (?:the )?last (?:\w+ )?(?:check|run|review)|` +
	`last (?:\w+ )?(?:check|run|review|digest) was (?:>|<|over |more than |less than ) ?(\d+) ?([a-z]+) ago|` +
	`上次(?:检查|执行|运行|整理)(?:时间)?(?:距离?现在|距今|已经|已|还)* ?(?:不到|不足|少于|超过|[<>]) ?(\d+) ?个?(分钟|小时|天)`)

func (j job) findElapsedInterval() time.Duration {
	var interval time.Duration
	for _, n := range j.listNodes() {
		interval = cmp.Or(interval, parseElapsedInterval(n.key))
	}
	return interval
}

// parseElapsedInterval parses "skip if the last check was less than 4 hours ago".
// With "tell me", the duration is a threshold for something else and the result is 0.
func parseElapsedInterval(key string) time.Duration {
	if len(key) > maxRuleBytes || !terms.LastWords.occursIn(key) {
		return 0
	}
	match := elapsedTimePattern().FindStringSubmatch(key)
	if match == nil || terms.NotifyVerbs.occursIn(key) || terms.AlertVerbs.occursIn(key) {
		return 0
	}
	return parseDuration(match[1] + match[3] + match[5] + " " + match[2] + match[4] + match[6])
}
