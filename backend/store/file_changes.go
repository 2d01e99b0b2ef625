package store

import (
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

// FileChange records one write to a workspace file, with the data needed to undo it.
type FileChange struct {
	ID        int64        `gorm:"column:id"`
	Workspace string       `gorm:"column:workspace"`
	Timestamp instant.Time `gorm:"column:timestamp"`
	Path      string       `gorm:"column:path"`
	Reason    string       `gorm:"column:reason"`
	Undone    bool         `gorm:"column:undone"`
	// Created is true if the file did not exist before the change.
	Created bool   `gorm:"column:created"`
	OldText string `gorm:"column:old_text"`
	NewText string `gorm:"column:new_text"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (FileChange) TableName() string { return "file_changes" }

// SaveFileChange inserts or replaces change.
func (s *Store) SaveFileChange(change *FileChange) error { return s.saveRow(change) }

// DeleteFileChange deletes file change id. It is used when the write itself failed.
func (s *Store) DeleteFileChange(id int64) error {
	return s.execSQL("DELETE FROM file_changes WHERE id = ?", id)
}

// DeleteFileChangesBefore deletes the changes with the given reason that are older than cutoff.
func (s *Store) DeleteFileChangesBefore(workspace, reason string, cutoff instant.Time) error {
	return s.execSQL("DELETE FROM file_changes WHERE workspace = ? AND reason = ? AND timestamp < ?", workspace, reason, cutoff)
}

// GetFileChange returns the file change id of workspace.
func (s *Store) GetFileChange(workspace string, id int64) (FileChange, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("there is no change %d", "没有编号为 %d 的改动", id)
	return queryRow[FileChange](s, notFoundErr, "SELECT * FROM file_changes WHERE id = ? AND workspace = ?", id, workspace)
}

// GetLastFileChange returns the newest change with the given reason that is not undone, or notFoundErr.
func (s *Store) GetLastFileChange(workspace, reason string, notFoundErr error) (FileChange, error) {
	return queryRow[FileChange](s, notFoundErr, "SELECT * FROM file_changes WHERE workspace = ? AND reason = ? AND NOT undone ORDER BY id DESC LIMIT 1", workspace, reason)
}

// ListFileChanges returns up to limit changes of path, or of all files if path is empty, newest first.
func (s *Store) ListFileChanges(workspace, path string, limit int) ([]FileChange, error) {
	return queryRows[FileChange](s, "SELECT * FROM file_changes WHERE +workspace = ? AND ? IN ('', path) ORDER BY id DESC LIMIT ?", workspace, path, toSQLLimit(limit))
}
