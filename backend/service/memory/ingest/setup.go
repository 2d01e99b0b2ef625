package ingest

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"systole/backend/base/instant"
	"systole/backend/service/memory/config"
	"systole/backend/service/memory/notes"
	"systole/backend/store"
)

// The first sync imports both kinds from the state file of the heartbeat-memory skill. Each value is
// keyed by session ID.
const (
	// importedTimeRecords contains the time up to which the skill had written notes.
	importedTimeRecords store.RecordKind[map[string]instant.Time] = "memory-adopted"
	// importedCountRecords contains the skill's lastMessageCount, from which Systole continues to count.
	importedCountRecords store.RecordKind[map[string]int] = "memory-adopted-counts"
)

// loadProgress sets r.importedTimes, and returns the stored progress by transcript key.
func (r *syncRun) loadProgress() (progressByKey map[string]transcriptProgress, err error) {
	if r.SyncState.StartedAt == 0 {
		r.importedTimes, err = r.StateFile.ParseProcessedTimes(r.Files)
	} else {
		r.importedTimes, err = importedTimeRecords.Get(r.store, r.ownerKey, "")
	}
	if err != nil {
		return nil, err
	}
	return progressRecords.GetAll(r.store, r.ownerKey)
}

// recordFirstSync stores the start time and the progress imported from the skill.
func (r *syncRun) recordFirstSync(tx *store.Store) error {
	r.SyncState.StartedAt = r.Files.Now()
	if err := importedTimeRecords.Put(tx, r.ownerKey, "", r.importedTimes); err != nil {
		return err
	}
	if err := importedCountRecords.Put(tx, r.ownerKey, "", r.StateFile.ParseMessageCounts(r.importedTimes)); err != nil {
		return err
	}
	return r.saveSyncState(tx)
}

func (r *syncRun) saveSyncState(tx *store.Store) error {
	return config.SyncStateRecords.Put(tx, r.ownerKey, "", r.SyncState)
}

// initializeWorkspace saves the detected processSessionsAfter, which creates the settings file, and
// creates the daily directory.
func (r *syncRun) initializeWorkspace() error {
	if err := r.saveDetectedCutoff(); err != nil {
		return err
	}
	if _, err := r.Files.Workspace.Stat(notes.DailyDirectory); errors.Is(err, fs.ErrNotExist) {
		return os.MkdirAll(r.Files.Workspace.ResolvePath(notes.DailyDirectory), 0o755)
	}
	return nil
}

// saveDetectedCutoff sets processSessionsAfter to the time of the oldest known message, unless the
// user has set it.
func (r *syncRun) saveDetectedCutoff() error {
	const millisecondsPerSecond = 1000
	cutoff := instant.FindEarliest(append(slices.Clone(r.SyncState.DetectedCutoffs), r.earliestMessageAt)...)
	if cutoff == 0 {
		cutoff = r.estimateWorkspaceCreationTime()
	}
	// The setting has a resolution of one second, and 0 means unset.
	cutoff = max(cutoff/millisecondsPerSecond, 1) * millisecondsPerSecond
	if r.GetCutoff() != 0 || cutoff == r.Settings.ProcessSessionsAfter {
		return nil
	}
	r.SyncState.DetectedCutoffs = append(r.SyncState.DetectedCutoffs, cutoff)
	r.Settings.ProcessSessionsAfter = cutoff
	// The state is saved first. Otherwise, after a crash, the value would count as set by the user.
	if err := r.saveSyncState(r.store); err != nil {
		return err
	}
	return config.SaveSettings(r.Files, r.Settings, []string{"processSessionsAfter"})
}

// estimateWorkspaceCreationTime returns the oldest modification time among the workspace's entries,
// because not every file system records the creation time of a directory.
func (r *syncRun) estimateWorkspaceCreationTime() instant.Time {
	createdAt := r.Files.Now()
	entries, _ := os.ReadDir(r.Files.Workspace.Dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			createdAt = min(createdAt, instant.FromTime(info.ModTime()))
		}
	}
	return createdAt
}
