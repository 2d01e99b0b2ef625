package checklist

import (
	"io/fs"
	"os"
	"sync"
	"time"

	"systole/backend/base/apperror"
	"systole/backend/parser/checklistfile"
	"systole/backend/platform/workspace"
)

// parseCache holds the parse result of one agent's file, and the file's metadata for detecting edits.
type parseCache struct {
	mu sync.Mutex
	// key covers the date and zone too, because relative dates are resolved while parsing.
	key    string
	parsed checklistfile.Checklist
	path   string
	info   fs.FileInfo
}

// readAndParse always reads the file, and parses it only if its content, the date or the zone has changed.
func (c *parseCache) readAndParse(root workspace.Root, now time.Time) (workspace.File, checklistfile.Checklist, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.path = root.ResolvePath(root.ResolveCase(workspace.ChecklistFileName))
	c.info, _ = os.Stat(c.path)
	file, err := root.ReadChecklist()
	if err != nil {
		return file, checklistfile.Checklist{}, err
	}
	if key := file.Version + now.Format(time.DateOnly) + now.Location().String(); key != c.key {
		if err := apperror.RunWithRecover(func() { c.parsed = checklistfile.Parse(file.Text, now) }); err != nil {
			return file, checklistfile.Checklist{}, err
		}
		c.key = key
	}
	return file, c.parsed, c.parsed.Err
}

// PollForEdit reports whether the size or modification time of the agent's HEARTBEAT.md has changed
// since it was last read or polled.
func (s *Service) PollForEdit(agentID string) bool {
	cache := s.caches.GetOrCreate(agentID)
	if !cache.mu.TryLock() {
		return false // The file is being read now.
	}
	defer cache.mu.Unlock()
	previous := cache.info
	cache.info, _ = os.Stat(cache.path)
	if previous == nil || cache.info == nil {
		return previous != cache.info
	}
	return !previous.ModTime().Equal(cache.info.ModTime()) || previous.Size() != cache.info.Size()
}
