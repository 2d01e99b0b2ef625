package notes

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"

	"systole/backend/base/apperror"
	"systole/backend/platform/workspace"
)

// IsArchived reports whether ArchiveDirectory contains a note for day.
func (f *Files) IsArchived(day string) bool { return f.hasFile(getArchivePath(day)) }

// ListRegularNotes returns the days whose notes are regular files in directory. It omits symbolic
// links, which a move would break. A directory that cannot be listed counts as empty.
func (f *Files) ListRegularNotes(directory string) []string {
	entries, _ := f.Workspace.ReadDir(directory)
	var days []string
	for _, entry := range entries {
		if day, ok := parseNoteFileName(entry.Name()); ok && entry.Type().IsRegular() {
			days = append(days, day)
		}
	}
	return days
}

// ArchiveNotes moves the notes for days to ArchiveDirectory, and returns the days that it moved
// before the first error.
func (f *Files) ArchiveNotes(ctx context.Context, days []string) ([]string, error) {
	for i, day := range days {
		if err := ctx.Err(); err != nil {
			return days[:i], err
		}
		if err := f.moveFile(GetDailyPath(day), getArchivePath(day)); err != nil {
			return days[:i], err
		}
	}
	return days, nil
}

// restoreNotes moves the notes for days back to DailyDirectory. It skips a note that is no longer
// archived.
func (f *Files) restoreNotes(days []string) error {
	if len(days) == 0 {
		return nil
	}
	var err error
	for _, day := range days {
		if f.IsArchived(day) {
			err = errors.Join(err, f.moveFile(getArchivePath(day), GetDailyPath(day)))
		}
	}
	f.removeEmptyArchive()
	return err
}

// removeEmptyArchive removes ArchiveDirectory if it is an empty directory inside the workspace.
func (f *Files) removeEmptyArchive() {
	if _, err := f.Workspace.Stat(ArchiveDirectory); err != nil {
		return
	}
	directory := f.Workspace.ResolvePath(ArchiveDirectory)
	if info, err := os.Lstat(directory); err == nil && info.IsDir() {
		_ = os.Remove(directory) // Fails if the directory is not empty.
	}
}

// moveFile renames source to destination, which preserves every byte. It never replaces a file.
func (f *Files) moveFile(source, destination string) error {
	root, err := os.OpenRoot(f.Workspace.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if f.hasFile(destination) {
		return newMoveError(source, destination, fs.ErrExist)
	}
	if err := root.MkdirAll(path.Dir(destination), 0o755); err != nil {
		return newMoveError(source, destination, err)
	}
	if err := root.Rename(source, destination); err != nil {
		return newMoveError(source, destination, err)
	}
	return nil
}

func newMoveError(source, destination string, cause error) error {
	if linkErr, ok := errors.AsType[*os.LinkError](cause); ok {
		cause = linkErr.Err
	}
	return apperror.CodeFailed.Errorf("%s cannot be moved to %s: %v", "无法将 %s 移动到 %s：%v",
		source, destination, workspace.UnwrapPathError(cause))
}
