package evaluator

import (
	"cmp"
	"fmt"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/textutil"
)

// occurrenceSeparator precedes the occurrence time in the subject of a per-occurrence finding.
const occurrenceSeparator = "@"

// reportVerdict adds the findings of job.Verdict to the Outcome. An OK verdict clears the item's alerts.
func (e *Evaluator) reportVerdict(job *DueJob, isCached bool) {
	if job.Verdict.State == heartbeat.CheckOK {
		e.Cleared = append(e.Cleared, job.ID)
	}
	for _, problem := range job.Verdict.Problems {
		finding := e.buildFinding(job, problem)
		finding.IsCached = isCached
		e.Findings = append(e.Findings, finding)
	}
}

// buildFinding converts problem to a finding. If problem has no message, the item's text is used.
func (e *Evaluator) buildFinding(job *DueJob, problem Problem) heartbeat.Finding {
	finding := heartbeat.Finding{
		Source:  heartbeat.SourceChecklist,
		Subject: normalizeSubject(problem.Subject),
		Title:   textutil.ExtractTitle(problem.Message),
		Content: problem.Message,
		Urgency: cmp.Or(heartbeat.Urgency(job.Urgency), problem.Urgency),
		Scope:   []string{job.ID},
	}
	if problem.Message == "" {
		finding.Title, finding.Content = job.Title, job.Text
	}
	if problem.ObservedText != "" {
		finding.Content += "\n\n" + problem.ObservedText
	}
	if !problem.Shared {
		finding.Subject = job.ID + "/" + finding.Subject
		if problem.Urgency.GetRank() > finding.Urgency.GetRank() {
			finding.Urgency = problem.Urgency
		}
	}
	if job.IsPerOccurrence() {
		occurrence := cmp.Or(job.Occurrence, e.Now)
		if problem.Shared {
			occurrence = e.Now // Overdue items that share one reply must also share one alert.
		}
		finding.Subject += fmt.Sprint(occurrenceSeparator, occurrence)
		// A report is one-shot; the finding of a scheduled check stays open until its next OK verdict.
		finding.IsOneShot = job.AlwaysNotifies()
		isDueAtExplicitTime := job.Schedule.HasExplicitTime() && job.Occurrence != 0
		finding.BypassesQuietHours = job.AlwaysNotifies() && isDueAtExplicitTime
	}
	if job.AlwaysNotifies() {
		finding.Title = job.Title
	}
	return finding
}

// IsPerOccurrenceFinding reports whether finding belongs to one occurrence of an item, in which
// case no later beat produces it again.
func IsPerOccurrenceFinding(finding heartbeat.Finding) bool {
	return finding.Source == heartbeat.SourceChecklist && strings.Contains(finding.Subject, occurrenceSeparator)
}

// reportItemText adds a finding that contains the item's own text followed by note, and consumes
// the occurrence. It does nothing for a job that runs off schedule.
func (e *Evaluator) reportItemText(job *DueJob, note string) {
	if job.Occurrence == 0 {
		return
	}
	finding := e.buildFinding(job, Problem{Urgency: heartbeat.UrgencyMedium})
	finding.Content = strings.TrimSpace(finding.Content + "\n" + note)
	finding.IsOneShot = job.IsPerOccurrence()
	e.Findings = append(e.Findings, finding)
	job.HasRun = true
	job.Verdict.Failure = Failure{} // The next occurrence gets its own retries.
	job.VerdictChanged = true
}
