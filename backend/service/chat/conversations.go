// Package chat answers, stores and compacts Systole's own conversations, and monitors, without
// modifying them, the conversations in other tools.
package chat

import (
	"cmp"
	"errors"
	"time"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/integration/llm"
	"systole/backend/store"
)

const (
	// maxQuoteLength limits the alert content that is stored with a message, in characters.
	maxQuoteLength = 4000
	// messageOverheadTokens estimates the role and delimiters of one model message.
	messageOverheadTokens = 4
)

// Conversations is the repository of one agent's conversations.
type Conversations struct {
	Store   *store.Store
	AgentID string
	Config  heartbeat.Config
	Now     func() instant.Time
	// ContextTokens is the known size of the model's context. If it is 0, model.context_tokens applies.
	ContextTokens int
}

func (c Conversations) getIdleTimeout() time.Duration {
	return time.Duration(c.Config.ChatIdleMinutes) * time.Minute
}

func (c Conversations) getContextLimit() int {
	return cmp.Or(c.ContextTokens, c.Config.Model.ContextTokens)
}

// isNearLimit reports whether tokenCount is at least 80% of contextLimit.
func isNearLimit(tokenCount, contextLimit int) bool {
	return contextLimit > 0 && tokenCount >= contextLimit-contextLimit/5
}

// newEmptyConversation returns the value that stands for "no conversation". Its ID is 0.
func (c Conversations) newEmptyConversation() chatapi.Conversation {
	return chatapi.Conversation{AgentID: c.AgentID, ContextTokens: c.getContextLimit()}
}

// GetLatest returns the most recent conversation, live or expired. Its ID is 0 if there is none.
func (c Conversations) GetLatest() (chatapi.Conversation, error) {
	conversations, err := c.List(1)
	if len(conversations) == 0 {
		return c.newEmptyConversation(), err
	}
	return conversations[0], err
}

// List returns at most limit conversations, newest first. Only the newest can be live.
func (c Conversations) List(limit int) ([]chatapi.Conversation, error) {
	conversations, err := c.Store.ListConversations(c.AgentID, limit)
	for i := range conversations {
		conversation := &conversations[i]
		err = errors.Join(err, c.setComputedFields(conversation))
		conversation.Live = i == 0 && !conversation.ExpiresAt.IsReached(c.Now())
	}
	return conversations, err
}

// Find returns the conversation with id. For id 0 it returns the live conversation, whose ID is 0
// if there is none.
func (c Conversations) Find(id int64) (chatapi.Conversation, error) {
	latest, err := c.GetLatest()
	if err != nil {
		return latest, err
	}
	if id == 0 && !latest.Live {
		return c.newEmptyConversation(), nil
	}
	if id == 0 || id == latest.ID {
		return latest, nil
	}
	conversation, err := c.Store.GetConversation(c.AgentID, id)
	if err != nil {
		return conversation, err
	}
	err = c.setComputedFields(&conversation)
	return conversation, err
}

// setComputedFields sets the token usage and expiry of conversation, which are not stored.
func (c Conversations) setComputedFields(conversation *chatapi.Conversation) error {
	compaction, compactionErr := c.Store.FindActiveCompaction(conversation.ID)
	messageTokens, sumErr := c.Store.SumChatTokens(conversation.ID, compaction.LastMessageID)
	conversation.Tokens = conversation.PreambleTokens + llm.EstimateTokens(compaction.Summary) + messageTokens
	conversation.ContextTokens = c.getContextLimit()
	conversation.NearLimit = isNearLimit(conversation.Tokens, conversation.ContextTokens)
	conversation.ExpiresAt = conversation.LastUserMessageAt.Add(c.getIdleTimeout())
	return errors.Join(compactionErr, sumErr)
}

// LoadChat returns the conversation that Find selects for id, with its messages, checklist edits
// and active compaction.
func (c Conversations) LoadChat(id int64) (view chatapi.Chat, err error) {
	if view.Conversation, err = c.Find(id); err != nil {
		return view, err
	}
	var messagesErr, editsErr, compactionErr error
	view.Messages, messagesErr = c.Store.ListChatMessages(view.Conversation.ID, 0)
	view.Edits, editsErr = c.Store.ListChecklistEdits(c.AgentID, view.Conversation.ID)
	view.Compaction, compactionErr = c.Store.FindActiveCompaction(view.Conversation.ID)
	for i, message := range view.Messages {
		view.Messages[i].Compacted = message.ID <= view.Compaction.LastMessageID
	}
	return view, errors.Join(messagesErr, editsErr, compactionErr)
}

// SaveUserMessage stores the user's message, before it is processed, in the live conversation or a
// new one. alert is the alert that it answers, or the zero value. No other method updates
// LastUserMessageAt.
func (c Conversations) SaveUserMessage(request chatapi.SendRequest, alert heartbeat.Alert) (conversation chatapi.Conversation, message chatapi.Message, err error) {
	err = c.Store.RunInTransaction(func(tx *store.Store) (err error) {
		c.Store = tx
		if conversation, err = c.Find(0); err != nil {
			return err
		}
		if conversation.ID == 0 || request.New {
			conversation = chatapi.Conversation{AgentID: c.AgentID, Title: textutil.ExtractTitle(request.Text), StartedAt: c.Now()}
		}
		conversation.LastUserMessageAt = c.Now()
		if isUntrustedAlert(alert) {
			conversation.HasUntrustedInput = true
		}
		if err := tx.SaveConversation(&conversation); err != nil {
			return err
		}
		message = chatapi.Message{
			ConversationID:  conversation.ID,
			Role:            chatapi.RoleUser,
			Text:            request.Text,
			AlertID:         alert.ID,
			IncludeInMemory: !IsSyncRequest(request.Text),
		}
		if alert.ID != 0 {
			message.Quote = alert.Title + "\n" + textutil.Truncate(alert.Content, maxQuoteLength)
		}
		return c.SaveMessage(&message)
	})
	return conversation, message, err
}

// isUntrustedAlert reports whether alert may contain text that the user did not write.
func isUntrustedAlert(alert heartbeat.Alert) bool {
	return alert.ID != 0 && alert.Source != heartbeat.SourceReminder
}

// SaveMessage sets the agent, timestamp, default state and token count of message, and stores it.
func (c Conversations) SaveMessage(message *chatapi.Message) error {
	message.AgentID = c.AgentID
	message.Timestamp = c.Now()
	message.State = cmp.Or(message.State, chatapi.ReplyDone)
	message.Tokens = 0
	for _, modelMessage := range convertToModelMessages(*message) {
		message.Tokens += messageOverheadTokens + llm.EstimateTokens(modelMessage.Text)
	}
	return c.Store.SaveChatMessage(message)
}

// SaveEvent appends an event to a conversation and marks the conversation as untrusted. An event
// does not count as user activity, and is never synced to memory.
func (c Conversations) SaveEvent(conversationID int64, text string) error {
	markErr := c.Store.MarkConversationUntrusted(conversationID)
	saveErr := c.SaveMessage(&chatapi.Message{ConversationID: conversationID, Role: chatapi.RoleEvent, Text: text})
	return errors.Join(markErr, saveErr)
}
