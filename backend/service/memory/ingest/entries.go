package ingest

import (
	"context"
	"errors"
	"slices"
	"time"

	"systole/backend/service/memory/config"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/offer"
	"systole/backend/store"
)

// noteChangeRetention is how long a sync's change to a daily note can be undone.
const noteChangeRetention = 90 * 24 * time.Hour

func (r *syncRun) listTranscriptJobs(pending []*changedTranscript) []syncJob {
	var jobs []syncJob
	for _, changed := range pending {
		jobs = append(jobs, syncJob{
			name: changed.Transcript.Key,
			run:  func(ctx context.Context) error { return r.ingestTranscript(ctx, changed) },
		})
	}
	return jobs
}

// ingestTranscript commits one entry for each chunk of new messages in changed.
func (r *syncRun) ingestTranscript(ctx context.Context, changed *changedTranscript) error {
	previousMessageCount := r.report.Messages
	result, err := r.readChunks(ctx, changed, func(chunk *transcriptChunk) error { return r.ingestChunk(ctx, changed, chunk) })
	if r.report.Messages > previousMessageCount {
		r.report.Conversations++
	}
	if err != nil {
		return err
	}
	changed.NewMessageCount = 0
	return r.store.RunInTransaction(func(tx *store.Store) error { return r.saveProgress(tx, changed, result) })
}

func (r *syncRun) ingestChunk(ctx context.Context, changed *changedTranscript, chunk *transcriptChunk) error {
	return r.commitEntry(ctx, r.newEntry(changed, chunk), func(tx *store.Store) error {
		if chunk.nextCursor != nil {
			changed.Cursor = *chunk.nextCursor
		}
		if err := tx.MarkMessagesSeen(r.ownerKey, chunk.messageIDs); err != nil {
			return err
		}
		return progressRecords.Put(tx, r.ownerKey, changed.Transcript.Key, changed.transcriptProgress)
	})
}

func (r *syncRun) newEntry(changed *changedTranscript, chunk *transcriptChunk) store.NoteEntry {
	return store.NoteEntry{
		Workspace: r.ownerKey, Day: chunk.day, Conversation: chunk.conversation, State: string(changed.Transcript.State),
		StartedAt: chunk.startedAt, EndedAt: chunk.endedAt, MessageCount: chunk.messageCount,
		Language: detectLanguage(chunk.turns), SourceTurns: chunk.truncateReplies(),
		Kind: changed.source.Kind, Source: changed.source.Path, Origin: changed.Transcript.Key, Project: chunk.project,
	}
}

// commitEntry fills entry with a summary, or with excerpts if there is no model, and stores it with
// its offers. saveChunkProgress runs in the same transaction, and may be nil.
func (r *syncRun) commitEntry(ctx context.Context, entry store.NoteEntry, saveChunkProgress func(*store.Store) error) (err error) {
	turns := entry.SourceTurns
	var commitments []string
	if r.Model == nil {
		fillWithExcerpts(&entry)
	} else if commitments, err = r.summarizeEntry(ctx, &entry); err != nil {
		return err
	}
	entry.IsDirty = true
	offers := offer.NewManager(r.Files).FindOffers(turns, commitments)
	return r.store.RunInTransaction(func(tx *store.Store) error {
		for _, newOffer := range offers {
			wasAdded, err := tx.AddOffer(newOffer)
			if err != nil {
				return err
			}
			if wasAdded {
				r.report.Offers++
			}
		}
		r.report.Messages += entry.MessageCount
		if err := tx.SaveNoteEntry(&entry); err != nil || saveChunkProgress == nil {
			return err
		}
		return saveChunkProgress(tx)
	})
}

// writeDirtyNotes writes every note that has dirty entries, and only then updates the state file. A
// note that cannot be written stays dirty, sets r.noteWriteErr, and does not block the others.
func (r *syncRun) writeDirtyNotes() error {
	days, err := r.store.ListDirtyNoteDays(r.ownerKey)
	if err != nil || len(days) == 0 {
		return err
	}
	r.noteWriteErr = nil
	var sessionIDs []string
	for _, day := range days {
		result, err := r.Files.WriteNote(day)
		r.noteWriteErr = errors.Join(r.noteWriteErr, err)
		sessionIDs = append(sessionIDs, result.SessionIDs...)
		if result.IsFileChanged && !slices.Contains(r.report.Days, day) {
			r.report.Days = append(r.report.Days, day)
		}
	}
	if len(sessionIDs) == 0 {
		return nil
	}
	slices.Sort(sessionIDs)
	saveErr := r.saveProcessedSessions(slices.Compact(sessionIDs))
	return errors.Join(saveErr, r.store.DeleteFileChangesBefore(r.ownerKey, notes.ReasonSync, r.Files.Now().Add(-noteChangeRetention)))
}

// saveProcessedSessions updates lastCheck, and the totals of sessionIDs, in the state file.
func (r *syncRun) saveProcessedSessions(sessionIDs []string) error {
	importedCounts, err := importedCountRecords.Get(r.store, r.ownerKey, "")
	if err != nil {
		return err
	}
	members := []notes.JSONMember{config.NewStateMember("lastCheck", r.Files.Now())}
	for _, sessionID := range sessionIDs {
		total, err := r.store.SumSessionEntries(r.ownerKey, sessionID)
		if err != nil {
			return err
		}
		members = append(members, config.NewSessionMember(sessionID, config.SessionProgress{
			LastMessageTime: total.EndedAt, LastMessageCount: importedCounts[sessionID] + total.MessageCount, Status: total.State,
		}))
	}
	return config.SaveState(r.Files, members...)
}
