package notes

import (
	"errors"
	"path"
	"strings"
	"time"

	"systole/backend/base/textmatch"
	"systole/backend/service/memory/notetext"
	"systole/backend/store"
)

var excerptLabelPattern = textmatch.CompileLazily(`^- \d\d:\d\d [^:：]+(?:: |：)`)

// userEdits describes what the user deleted from a daily note since Systole last wrote it.
type userEdits struct {
	// baseBody is the section body as rendered from the entries up to lastEntryID.
	baseBody       string
	lastEntryID    int64
	currentSection Section
	// deletedLines is true for the normalizeNoteLine key of each deleted or rewritten line.
	deletedLines map[string]bool
}

func (f *Files) loadUserEdits(day string) (userEdits, error) {
	file, readErr := f.ReadFile(f.ResolveNotePath(day))
	baseBody, bodyErr := renderedBodyRecords.Get(f.Store, f.GetOwnerKey(), day)
	lastEntryID, entryErr := lastRenderedEntryRecords.Get(f.Store, f.GetOwnerKey(), day)
	section, sectionErr := FindSection(file, notesSectionName, "")
	edits := userEdits{
		baseBody: baseBody, lastEntryID: lastEntryID, currentSection: section,
		deletedLines: findDeletedLines(baseBody, file.Text),
	}
	return edits, errors.Join(readErr, bodyErr, entryErr, sectionErr)
}

// findDeletedLines marks the line keys that occur less often in currentText than in baseBody.
func findDeletedLines(baseBody, currentText string) map[string]bool {
	lineCounts := map[string]int{}
	for line := range strings.Lines(currentText) {
		lineCounts[normalizeNoteLine(line)]++
	}
	deletedLines := map[string]bool{}
	for line := range strings.Lines(baseBody) {
		key := normalizeNoteLine(line)
		lineCounts[key]--
		deletedLines[key] = lineCounts[key] < 0
	}
	return deletedLines
}

// normalizeNoteLine omits the label of an excerpt, because its time depends on the time zone.
func normalizeNoteLine(line string) string {
	label := excerptLabelPattern().FindString(line)
	return notetext.Normalize(line[len(label):])
}

// ListRetainedTurns returns the source turns of entry without those whose excerpts the user deleted
// from the note, and without the replies to them, which may repeat the deleted text.
func (f *Files) ListRetainedTurns(entry store.NoteEntry) ([]store.TranscriptTurn, error) {
	edits, err := f.loadUserEdits(entry.Day)
	if err != nil {
		return nil, err
	}
	var turns []store.TranscriptTurn
	isDropped := false
	for i, excerpt := range entry.Content.Excerpts {
		isReplyToDropped := isDropped && !excerpt.IsUser
		isDropped = isReplyToDropped || edits.deletedLines[notetext.Normalize(notetext.EscapeMarkup(excerpt.Text))]
		if !isDropped {
			turns = append(turns, entry.SourceTurns[i])
		}
	}
	return turns, nil
}

// isEntryDeleted reports whether the user deleted the whole section, or both the header of the
// conversation and every content line of entry.
func (e userEdits) isEntryDeleted(entry store.NoteEntry) bool {
	if entry.ID > e.lastEntryID || !HasContent(entry.Content) {
		return false
	}
	if !e.currentSection.Exists {
		return true
	}
	if strings.Contains(e.currentSection.Body, formatCodeSpan(GetSessionID(entry.Conversation))) {
		return false
	}
	renderer := &noteRenderer{lang: entry.Language, location: time.UTC}
	renderer.writeContent(entry.Content)
	for line := range strings.Lines(renderer.output.String()) {
		if isContentLine(line) && !e.deletedLines[normalizeNoteLine(line)] {
			return false
		}
	}
	return true
}

// isContentLine reports whether a rendered line is a list item or a summary, and not a heading.
func isContentLine(line string) bool {
	return strings.HasPrefix(line, "- ") || strings.Contains(line, ":** ") || strings.Contains(line, "**：")
}

// clearDeletedEntries clears the entries that the user deleted from the note for day, in the store
// and in entries, so that no later write restores them.
func (f *Files) clearDeletedEntries(day string, entries []store.NoteEntry) (userEdits, error) {
	edits, err := f.loadUserEdits(day)
	if err != nil || edits.baseBody == "" || edits.baseBody == edits.currentSection.Body {
		return edits, err
	}
	if !edits.currentSection.Exists {
		edits.baseBody = ""
	}
	return edits, f.clearEntries(day, edits.baseBody, entries, edits.isEntryDeleted)
}

// clearUndoneEntries clears the entries that an undo removed from the note at notePath.
func (f *Files) clearUndoneEntries(notePath string) error {
	day := strings.TrimSuffix(path.Base(notePath), ".md")
	entries, listErr := f.Store.ListNoteEntries(f.GetOwnerKey(), day)
	edits, editsErr := f.loadUserEdits(day)
	if err := errors.Join(listErr, editsErr); err != nil {
		return err
	}
	for _, lastRetained := range entries {
		if renderNoteThrough(entries, lastRetained.ID, f.GetLocation()) == edits.currentSection.Body {
			isUndone := func(entry store.NoteEntry) bool { return entry.ID > lastRetained.ID && entry.ID <= edits.lastEntryID }
			return f.clearEntries(day, edits.currentSection.Body, entries, isUndone)
		}
	}
	return nil
}

// clearEntries erases the content of the entries that match shouldClear, and stores baseBody as the
// merge base for day.
func (f *Files) clearEntries(day, baseBody string, entries []store.NoteEntry, shouldClear func(store.NoteEntry) bool) error {
	return f.Store.RunInTransaction(func(tx *store.Store) error {
		for i := range entries {
			entry := &entries[i]
			if !shouldClear(*entry) {
				continue
			}
			entry.Content = store.NoteSummary{}
			entry.SourceTurns = nil
			entry.NeedsSummary = false
			if err := tx.SaveNoteEntry(entry); err != nil {
				return err
			}
		}
		return renderedBodyRecords.Put(tx, f.GetOwnerKey(), day, baseBody)
	})
}
