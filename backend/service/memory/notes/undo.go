package notes

import (
	"errors"
	"os"
	"strings"

	"systole/backend/api/grantapi"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory/notetext"
	"systole/backend/store"
)

// cleanupExclusionRecords contains the days, and the hashes of the lines, whose cleanup the user
// undid. Every later cleanup skips them.
const cleanupExclusionRecords store.RecordKind[map[string]bool] = "memory-spared"

// UndoChange reverts the change with the given id, keeps later edits, and returns the reverting
// change. An id of 0 selects the latest refinement that is not yet undone.
func (f *Files) UndoChange(id int64) (memoryapi.FileChange, error) {
	change, err := f.findUndoableChange(id)
	if err != nil {
		return memoryapi.FileChange{}, err
	}
	if err := f.excludeMergedLines(change); err != nil {
		return memoryapi.FileChange{}, err
	}
	revert, err := f.EditFile(change.Path, reasonUndo, func(file workspace.File) (string, error) {
		return revertText(change, file)
	})
	if err != nil {
		return memoryapi.FileChange{}, err
	}
	if change.Created && revert.ID != 0 && revert.NewText == "" {
		err = os.Remove(f.Workspace.ResolvePath(change.Path))
	}
	if change.Reason == ReasonSync {
		err = errors.Join(err, f.clearUndoneEntries(change.Path))
	}
	change.Undone = true
	return ConvertChange(revert), errors.Join(err, f.Store.SaveFileChange(&change))
}

// revertText returns the text of file without change. It fails if a JSON file would become invalid.
func revertText(change store.FileChange, file workspace.File) (string, error) {
	file.Text = notetext.MergeLines(change.NewText, change.OldText, file.Text)
	if strings.HasSuffix(change.Path, ".json") {
		if _, err := ParseJSONObject(file); err != nil {
			return "", apperror.CodeInvalid.Errorf("%s has changed too much since to undo this", "%s 此后改动过多，无法撤销", file.Path)
		}
	}
	return file.Text, nil
}

func (f *Files) findUndoableChange(id int64) (store.FileChange, error) {
	if id == 0 {
		return f.Store.GetLastFileChange(f.GetOwnerKey(), ReasonRefine, apperror.CodeNotFound.Errorf(
			"MEMORY.md has no change to undo; `systole memory history --all` lists those of other files",
			"MEMORY.md 没有可撤销的改动；`systole memory history --all` 会列出其他文件的改动"))
	}
	change, err := f.Store.GetFileChange(f.GetOwnerKey(), id)
	if err == nil && change.Undone {
		err = apperror.CodeInvalid.Errorf("change %d has already been undone", "改动 %d 已撤销过", id)
	}
	return change, err
}

// UndoAuditEntry restores the notes that entry archived and reverts its file change.
func (f *Files) UndoAuditEntry(entry grantapi.AuditEntry) error {
	err := errors.Join(f.addCleanupExclusions(entry.ArchivedDays), f.restoreNotes(entry.ArchivedDays))
	if err != nil || entry.ChangeID == 0 {
		return err
	}
	change, err := f.Store.GetFileChange(f.GetOwnerKey(), entry.ChangeID)
	if err != nil || change.Undone {
		return err
	}
	_, err = f.UndoChange(entry.ChangeID)
	return err
}

// GetCleanupExclusions returns the set of days and of HashFact values that a cleanup must skip.
func (f *Files) GetCleanupExclusions() (map[string]bool, error) {
	return cleanupExclusionRecords.Get(f.Store, f.GetOwnerKey(), "")
}

// HashFact returns the key of a MEMORY.md line in the result of GetCleanupExclusions.
func HashFact(line string) string { return notetext.HashValues(notetext.NormalizeFact(line)) }

// excludeMergedLines prevents the next beat from repeating a cleanup change that is being undone.
func (f *Files) excludeMergedLines(change store.FileChange) error {
	if change.Reason != ReasonCleanup {
		return nil
	}
	var hashes []string
	for _, line := range notetext.DiffLines(change.OldText, change.NewText) {
		if line.Op == notetext.OpDelete {
			hashes = append(hashes, HashFact(line.Text))
		}
	}
	return f.addCleanupExclusions(hashes)
}

func (f *Files) addCleanupExclusions(keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	return cleanupExclusionRecords.Update(f.Store, f.GetOwnerKey(), "", func(exclusions *map[string]bool) {
		if *exclusions == nil {
			*exclusions = map[string]bool{}
		}
		for _, key := range keys {
			(*exclusions)[key] = true
		}
	})
}
