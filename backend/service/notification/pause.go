package notification

import (
	"systole/backend/api/agentapi"
	"systole/backend/store"
)

// pauseRecords holds one record, with an empty agent ID and name, because a pause applies to every agent.
const pauseRecords store.RecordKind[agentapi.Pause] = "pause"

// GetPause returns the stored pause, which may have expired.
func GetPause(db *store.Store) (agentapi.Pause, error) { return pauseRecords.Get(db, "", "") }

// SavePause replaces the stored pause.
func SavePause(db *store.Store, pause agentapi.Pause) error {
	return pauseRecords.Put(db, "", "", pause)
}
