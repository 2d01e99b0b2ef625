package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"systole/backend/base/apperror"
)

// errConcurrentWrite means that a later write to the same path removed the temporary file of this write.
var errConcurrentWrite = errors.New("concurrent write to the same file")

// replaceAtomically writes content to a hidden temporary file and renames it to name. Atomic write libraries are
// not used because, if the process is killed, they leave a temporary file whose name cannot be distinguished
// from a user's file.
func (r Root) replaceAtomically(name, content string) error {
	root, relativePath, err := r.resolveWithinRoot(name)
	if err != nil {
		return err
	}
	path := filepath.Join(root, relativePath)
	mode, err := getReplacementMode(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	tempFile, err := createTempFile(dir, "."+filepath.Base(path)+".systole-")
	if err != nil {
		return err
	}
	defer os.Remove(tempFile.Name())
	_, err = tempFile.WriteString(content)
	_ = tempFile.Chmod(mode) // Some file systems do not support permissions.
	if err := cmp.Or(err, tempFile.Sync(), tempFile.Close()); err != nil {
		return err
	}
	if err = os.Rename(tempFile.Name(), path); errors.Is(err, fs.ErrNotExist) {
		return errConcurrentWrite
	}
	_ = dir.Sync() // Makes the rename durable on platforms that can sync a directory.
	return err
}

// getReplacementMode returns the mode of the file at path, or owner-only permissions for a new file.
// It returns an error if the file must not be replaced. Symlinks in path must already be resolved.
func getReplacementMode(path string) (fs.FileMode, error) {
	const ownerWritePermission = 0o200
	info, err := os.Lstat(path)
	if err != nil {
		return 0o600, nil
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return 0, apperror.CodeFailed.Errorf("it is a link to a file that does not exist", "它是指向不存在文件的链接")
	}
	if info.Mode().Perm()&ownerWritePermission == 0 {
		return 0, apperror.CodeFailed.Errorf("it is read-only", "它是只读的")
	}
	return info.Mode(), nil
}

// createTempFile removes the stale temporary files in dir that start with prefix, and creates a new one.
func createTempFile(dir *os.File, prefix string) (*os.File, error) {
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if strings.HasPrefix(name, prefix) {
			_ = os.Remove(filepath.Join(dir.Name(), name))
		}
	}
	return os.CreateTemp(dir.Name(), prefix)
}
