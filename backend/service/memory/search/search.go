// Package search finds lines in MEMORY.md and the daily notes. It reads the files for each query, so
// there is no index to become stale and no tokenizer to miss a Chinese word.
package search

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
)

const (
	maxQueryWords   = 32
	defaultHitLimit = 50
)

// FindLines returns up to limit lines that contain every word of query: first those of MEMORY.md,
// then those of the notes, newest first. A limit of 0 means defaultHitLimit.
func FindLines(files *notes.Files, query string, limit int) ([]memoryapi.SearchHit, error) {
	words := bytes.Fields(notetext.AppendFolded(nil, notetext.ComposeAccents([]byte(query))))
	if len(words) == 0 || len(words) > maxQueryWords || limit < 0 {
		return nil, apperror.CodeInvalid.Errorf("give 1 to 32 words to search for, and a limit that is not negative",
			"请给出 1 到 32 个搜索词，且数量上限不能为负")
	}
	// The longest word is the most selective, so it is tested first.
	slices.SortFunc(words, func(left, right []byte) int { return cmp.Compare(len(right), len(left)) })
	limit = cmp.Or(limit, defaultHitLimit)

	memoryFileName := files.ResolveMemoryFile()
	memoryFile, readErr := files.ReadFile(memoryFileName)
	days, listErr := files.ListDays()
	if err := cmp.Or(readErr, listErr); err != nil {
		return nil, err
	}
	matcher := lineMatcher{words: words, limit: limit}
	hits := matcher.findHits([]byte(memoryFile.Text), memoryapi.SearchHit{Path: memoryFileName})
	slices.Reverse(days)
	hits = append(hits, searchNotes(files, days, words, limit)...)
	hits = hits[:min(len(hits), limit)]
	for i, hit := range hits {
		if hit.Day != "" {
			hits[i].Path = files.ResolveNotePath(hit.Day)
		}
	}
	return hits, nil
}

// searchNotes splits days into one contiguous shard per CPU, and returns the hits in the order of days.
func searchNotes(files *notes.Files, days []string, words [][]byte, limit int) []memoryapi.SearchHit {
	if len(days) == 0 {
		return nil
	}
	dailyRoot, err := os.OpenRoot(files.Workspace.ResolvePath(notes.DailyDirectory))
	if err != nil {
		return nil
	}
	defer dailyRoot.Close()
	workerCount := runtime.GOMAXPROCS(0)
	shards := slices.Collect(slices.Chunk(days, (len(days)+workerCount-1)/workerCount))
	hitsByShard := make([][]memoryapi.SearchHit, len(shards))
	var workers sync.WaitGroup
	for i, shard := range shards {
		workers.Go(func() {
			reader := noteReader{files: files, dailyRoot: dailyRoot}
			matcher := lineMatcher{words: words, limit: limit}
			for _, day := range shard {
				if len(hitsByShard[i]) >= limit {
					return
				}
				hitsByShard[i] = append(hitsByShard[i], matcher.findHits(reader.readNote(day), memoryapi.SearchHit{Day: day})...)
			}
		})
	}
	workers.Wait()
	return slices.Concat(hitsByShard...)
}

// noteReader reads notes into one reused buffer.
type noteReader struct {
	files     *notes.Files
	dailyRoot *os.Root
	buffer    bytes.Buffer
}

// readNote returns the text of the note for day, valid until the next call. An unreadable note is empty.
func (r *noteReader) readNote(day string) []byte {
	if text, ok := r.readUndecoded(day); ok {
		return text
	}
	file, _ := r.files.ReadFile(r.files.ResolveNotePath(day))
	return []byte(file.Text)
}

// readUndecoded is the fast path for a UTF-8 note with line feeds in the daily directory.
func (r *noteReader) readUndecoded(day string) (text []byte, ok bool) {
	// O_NONBLOCK saves four system calls per file, and avoids blocking on a named pipe.
	file, err := r.dailyRoot.OpenFile(day+".md", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	r.buffer.Reset()
	if _, err := r.buffer.ReadFrom(io.LimitReader(file, notes.MaxFileBytes)); err != nil {
		return nil, false
	}
	text = r.buffer.Bytes()
	needsDecoding := bytes.IndexByte(text, 0) >= 0 || bytes.IndexByte(text, '\n') < 0
	return bytes.TrimPrefix(text, []byte("\ufeff")), !needsDecoding
}
