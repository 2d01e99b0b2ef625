package checklistfile

import (
	"slices"
	"strings"

	"systole/backend/parser/timeexpr"
)

// reminderRequest is the key of a line, split at "remind me".
type reminderRequest struct{ before, after string }

// reminderRequestRules have an empty result if the reminder follows other work, which then determines the kind.
var reminderRequestRules = []rule[reminderRequest, Kind]{
	{"leading-condition", KindCheck, reminderRequest.hasLeadingCondition},
	{"after-other-work", "", reminderRequest.followsOtherWork},
	{"trailing-condition", KindCheck, reminderRequest.hasTrailingCondition},
	{"lookup", KindReport, reminderRequest.needsLookup},
	{"verbatim", KindReminder, func(reminderRequest) bool { return true }},
}

func findReminderRequest(text string) *reminderRequest {
	key := buildKey(replacePaths(text))
	if !terms.RemindWords.occursIn(key) {
		return nil
	}
	if before, phrase, after := timeexpr.FindReminderRequest(key); terms.RemindWords.occursIn(phrase) {
		return &reminderRequest{before, after}
	}
	if before, after, found := strings.Cut(key, "叫我"); found {
		return &reminderRequest{before, after}
	}
	return nil
}

// classify returns "" for a nil request.
func (r *reminderRequest) classify() Kind {
	if r == nil {
		return ""
	}
	return applyRules(reminderRequestRules, *r).result
}

func (r reminderRequest) hasLeadingCondition() bool {
	before, _, _ := strings.Cut(r.before, "even if")
	hasConditionWord := terms.ConditionWords.occursIn(before) && !terms.ConcessionWords.matchesPrefix(before)
	isObservable := observableConditions.occursIn(before) || !hasWords(r.after)
	hasConditionSuffix := terms.ConsequenceSuffixes.matchesSuffix(before) || terms.WhenSuffixes.matchesSuffix(before) && isObservable
	return hasConditionWord || hasConditionSuffix || isImplicitCondition(before)
}

func (r reminderRequest) followsOtherWork() bool {
	return slices.ContainsFunc(splitClauses(r.before), isCheckInstruction) ||
		strings.Contains(r.before, placeholder) || terms.BasedOnWords.occursIn(r.before)
}

func (r reminderRequest) hasTrailingCondition() bool {
	return terms.ReminderConditions.matchesPrefix(r.after) && !terms.PersonalConditions.matchesPrefix(r.after) || hasObservableCondition(r.after)
}

func (r reminderRequest) needsLookup() bool {
	if terms.DeliveryRequests.occursIn(r.after) || terms.BasedOnWords.occursIn(r.after) {
		return true
	}
	topic, isTopic := terms.AboutWords.cutPrefix(r.after)
	return terms.LookupPrefixes.matchesPrefix(terms.Determiners.trimPrefixes(topic)) || isTopic && terms.LookupTopics.occursIn(topic)
}

// hasObservableCondition matches a condition that Systole can evaluate, unlike "if I have time" or "check if it is locked".
func hasObservableCondition(task string) bool {
	word := terms.IfWords.findFirst(task)
	before, condition, _ := strings.Cut(task, word)
	if word == "" || terms.ConcessionWords.matchesSuffix(before) || terms.InquiryVerbs.occursIn(before) {
		return false
	}
	return terms.OnlyWords.matchesSuffix(before) || terms.WeatherWords.occursIn(condition) || strings.Contains(condition, placeholder)
}
