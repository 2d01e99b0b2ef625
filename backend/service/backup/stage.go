package backup

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"systole/backend/api/backupapi"
	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
	"systole/backend/store"
)

// StagedBackup is a backup that was extracted into a staging directory and validated.
type StagedBackup struct {
	dataDir, stagingDir datadir.Dir
	result              backupapi.RestoreResult
}

// StageBackup extracts and validates the backup at archivePath without changing the current data.
func StageBackup(ctx context.Context, dir datadir.Dir, archivePath string) (*StagedBackup, error) {
	if err := validateAbsolutePath(archivePath); err != nil {
		return nil, err
	}
	archive, err := openArchive(archivePath)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	if err := archive.validateEntries(); err != nil {
		return nil, err
	}
	stagingDirectory, err := createStagingDirectory(dir)
	if err != nil {
		return nil, err
	}
	staged := &StagedBackup{dataDir: dir, stagingDir: datadir.Dir(stagingDirectory)}
	err = archive.extractAll(ctx, stagingDirectory)
	if err == nil {
		err = staged.prepareDatabase(archive)
	}
	if err != nil {
		staged.Discard()
		return nil, err
	}
	return staged, nil
}

// Discard removes the staging directory. It may be called after Install.
func (s *StagedBackup) Discard() { _ = os.RemoveAll(string(s.stagingDir)) }

// extractAll reads every entry to its end, which verifies the entry's checksum.
func (a *archiveReader) extractAll(ctx context.Context, outputDirectory string) error {
	root, err := os.OpenRoot(outputDirectory)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, entry := range orderSymlinksLast(a.File) {
		err := errors.Join(extractEntry(root, entry), ctx.Err())
		if _, isFileSystemError := errors.AsType[*fs.PathError](err); isFileSystemError || ctx.Err() != nil {
			return apperror.CodeFailed.Errorf("the backup cannot be unpacked (%v); nothing was changed", "无法解开备份（%v）；未作任何更改", err)
		}
		if err != nil {
			return newCorruptError(a.path, err)
		}
	}
	return nil
}

// orderSymlinksLast ensures that no file is written through a link from the archive.
func orderSymlinksLast(entries []*zip.File) []*zip.File {
	var others, symlinks []*zip.File
	for _, entry := range entries {
		if entry.Mode().Type() == fs.ModeSymlink {
			symlinks = append(symlinks, entry)
		} else {
			others = append(others, entry)
		}
	}
	return append(others, symlinks...)
}

func extractEntry(root *os.Root, entry *zip.File) error {
	name := path.Clean(entry.Name)
	switch entry.Mode().Type() {
	case fs.ModeDir:
		return root.MkdirAll(name, entry.Mode().Perm()|0o700)
	case fs.ModeSymlink:
		target, err := readSmallEntry(entry)
		if err != nil {
			return err
		}
		return root.Symlink(string(target), name)
	}
	return extractRegularFile(root, name, entry)
}

func extractRegularFile(root *os.Root, name string, entry *zip.File) error {
	permissions := entry.Mode().Perm()
	if name == databaseName {
		permissions = 0o600
	}
	source, err := entry.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	destination, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, permissions)
	if err != nil {
		return err
	}
	_, err = io.Copy(destination, source)
	if err := errors.Join(err, destination.Sync(), destination.Close()); err != nil {
		return err
	}
	return root.Chtimes(name, entry.Modified, entry.Modified)
}

// prepareDatabase migrates and checks the staged database, and rewrites its workspace paths for s.dataDir.
func (s *StagedBackup) prepareDatabase(archive *archiveReader) error {
	db, err := store.Open(s.stagingDir.DatabasePath())
	if err != nil {
		return newCorruptError(archive.path, apperror.CodeInvalid.Errorf("its database cannot be opened", "其数据库无法打开"))
	}
	defer db.Close()
	agents, err := db.ListAgents()
	if err != nil || db.ValidateCopy() != nil {
		return newCorruptError(archive.path, apperror.CodeInvalid.Errorf("its database fails the integrity check", "其数据库未通过完整性检查"))
	}
	s.result.Backup = describeBackup(archive.path, archive.manifest, archive.listHeaders(), agents)
	s.result.Running = slices.ContainsFunc(agents, func(agent store.Agent) bool { return agent.Running })
	for originalPath, entryName := range archive.manifest.Workspaces {
		restoredPath := filepath.Join(string(s.dataDir), filepath.FromSlash(entryName))
		if restoredPath == originalPath || !isWorkspaceEntry(entryName) {
			continue
		}
		if err := db.MoveWorkspace(originalPath, restoredPath); err != nil {
			return err
		}
	}
	return nil
}
