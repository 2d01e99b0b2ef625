package memory

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/service"
	"systole/backend/service/grant"
	"systole/backend/store"
)

// cleanupStatus is the result of the last check for cleanup work.
type cleanupStatus struct {
	// Fingerprint identifies the memory files at that check. While it matches, no file is read.
	Fingerprint string `json:"shape"`
	// PendingWork describes what a cleanup would do, or is "".
	PendingWork string `json:"work,omitempty"`
	// WasReported suppresses further alerts until memory has needed no cleanup in between.
	WasReported bool `json:"told,omitempty"`
}

const cleanupStatusRecords store.RecordKind[cleanupStatus] = "untidy"

const cleanupSubjectPrefix = "tidy@"

// StartCleanup starts the background check for cleanup work that follows a full beat.
func (s *Service) StartCleanup(agent store.Agent) {
	if s.OpenFiles(agent).ComputeFingerprint() != "" {
		s.Grants.StartBackgroundWork(agent, grant.NewActionKindRequest(grantapi.TargetCleanUpMemory, agent.Config.Language), s.cleanUpIfAllowed)
	}
}

// cleanUpIfAllowed runs a needed cleanup if it is granted. Otherwise it requests the grant or suggests the cleanup, once.
func (s *Service) cleanUpIfAllowed(ctx context.Context, agent store.Agent) error {
	status, err := s.refreshCleanupStatus(agent)
	if err != nil || status.PendingWork == "" {
		return err
	}
	if agent.Config.ProactivityLevel != heartbeat.LevelAutonomous {
		return s.suggestCleanup(agent, status)
	}
	lang := agent.Config.Language
	if isAllowed, err := s.Grants.AuthorizeAction(agent, grant.NewActionKindRequest(grantapi.TargetCleanUpMemory, lang)); !isAllowed {
		return err
	}
	_, cleanupErr := s.runCleanup(ctx, agent, false)
	if cleanupErr == nil || errors.Is(cleanupErr, context.Canceled) {
		return cleanupErr
	}
	// A failed cleanup is not retried until the files change, and is reported only the first time.
	err = cleanupStatusRecords.Put(s.Store, agent.ID, "", cleanupStatus{Fingerprint: s.OpenFiles(agent).ComputeFingerprint(), WasReported: true})
	if err != nil || status.WasReported {
		return errors.Join(cleanupErr, err)
	}
	return s.raiseCleanupAlert(agent, lang.Sprintf("Memory could not be cleaned up", "未能整理记忆"), apperror.From(cleanupErr).Localize(lang))
}

func (s *Service) refreshCleanupStatus(agent store.Agent) (status cleanupStatus, err error) {
	memory := s.OpenFiles(agent)
	fingerprint := memory.ComputeFingerprint()
	if fingerprint == "" {
		return status, nil
	}
	status, err = cleanupStatusRecords.Get(s.Store, agent.ID, "")
	if err != nil || status.Fingerprint == fingerprint {
		return status, err
	}
	plan, planErr := memory.PlanCleanup() // An unreadable file is reported by the sync.
	status.Fingerprint, status.PendingWork = fingerprint, plan.Summary
	if len(plan.MergedLines)+len(plan.ArchivedDays) == 0 {
		status.PendingWork = ""
		if status.WasReported && planErr == nil {
			status.WasReported, err = false, s.resolveCleanupAlerts(agent.ID)
		}
	}
	return status, errors.Join(err, cleanupStatusRecords.Put(s.Store, agent.ID, "", status))
}

func (s *Service) suggestCleanup(agent store.Agent, status cleanupStatus) error {
	if status.WasReported {
		return nil
	}
	status.WasReported = true
	cleanupGrant, err := s.Store.FindGrant(agent.ID, grantapi.KindAutonomy, grantapi.TargetCleanUpMemory)
	err = errors.Join(err, cleanupStatusRecords.Put(s.Store, agent.ID, "", status))
	if err != nil || cleanupGrant.State == grantapi.StateRevoked {
		return err
	}
	lang := agent.Config.Language
	return s.raiseCleanupAlert(agent, lang.Sprintf("Memory could be cleaned up", "记忆可以整理一下"),
		lang.Sprintf("%s\nClean it up in the window, or with `systole tidy`. It can be undone.", "%s\n可在窗口中整理，或运行 `systole tidy`。可以撤销。", status.PendingWork))
}

func (s *Service) raiseCleanupAlert(agent store.Agent, title, content string) error {
	defer s.PublishChange(agent.ID, heartbeat.TopicAlerts, heartbeat.TopicStatus)
	return s.Reporter.ReportFindings(agent.ID, heartbeat.Report{Findings: []heartbeat.Finding{{
		Source: heartbeat.SourceAutonomy, Subject: fmt.Sprint(cleanupSubjectPrefix, int64(s.Now())),
		Urgency: heartbeat.UrgencyLow, IsOneShot: true, Title: title, Content: content,
	}}})
}

func (s *Service) resolveCleanupAlerts(agentID string) error {
	isCleanupAlert := func(candidate heartbeat.Alert) bool { return strings.Contains(candidate.Key, "/"+cleanupSubjectPrefix) }
	return s.RunAgentTransaction(agentID, func(tx *store.Store, _ store.Agent) error {
		return s.Alerts.ResolveMatching(tx, agentID, heartbeat.SourceAutonomy, isCleanupAlert)
	}, heartbeat.TopicAlerts, heartbeat.TopicStatus)
}

// runCleanup takes the run lock, because a sync may be writing the same notes.
func (s *Service) runCleanup(ctx context.Context, agent store.Agent, isManual bool) (memoryapi.CleanupReport, error) {
	defer s.PublishChange(agent.ID, heartbeat.TopicMemory, heartbeat.TopicGrants)
	report, err := runExclusively(s, agent.ID, isManual, func(runCtx context.Context, memory *Memory) (memoryapi.CleanupReport, error) {
		if ctx.Err() != nil {
			return memoryapi.CleanupReport{}, ctx.Err()
		}
		runCtx, cancel := service.MergeCancellation(runCtx, ctx)
		defer cancel()
		return memory.RunCleanup(runCtx)
	})
	if err == nil {
		_, err = s.refreshCleanupStatus(agent)
	}
	return report, err
}

// CleanUpMemory runs a cleanup at the user's request, which needs no grant.
func (s *Service) CleanUpMemory(ctx context.Context, request memoryapi.CleanupRequest) (memoryapi.CleanupReport, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return memoryapi.CleanupReport{}, err
	}
	if !request.DryRun {
		return s.runCleanup(ctx, agent, true)
	}
	memory := s.OpenFiles(agent)
	memory.IsManual = true
	return memory.PlanCleanup()
}
