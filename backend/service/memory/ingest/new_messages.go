package ingest

import (
	"cmp"
	"context"
	"slices"

	"systole/backend/base/instant"
	"systole/backend/integration/transcript"
	"systole/backend/service/memory/notes"
	"systole/backend/store"
)

const (
	// readNewMessages queries the store for seen IDs once per batch of this size.
	maxBatchMessages = 256
	maxBatchBytes    = 1 << 20
	// transcriptsPerTransaction is how many counts countNewMessages saves at once.
	transcriptsPerTransaction = 500
)

// readNewMessages reads changed from its cursor, and yields the messages that are in no entry.
func (r *syncRun) readNewMessages(ctx context.Context, changed *changedTranscript, yield func(transcript.Message) error) (transcript.ReadResult, error) {
	var batch []transcript.Message
	batchBytes := 0
	flushBatch := func() error {
		err := r.yieldUnseenMessages(ctx, batch, yield)
		batch, batchBytes = batch[:0], 0
		return err
	}
	batchedIDs := map[int64]bool{}
	result, err := changed.source.readMessages(ctx, changed.Transcript, changed.Cursor, func(message transcript.Message) error {
		importedUntil := max(r.importedTimes[notes.GetSessionID(message.Conversation)], r.importedTimes[changed.Transcript.Name])
		if batchedIDs[message.ID] || message.At < r.GetCutoff() || message.At <= importedUntil {
			return nil
		}
		batchedIDs[message.ID] = true
		batch = append(batch, message)
		batchBytes += len(message.Text)
		if len(batch) < maxBatchMessages && batchBytes < maxBatchBytes {
			return nil
		}
		return flushBatch()
	})
	if err != nil {
		return result, err
	}
	return result, flushBatch()
}

func (r *syncRun) yieldUnseenMessages(ctx context.Context, messages []transcript.Message, yield func(transcript.Message) error) error {
	unseenMessages, err := r.removeSeenMessages(messages)
	if err != nil {
		return err
	}
	for _, message := range unseenMessages {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := yield(message); err != nil {
			return err
		}
	}
	return nil
}

// removeSeenMessages filters messages in place.
func (r *syncRun) removeSeenMessages(messages []transcript.Message) ([]transcript.Message, error) {
	if len(messages) == 0 {
		return nil, nil
	}
	ids := make([]int64, len(messages))
	for i, message := range messages {
		ids[i] = message.ID
	}
	seenIDs, err := r.store.FilterSeenMessages(r.ownerKey, ids)
	slices.Sort(seenIDs)
	return slices.DeleteFunc(messages, func(message transcript.Message) bool {
		_, isSeen := slices.BinarySearch(seenIDs, message.ID)
		return isSeen
	}), err
}

// countNewMessages reads transcripts without calling the model, and returns those with new messages,
// newest first. It sorts by message time, because copying a file resets its modification time.
func (r *syncRun) countNewMessages(ctx context.Context, transcripts []*changedTranscript) ([]*changedTranscript, error) {
	var pending []*changedTranscript
	for batch := range slices.Chunk(transcripts, transcriptsPerTransaction) {
		results := map[*changedTranscript]transcript.ReadResult{}
		for _, changed := range batch {
			if result, wasRead := r.updateMessageCount(ctx, changed); wasRead {
				results[changed] = result
			}
			if changed.NewMessageCount > 0 {
				pending = append(pending, changed)
			}
		}
		err := r.store.RunInTransaction(func(tx *store.Store) error {
			for changed, result := range results {
				if err := r.saveProgress(tx, changed, result); err != nil {
					return err
				}
			}
			return nil
		})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(pending, func(left, right *changedTranscript) int {
		return cmp.Or(cmp.Compare(right.LatestMessageAt, left.LatestMessageAt), cmp.Compare(left.Transcript.Key, right.Transcript.Key))
	})
	return pending, nil
}

// updateMessageCount recomputes changed.NewMessageCount if it is stale. wasRead reports whether it
// read the transcript to its end.
func (r *syncRun) updateMessageCount(ctx context.Context, changed *changedTranscript) (result transcript.ReadResult, wasRead bool) {
	if changed.isCountCurrent || ctx.Err() != nil {
		return result, false
	}
	changed.NewMessageCount = 0
	result, err := r.readNewMessages(ctx, changed, func(message transcript.Message) error {
		changed.NewMessageCount++
		changed.LatestMessageAt = max(changed.LatestMessageAt, message.At)
		r.earliestMessageAt = instant.FindEarliest(r.earliestMessageAt, message.At)
		return nil
	})
	if err != nil {
		changed.NewMessageCount = 0
		if ctx.Err() == nil {
			r.recordReadFailure(err)
		}
		return result, false
	}
	r.report.UnreadableCount += result.CorruptCount
	for _, recordErr := range result.Errors {
		r.addProblem(recordErr)
	}
	return result, true
}

// saveProgress stores the progress and conversation states of a transcript that was read to its end.
func (r *syncRun) saveProgress(tx *store.Store, changed *changedTranscript, result transcript.ReadResult) error {
	key, endCursor := changed.Transcript.Key, result.Cursor
	if changed.NewMessageCount == 0 {
		changed.Cursor = endCursor
	}
	if err := tx.UpdateNoteEntryStates(r.ownerKey, key, endCursor.Conversation, endCursor.At, string(changed.Transcript.State)); err != nil {
		return err
	}
	for _, conversation := range result.Resets {
		if err := tx.UpdateNoteEntryStates(r.ownerKey, "", conversation, endCursor.At, string(transcript.StateReset)); err != nil {
			return err
		}
	}
	return progressRecords.Put(tx, r.ownerKey, key, changed.transcriptProgress)
}
