package notes

import (
	"cmp"
	"errors"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory/notetext"
	"systole/backend/store"
)

// Values of store.FileChange.Reason.
const (
	ReasonSync     = "sync"
	ReasonRefine   = "refine"
	ReasonSettings = "settings"
	ReasonCleanup  = "tidy"
	reasonUndo     = "undo"
	reasonProposal = "proposal"
	reasonChat     = "chat"
)

const (
	maxWriteAttempts   = 5
	defaultChangeLimit = 20
)

// EditFile replaces the text of the file name with the result of transform, which is called again
// after a write conflict. The change is stored before the file is written. The ID of the returned
// change is 0 if the file was not written.
func (f *Files) EditFile(name, reason string, transform func(workspace.File) (string, error)) (store.FileChange, error) {
	var appliedChange store.FileChange
	err := RetryOnConflict(func() error {
		file, err := f.ReadFile(name)
		if err != nil {
			return err
		}
		newText, err := transform(file)
		if err != nil || newText == file.Text {
			return err
		}
		change := store.FileChange{
			Workspace: f.GetOwnerKey(), Timestamp: f.Now(), Path: name, Reason: reason,
			Created: !file.Exists(), OldText: file.Text, NewText: newText,
		}
		if err := f.Store.SaveFileChange(&change); err != nil {
			return err
		}
		if _, err := f.Workspace.Write(file, newText); err != nil {
			return errors.Join(err, f.Store.DeleteFileChange(change.ID))
		}
		appliedChange = change
		return f.auditChange(change)
	})
	return appliedChange, err
}

// RetryOnConflict repeats readModifyWrite, up to maxWriteAttempts times, while it fails because
// another program wrote the file first.
func RetryOnConflict(readModifyWrite func() error) (err error) {
	for range maxWriteAttempts {
		err = readModifyWrite()
		if err == nil || apperror.From(err).Code != apperror.CodeConflict {
			break
		}
	}
	return err
}

// auditChange adds change to the audit log, unless it is part of a cleanup, which has its own entry.
func (f *Files) auditChange(change store.FileChange) error {
	if change.Reason == ReasonCleanup {
		return nil
	}
	lang := f.Config.Language
	return f.Store.SaveAuditEntry(&grantapi.AuditEntry{
		AgentID: f.AgentID, Timestamp: change.Timestamp, Kind: string(heartbeat.RefFile), Target: change.Path,
		Mode: grantapi.ModeAction, ChangeID: change.ID,
		Outcome: lang.Sprintf("change %d (%s)", "改动 %d（%s）", change.ID, memoryapi.LocalizeChangeReason(change.Reason, lang)),
	})
}

// ApplyProposal writes the text of an approved proposal to the file name if the file is still at
// version. It returns the ID of the change, for UndoChange.
func (f *Files) ApplyProposal(name, version, text string) (changeID int64, err error) {
	change, err := f.EditFile(name, reasonProposal, func(file workspace.File) (string, error) {
		if file.Version != version {
			return "", workspace.NewConflictError(file.Path)
		}
		return text, nil
	})
	return change.ID, err
}

// ReplaceChecklist writes text that the user approved in a chat to HEARTBEAT.md if the file still
// has the given path and version. It returns the ID of the change, for UndoChange.
func (f *Files) ReplaceChecklist(path, version, text string) (changeID int64, err error) {
	name := f.Workspace.ResolveCase(workspace.ChecklistFileName)
	change, err := f.EditFile(name, reasonChat, func(file workspace.File) (string, error) {
		if file.Path != path || file.Version != version {
			return "", workspace.NewConflictError(file.Path)
		}
		return text, nil
	})
	return change.ID, err
}

// ListChanges returns the changes of MEMORY.md, or of every file if includeAllFiles is set, newest
// first. A limit of 0 means defaultChangeLimit.
func (f *Files) ListChanges(includeAllFiles bool, limit int) ([]memoryapi.FileChange, error) {
	pathFilter := ""
	if !includeAllFiles {
		pathFilter = f.ResolveMemoryFile()
	}
	storedChanges, err := f.Store.ListFileChanges(f.GetOwnerKey(), pathFilter, cmp.Or(limit, defaultChangeLimit))
	changes := make([]memoryapi.FileChange, len(storedChanges))
	for i, storedChange := range storedChanges {
		changes[i] = ConvertChange(storedChange)
	}
	return changes, err
}

// ConvertChange returns the API form of change, with a diff in place of the two texts.
func ConvertChange(change store.FileChange) memoryapi.FileChange {
	return memoryapi.FileChange{
		ID: change.ID, Timestamp: change.Timestamp, Path: change.Path, Reason: change.Reason, Undone: change.Undone,
		Diff: notetext.DiffLines(change.OldText, change.NewText),
	}
}
