package checklistfile

import (
	"slices"
	"strings"
)

// isDisabledStatus matches "paused" and "paused until May", but not "paused jobs" or "off by one".
func isDisabledStatus(key string) bool {
	rest, found := terms.DisabledWords.cutPrefix(terms.DisabledPrefixes.trimPrefixes(key))
	hasQualifier := terms.DisabledSuffixes.matchesPrefix(rest) || startsWithAny(rest, "0123456789")
	return found && (rest == "" || hasQualifier)
}

func hasStrikethrough(n *node) bool {
	rest, isOpened := strings.CutPrefix(n.text, "~~")
	deleted, after, isClosed := strings.Cut(rest, "~~")
	isMostlyDeleted := isOpened && isClosed && len(after) < len(deleted)+maxLabelBytes/2
	return isMostlyDeleted && !isInstruction(buildKey(after))
}

func hasDoneTag(n *node) bool {
	return slices.ContainsFunc(extractStatusTags(n.key), terms.DoneTags.matchesExactly) && !n.getTiming().isRecurring()
}

// hasDisabledStatus matches "status: paused", "enabled: false", or a notice directly under a heading.
func hasDisabledStatus(n *node) bool {
	if lead := n.findLeadParagraph(); lead != nil && !lead.isLong() && lead.field == fieldNone {
		if first, others := cutFirstClause(lead.key); isDisabledStatus(first) && !slices.ContainsFunc(others, isInstruction) {
			return true
		}
	}
	statusCount, isDisabled := 0, false
	for _, child := range n.children {
		if child.hasField(fieldStatus, fieldEnabled) {
			value := buildKey(child.value)
			isFalse := terms.FalseValues.matchesExactly(value) || value == "❌"
			isDisabled = isDisabledStatus(value) || child.field == fieldEnabled && isFalse
			statusCount++
		}
	}
	// Under a heading such as "Tasks", a status belongs to the preceding job.
	isJobList := n.isHeading() && isGenericName(n.key)
	return isDisabled && statusCount == 1 && !isJobList
}

func delegatesToCron(key string) bool {
	return terms.CronDelegations.occursIn(key) && !terms.CronNegations.occursIn(key)
}

// isRunByCron does not match a job that checks whether cron did its work.
func isRunByCron(n *node) bool {
	if delegatesToCron(n.key) {
		return !terms.CheckVerbs.matchesPrefix(n.key) || slices.ContainsFunc(extractTags(n.key), delegatesToCron)
	}
	lead := n.findLeadParagraph()
	if !n.isHeading() || lead == nil || isInstruction(lead.key) {
		return false
	}
	coversSection := terms.CronNames.occursIn(n.key) || terms.Demonstratives.occursIn(lead.key) || terms.CronDelegations.matchesPrefix(strings.TrimPrefix(lead.key, "已"))
	return coversSection && delegatesToCron(lead.key)
}

// isCronNotice matches "Everything below is already scheduled in cron".
func isCronNotice(n *node) bool {
	namesScheduler := terms.SchedulerNames.occursIn(n.key) && !terms.CronNegations.occursIn(n.key)
	isDelegation := terms.CronDelegations.occursIn(n.key) || terms.AutomaticWords.occursIn(n.key)
	return namesScheduler && isDelegation &&
		terms.FollowingWords.occursIn(n.key) && !isCheckRequest(n.key)
}

// monitorsCron matches a check in a cron section, as opposed to a job that cron runs.
func monitorsCron(n *node) bool {
	timing := n.getTiming()
	if !isCheckRequest(timing.key) && !isQuestion(timing.key) {
		return false
	}
	asksAboutFailure := terms.FailureWords.occursIn(timing.key) || terms.ConditionWords.occursIn(timing.key)
	isScheduled := timing.isFound || n.hasChild(isScheduleLine)
	return !isScheduled || asksAboutFailure && terms.CronJobNouns.occursIn(timing.key)
}

func isEventHandler(n *node) bool {
	hasEventTrigger := n.hasChild(func(child *node) bool {
		value := buildKey(child.value)
		return child.field == fieldTrigger && (isEventTrigger(value) || terms.EventNouns.occursIn(value))
	})
	return hasEventTrigger || isEventTrigger(n.key) && !n.getTiming().isFound
}

// isEventTrigger matches "When I say goodnight" and "When the deploy event arrives".
func isEventTrigger(key string) bool {
	first, _ := cutFirstClause(key)
	endsWithEvent := terms.EventSuffixes.matchesSuffix(first) && !terms.IfWords.matchesPrefix(first)
	namesEvent := terms.EventPrefixes.matchesPrefix(first) && (endsWithEvent || terms.EventNouns.occursIn(first))
	isFailureCheck := terms.FailureWords.occursIn(first) || terms.HeartbeatNames.occursIn(first)
	return terms.EventTriggers.matchesPrefix(key) || namesEvent && !isFailureCheck
}
