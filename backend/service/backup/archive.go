// Package backup writes the data directory as one zip file, and restores such a file.
package backup

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/store"
)

// Names of the archive's entries. The last two are the same as in the data directory.
const (
	manifestName   = "systole-backup.json"
	databaseName   = "systole.db"
	workspacesName = "workspaces"
)

const (
	// layoutVersion is the version of the archive's structure.
	layoutVersion      = 1
	maxSmallEntryBytes = 1 << 20
	zipSignature       = "PK\x03\x04"
)

// manifest describes a backup. Its JSON is a stored format.
type manifest struct {
	LayoutVersion  int          `json:"layout"`
	SchemaVersion  int          `json:"database_format"`
	SystoleVersion string       `json:"systole_version"`
	CreatedAt      instant.Time `json:"created_at"`
	// Workspaces maps the original path of each included workspace to its entry name.
	Workspaces map[string]string `json:"workspaces"`
	// HeadersDigest covers the names and modes of the other entries, which zip checksums do not.
	HeadersDigest string `json:"contents"`
}

func computeHeadersDigest(headers []*zip.FileHeader) string {
	hash := sha256.New()
	for _, header := range headers {
		fmt.Fprintf(hash, "%q %o\n", header.Name, header.Mode())
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// archiveReader is an open backup file.
type archiveReader struct {
	*zip.ReadCloser
	manifest manifest
	path     string
}

// openArchive opens a backup. Its error distinguishes an unreadable file, a corrupt backup and a
// file that is not a backup.
func openArchive(archivePath string) (*archiveReader, error) {
	info, err := os.Stat(archivePath)
	if err != nil {
		return nil, newUnreadableError(archivePath, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, newNotBackupError(archivePath)
	}
	zipReader, err := zip.OpenReader(archivePath)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, newUnreadableError(archivePath, fs.ErrPermission)
	case err != nil && hasZipSignature(archivePath):
		return nil, newCorruptError(archivePath, err)
	case err != nil:
		return nil, newNotBackupError(archivePath)
	}
	archive := &archiveReader{ReadCloser: zipReader, path: archivePath}
	if err := archive.readManifest(); err != nil {
		return nil, errors.Join(err, archive.Close())
	}
	return archive, nil
}

func (a *archiveReader) readManifest() error {
	index := slices.IndexFunc(a.File, func(entry *zip.File) bool { return entry.Name == manifestName })
	if index < 0 {
		return newNotBackupError(a.path)
	}
	content, err := readSmallEntry(a.File[index])
	if err == nil {
		err = json.Unmarshal(content, &a.manifest)
	}
	if err != nil {
		return newCorruptError(a.path, err)
	}
	return nil
}

// listHeaders returns the headers of all entries except the manifest.
func (a *archiveReader) listHeaders() []*zip.FileHeader {
	var headers []*zip.FileHeader
	for _, entry := range a.File {
		if entry.Name != manifestName {
			headers = append(headers, &entry.FileHeader)
		}
	}
	return headers
}

// validateEntries checks the versions and the digest in the manifest, and that the archive holds a
// database, workspace files and nothing else.
func (a *archiveReader) validateEntries() error {
	if a.manifest.LayoutVersion > layoutVersion || a.manifest.SchemaVersion > store.GetSchemaVersion() {
		return apperror.CodeInvalid.Errorf("the backup %s was made by a newer Systole (%s); upgrade first. Nothing was changed",
			"备份 %s 由更新版本的 Systole（%s）创建；请先升级。未作任何更改", a.path, textutil.Truncate(a.manifest.SystoleVersion, 40))
	}
	headers := a.listHeaders()
	matchesDigest := a.manifest.HeadersDigest == computeHeadersDigest(headers)
	hasDatabase := slices.ContainsFunc(headers, isDatabaseEntry)
	hasUnexpectedEntry := slices.ContainsFunc(headers, func(header *zip.FileHeader) bool {
		return !isDatabaseEntry(header) && !isWorkspaceEntry(header.Name)
	})
	if !matchesDigest || !hasDatabase || hasUnexpectedEntry {
		return newCorruptError(a.path, apperror.CodeInvalid.Errorf("its files are not those that were saved", "其中的文件与保存时不一致"))
	}
	return nil
}

func isDatabaseEntry(header *zip.FileHeader) bool {
	return header.Name == databaseName && header.Mode().IsRegular() && header.UncompressedSize64 > 0
}

func isWorkspaceEntry(name string) bool {
	return strings.HasPrefix(path.Clean(name)+"/", workspacesName+"/")
}

// readSmallEntry reads at most maxSmallEntryBytes of entry.
func readSmallEntry(entry *zip.File) ([]byte, error) {
	reader, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(io.LimitReader(reader, maxSmallEntryBytes))
}

func hasZipSignature(filePath string) bool {
	file, err := os.Open(filePath)
	if err != nil {
		return false
	}
	defer file.Close()
	prefix, _ := io.ReadAll(io.LimitReader(file, int64(len(zipSignature))))
	return string(prefix) == zipSignature
}

func newUnreadableError(archivePath string, cause error) error {
	return apperror.CodeInvalid.Errorf("cannot read %s: %v", "无法读取 %s：%v", archivePath, cause)
}

func newNotBackupError(archivePath string) error {
	return apperror.CodeInvalid.Errorf("%s is not a Systole backup; nothing was changed", "%s 不是 Systole 的备份；未作任何更改", archivePath)
}

func newCorruptError(archivePath string, cause error) error {
	return apperror.CodeInvalid.Errorf("the backup %s is truncated or damaged (%v); nothing was changed", "备份 %s 不完整或已损坏（%v）；未作任何更改", archivePath, cause)
}
