package memory

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/service/model"
	"systole/backend/service/notification"
	"systole/backend/store"
)

// problemAlertRecords is true if the last run raised a problem alert, which the next successful run clears.
const problemAlertRecords store.RecordKind[bool] = "memory-trouble"

// reportRun raises the alerts for a finished run: one about what changed, which replaces the
// previous one in the inbox, and one about runErr or other problems.
func (s *Service) reportRun(memory *Memory, syncReport memoryapi.SyncReport, refineReport memoryapi.RefineReport, runErr error) error {
	if s.Context.Err() != nil {
		return nil
	}
	agentID := memory.AgentID
	var report heartbeat.Report
	if summary := summarizeRunChanges(syncReport, refineReport); summary != "" {
		isRoutine := !memory.IsManual && syncReport.Offers == 0 && refineReport.Change.ID == 0
		report.Findings = append(report.Findings, s.newUpdateFinding(memory, summary, isRoutine))
		if err := s.Store.RunInTransaction(func(tx *store.Store) error { return s.Alerts.ResolveBySource(tx, agentID, heartbeat.SourceMemory) }); err != nil {
			return err
		}
	}
	hadProblem, err := problemAlertRecords.Get(s.Store, agentID, "")
	if err != nil {
		return err
	}
	problem := newRunProblemFinding(memory, syncReport, runErr)
	hasProblem := problem.Content != ""
	if hasProblem {
		report.Findings = append(report.Findings, problem)
	} else if hadProblem {
		report.Cleared = []string{problem.BuildKey(agentID)}
	}
	if len(report.Findings)+len(report.Cleared) == 0 {
		return nil
	}
	defer s.PublishChange(agentID, heartbeat.TopicMemory, heartbeat.TopicAlerts)
	return errors.Join(problemAlertRecords.Put(s.Store, agentID, "", hasProblem), s.Reporter.ReportFindings(agentID, report))
}

// newUpdateFinding lets only the first routine run of a day notify, because a user who chats all day has a run on every beat.
func (s *Service) newUpdateFinding(memory *Memory, summary string, isRoutine bool) heartbeat.Finding {
	agentID := memory.AgentID
	finding := heartbeat.Finding{
		Source: heartbeat.SourceMemory, Subject: rand.Text(), Urgency: heartbeat.UrgencyLow, IsOneShot: true,
		Title: memory.Config.Language.Sprintf("Memory updated", "记忆已更新"), Content: summary,
	}
	// If the settings file is invalid, the run reports that and the previous target stays in effect.
	if settings, err := memory.LoadSettings(); err == nil {
		warning, err := s.Notifications.SetMemoryTarget(agentID, memory.Config, settings.NotifyTarget)
		s.LogError(agentID, err)
		finding.Content += warning
	}
	if !isRoutine {
		return finding
	}
	finding.Subject = s.Now().In(memory.Config.GetLocation()).Format(time.DateOnly)
	key := finding.BuildKey(agentID)
	known, err := s.Store.ListLiveAlerts(agentID, []string{key})
	s.LogError(agentID, err)
	if slices.ContainsFunc(known, func(candidate heartbeat.Alert) bool { return candidate.Key == key }) {
		finding.Subject += notification.InboxOnlyMarker + rand.Text()
	}
	return finding
}

// summarizeRunChanges returns "" if the run changed nothing.
func summarizeRunChanges(syncReport memoryapi.SyncReport, refineReport memoryapi.RefineReport) string {
	var lines []string
	hasSyncChanges := syncReport.Conversations > 0 && len(syncReport.Days)+syncReport.Offers > 0
	if hasSyncChanges && syncReport.StopReason != StopCancelled {
		lines = append([]string{syncReport.Summary}, syncReport.Problems...)
	}
	if refineReport.Change.ID != 0 {
		lines = append(lines, refineReport.Summary)
	}
	return strings.Join(lines, "\n")
}

// newRunProblemFinding has no Content if the run succeeded, or if the model's own alert already gives the cause.
func newRunProblemFinding(memory *Memory, syncReport memoryapi.SyncReport, runErr error) heartbeat.Finding {
	lang := memory.Config.Language
	finding := heartbeat.Finding{
		Source: heartbeat.SourceSystem, Subject: "memory", Urgency: heartbeat.UrgencyLow,
		Title: lang.Sprintf("Memory needs attention", "记忆功能需要处理"),
	}
	if refinementErr := memory.CheckRefinement(); refinementErr != nil { // This error persists while retries are in backoff.
		runErr = refinementErr
	} else if isExplainedByModelAlert(memory, syncReport, runErr) {
		return finding
	}
	if runErr != nil {
		finding.Urgency, finding.Content = heartbeat.UrgencyMedium, apperror.From(runErr).Localize(lang)
	} else if syncReport.Conversations == 0 {
		finding.Content = strings.Join(syncReport.Problems, "\n")
	}
	return finding
}

// isExplainedByModelAlert reports whether the run needed the model and the model is failing.
func isExplainedByModelAlert(memory *Memory, syncReport memoryapi.SyncReport, runErr error) bool {
	run, hasModel := memory.Model.(*runModel)
	if !hasModel {
		return false
	}
	neededModel := syncReport.StopReason == StopModelError || run.client.Usage.Requests > 0 || errors.Is(runErr, model.ErrBackoff)
	health, _ := run.client.GetHealth()
	return neededModel && health.Failure != nil
}
