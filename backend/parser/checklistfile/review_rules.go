package checklistfile

import (
	"cmp"
	"slices"

	"systole/backend/base/recurrence"
)

// reviewFeatures is the input of reviewRules.
type reviewFeatures struct {
	*Item
	timing jobTiming
	// hasAmbiguousHour is set for "3:15", and for "8:30" under a heading such as "Evening".
	hasAmbiguousHour         bool
	hasRequest, hasLongRange bool
}

var reviewRules = []rule[reviewFeatures, ReviewReason]{
	{"unparsed-time", ReviewUnparsedTime, func(f reviewFeatures) bool { return f.UnparsedSchedule != "" }},
	{"am-or-pm", ReviewAmbiguousTime, func(f reviewFeatures) bool { return f.hasAmbiguousHour }},
	{"range-as-start-time", ReviewAmbiguousTime, func(f reviewFeatures) bool { return f.hasLongRange }},
	{"reminder-without-time", ReviewAmbiguousTime, func(f reviewFeatures) bool { return f.Kind == KindReminder && f.Schedule.Interval >= oneDay }},
	{"action-without-condition", ReviewUnclearAction, reviewFeatures.hasUnclearAction},
	{"assumed-window", ReviewAssumedWindow, func(f reviewFeatures) bool { return f.ActiveWindow != nil && f.timing.isWindowAssumed }},
	{"dated-note", ReviewUnclearJob, func(f reviewFeatures) bool { return f.Rule == ruleTimedNote && f.Schedule.UsesDefaultTime }},
	{"no-instruction", ReviewUnclearJob, func(f reviewFeatures) bool {
		return (f.Rule == ruleUnscheduled || f.Rule == ruleDefaultCheck) && !f.hasRequest
	}},
}

func (f reviewFeatures) hasUnclearAction() bool {
	if !slices.ContainsFunc(f.Actions, func(action Action) bool { return action.Condition == "" }) {
		return false
	}
	return len(f.Commands)+len(f.URLs) > 0 || terms.ConditionWords.occursIn(buildKey(f.Text))
}

// usesRangeAsStartTime matches "Time: 09:00-18:00" without an interval, which can mean once or repeatedly.
func (f reviewFeatures) usesRangeAsStartTime() bool {
	const maxWindowMinutes, minutesPerDay = 3 * 60, 24 * 60
	window := f.timing.window
	if window == nil || !slices.Equal(f.Schedule.MinutesOfDay, []int{window.StartMinute}) {
		return false
	}
	return (window.EndMinute-window.StartMinute+minutesPerDay)%minutesPerDay > maxWindowMinutes
}

// reviewItem applies the times that the schedule does not cover, and sets ReviewReason. tree is the whole job.
func (p *parser) reviewItem(item *Item, tree *node, j job, timing jobTiming) {
	f := reviewFeatures{Item: item, timing: timing, hasRequest: len(item.Files)+len(item.Commands)+len(item.URLs)+len(item.Actions) > 0}
	f.hasLongRange = f.usesRangeAsStartTime()
	if f.hasLongRange && item.Kind == KindCheck && item.Schedule.IsTimeOnly {
		item.Schedule = recurrence.Schedule{}
	}
	if timing.window != nil && !hasTimeOfDay(item.Schedule) {
		item.ActiveWindow = new(*timing.window)
		item.ActiveWindow.Zone = cmp.Or(timing.window.Zone, p.zone)
	}
	instruction, applied := j.findInstruction(), map[*lineTiming]bool{}
	for _, source := range timing.sources {
		applied[source] = true
	}
	unparsed, timeOfDay := "", ""
	for n := range tree.walk {
		f.hasRequest = f.hasRequest || requestsAttention(n)
		unparsed = cmp.Or(unparsed, findUnappliedSchedule(n, n == tree || n == instruction, item.Schedule, applied))
		timeOfDay = cmp.Or(timeOfDay, findTimeOfDay(n, timing.window != nil))
	}
	timeOfDay = cmp.Or(timeOfDay, timing.timeOfDay)
	minute := findApproximateMinute(timeOfDay)
	isCovered := hasExactTime(item.Schedule) || len(item.Schedule.MinutesOfDay) > 1 || slices.Contains(item.Schedule.MinutesOfDay, minute)
	if !isCovered && timeOfDay != "" {
		unparsed = cmp.Or(unparsed, timeOfDay)
		item.Schedule = p.applyZone(applyApproximateTime(item.Schedule, minute), nil)
	}
	item.UnparsedSchedule = cmp.Or(timing.unparsed, unparsed)
	f.hasAmbiguousHour = resolveAmbiguousHour(item, timing.sources, timeOfDay, tree.now)
	item.ReviewReason = applyRules(reviewRules, f).result
}

// findUnappliedSchedule returns a schedule in n that had no effect on schedule, which was built from the applied timings.
func findUnappliedSchedule(n *node, isInstructionLine bool, schedule recurrence.Schedule, applied map[*lineTiming]bool) string {
	timing := n.getTiming()
	isIgnored := timing.isFound && !applied[timing] && parseWindowField(n) == nil
	if isIgnored && timing.schedule.String() != schedule.String() && timing.schedule.Kind != recurrence.KindEachBeat {
		if !hasExactTime(schedule) || hasTimeOfDay(timing.schedule) {
			return timing.phrase
		}
	}
	if label, _ := cutLabel(n.text); !isInstructionLine && label == "" && hasTimeOfDay(schedule) {
		return ""
	}
	return findUnparsedSchedule(n)
}
