package memory

import (
	"runtime/debug"
	"sync"
)

// transcriptGCPercent keeps the heap small while transcripts are read, which allocates much and retains little.
const transcriptGCPercent = 25

// gcTuner lowers GOGC while at least one reader is active.
type gcTuner struct {
	mu              sync.Mutex
	readerCount     int
	originalPercent int
}

// lowerGCPercent registers a reader. The last call of restore resets GOGC and returns free memory to the system.
func (t *gcTuner) lowerGCPercent() (restore func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readerCount++
	if t.readerCount == 1 {
		t.originalPercent = debug.SetGCPercent(transcriptGCPercent)
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.readerCount--
		if t.readerCount == 0 {
			debug.SetGCPercent(t.originalPercent)
			debug.FreeOSMemory()
		}
	}
}
