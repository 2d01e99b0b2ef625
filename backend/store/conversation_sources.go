package store

import "systole/backend/api/memoryapi"

// ListSources returns the conversation sources that the user added to agentID.
func (s *Store) ListSources(agentID string) ([]memoryapi.ConversationSource, error) {
	return queryRows[memoryapi.ConversationSource](s, "SELECT * FROM conversation_sources WHERE agent_id = ? ORDER BY id", agentID)
}

// SaveSource inserts or replaces source.
func (s *Store) SaveSource(source *memoryapi.ConversationSource) error { return s.saveRow(source) }

// DeleteSource deletes conversation source id.
func (s *Store) DeleteSource(id int64) error {
	return s.execSQL("DELETE FROM conversation_sources WHERE id = ?", id)
}
