// Package notes reads and writes the Markdown files of a workspace's memory. It renders note entries
// into daily notes without overwriting the user's edits, and records every write so that it can be
// undone.
package notes

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/platform/workspace"
	"systole/backend/store"
)

// Paths relative to the workspace.
const (
	MemoryFileName = "MEMORY.md"
	DailyDirectory = "memory/daily"
	// ArchiveDirectory contains the notes that a cleanup moved. They are still read and searched.
	ArchiveDirectory = "memory/archive"
)

// MaxFileBytes is the size limit for reading a note, MEMORY.md or a JSON file.
const MaxFileBytes = 16 << 20

// Files gives one agent access to the memory files of its workspace and to their database records.
type Files struct {
	AgentID   string
	Config    heartbeat.Config
	Workspace workspace.Root
	Store     *store.Store
	Now       func() instant.Time
}

// GetOwnerKey returns the owner of the workspace's records. It is an absolute path, so it cannot
// collide with an agent ID.
func (f *Files) GetOwnerKey() string { return f.Workspace.Dir }

// GetLocation returns the agent's time zone.
func (f *Files) GetLocation() *time.Location { return f.Config.GetLocation() }

// ResolveMemoryFile returns the name of MEMORY.md in the letter case that it has on disk.
func (f *Files) ResolveMemoryFile() string { return f.Workspace.ResolveCase(MemoryFileName) }

// ReadFile reads the workspace file name. A missing file is empty.
func (f *Files) ReadFile(name string) (workspace.File, error) {
	return f.Workspace.Read(name, MaxFileBytes)
}

// GetDailyPath returns the path of the note for day (YYYY-MM-DD) in DailyDirectory.
func GetDailyPath(day string) string { return DailyDirectory + "/" + day + ".md" }

func getArchivePath(day string) string { return ArchiveDirectory + "/" + day + ".md" }

// ResolveNotePath returns the archive path if the note for day is only there, or else its daily path.
func (f *Files) ResolveNotePath(day string) string {
	if !f.hasFile(GetDailyPath(day)) && f.IsArchived(day) {
		return getArchivePath(day)
	}
	return GetDailyPath(day)
}

func (f *Files) hasFile(name string) bool {
	_, err := os.Lstat(f.Workspace.ResolvePath(name))
	return err == nil
}

func isValidDay(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// parseNoteFileName returns the day of a file name of the form YYYY-MM-DD.md.
func parseNoteFileName(name string) (day string, ok bool) {
	day, ok = strings.CutSuffix(name, ".md")
	return day, ok && isValidDay(day)
}

// ListDays returns the days that have a note, oldest first. It includes archived notes and notes
// that other programs wrote.
func (f *Files) ListDays() ([]string, error) {
	entries, err := f.Workspace.ReadDir(DailyDirectory)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, f.Workspace.Validate()
	}
	if err != nil {
		return nil, apperror.CodeFailed.Errorf("%s cannot be read: %v", "无法读取 %s：%v", f.Workspace.ResolvePath(DailyDirectory), err)
	}
	days := f.ListRegularNotes(ArchiveDirectory)
	for _, entry := range entries {
		if day, ok := parseNoteFileName(entry.Name()); ok && !entry.IsDir() {
			days = append(days, day)
		}
	}
	slices.Sort(days)
	return slices.Compact(days), nil
}

// ListNoteDays returns the days of ListDays with their conversation counts.
func (f *Files) ListNoteDays() ([]memoryapi.NoteDay, error) {
	days, listErr := f.ListDays()
	storedDays, countErr := f.Store.ListNoteDays(f.GetOwnerKey())
	conversationCounts := map[string]int{}
	for _, storedDay := range storedDays {
		conversationCounts[storedDay.Day] = storedDay.Conversations
	}
	noteDays := make([]memoryapi.NoteDay, len(days))
	for i, day := range days {
		noteDays[i] = memoryapi.NoteDay{Day: day, Conversations: conversationCounts[day]}
	}
	return noteDays, errors.Join(listErr, countErr)
}

// ReadNote returns the note for day, or MEMORY.md if day is "".
func (f *Files) ReadNote(day string) (memoryapi.Note, error) {
	var name string
	switch {
	case day == "":
		name = f.ResolveMemoryFile()
	case isValidDay(day):
		name = f.ResolveNotePath(day)
	default:
		return memoryapi.Note{}, apperror.CodeInvalid.Errorf("%q is not a day: write it as 2026-03-01",
			"%q 不是日期：请写成 2026-03-01", textutil.Truncate(day, 40))
	}
	file, err := f.ReadFile(name)
	if err != nil {
		return memoryapi.Note{}, err
	}
	return memoryapi.Note{Day: day, Path: file.Path, Text: file.Text, HTML: renderHTML(file.Text)}, nil
}
