package transcript

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// archiveTimeLayout is the format of the timestamp in the file name of an archive.
const archiveTimeLayout = "2006-01-02T15-04-05"

// directorySource is a Source whose transcripts are JSONL files.
type directorySource struct {
	root     string
	projects []string
	format   recordFormat
	// isExcluded matches the files and directories that contain no conversation of the user's.
	isExcluded func(name string, isDirectory bool) bool
	// readBuffer and overflow are reused across files to reduce garbage collection.
	readBuffer []byte
	overflow   overflowBuffer
}

func (s *directorySource) Close() error { return nil }

func (s *directorySource) Scan() ([]Transcript, error) { return s.appendTranscripts(nil, s.root) }

// appendTranscripts appends the transcripts under directory. It does not follow symbolic links,
// because the user authorized only the source's own directory.
func (s *directorySource) appendTranscripts(transcripts []Transcript, directory string) ([]Transcript, error) {
	files, err := readDirectory(directory)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), ".") || s.isExcluded(file.Name(), file.IsDir()) {
			continue
		}
		path := directory + string(filepath.Separator) + file.Name()
		switch {
		case file.IsDir():
			var subdirectoryErr error
			transcripts, subdirectoryErr = s.appendTranscripts(transcripts, path)
			err = errors.Join(err, subdirectoryErr)
		case file.Mode().IsRegular() && file.Size() > 0:
			if entry, ok := describeFile(path, file); ok {
				transcripts = append(transcripts, entry)
			}
		}
	}
	return transcripts, err
}

func readDirectory(directory string) ([]fs.FileInfo, error) {
	file, err := os.Open(directory)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdir(-1)
}

// describeFile parses a file name of the form <name>.jsonl[.deleted.<time>|.reset.<time>][.zst].
// ok is false for any other name.
func describeFile(path string, info fs.FileInfo) (entry Transcript, ok bool) {
	name, suffix, ok := strings.Cut(strings.TrimSuffix(info.Name(), ".zst"), ".jsonl")
	entry = Transcript{Key: path, Name: name, State: StateActive, Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if !ok || suffix == "" {
		return entry, ok
	}
	state, timestamp, _ := strings.Cut(suffix[1:], ".")
	entry.State = State(state)
	if archivedAt, err := time.Parse(archiveTimeLayout, takePrefix(timestamp, len(archiveTimeLayout))); err == nil {
		entry.Modified = archivedAt.UnixNano()
	}
	return entry, entry.State == StateDeleted || entry.State == StateReset
}

func (s *directorySource) Read(ctx context.Context, entry Transcript, cursor Cursor, yield func(Message) error) (ReadResult, error) {
	file, err := os.Open(entry.Key)
	if err != nil {
		return ReadResult{}, err
	}
	defer file.Close()
	if strings.HasSuffix(entry.Key, ".zst") {
		return s.readCompressed(ctx, entry, file, yield)
	}
	if !cursor.Position.isValidIn(file) {
		cursor = Cursor{}
	}
	if _, err := file.Seek(cursor.Position.End, io.SeekStart); err != nil {
		return ReadResult{}, err
	}
	return s.readLines(ctx, s.newReader(entry, cursor, yield), file)
}

// readCompressed always reads from the start. A truncated archive yields the messages before the truncation.
func (s *directorySource) readCompressed(ctx context.Context, entry Transcript, input io.Reader, yield func(Message) error) (ReadResult, error) {
	decoder, err := zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(2*MaxRecordBytes))
	if err != nil {
		return ReadResult{}, err
	}
	defer decoder.Close()
	r := s.newReader(entry, Cursor{}, yield)
	_, err = s.readLines(ctx, r, decoder)
	isInterrupted := r.yieldErr != nil || ctx.Err() != nil
	if err == nil || isInterrupted {
		return r.ReadResult, err
	}
	r.reportCorruptRecord("cannot be decompressed from here on", "从此处起无法解压")
	return r.finishRead()
}

func (s *directorySource) newReader(entry Transcript, cursor Cursor, yield func(Message) error) *reader {
	return &reader{Cursor: cursor, format: s.format, transcript: entry, projects: s.projects, yield: yield}
}
