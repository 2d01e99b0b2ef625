package chat

import (
	"context"
	"strings"

	"systole/backend/api/chatapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/service/memory"
	"systole/backend/service/model"
	"systole/backend/store"
)

// CompactConversation compacts a conversation at the user's request.
func (s *Service) CompactConversation(ctx context.Context, request heartbeat.IDRequest) (chatapi.Compaction, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return chatapi.Compaction{}, err
	}
	ctx, done, err := s.TrackRequest(ctx)
	if err != nil {
		return chatapi.Compaction{}, err
	}
	defer done()
	client := s.Models.NewClient(agent)
	client.Interactive = true
	compactionID, err := s.CompactWithClient(ctx, agent, request.ID, client)
	if err != nil {
		return chatapi.Compaction{}, LocalizeError(err)
	}
	return s.Store.GetCompaction(agent.ID, compactionID)
}

// CompactWithClient saves a conversation to memory, then replaces its older messages with a
// summary. It takes the memory run lock, so it must not be called during a memory run.
func (s *Service) CompactWithClient(ctx context.Context, agent store.Agent, conversationID int64, client *model.BudgetedClient) (compactionID int64, err error) {
	plan, err := s.OpenConversations(agent).PlanCompaction(conversationID)
	if err != nil {
		return 0, err
	}
	if err := s.saveConversationToMemory(ctx, agent, plan.GetConversationID(), client.Interactive); err != nil {
		return 0, err
	}
	var summarizer Model
	if agent.Config.Model.IsConfigured() {
		summarizer = client
	}
	compaction, err := plan.Apply(ctx, summarizer)
	if err != nil {
		return 0, err
	}
	isAdviceForConversation := func(candidate heartbeat.Alert) bool { return IsCompactionAdvice(candidate, compaction.ConversationID) }
	return compaction.ID, s.RunAgentTransaction(agent.ID, func(tx *store.Store, _ store.Agent) error {
		return s.Alerts.ResolveMatching(tx, agent.ID, heartbeat.SourceContext, isAdviceForConversation)
	}, heartbeat.TopicChat, heartbeat.TopicAlerts, heartbeat.TopicStatus)
}

// saveConversationToMemory syncs the agent's own conversations. It fails if part of conversationID
// is still in no note, unless the user's memory settings exclude it.
func (s *Service) saveConversationToMemory(ctx context.Context, agent store.Agent, conversationID int64, isManual bool) error {
	report, err := s.Memory.SyncWithContext(ctx, agent.ID, memory.SyncOptions{IsManual: isManual, OnlyChat: true})
	isComplete := report.StopReason == "" && report.Remaining == 0
	if err != nil || isComplete || report.StopReason == memory.StopDisabled {
		return err
	}
	if isSynced, err := s.OpenConversations(agent).IsSynced(conversationID); err != nil || isSynced {
		return err
	}
	reason := strings.Join(append([]string{report.Summary}, report.Problems...), " ")
	return apperror.CodeFailed.Errorf("the conversation was not compacted, since its memory could not be saved first: %s", "对话未压缩，因为未能先保存其记忆：%s", reason)
}

// UndoCompaction restores the messages that a compaction replaced.
func (s *Service) UndoCompaction(_ context.Context, request heartbeat.IDRequest) (chatapi.Compaction, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return chatapi.Compaction{}, err
	}
	defer s.PublishChange(agent.ID, heartbeat.TopicChat)
	return s.OpenConversations(agent).UndoCompaction(request.ID)
}

// UndoAuditedCompaction reverts the compaction that entry records.
func (s *Service) UndoAuditedCompaction(agent store.Agent, entry grantapi.AuditEntry) error {
	_, err := s.UndoCompaction(s.Context, heartbeat.IDRequest{Agent: agent.ID, ID: entry.CompactionID})
	return err
}
