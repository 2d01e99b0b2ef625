// Package config loads and saves the memory settings and state of a workspace. The two JSON files
// have the format of OpenClaw's heartbeat-memory skill, and users and other agents edit them too.
package config

import (
	"cmp"
	"slices"

	"systole/backend/api/memoryapi"
	"systole/backend/base/instant"
	"systole/backend/service/memory/notes"
	"systole/backend/store"
)

// SyncState is the part of a workspace's state that is stored in the database.
type SyncState struct {
	// StartedAt is the time of the first sync.
	StartedAt instant.Time `json:"started"`
	// DetectedCutoffs lists the values of processSessionsAfter that Systole saved. Until the user sets
	// another value, Systole moves the setting back to include a source that is added later.
	DetectedCutoffs []instant.Time `json:"detected"`
	// SyncedFingerprint is the fingerprint of the sources at the last sync, or 0 if that left work pending.
	SyncedFingerprint uint64               `json:"settled"`
	LastReport        memoryapi.SyncReport `json:"last_sync"`
}

// SyncStateRecords contains one SyncState per workspace.
const SyncStateRecords store.RecordKind[SyncState] = "memory"

// Snapshot is the settings and state of a workspace at the start of an operation.
type Snapshot struct {
	Settings  memoryapi.Settings
	StateFile StateFile
	SyncState SyncState
}

// LoadSnapshot reads the settings and state without writing. On error, the parts that could be read
// are still valid.
func LoadSnapshot(files *notes.Files) (Snapshot, error) {
	settings, settingsErr := LoadSettings(files)
	stateFile, stateFileErr := loadStateFile(files)
	syncState, syncStateErr := SyncStateRecords.Get(files.Store, files.GetOwnerKey(), "")
	snapshot := Snapshot{Settings: settings, StateFile: stateFile, SyncState: syncState}
	return snapshot, cmp.Or(settingsErr, stateFileErr, syncStateErr)
}

// GetCutoff returns the time before which messages are ignored: processSessionsAfter if the user set
// it, or else 0.
func (s *Snapshot) GetCutoff() instant.Time {
	if slices.Contains(s.SyncState.DetectedCutoffs, s.Settings.ProcessSessionsAfter) {
		return 0
	}
	return s.Settings.ProcessSessionsAfter
}
