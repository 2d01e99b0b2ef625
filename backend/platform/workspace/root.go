// Package workspace reads and writes the user's files, confined to one directory.
package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"systole/backend/base/apperror"
)

// The English messages of these errors appear in evidence, and are therefore part of verdict digests.
var (
	// ErrOutside is returned for a path that leaves the workspace, directly or through a symlink.
	ErrOutside error = apperror.CodeFailed.Errorf("it is outside the workspace", "它位于工作区之外")
	// ErrNotFile is returned for a directory, and for a pipe or device, whose reads could block indefinitely.
	ErrNotFile error = apperror.CodeFailed.Errorf("it is not a regular file", "它不是普通文件")

	errNotDirectory error = apperror.CodeFailed.Errorf("it is not a directory", "它不是文件夹")
)

// Root confines file access to an agent's workspace directory.
type Root struct {
	Dir string
	// ExcludedPaths lists paths that are treated as outside the workspace even if Dir contains them.
	ExcludedPaths []string
}

// Validate returns an error unless r.Dir is an accessible directory.
func (r Root) Validate() error {
	info, err := os.Stat(r.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return apperror.CodeInvalid.Errorf("the workspace %s does not exist", "工作区 %s 不存在", r.Dir)
	case err != nil:
		return apperror.CodeFailed.Errorf("the workspace %s cannot be opened: %v", "无法打开工作区 %s：%v", r.Dir, UnwrapPathError(err))
	case !info.IsDir():
		return apperror.CodeInvalid.Errorf("the workspace %s is not a directory", "工作区 %s 不是文件夹", r.Dir)
	}
	return nil
}

// ResolvePath returns the full path of name, expanding a leading "~/". The result may be outside the workspace.
func (r Root) ResolvePath(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		homeDirectory, _ := os.UserHomeDir()
		return filepath.Join(homeDirectory, rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.Dir, name)
}

// IsOutside reports whether name is lexically outside the workspace, in which case a grant can allow it. It is
// false for a path that escapes only through a symlink.
func (r Root) IsOutside(name string) bool {
	_, _, err := r.resolveWithinRoot(name)
	return errors.Is(err, ErrOutside) && !containsPath(r.Dir, r.ResolvePath(name))
}

// GetVolumeRoot returns a Root for the whole volume that contains name, with the same ExcludedPaths.
func (r Root) GetVolumeRoot(name string) Root {
	return Root{Dir: filepath.VolumeName(r.ResolvePath(name)) + string(filepath.Separator), ExcludedPaths: r.ExcludedPaths}
}

// resolveWithinRoot resolves symlinks and returns the workspace directory and the path of name relative to it.
func (r Root) resolveWithinRoot(name string) (root, relativePath string, err error) {
	if root, err = filepath.EvalSymlinks(r.Dir); err != nil {
		return "", "", err
	}
	path := resolveSymlinks(r.ResolvePath(name))
	// The comparison ignores case because the file system may be case-insensitive.
	excludesPath := func(excludedPath string) bool {
		return containsPath(strings.ToLower(resolveSymlinks(excludedPath)), strings.ToLower(path))
	}
	if !containsPath(root, path) || slices.ContainsFunc(r.ExcludedPaths, excludesPath) {
		return "", "", ErrOutside
	}
	relativePath, err = filepath.Rel(root, path)
	return root, relativePath, err
}

// resolveSymlinks resolves the symlinks in the longest existing prefix of path.
func resolveSymlinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolveSymlinks(parent), filepath.Base(path))
	}
	return path
}

func containsPath(directory, path string) bool {
	relativePath, err := filepath.Rel(directory, path)
	return err == nil && filepath.IsLocal(relativePath)
}

// accessWithinRoot calls access with an os.Root, so that a symlink created after resolveWithinRoot still cannot
// escape the workspace.
func accessWithinRoot[T any](r Root, name string, access func(root *os.Root, relativePath string) (T, error)) (T, error) {
	var zero T
	dir, relativePath, err := r.resolveWithinRoot(name)
	if err != nil {
		return zero, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return zero, err
	}
	defer root.Close()
	return access(root, relativePath)
}

// Stat returns the metadata of the file or directory name.
func (r Root) Stat(name string) (fs.FileInfo, error) {
	return accessWithinRoot(r, name, (*os.Root).Stat)
}

// Open opens a regular file for reading.
func (r Root) Open(name string) (*os.File, error) {
	return accessWithinRoot(r, name, func(root *os.Root, relativePath string) (*os.File, error) {
		if info, err := root.Stat(relativePath); err == nil && !info.Mode().IsRegular() {
			return nil, ErrNotFile
		}
		return root.Open(relativePath)
	})
}

// ReadDir returns the entries of the directory name, sorted by file name.
func (r Root) ReadDir(name string) ([]fs.DirEntry, error) {
	return accessWithinRoot(r, name, func(root *os.Root, relativePath string) ([]fs.DirEntry, error) {
		if info, err := root.Stat(relativePath); err == nil && !info.IsDir() {
			return nil, errNotDirectory
		}
		return fs.ReadDir(root.FS(), filepath.ToSlash(relativePath))
	})
}

// ResolveCase returns the top-level entry that matches name case-insensitively, preferring an exact match. If
// there is none, it returns name.
func (r Root) ResolveCase(name string) string {
	if _, err := os.Lstat(r.ResolvePath(name)); err == nil {
		return name
	}
	entries, _ := os.ReadDir(r.Dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			return entry.Name()
		}
	}
	return name
}

// UnwrapPathError removes the operation and path from err, for use in a message that already includes the path.
func UnwrapPathError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
