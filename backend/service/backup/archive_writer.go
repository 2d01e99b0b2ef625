package backup

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"systole/backend/platform/datadir"
	"systole/backend/store"
)

// archiveWriter writes one backup.
type archiveWriter struct {
	ctx       context.Context
	manifest  manifest
	zipWriter *zip.Writer
	// headers lists the entries written so far.
	headers []*zip.FileHeader
}

// writeFile takes a snapshot of db and streams the archive to archivePath, or to its target if it is a link.
func (w *archiveWriter) writeFile(dir datadir.Dir, db *store.Store, archivePath string) error {
	snapshotDirectory, err := createStagingDirectory(dir)
	if err != nil {
		return err
	}
	defer os.RemoveAll(snapshotDirectory)
	if err := db.CopyTo(filepath.Join(snapshotDirectory, databaseName)); err != nil {
		return err
	}
	pipeReader, pipeWriter := io.Pipe()
	defer pipeReader.Close()
	go func() {
		pipeWriter.CloseWithError(w.writeArchive(pipeWriter, os.DirFS(snapshotDirectory), os.DirFS(string(dir))))
	}()
	return atomic.WriteFile(resolveSymlinks(archivePath), pipeReader)
}

func (w *archiveWriter) writeArchive(output io.Writer, snapshotFiles, dataFiles fs.FS) error {
	w.zipWriter = zip.NewWriter(output)
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // Fails only for an invalid level.
	w.zipWriter.RegisterCompressor(zip.Deflate, func(entryOutput io.Writer) (io.WriteCloser, error) {
		compressor.Reset(entryOutput)
		return compressor, nil
	})
	if err := w.addTree(snapshotFiles, databaseName); err != nil {
		return err
	}
	if err := w.addTree(dataFiles, workspacesName); err != nil {
		return err
	}
	w.manifest.HeadersDigest = computeHeadersDigest(w.headers)
	manifestWriter, err := w.zipWriter.Create(manifestName)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(manifestWriter).Encode(w.manifest), w.zipWriter.Close())
}

// addTree skips files that are deleted during the walk, since the engine and editors keep running.
func (w *archiveWriter) addTree(files fs.FS, root string) error {
	return fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = w.addFile(files, name, entry)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return errors.Join(err, w.ctx.Err())
	})
}

// addFile stores a symbolic link without following it, so that no file outside the workspace is included.
func (w *archiveWriter) addFile(files fs.FS, name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	switch {
	case info.IsDir():
		return w.addEntry(name+"/", info, strings.NewReader(""))
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := fs.ReadLink(files, name)
		if err != nil {
			return err
		}
		return w.addEntry(name, info, strings.NewReader(target))
	case info.Mode().IsRegular():
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return w.addEntry(name, info, file)
	}
	return nil // Sockets and pipes have no content to save.
}

func (w *archiveWriter) addEntry(name string, info fs.FileInfo, content io.Reader) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode())
	entryWriter, err := w.zipWriter.CreateHeader(header)
	if err != nil {
		return err
	}
	w.headers = append(w.headers, header)
	_, err = io.Copy(entryWriter, content)
	return err
}
