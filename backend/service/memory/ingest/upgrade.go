package ingest

import (
	"context"
	"fmt"
	"slices"

	"systole/backend/integration/transcript"
	"systole/backend/service/memory/notes"
	"systole/backend/store"
)

// listUpgradableEntries returns, grouped by conversation, the entries with excerpts that the model
// can now summarize. They are not fully loaded. It omits entries before the cutoff, and those of a
// source or project that the user removed.
func (r *syncRun) listUpgradableEntries() ([][]store.NoteEntry, error) {
	if r.Model == nil {
		return nil, nil
	}
	entries, err := r.store.ListUnsummarizedEntries(r.ownerKey)
	entries = slices.DeleteFunc(entries, func(entry store.NoteEntry) bool {
		return entry.StartedAt < r.GetCutoff() || !r.hasSourceOf(entry)
	})
	return notes.GroupByConversation(entries), err
}

func (r *syncRun) hasSourceOf(entry store.NoteEntry) bool {
	return slices.ContainsFunc(r.Sources, func(source Source) bool {
		return source.Path == entry.Source && transcript.MatchesProjects(source.Projects, entry.Project, entry.Origin)
	})
}

func (r *syncRun) listUpgradeJobs() ([]syncJob, error) {
	conversations, err := r.listUpgradableEntries()
	var jobs []syncJob
	for _, entries := range conversations {
		jobs = append(jobs, syncJob{
			name: fmt.Sprint("entry ", entries[0].ID),
			run:  func(ctx context.Context) error { return r.upgradeConversation(ctx, entries) },
		})
	}
	return jobs, err
}

func (r *syncRun) upgradeConversation(ctx context.Context, entries []store.NoteEntry) error {
	previousMessageCount := r.report.Messages
	for _, entry := range entries {
		if err := r.upgradeEntry(ctx, entry.ID); err != nil {
			return err
		}
	}
	if r.report.Messages > previousMessageCount {
		r.report.Conversations++
	}
	return nil
}

// upgradeEntry replaces the excerpts of an entry with a summary. It does not send the model the turns
// that the user deleted from the note.
func (r *syncRun) upgradeEntry(ctx context.Context, entryID int64) error {
	entry, err := r.store.GetNoteEntry(entryID)
	if err != nil {
		return err
	}
	entry.SourceTurns, err = r.Files.ListRetainedTurns(entry)
	if err != nil {
		return err
	}
	if len(entry.SourceTurns) == 0 {
		entry.NeedsSummary = false
		return r.store.SaveNoteEntry(&entry)
	}
	return r.commitEntry(ctx, entry, nil)
}
