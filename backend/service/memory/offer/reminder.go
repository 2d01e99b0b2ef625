package offer

import (
	"time"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
	"systole/backend/parser/timeexpr"
)

var (
	leadingClausePattern = textmatch.CompileLazily(`(?is)^.*(?:[,.;:]\s|[，：…—])\s*(?:(?:and|but|so|also|oh)\s+)*`)
	pronounPattern       = textmatch.CompileLazily(`(?i)\b(?:it|that|this|them|him|her|there|one)\b|[这這那它他她]`)
	deadlinePattern      = textmatch.CompileLazily(`(?i)\bbefore\b|[之以]前|[日号號天点點底末半一二三四五六]前`)
	leadTimePattern      = textmatch.CompileLazily(`(?i)\b(?:min(?:ute)?|hour|day|night|week|month)s? before\b|提前`)
)

// parseReminder omits the clauses before the commitment from the title, unless the schedule or a
// pronoun in the title depends on them.
func parseReminder(sentence string, sentAt time.Time) (timeexpr.Reminder, error) {
	fullReminder, err := timeexpr.ParseReminder(sentence, sentAt)
	commitmentRange := commitmentPattern().FindStringIndex(sentence)
	if err != nil || commitmentRange == nil {
		return fullReminder, err
	}
	leadingClauses := leadingClausePattern().FindString(sentence[:commitmentRange[0]])
	shortReminder, err := timeexpr.ParseReminder(sentence[len(leadingClauses):], sentAt)
	hasStandaloneTitle := err == nil && shortReminder.Title != "" && !pronounPattern().MatchString(shortReminder.Title)
	if hasStandaloneTitle && shortReminder.Schedule.String() == fullReminder.Schedule.String() {
		return shortReminder, nil
	}
	return fullReminder, nil
}

// applyLeadTime returns the schedule of reminder. If sentence states a deadline ("before Friday"),
// the time moves one day earlier, or one hour if it has a time of day, unless that is before now.
func applyLeadTime(reminder timeexpr.Reminder, sentence string, now time.Time) recurrence.Schedule {
	schedule := reminder.Schedule
	if schedule.Kind != recurrence.KindOnce || leadTimePattern().MatchString(sentence) {
		return schedule
	}
	// In "stretch before running", "before" belongs to the title and states no deadline.
	if !deadlinePattern().MatchString(sentence) || deadlinePattern().MatchString(reminder.Title) {
		return schedule
	}
	earlierTime := schedule.At.In(now.Location()).AddDate(0, 0, -1)
	if schedule.HasExplicitTime() {
		earlierTime = schedule.At.Add(-time.Hour)
	}
	if earlierTime.After(now) {
		schedule.At = earlierTime
	}
	return schedule
}
