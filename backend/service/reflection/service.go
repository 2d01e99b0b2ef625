package reflection

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/reflectionapi"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/service"
	"systole/backend/service/alert"
	"systole/backend/service/checklist"
	"systole/backend/service/grant"
	"systole/backend/service/memory"
	"systole/backend/store"
)

// These targets identify reflection's background work in the grant service's registry. Neither needs a grant.
const (
	dueCheckWorkTarget   = "reflection-due"
	reflectionWorkTarget = "reflection"
)

// Service is the reflection service.
type Service struct {
	*service.Runtime
	Alerts     *alert.Service
	Checklists *checklist.Service
	Grants     *grant.Service
	Memory     *memory.Service
	Reporter   service.FindingReporter
}

// RegisterCommands registers the handlers of reflectionapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	reflectionapi.RunReflection.Handle(server, s.RunReflection)
	reflectionapi.GetReflectionStatus.Handle(server, s.GetReflectionStatus)
	reflectionapi.ListProposals.Handle(server, s.ListProposals)
	reflectionapi.ActOnProposal.Handle(server, s.ActOnProposal)
}

// newFileReflector returns a reflector without sources or a model, for work on proposals only.
func (s *Service) newFileReflector(agent store.Agent) Reflector {
	return Reflector{Memory: s.Memory.OpenFiles(agent)}
}

// StartIfDue starts a reflection in the background if one may be due. It is called after a beat, so
// that a long sync cannot delay reflection, and again after the sync, which finds new conversations.
func (s *Service) StartIfDue(beat *service.Beat) {
	if !beat.IsFull() || beat.IsBlocked() || beat.IsHalted() {
		return
	}
	mayBeDue, err := s.Memory.HasConversations(beat.Agent.ID)
	if mayBeDue {
		mayBeDue, err = s.newFileReflector(beat.Agent).MayBeDue()
	}
	s.LogError(beat.Agent.ID, err)
	if mayBeDue {
		s.Grants.StartBackgroundWork(beat.Agent, grant.AccessRequest{Target: dueCheckWorkTarget}, s.reflectIfDue)
	}
}

// CancelIfDisabled cancels an automatic reflection if agent's new settings turn reflection off.
func (s *Service) CancelIfDisabled(agent store.Agent) {
	if agent.Config.ReflectAfterConversations == 0 {
		s.Grants.RunningWork.CancelMatching(func(key grant.WorkKey) bool { return key.AgentID == agent.ID && key.Target == dueCheckWorkTarget })
	}
}

func (s *Service) reflectIfDue(ctx context.Context, agent store.Agent) error {
	// An error in reading the conversations is ignored here, because the sync reports it.
	isDue, _ := memory.WithMemory(s.Memory, agent.ID, func(agentMemory *memory.Memory, _ store.Agent) (bool, error) {
		reflector := Reflector{Memory: agentMemory}
		if mayBeDue, err := reflector.MayBeDue(); !mayBeDue { // Another reflection may just have ended.
			return false, err
		}
		return reflector.IsDue(ctx)
	})
	if !isDue {
		return nil
	}
	report, err := s.reflectExclusively(ctx, agent.ID, false)
	lang := agent.Config.Language
	finding := heartbeat.Finding{Urgency: heartbeat.UrgencyLow, IsOneShot: true}
	switch {
	case errors.Is(err, ErrAttemptsExhausted):
		finding.Source, finding.Subject = heartbeat.SourceSystem, "reflection"
		finding.Title = lang.Sprintf("Reflection keeps failing", "反思多次失败")
		finding.Content = apperror.From(err).Localize(lang) +
			lang.Sprintf("\nIt waits for more conversations. `systole reflect` tries again now.", "\n将等到有更多对话后再试。运行 `systole reflect` 可立即重试。")
	case err != nil || len(report.Proposals) == 0:
		return nil // The reflection status and the model's own alert give the cause of a failure.
	default:
		finding.Source, finding.Subject = heartbeat.SourceProposal, fmt.Sprint(int64(s.Now()))
		finding.Title = lang.Sprintf("Proposals to review (%d)", "%d 项提案待审阅", len(report.Proposals))
		finding.Content = formatProposalList(report.Proposals, lang)
	}
	defer s.PublishChange(agent.ID, heartbeat.TopicAlerts, heartbeat.TopicStatus)
	return s.Reporter.ReportFindings(agent.ID, heartbeat.Report{Findings: []heartbeat.Finding{finding}})
}

