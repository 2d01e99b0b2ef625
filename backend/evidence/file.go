package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/platform/workspace"
)

const (
	// largeFileHeadBytes is read from the start of a file over MaxBytes; the rest comes from its end.
	largeFileHeadBytes = 64 << 10
	// minGlobFileBytes is the minimum that a file counts against MaxBytes in a glob, which limits the
	// number of files that are opened.
	minGlobFileBytes = 32 << 10
)

// datePlaceholders are replaced by the current date in a path.
var datePlaceholders = []string{"YYYY-MM-DD", "{date}", "{today}", "<date>"}

// NewPathRef returns the ref for a path that the checklist names. With includesMetadata, the
// snapshot also covers the size and modification time.
func NewPathRef(root workspace.Root, path string, includesMetadata bool) heartbeat.Ref {
	return heartbeat.Ref{Kind: heartbeat.RefFile, Target: path, IncludesMetadata: includesMetadata, IsOutsideWorkspace: root.IsOutside(path)}
}

// resolveAuthorizedPath returns the root through which ref may be read, and its path in that root.
// A path outside the workspace requires a grant.
func (r *Reader) resolveAuthorizedPath(ref heartbeat.Ref, itemTitle string) (root workspace.Root, path string, err error) {
	if !ref.IsOutsideWorkspace {
		return r.Workspace, ref.Target, nil
	}
	root = r.Workspace.GetVolumeRoot(ref.Target)
	path = r.Workspace.ResolvePath(ref.Target)
	// No grant is requested for a missing file: the text may only resemble a path, as /health does.
	if _, err := root.Stat(path); err != nil {
		return root, path, workspace.UnwrapPathError(err)
	}
	_, err = r.Authorizer.AuthorizeEvidence(AccessRequest{Kind: heartbeat.RefFile, Target: path, ItemTitle: itemTitle})
	return root, path, err
}

// Stat returns the metadata of a path that the checklist item itemTitle names.
func (r *Reader) Stat(path, itemTitle string) (fs.FileInfo, error) {
	root, resolvedPath, err := r.resolveAuthorizedPath(NewPathRef(r.Workspace, path, false), itemTitle)
	if err != nil {
		return nil, err
	}
	info, err := root.Stat(resolvedPath)
	return info, workspace.UnwrapPathError(err)
}

// readPath reads a file, lists a directory or, inside the workspace, expands a glob, regardless of ref.Kind.
func (r *Reader) readPath(ref heartbeat.Ref, itemTitle string) (snapshot Snapshot) {
	root, path, err := r.resolveAuthorizedPath(ref, itemTitle)
	if err != nil {
		return Snapshot{Err: err}
	}
	path = r.expandDatePlaceholders(path)
	isGlob := !ref.IsOutsideWorkspace && strings.ContainsAny(filepath.Base(path), "*?")
	info, err := root.Stat(path)
	switch {
	case isGlob && errors.Is(err, fs.ErrNotExist):
		snapshot.Text, err = readGlob(root, path)
	case err != nil:
		return Snapshot{Err: workspace.UnwrapPathError(err)}
	case info.IsDir():
		// A directory that an item names has kind RefFile. Editing any file in it must count as a change.
		snapshot.Text, err = r.listDirectory(root, path, ref.IncludesMetadata || ref.Kind == heartbeat.RefFile)
	default:
		snapshot.Text, err = readFile(root, path, info.Size())
		if ref.IncludesMetadata {
			snapshot.Status = r.formatMetadata(info)
		}
	}
	snapshot.Err = workspace.UnwrapPathError(err)
	return snapshot
}

func (r *Reader) expandDatePlaceholders(path string) string {
	today := r.Authorizer.GetCurrentTime().In(r.Config.GetLocation()).Format(time.DateOnly)
	for _, placeholder := range datePlaceholders {
		path = strings.ReplaceAll(path, placeholder, today)
	}
	return path
}

func (r *Reader) formatMetadata(info fs.FileInfo) string {
	return fmt.Sprintf("%d bytes, modified %s", info.Size(), info.ModTime().In(r.Config.GetLocation()).Format("2006-01-02 15:04"))
}

// readFile returns the text of a file of size bytes. Above MaxBytes it skips the middle, which
// limits the cost of a large log on each beat.
func readFile(root workspace.Root, path string, size int64) (string, error) {
	file, err := root.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	source := io.LimitReader(file, MaxBytes)
	if size > MaxBytes {
		const tailBytes = MaxBytes - largeFileHeadBytes
		source = io.MultiReader(
			io.LimitReader(file, largeFileHeadBytes),
			strings.NewReader(fmt.Sprintf("\n[%d bytes were not read]\n", size-MaxBytes)),
			io.NewSectionReader(file, size-tailBytes, tailBytes),
		)
	}
	data, err := io.ReadAll(source)
	return decodeText(data), err
}

func (r *Reader) listDirectory(root workspace.Root, path string, includesMetadata bool) (string, error) {
	entries, err := root.ReadDir(path)
	var listing strings.Builder
	for _, entry := range entries {
		listing.WriteString(entry.Name())
		if entry.IsDir() {
			listing.WriteString("/")
		} else if includesMetadata {
			if info, err := entry.Info(); err == nil {
				listing.WriteString(" (" + r.formatMetadata(info) + ")")
			}
		}
		listing.WriteString("\n")
	}
	return cmp.Or(listing.String(), "(empty folder)"), err
}

// readGlob concatenates the files that match pattern, such as logs/*.log, with the newest last.
// Once the newest files reach MaxBytes, older ones are listed by name only.
func readGlob(root workspace.Root, pattern string) (string, error) {
	files, err := listGlobMatches(root, pattern)
	sections := make([]string, len(files))
	remainingBytes := int64(MaxBytes)
	for i, info := range files {
		path := filepath.Join(filepath.Dir(pattern), info.Name())
		content := "(not read)"
		if remainingBytes > 0 {
			var readErr error
			if content, readErr = readFile(root, path, info.Size()); readErr != nil {
				content = "(" + workspace.UnwrapPathError(readErr).Error() + ")"
			}
		}
		remainingBytes -= max(info.Size(), minGlobFileBytes)
		sections[i] = "==> " + filepath.ToSlash(path) + " <==\n" + strings.TrimRight(content, "\n")
	}
	slices.Reverse(sections)
	return cmp.Or(strings.Join(sections, "\n"), "(no file matches)"), err
}

// listGlobMatches returns the files that match pattern, newest first. Only the last element of
// pattern may contain wildcards.
func listGlobMatches(root workspace.Root, pattern string) (files []fs.FileInfo, err error) {
	entries, err := root.ReadDir(filepath.Dir(pattern))
	for _, entry := range entries {
		isMatch, _ := filepath.Match(filepath.Base(pattern), entry.Name())
		if !isMatch || entry.IsDir() {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files, err
}
