package notes

import (
	"systole/backend/platform/workspace"
	"systole/backend/service/memory/notetext"
	"systole/backend/store"
)

// Both kinds are keyed by day.
const (
	// renderedBodyRecords contains the section body as Systole last rendered it. It is the merge base
	// that distinguishes the user's edits from generated text.
	renderedBodyRecords store.RecordKind[string] = "memory-written"
	// lastRenderedEntryRecords contains the highest entry ID in that body.
	lastRenderedEntryRecords store.RecordKind[int64] = "memory-written-through"
)

// WriteResult describes the effect of WriteNote.
type WriteResult struct {
	IsFileChanged bool
	// SessionIDs has one element for each entry that was dirty.
	SessionIDs []string
}

// WriteNote renders the entries for day into its note, preserving the user's edits, and marks the
// entries as written.
func (f *Files) WriteNote(day string) (WriteResult, error) {
	entries, err := f.Store.ListNoteEntries(f.GetOwnerKey(), day)
	if err != nil {
		return WriteResult{}, err
	}
	edits, err := f.clearDeletedEntries(day, entries)
	if err != nil {
		return WriteResult{}, err
	}
	body := renderNote(entries, f.GetLocation())
	change, err := f.EditFile(f.ResolveNotePath(day), ReasonSync, func(file workspace.File) (string, error) {
		section, err := FindSection(file, notesSectionName, "# "+day)
		switch {
		case err != nil || body == edits.baseBody:
			return file.Text, err
		case section.Exists:
			return section.ReplaceBody(f.mergeNoteBody(edits, entries, body, section.Body)), nil
		case edits.baseBody != "":
			// The section was deleted after clearDeletedEntries read it. The next run detects that.
			return "", workspace.NewConflictError(file.Path)
		}
		return section.ReplaceBody(body), nil
	})
	if err != nil {
		return WriteResult{}, err
	}
	result := WriteResult{IsFileChanged: change.ID != 0}
	var lastEntryID int64
	for _, entry := range entries {
		lastEntryID = max(lastEntryID, entry.ID)
		if entry.IsDirty {
			result.SessionIDs = append(result.SessionIDs, GetSessionID(entry.Conversation))
		}
	}
	return result, f.saveRenderedBody(day, body, lastEntryID)
}

func (f *Files) saveRenderedBody(day, body string, lastEntryID int64) error {
	return f.Store.RunInTransaction(func(tx *store.Store) error {
		if err := renderedBodyRecords.Put(tx, f.GetOwnerKey(), day, body); err != nil {
			return err
		}
		if err := lastRenderedEntryRecords.Put(tx, f.GetOwnerKey(), day, lastEntryID); err != nil {
			return err
		}
		return tx.MarkNoteWritten(f.GetOwnerKey(), day)
	})
}

// mergeNoteBody merges newBody into userBody. It merges the previously rendered entries first;
// otherwise a new entry could look like a rewrite of text that the user deleted, and be dropped.
func (f *Files) mergeNoteBody(edits userEdits, entries []store.NoteEntry, newBody, userBody string) string {
	if edits.baseBody == "" || userBody == edits.baseBody || userBody == newBody {
		return notetext.MergeLines(edits.baseBody, newBody, userBody)
	}
	oldEntriesBody := renderNoteThrough(entries, edits.lastEntryID, f.GetLocation())
	userBody = notetext.MergeLines(edits.baseBody, oldEntriesBody, userBody)
	return notetext.MergeLines(oldEntriesBody, newBody, userBody)
}
