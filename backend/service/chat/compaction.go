package chat

import (
	"context"
	"errors"

	"systole/backend/api/chatapi"
	"systole/backend/base/apperror"
	"systole/backend/integration/llm"
	"systole/backend/store"
)

// retainedMessageCount is the number of recent messages that a compaction keeps verbatim, as far as
// they fit in a quarter of the context.
const retainedMessageCount = 4

// These values bound the size of a summary.
const (
	minSummaryTokens = 16
	maxSummaryTokens = 2000
)

// CompactionPlan selects the messages that a summary will replace.
type CompactionPlan struct {
	repository   Conversations
	conversation chatapi.Conversation
	// previous is the active compaction, or the zero value.
	previous chatapi.Compaction
	messages []chatapi.Message
}

// PlanCompaction plans a compaction of the conversation that Find selects for id. It fails if there
// is no message to replace.
func (c Conversations) PlanCompaction(id int64) (plan CompactionPlan, err error) {
	plan.repository = c
	if plan.conversation, err = c.Find(id); err != nil {
		return plan, err
	}
	if plan.previous, err = c.Store.FindActiveCompaction(plan.conversation.ID); err != nil {
		return plan, err
	}
	messages, err := c.Store.ListChatMessages(plan.conversation.ID, plan.previous.LastMessageID)
	if err != nil {
		return plan, err
	}
	candidates := messages[max(len(messages)-retainedMessageCount, 0):]
	retained := selectRecentMessages(candidates, c.getContextLimit()/4)
	for len(retained) > 0 && retained[0].Role == chatapi.RoleAssistant {
		retained = retained[1:] // A reply is summarized together with the message that it answers.
	}
	plan.messages = messages[:len(messages)-len(retained)]
	if len(plan.messages) == 0 {
		return plan, apperror.CodeInvalid.Errorf("there is nothing to compact: the conversation is short, or none is live", "没有可压缩的内容：对话还很短，或没有进行中的对话")
	}
	return plan, nil
}

// GetConversationID returns the ID of the conversation to compact.
func (p CompactionPlan) GetConversationID() int64 { return p.conversation.ID }

// ListCompactable returns the ID of the live conversation if it is near the context limit, unless
// the user undid its last compaction.
func (c Conversations) ListCompactable() ([]int64, error) {
	conversation, err := c.Find(0)
	if err != nil || !conversation.NearLimit {
		return nil, err
	}
	if isUndone, err := c.Store.IsCompactionUndone(conversation.ID); err != nil || isUndone {
		return nil, err
	}
	// The messages must fill a quarter of the context. Otherwise a long system prompt would cause a
	// compaction after every message.
	if plan, _ := c.PlanCompaction(conversation.ID); plan.countMessageTokens() < c.getContextLimit()/4 {
		return nil, nil
	}
	return []int64{conversation.ID}, nil
}

func (p CompactionPlan) countMessageTokens() (tokenCount int) {
	for _, message := range p.messages {
		tokenCount += message.Tokens
	}
	return tokenCount
}

// Apply generates the summary and stores it as the active compaction. If model is nil, the summary
// consists of excerpts.
func (p CompactionPlan) Apply(ctx context.Context, model Model) (compaction chatapi.Compaction, err error) {
	replacedTokens := p.countMessageTokens() + llm.EstimateTokens(p.previous.Summary)
	tokenLimit := min(p.repository.getContextLimit()/8, maxSummaryTokens, replacedTokens/2)
	tokenLimit = max(tokenLimit, minSummaryTokens)
	var summary string
	if model == nil {
		summary = p.buildExcerptSummary(tokenLimit)
	} else if summary, err = p.generateSummary(ctx, model, tokenLimit); err != nil {
		return chatapi.Compaction{}, err
	}
	compaction = chatapi.Compaction{
		AgentID:        p.repository.AgentID,
		ConversationID: p.conversation.ID,
		Timestamp:      p.repository.Now(),
		LastMessageID:  p.messages[len(p.messages)-1].ID,
		Summary:        summary,
		TokensBefore:   p.conversation.Tokens,
		TokensAfter:    p.conversation.Tokens - replacedTokens + llm.EstimateTokens(summary),
	}
	err = p.saveCompaction(ctx, &compaction)
	return compaction, err
}

// saveCompaction fails with CodeConflict if the active compaction has changed since p was planned.
func (p CompactionPlan) saveCompaction(ctx context.Context, compaction *chatapi.Compaction) error {
	return p.repository.Store.RunInTransaction(func(tx *store.Store) error {
		active, err := tx.FindActiveCompaction(compaction.ConversationID)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if active.ID != p.previous.ID {
			return apperror.CodeConflict.Errorf("the conversation was compacted, or that was undone, in the meantime", "对话在此期间已被压缩，或压缩已被撤销")
		}
		return tx.SaveCompaction(compaction)
	})
}

// UndoCompaction undoes the compaction with id, or the latest one if id is 0.
func (c Conversations) UndoCompaction(id int64) (chatapi.Compaction, error) {
	compaction, err := c.Store.GetCompaction(c.AgentID, id)
	if err != nil {
		return chatapi.Compaction{}, err
	}
	if compaction.Undone {
		return chatapi.Compaction{}, apperror.CodeInvalid.Errorf("compaction %d has already been undone", "压缩 %d 已撤销过", compaction.ID)
	}
	compaction.Undone = true
	return compaction, c.Store.UndoCompactions(compaction)
}