// formatProposalList names only the files. The model's text is shown in the review, beside its evidence.
func formatProposalList(proposals []reflectionapi.Proposal, lang locale.Language) string {
	var lines []string
	for _, proposal := range proposals {
		lines = append(lines, fmt.Sprintf("%d. %s", proposal.ID, proposal.File))
	}
	lines = append(lines, lang.Sprintf("Nothing changes until you approve it, in the window or with `systole proposals`.",
		"批准之前不会有任何改动。请在窗口中审阅，或运行 `systole proposals`。"))
	return strings.Join(lines, "\n")
}

func (s *Service) reflectExclusively(ctx context.Context, agentID string, isManual bool) (reflectionapi.Report, error) {
	ctx, unregister, ok := s.Grants.RunningWork.Register(ctx, grant.WorkKey{AgentID: agentID, Target: reflectionWorkTarget})
	if !ok {
		return reflectionapi.Report{}, apperror.CodeConflict.Errorf("a reflection is already running; `systole proposals` will list its results", "反思正在进行；稍后可用 `systole proposals` 查看结果")
	}
	s.Publish(heartbeat.Event{Agent: agentID, Topic: heartbeat.TopicProposals})
	defer s.PublishChange(agentID, heartbeat.TopicProposals)
	defer unregister()
	return memory.WithMemory(s.Memory, agentID, func(agentMemory *memory.Memory, agent store.Agent) (reflectionapi.Report, error) {
		snapshot, err := s.Checklists.LoadSnapshot(agent)
		if err != nil {
			return reflectionapi.Report{}, err
		}
		agentMemory.IsManual = isManual
		return Reflector{Memory: agentMemory, ChecklistItems: snapshot.Parsed.Items}.Reflect(ctx)
	})
}

// RunReflection reflects now, regardless of the number of new conversations.
func (s *Service) RunReflection(ctx context.Context, request heartbeat.AgentRequest) (reflectionapi.Report, error) {
	ctx, done, err := s.TrackRequest(ctx)
	if err != nil {
		return reflectionapi.Report{}, err
	}
	defer done()
	return s.reflectExclusively(ctx, request.Agent, true)
}

// GetReflectionStatus returns the progress towards the next reflection.
func (s *Service) GetReflectionStatus(_ context.Context, request heartbeat.AgentRequest) (reflectionapi.Status, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return reflectionapi.Status{}, err
	}
	status, err := GetStatus(s.Store, agent)
	status.Running = s.Grants.RunningWork.IsRunning(grant.WorkKey{AgentID: agent.ID, Target: reflectionWorkTarget})
	return status, err
}

// ListProposals returns the undecided proposals, or with All every one.
func (s *Service) ListProposals(_ context.Context, request heartbeat.ListRequest) ([]reflectionapi.Proposal, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return nil, err
	}
	return s.newFileReflector(agent).ListProposals(request.All, request.Limit)
}

// ActOnProposal approves, edits, rejects or rolls back a proposal.
func (s *Service) ActOnProposal(_ context.Context, request reflectionapi.ProposalRequest) (reflectionapi.Proposal, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return reflectionapi.Proposal{}, err
	}
	proposal, err := s.newFileReflector(agent).DecideProposal(request)
	if err != nil {
		return proposal, err
	}
	return proposal, s.RunAgentTransaction(agent.ID, s.resolveAlertsIfNonePending,
		heartbeat.TopicProposals, heartbeat.TopicGrants, heartbeat.TopicChecklist, heartbeat.TopicAlerts, heartbeat.TopicStatus)
}

// ResolveObsoleteAlerts resolves the review requests among alerts if no proposal can be approved any more.
func (s *Service) ResolveObsoleteAlerts(tx *store.Store, agent store.Agent, alerts []heartbeat.Alert) error {
	if !slices.ContainsFunc(alerts, func(candidate heartbeat.Alert) bool { return candidate.Source == heartbeat.SourceProposal }) {
		return nil
	}
	return s.resolveAlertsIfNonePending(tx, agent)
}

func (s *Service) resolveAlertsIfNonePending(tx *store.Store, agent store.Agent) error {
	reflector := s.newFileReflector(agent)
	reflector.Store = tx
	proposals, err := reflector.ListProposals(false, 0)
	isPending := func(proposal reflectionapi.Proposal) bool { return proposal.State == reflectionapi.ProposalPending }
	if err != nil || slices.ContainsFunc(proposals, isPending) {
		return err
	}
	return s.Alerts.ResolveBySource(tx, agent.ID, heartbeat.SourceProposal)
}

// UndoAuditedFileChanges reverts the file changes that entry records, and rebases pending proposals onto the result.
func (s *Service) UndoAuditedFileChanges(agent store.Agent, entry grantapi.AuditEntry) error {
	reflector := s.newFileReflector(agent)
	return reflector.RebasePendingProposals(func() error { return reflector.UndoAuditEntry(entry) })
}
