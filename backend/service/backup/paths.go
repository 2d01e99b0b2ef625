package backup

import (
	"os"
	"path/filepath"

	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
	"systole/backend/platform/datadir"
)

func validateAbsolutePath(archivePath string) error {
	if !filepath.IsAbs(archivePath) {
		return apperror.CodeInvalid.Errorf("give the backup's full path, not %q", "请给出备份文件的完整路径，而不是 %q", textutil.Truncate(archivePath, 200))
	}
	return nil
}

// createStagingDirectory creates a private directory on the same file system as dir.
func createStagingDirectory(dir datadir.Dir) (string, error) {
	if err := os.MkdirAll(dir.StagingDirectory(), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(dir.StagingDirectory(), "")
}

// findRelativePath returns target relative to parent, after resolving symbolic links in both.
func findRelativePath(parent, target string) (relativePath string, isInside bool) {
	relativePath, err := filepath.Rel(resolveSymlinks(parent), resolveSymlinks(target))
	return relativePath, err == nil && filepath.IsLocal(relativePath)
}

// resolveSymlinks returns filePath unchanged if it cannot be resolved.
func resolveSymlinks(filePath string) string {
	if resolved, err := filepath.EvalSymlinks(filePath); err == nil {
		return resolved
	}
	return filePath
}
