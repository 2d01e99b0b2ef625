package reflection

import (
	"context"
	"errors"
	"slices"
	"time"

	"systole/backend/base/backoff"
	"systole/backend/base/instant"
	"systole/backend/integration/transcript"
	"systole/backend/service/memory"
	"systole/backend/store"
)

const (
	// countMaxAge is how long a conversation count stays valid while the source fingerprint is unchanged.
	countMaxAge = 6 * time.Hour
	// extraTranscripts allows for transcripts that contain only messages of programs.
	extraTranscripts = 200
)

// attemptBackoff is the delay after an attempt that failed or was not sent.
var attemptBackoff = backoff.Exponential{Initial: time.Hour, Max: 256 * time.Hour}

// transcriptState caches the result of reading a transcript until its Size or Modified changes.
type transcriptState struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	// NewConversations lists the conversations that have a user message after the last reflection.
	NewConversations []string `json:"fresh,omitempty"`
}

// transcriptStateRecords contains one map per agent, keyed by transcript.Transcript.Key.
const transcriptStateRecords store.RecordKind[map[string]transcriptState] = "reflection-looks"

// MayBeDue reports whether IsDue needs to be called. It runs on every beat and accesses no source;
// it uses the fingerprint from the preceding memory sync.
func (r Reflector) MayBeDue() (bool, error) {
	threshold := r.Config.ReflectAfterConversations
	if threshold == 0 || !r.Config.Model.IsConfigured() {
		return false, nil
	}
	state, err := r.loadState()
	if err != nil {
		return false, err
	}
	minInterval := time.Duration(r.Config.ReflectGapMinutes) * time.Minute
	isTooSoon := minInterval > 0 && r.computeAge(state.LastRunAt) <= minInterval
	isInBackoff := r.computeAge(state.LastAttemptAt) < attemptBackoff.ComputeDelay(state.AttemptCount-1)
	if isTooSoon || isInBackoff {
		return false, nil
	}
	fingerprint, err := r.GetSyncedFingerprint()
	if err != nil {
		return false, err
	}
	isCountValid := fingerprint != 0 && fingerprint == state.SourceFingerprint && r.computeAge(state.CountedAt) < countMaxAge
	return !isCountValid || state.ConversationCount >= threshold, nil
}

// computeAge returns an absolute value, so that setting the clock back does not postpone reflection
// by the same amount.
func (r Reflector) computeAge(timestamp instant.Time) time.Duration {
	return r.Now().Sub(timestamp).Abs()
}

// IsDue counts the conversations since the last reflection, stores the count, and reports whether it
// has reached reflect_after_conversations.
func (r Reflector) IsDue(ctx context.Context) (bool, error) {
	previousState, stateErr := r.loadState()
	fingerprint, fingerprintErr := r.GetSyncedFingerprint()
	count, countErr := r.countNewConversations(ctx, min(previousState.ProcessedUntil, r.Now()))
	if err := errors.Join(countErr, stateErr, fingerprintErr); err != nil {
		return false, err
	}
	if count != previousState.ConversationCount || fingerprint != 0 {
		err := stateRecords.Update(r.Store, r.AgentID, "", func(state *reflectionState) {
			state.ConversationCount = count
			state.CountedAt = r.Now()
			state.SourceFingerprint = fingerprint
		})
		if err != nil {
			return false, err
		}
	}
	return count >= r.Config.ReflectAfterConversations, nil
}

// countNewConversations counts the conversations that have a user message after processedUntil.
func (r Reflector) countNewConversations(ctx context.Context, processedUntil instant.Time) (int, error) {
	transcripts, err := r.listRecentTranscripts()
	if err != nil || len(transcripts) == 0 {
		return 0, err
	}
	cachedStates, err := transcriptStateRecords.Get(r.Store, r.AgentID, "")
	hasChanged := len(transcripts) != len(cachedStates)
	currentStates := map[string]transcriptState{}
	conversations := map[string]bool{}
	for _, readable := range transcripts {
		state, isCached := cachedStates[readable.Key]
		if !isCached || state.Size != readable.Size || state.Modified != readable.Modified {
			state = readTranscriptState(ctx, readable, processedUntil)
			hasChanged = true
		}
		currentStates[readable.Key] = state
		for _, conversation := range state.NewConversations {
			conversations[conversation] = true
		}
	}
	err = errors.Join(err, ctx.Err())
	if err == nil && hasChanged {
		err = transcriptStateRecords.Put(r.Store, r.AgentID, "", currentStates)
	}
	return len(conversations), err
}

func (r Reflector) listRecentTranscripts() ([]memory.ReadableTranscript, error) {
	return r.ListTranscripts(extraTranscripts + 2*r.Config.ReflectAfterConversations)
}

func readTranscriptState(ctx context.Context, readable memory.ReadableTranscript, processedUntil instant.Time) transcriptState {
	state := transcriptState{Size: readable.Size, Modified: readable.Modified}
	// The messages before a read error still count. A memory sync reports the error.
	_ = readable.ReadUserMessages(ctx, func(message transcript.Message) {
		isNew := processedUntil == 0 || message.At > processedUntil
		if isNew && !slices.Contains(state.NewConversations, message.Conversation) {
			state.NewConversations = append(state.NewConversations, message.Conversation)
		}
	})
	return state
}
