package store

import (
	"systole/backend/api/chatapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

// GetConversation returns the chat conversation id of agentID.
func (s *Store) GetConversation(agentID string, id int64) (chatapi.Conversation, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("there is no conversation %d", "没有编号为 %d 的对话", id)
	return queryRow[chatapi.Conversation](s, notFoundErr, "SELECT * FROM conversations WHERE id = ? AND agent_id = ?", id, agentID)
}

// ListConversations returns up to limit chat conversations, newest first.
func (s *Store) ListConversations(agentID string, limit int) ([]chatapi.Conversation, error) {
	return queryRows[chatapi.Conversation](s, "SELECT * FROM conversations WHERE agent_id = ? ORDER BY id DESC LIMIT ?", agentID, toSQLLimit(limit))
}

// SaveConversation inserts or replaces conversation.
func (s *Store) SaveConversation(conversation *chatapi.Conversation) error {
	return s.saveRow(conversation)
}

// MarkConversationUntrusted records that conversation id contains input that the user did not write.
func (s *Store) MarkConversationUntrusted(id int64) error {
	return s.execSQL("UPDATE conversations SET exposed = 1 WHERE id = ?", id)
}

// SetPreambleTokens stores the token count of the system prompt of conversation id.
func (s *Store) SetPreambleTokens(id int64, tokenCount int) error {
	return s.execSQL("UPDATE conversations SET preamble = ? WHERE id = ?", tokenCount, id)
}

// SaveChatMessage inserts or replaces message.
func (s *Store) SaveChatMessage(message *chatapi.Message) error { return s.saveRow(message) }

// ListChatMessages returns the messages of conversationID with an ID above afterID, oldest first.
func (s *Store) ListChatMessages(conversationID, afterID int64) ([]chatapi.Message, error) {
	return queryRows[chatapi.Message](s, "SELECT * FROM chat_messages WHERE conversation_id = ? AND id > ? ORDER BY id", conversationID, afterID)
}

// SumChatTokens returns the total token count of the messages of conversationID with an ID above afterID.
func (s *Store) SumChatTokens(conversationID, afterID int64) (int, error) {
	return queryOrZero[int](s, "SELECT coalesce(sum(tokens), 0) FROM chat_messages WHERE conversation_id = ? AND id > ?", conversationID, afterID)
}

// ListUserChatMessages returns the user messages after since that are included in memory, oldest first.
func (s *Store) ListUserChatMessages(agentID string, since instant.Time) ([]chatapi.Message, error) {
	return queryRows[chatapi.Message](s, "SELECT * FROM chat_messages WHERE agent_id = ? AND memorable AND timestamp > ? AND role = 'user' ORDER BY id", agentID, since)
}

// ListLastMessagesForMemory returns the last message included in memory for conversationID, or for every
// conversation if conversationID is 0. Only ID, ConversationID and Timestamp are set.
func (s *Store) ListLastMessagesForMemory(agentID string, conversationID int64) ([]chatapi.Message, error) {
	return queryRows[chatapi.Message](s, `SELECT max(id) AS id, conversation_id, timestamp FROM chat_messages
		WHERE agent_id = ? AND memorable AND conversation_id BETWEEN ? AND coalesce(nullif(?, 0), 1 << 62) GROUP BY conversation_id`,
		agentID, conversationID, conversationID)
}

// HasMessagesForMemory reports whether agentID has any chat message that is included in memory.
func (s *Store) HasMessagesForMemory(agentID string) (bool, error) {
	return queryOrZero[bool](s, "SELECT EXISTS (SELECT 1 FROM chat_messages WHERE agent_id = ? AND memorable)", agentID)
}

// FindActiveCompaction returns the newest compaction of conversationID that is not undone.
func (s *Store) FindActiveCompaction(conversationID int64) (chatapi.Compaction, error) {
	return queryOrZero[chatapi.Compaction](s, "SELECT * FROM compactions WHERE conversation_id = ? AND NOT undone ORDER BY id DESC LIMIT 1", conversationID)
}

// GetCompaction returns compaction id or, if id is 0, the newest compaction of agentID that is not undone.
func (s *Store) GetCompaction(agentID string, id int64) (chatapi.Compaction, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("there is no such compaction to undo", "没有可撤销的压缩")
	return queryRow[chatapi.Compaction](s, notFoundErr, "SELECT * FROM compactions WHERE agent_id = ? AND (id = ? OR ? = 0 AND NOT undone) ORDER BY id DESC LIMIT 1", agentID, id, id)
}

// SaveCompaction inserts or replaces compaction.
func (s *Store) SaveCompaction(compaction *chatapi.Compaction) error { return s.saveRow(compaction) }

// UndoCompactions marks earliest and all later compactions of its conversation as undone, because the later ones
// include its summary.
func (s *Store) UndoCompactions(earliest chatapi.Compaction) error {
	return s.execSQL("UPDATE compactions SET undone = 1 WHERE conversation_id = ? AND id >= ?", earliest.ConversationID, earliest.ID)
}

// GetChecklistEdit returns the proposed checklist edit id of agentID.
func (s *Store) GetChecklistEdit(agentID string, id int64) (chatapi.ChecklistEdit, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("there is no checklist edit %d", "没有编号为 %d 的清单修改", id)
	return queryRow[chatapi.ChecklistEdit](s, notFoundErr, "SELECT * FROM checklist_edits WHERE id = ? AND agent_id = ?", id, agentID)
}

// ListChecklistEdits returns the edits of conversationID and the pending edits of other conversations. The file
// text is not loaded.
func (s *Store) ListChecklistEdits(agentID string, conversationID int64) ([]chatapi.ChecklistEdit, error) {
	return queryRows[chatapi.ChecklistEdit](s, `SELECT id, agent_id, conversation_id, timestamp, state, change_id, diff FROM checklist_edits
		WHERE agent_id = ? AND (conversation_id = ? OR state = 'pending') ORDER BY id`, agentID, conversationID)
}

// SaveChecklistEdit inserts or replaces edit.
func (s *Store) SaveChecklistEdit(edit *chatapi.ChecklistEdit) error { return s.saveRow(edit) }

// IsCompactionUndone reports whether the newest compaction of conversationID was undone.
func (s *Store) IsCompactionUndone(conversationID int64) (bool, error) {
	return queryOrZero[bool](s, "SELECT undone FROM compactions WHERE conversation_id = ? ORDER BY id DESC LIMIT 1", conversationID)
}
