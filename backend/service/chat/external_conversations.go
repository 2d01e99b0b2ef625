package chat

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"systole/backend/api/memoryapi"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/integration/llm"
	"systole/backend/integration/transcript"
	"systole/backend/store"
)

const (
	// maxClockSkew is the difference up to which two clocks are treated as equal.
	maxClockSkew = time.Minute
	// simulatedClockScanCount is the number of transcripts per source that are read regardless of
	// age when Conversations.Now is not the system clock.
	simulatedClockScanCount = 20
	// maxDisplayedIDLength and maxDisplayedProjectLength are in characters.
	maxDisplayedIDLength      = 9
	maxDisplayedProjectLength = 40
)

// ExternalConversation is a live conversation in another tool.
type ExternalConversation struct {
	Kind string `json:"kind"`
	// Transcript is the state of the transcript when it was last read to its end.
	Transcript transcript.Transcript `json:"transcript"`
	// Cursor is the position at which the next read starts.
	Cursor transcript.Cursor `json:"cursor"`
	// ConversationID, Project and LastMessageID are those of the last message that the source yielded.
	ConversationID    string       `json:"conversation"`
	Project           string       `json:"project"`
	LastUserMessageAt instant.Time `json:"user_at"`
	LastMessageID     int64        `json:"last_id"`
	// EstimatedTokens is computed from the message texts.
	EstimatedTokens int `json:"spoken"`
	// Size is the tool's own token count, if it records one.
	Size transcript.ContextSize `json:"size"`
	// ContextLimitOverride is the source's context size setting at the last scan. Unless it is 0, it replaces Size.Window.
	ContextLimitOverride int `json:"limit_override,omitempty"`
	// GrowthStartedAt is when the conversation was first scanned, or last shrank by half.
	// Compaction is advised once for each value.
	GrowthStartedAt instant.Time `json:"filling"`
}

func (e *ExternalConversation) getTokenCount() int {
	if e.Size.Known {
		return e.Size.Tokens
	}
	return e.EstimatedTokens
}

func (e *ExternalConversation) formatDisplayName() string {
	shortID := textutil.Truncate(e.ConversationID, maxDisplayedIDLength)
	if e.Project == "" {
		return e.Kind + " " + shortID
	}
	return e.Kind + " " + textutil.Truncate(filepath.Base(e.Project), maxDisplayedProjectLength) + " " + shortID
}

// scanState is the result of the last ScanExternalConversations.
type scanState struct {
	LastUserMessageAt instant.Time `json:"user_at"`
	// Conversations is keyed by transcript key.
	Conversations map[string]ExternalConversation `json:"live"`
}

// scanStateRecords stores each agent's scanState under the empty name.
const scanStateRecords store.RecordKind[scanState] = "chat-watching"

// ScanExternalConversations reads the new messages of the live conversations in the agent's sources.
// It saves its progress if ctx is cancelled. It skips an unreadable source, which memory sync reports.
func (c Conversations) ScanExternalConversations(ctx context.Context) error {
	sources, err := c.Store.ListSources(c.AgentID)
	if err != nil {
		return err
	}
	previous, err := scanStateRecords.Get(c.Store, c.AgentID, "")
	if err != nil {
		return err
	}
	current := scanState{LastUserMessageAt: previous.LastUserMessageAt, Conversations: map[string]ExternalConversation{}}
	for _, source := range sources {
		maps.Copy(current.Conversations, c.scanSource(ctx, source, previous.Conversations))
	}
	for _, conversation := range current.Conversations {
		current.LastUserMessageAt = c.findLatestValidTime(current.LastUserMessageAt, conversation.LastUserMessageAt)
	}
	if maps.Equal(previous.Conversations, current.Conversations) && previous.LastUserMessageAt == current.LastUserMessageAt {
		return nil
	}
	return scanStateRecords.Put(c.Store, c.AgentID, "", current)
}

// listLiveExternalConversations returns the conversations from the last scan that have not expired.
func (c Conversations) listLiveExternalConversations() (conversations []ExternalConversation, err error) {
	state, err := scanStateRecords.Get(c.Store, c.AgentID, "")
	for _, key := range slices.Sorted(maps.Keys(state.Conversations)) {
		conversation := state.Conversations[key]
		if conversation.LastUserMessageAt != 0 && c.Now().Sub(conversation.LastUserMessageAt) < c.getIdleTimeout() {
			conversations = append(conversations, conversation)
		}
	}
	return conversations, err
}

