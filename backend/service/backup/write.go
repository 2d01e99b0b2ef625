package backup

import (
	"archive/zip"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"systole/backend/api/backupapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/platform/datadir"
	"systole/backend/store"
)

// Write saves the database and the workspaces inside dir to archivePath, atomically.
func Write(ctx context.Context, dir datadir.Dir, db *store.Store, archivePath string, now instant.Time) (backupapi.Backup, error) {
	if err := validateOutputPath(dir, archivePath); err != nil {
		return backupapi.Backup{}, err
	}
	agents, err := db.ListAgents()
	if err != nil {
		return backupapi.Backup{}, err
	}
	writer := &archiveWriter{ctx: ctx, manifest: newManifest(dir, agents, now)}
	if err := writer.writeFile(dir, db, archivePath); err != nil {
		return backupapi.Backup{}, apperror.CodeFailed.Errorf("the backup was not written: %v", "备份未能写入：%v", err)
	}
	return describeBackup(archivePath, writer.manifest, writer.headers, agents), nil
}

func newManifest(dir datadir.Dir, agents []store.Agent, now instant.Time) manifest {
	workspaces := map[string]string{}
	for _, agent := range agents {
		if relativePath, isInside := findRelativePath(dir.WorkspacesDirectory(), agent.Config.Workspace); isInside {
			workspaces[agent.Config.Workspace] = path.Join(workspacesName, filepath.ToSlash(relativePath))
		}
	}
	return manifest{LayoutVersion: layoutVersion, SchemaVersion: store.GetSchemaVersion(), SystoleVersion: heartbeat.Version, CreatedAt: now, Workspaces: workspaces}
}

// validateOutputPath allows overwriting only an empty file or an earlier backup, so that a mistyped
// archivePath cannot destroy a file.
func validateOutputPath(dir datadir.Dir, archivePath string) error {
	if err := validateAbsolutePath(archivePath); err != nil {
		return err
	}
	outputDirectory := filepath.Dir(archivePath)
	if info, err := os.Stat(outputDirectory); err != nil || !info.IsDir() {
		return apperror.CodeInvalid.Errorf("there is no directory %s", "文件夹 %s 不存在", outputDirectory)
	}
	if _, isInside := findRelativePath(string(dir), outputDirectory); isInside {
		return apperror.CodeInvalid.Errorf("a backup inside the data directory would be lost with it; choose a path outside %s", "放在数据文件夹里的备份会随它一起丢失；请选择 %s 之外的位置", dir)
	}
	if !hasExistingContent(archivePath) {
		return nil
	}
	existingBackup, err := openArchive(archivePath)
	if err != nil {
		return apperror.CodeInvalid.Errorf("%s exists and is not a Systole backup, so it was not overwritten; choose another file name", "%s 已存在且不是 Systole 的备份，因此未作改动；请换一个文件名", archivePath)
	}
	return existingBackup.Close()
}

// hasExistingContent reports whether filePath exists and is anything but an empty regular file.
func hasExistingContent(filePath string) bool {
	info, err := os.Stat(filePath)
	if err != nil {
		return false
	}
	return !info.Mode().IsRegular() || info.Size() > 0
}

func describeBackup(archivePath string, archiveManifest manifest, headers []*zip.FileHeader, agents []store.Agent) backupapi.Backup {
	description := backupapi.Backup{Path: archivePath, CreatedAt: archiveManifest.CreatedAt}
	if info, err := os.Stat(archivePath); err == nil {
		description.Bytes = info.Size()
	}
	for _, header := range headers {
		if header.Name != databaseName && !header.Mode().IsDir() {
			description.FileCount++
		}
	}
	for _, agent := range agents {
		description.Agents = append(description.Agents, agent.ID)
		workspacePath := agent.Config.Workspace
		isExcluded := archiveManifest.Workspaces[workspacePath] == ""
		if isExcluded && !slices.Contains(description.ExcludedWorkspaces, workspacePath) {
			description.ExcludedWorkspaces = append(description.ExcludedWorkspaces, workspacePath)
		}
	}
	return description
}
