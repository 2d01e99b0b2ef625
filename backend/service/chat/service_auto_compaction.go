package chat

import (
	"context"
	"errors"
	"slices"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/service"
	"systole/backend/service/grant"
	"systole/backend/service/model"
	"systole/backend/service/systemcheck"
	"systole/backend/store"
)

const (
	maxCompactionFailures   = 3
	compactionRetryInterval = time.Hour
)

// compactionAttempts keeps a failing compaction from costing a model call on every beat.
type compactionAttempts struct {
	ConversationID int64        `json:"conversation"`
	FailureCount   int          `json:"failures"`
	LastAttemptAt  instant.Time `json:"tried_at"`
}

const compactionAttemptRecords store.RecordKind[compactionAttempts] = "compaction-tries"

// addResult counts err as a failure unless the model was never called.
func (a compactionAttempts) addResult(err error, now instant.Time) compactionAttempts {
	if err == nil {
		return compactionAttempts{}
	}
	if errors.Is(err, context.Canceled) {
		return a
	}
	a.LastAttemptAt = now
	if !errors.Is(err, model.ErrBudgetExhausted) && !errors.Is(err, model.ErrBackoff) {
		a.FailureCount++
	}
	return a
}

// findCompactionCandidate returns the attempts for the first conversation that is near the context
// limit. Their ConversationID is 0 if there is none.
func (s *Service) findCompactionCandidate(agent store.Agent) (compactionAttempts, error) {
	conversationIDs, err := s.OpenConversations(agent).ListCompactable()
	if err != nil || len(conversationIDs) == 0 {
		return compactionAttempts{}, err
	}
	attempts, err := compactionAttemptRecords.Get(s.Store, agent.ID, "")
	if attempts.ConversationID != conversationIDs[0] {
		attempts = compactionAttempts{ConversationID: conversationIDs[0]}
	}
	return attempts, err
}

// StartCompaction starts the background compaction that follows a full beat at the autonomous
// level. At lower levels the context check only advises it.
func (s *Service) StartCompaction(beat *service.Beat) {
	if beat.IsAutonomous() {
		s.Grants.StartBackgroundWork(beat.Agent, grant.NewActionKindRequest(grantapi.TargetCompactContext, beat.Agent.Config.Language), s.compactIfAllowed)
	}
}

func (s *Service) compactIfAllowed(ctx context.Context, agent store.Agent) error {
	attempts, err := s.findCompactionCandidate(agent)
	isInBackoff := attempts.FailureCount >= maxCompactionFailures || s.Now().Sub(attempts.LastAttemptAt).Abs() < compactionRetryInterval
	if err != nil || attempts.ConversationID == 0 || isInBackoff {
		return err
	}
	lang := agent.Config.Language
	request := grant.NewActionKindRequest(grantapi.TargetCompactContext, lang)
	if isAllowed, err := s.Grants.AuthorizeAction(agent, request); !isAllowed {
		return err
	}
	defer s.PublishChange(agent.ID, heartbeat.TopicGrants)
	client := s.Models.NewClient(agent)
	client.ReservedTokens = s.Checklists.ComputeReservedTokens(agent)
	var compactionErr error
	err = s.Grants.NewAuthorizer(agent.ID).RunWithAuditEntry(request, grantapi.ModeAction, func(entry *grantapi.AuditEntry) {
		entry.CompactionID, compactionErr = s.CompactWithClient(ctx, agent, attempts.ConversationID, client)
		entry.Outcome = lang.Sprintf("Compacted conversation %d.", "已压缩对话 %d。", attempts.ConversationID)
		if entry.CompactionID == 0 {
			entry.Outcome = apperror.From(LocalizeError(compactionErr)).Localize(lang)
		}
	})
	return errors.Join(err, compactionAttemptRecords.Put(s.Store, agent.ID, "", attempts.addResult(compactionErr, s.Now())))
}

// NewContextCheck returns the check of the live conversations' sizes, as the busy gate has just read them.
func (s *Service) NewContextCheck(beat *service.Beat) systemcheck.Check {
	return systemcheck.Check{Name: "context", Run: func(context.Context) (heartbeat.Report, error) {
		report, err := s.OpenConversations(beat.Agent).CheckContextUsage()
		if err != nil || !beat.IsAutonomous() || len(report.Findings) == 0 {
			return report, err
		}
		return s.removeRedundantAdvice(beat.Agent, report)
	}}
}

// removeRedundantAdvice drops the advice to compact a conversation that the agent is about to
// compact or request a grant for. After a failed attempt or a revoked grant, the advice stays.
func (s *Service) removeRedundantAdvice(agent store.Agent, report heartbeat.Report) (heartbeat.Report, error) {
	attempts, candidateErr := s.findCompactionCandidate(agent)
	compactionGrant, grantErr := s.Store.FindGrant(agent.ID, grantapi.KindAutonomy, grantapi.TargetCompactContext)
	isUnattempted := attempts.ConversationID != 0 && attempts.LastAttemptAt == 0
	if isUnattempted && compactionGrant.State != grantapi.StateRevoked {
		report.Findings = slices.DeleteFunc(report.Findings, func(finding heartbeat.Finding) bool {
			return IsCompactionAdvice(heartbeat.Alert{AgentID: agent.ID, Key: finding.BuildKey(agent.ID)}, attempts.ConversationID)
		})
	}
	return report, errors.Join(candidateErr, grantErr)
}

// ResolveObsoleteAdvice resolves the compaction advice among alerts that no longer applies.
func (s *Service) ResolveObsoleteAdvice(tx *store.Store, agent store.Agent, alerts []heartbeat.Alert) error {
	conversations := s.OpenConversations(agent)
	conversations.Store = tx
	for _, candidate := range alerts {
		if candidate.Source != heartbeat.SourceContext {
			continue
		}
		isObsolete, err := conversations.IsAdviceObsolete(candidate)
		if err == nil && isObsolete {
			err = s.Alerts.ResolveAlert(tx, candidate)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