// findLatestValidTime returns the latest of timestamps, ignoring future ones, which come from a wrong clock.
func (c Conversations) findLatestValidTime(timestamps ...instant.Time) (latest instant.Time) {
	for _, timestamp := range timestamps {
		if timestamp <= c.Now().Add(maxClockSkew) {
			latest = max(latest, timestamp)
		}
	}
	return latest
}

// scanSource returns the recent conversations of one source by transcript key, continuing each from
// its state in previous.
func (c Conversations) scanSource(ctx context.Context, config memoryapi.ConversationSource, previous map[string]ExternalConversation) map[string]ExternalConversation {
	source, err := transcript.Open(config.Kind, config.Path, config.Projects)
	if err != nil {
		return nil
	}
	defer source.Close()
	conversations := map[string]ExternalConversation{}
	for _, entry := range c.listRecentTranscripts(source) {
		conversation := previous[entry.Key]
		if conversation.Transcript != entry && ctx.Err() == nil {
			conversation.Kind = config.Kind
			conversation.GrowthStartedAt = cmp.Or(conversation.GrowthStartedAt, c.Now())
			conversation.readNewMessages(ctx, source, entry, c.Now())
		}
		if conversation.LastUserMessageAt != 0 && !transcript.MatchesProjects(config.Projects, conversation.Project, entry.Key) {
			conversation = ExternalConversation{} // The user has since excluded the project.
		}
		conversation.ContextLimitOverride = config.ContextTokens
		conversations[entry.Key] = conversation
	}
	return conversations
}

// listRecentTranscripts returns the active transcripts modified within the idle timeout, newest first.
func (c Conversations) listRecentTranscripts(source transcript.Source) []transcript.Transcript {
	entries, _ := source.Scan()
	entries = slices.DeleteFunc(entries, func(entry transcript.Transcript) bool { return entry.State != transcript.StateActive })
	slices.SortFunc(entries, func(a, b transcript.Transcript) int { return cmp.Compare(b.Modified, a.Modified) })
	cutoff := c.Now().Add(-c.getIdleTimeout())
	// Modification times come from the system clock, so they cannot be compared with a simulated one.
	isClockSimulated := c.Now().Sub(instant.FromTime(time.Now())).Abs() > maxClockSkew
	for i, entry := range entries {
		ignoresAge := isClockSimulated && i < simulatedClockScanCount
		if !ignoresAge && instant.Time(entry.Modified/nanosecondsPerMillisecond) < cutoff {
			return entries[:i]
		}
	}
	return entries
}

// readNewMessages reads entry from e.Cursor. After a read error, e.Transcript is unchanged, so the
// next scan continues from the last message that was read.
func (e *ExternalConversation) readNewMessages(ctx context.Context, source transcript.Source, entry transcript.Transcript, now instant.Time) {
	previousTokenCount := e.getTokenCount()
	result, err := source.Read(ctx, entry, e.Cursor, func(message transcript.Message) error {
		e.recordMessage(message)
		return nil
	})
	if err != nil {
		return
	}
	e.Transcript = entry
	e.Cursor = result.Cursor
	e.Size = transcript.ReadContextSize(source, entry, e.Size)
	if e.getTokenCount() < previousTokenCount/2 {
		e.GrowthStartedAt = now
	}
}

func (e *ExternalConversation) recordMessage(message transcript.Message) {
	// The conversation was reset, or the transcript was rewritten and is being read from its start.
	if message.Conversation != e.ConversationID || message.Turn.MessageCount <= 1 {
		e.EstimatedTokens = 0
	}
	if message.Role == transcript.RoleUser {
		e.LastUserMessageAt = message.At
	}
	e.Cursor = message.Cursor
	e.ConversationID = message.Conversation
	e.Project = message.Project
	e.LastMessageID = message.ID
	e.EstimatedTokens += llm.EstimateTokens(message.Text)
}

// GetLastActivity returns the time of the user's last message, in Systole or, as of the last scan,
// in another tool. It does not write to the store.
func (c Conversations) GetLastActivity() (instant.Time, error) {
	ownConversations, err := c.Store.ListConversations(c.AgentID, 1)
	if err != nil {
		return 0, err
	}
	state, err := scanStateRecords.Get(c.Store, c.AgentID, "")
	if len(ownConversations) == 0 {
		return c.findLatestValidTime(state.LastUserMessageAt), err
	}
	return c.findLatestValidTime(state.LastUserMessageAt, ownConversations[0].LastUserMessageAt), err
}
