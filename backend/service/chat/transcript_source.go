package chat

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"systole/backend/api/chatapi"
	"systole/backend/integration/transcript"
	"systole/backend/store"
)

// SourceKind identifies Systole's own conversations in the daily notes.
const SourceKind = "systole"

const (
	// transcriptNamePrefix precedes the conversation ID in a transcript name.
	transcriptNamePrefix = "chat-"
	// nanosecondsPerMillisecond converts between instant.Time and transcript.Transcript.Modified.
	nanosecondsPerMillisecond = 1_000_000
)

// TranscriptSource exposes an agent's own conversations to memory sync as a transcript.Source.
type TranscriptSource struct {
	Store   *store.Store
	AgentID string
}

// Path returns the unique identifier of the source.
func (s TranscriptSource) Path() string { return SourceKind + ":" + s.AgentID }

// Close implements transcript.Source.
func (TranscriptSource) Close() error { return nil }

// Scan implements transcript.Source. The Size of a transcript is the ID of its last message with
// IncludeInMemory set.
func (s TranscriptSource) Scan() ([]transcript.Transcript, error) {
	lastMessages, err := s.Store.ListLastMessagesForMemory(s.AgentID, 0)
	transcripts := make([]transcript.Transcript, len(lastMessages))
	for i, message := range lastMessages {
		name := fmt.Sprint(transcriptNamePrefix, message.ConversationID)
		transcripts[i] = transcript.Transcript{
			Key:      s.Path() + "/" + name,
			Name:     name,
			State:    transcript.StateActive,
			Size:     message.ID,
			Modified: int64(message.Timestamp) * nanosecondsPerMillisecond,
		}
	}
	return transcripts, err
}

// Read implements transcript.Source. It yields only the messages with IncludeInMemory set.
func (s TranscriptSource) Read(_ context.Context, entry transcript.Transcript, cursor transcript.Cursor, yield func(transcript.Message) error) (transcript.ReadResult, error) {
	conversationID, _ := strconv.ParseInt(strings.TrimPrefix(entry.Name, transcriptNamePrefix), 10, 64) // Scan generated the name.
	messages, err := s.Store.ListChatMessages(conversationID, cursor.Position.End)
	if err != nil {
		return transcript.ReadResult{Cursor: cursor}, err
	}
	for _, message := range messages {
		if !message.IncludeInMemory {
			continue
		}
		cursor.Conversation = entry.Name
		cursor.At = message.Timestamp
		cursor.Position.End = message.ID
		if message.Role == chatapi.RoleUser {
			cursor.LastUserMessageAt = message.Timestamp
		}
		err := yield(transcript.Message{ID: computeFingerprint(message), Role: transcript.Role(message.Role), Text: message.Text, Cursor: cursor})
		if err != nil {
			return transcript.ReadResult{Cursor: cursor}, err
		}
	}
	return transcript.ReadResult{Cursor: cursor}, nil
}

// computeFingerprint returns the ID under which memory records message. Consecutive IDs would
// collide, because memory numbers the chunks of a long message upwards from its ID.
func computeFingerprint(message chatapi.Message) int64 {
	hash := sha256.Sum256(fmt.Appendln(nil, SourceKind, message.ID, message.Timestamp))
	return int64(binary.BigEndian.Uint64(hash[:]))
}

// IsSynced reports whether memory has processed every eligible message of a conversation.
func (c Conversations) IsSynced(conversationID int64) (bool, error) {
	lastMessages, err := c.Store.ListLastMessagesForMemory(c.AgentID, conversationID)
	if err != nil || len(lastMessages) == 0 {
		return true, err
	}
	return c.isMessageSynced(computeFingerprint(lastMessages[0]))
}

func (c Conversations) isMessageSynced(fingerprint int64) (bool, error) {
	syncedFingerprints, err := c.Store.FilterSeenMessages(c.Config.Workspace, []int64{fingerprint})
	return len(syncedFingerprints) > 0, err
}
