package backup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"systole/backend/api/backupapi"
	"systole/backend/api/grantapi"
	"systole/backend/base/apperror"
	"systole/backend/store"
)

// machineLocalKinds are the record kinds that are never restored, because they belong with this
// machine's secrets. An old record would send the current API key to a previous server, or
// authorize a revoked device again.
var machineLocalKinds = []string{"key", "devices", "device-mail"}

// preferLocalKinds are the record kinds that are restored only if this machine has no record of the
// same name, because the secret of the older record has been replaced.
var preferLocalKinds = []string{"hooks", channelKind}

// LocalState is the part of the current database that a restore preserves or reports on.
type LocalState struct {
	records       []store.RawRecord
	revokedGrants []grantapi.Grant
	inventory     inventory
	// isComplete means that the database has an agent, and its records and revocations were read.
	isComplete bool
}

// ReadLocalState reads as much of db as it can, since db may be corrupt. db may be nil.
func ReadLocalState(db *store.Store) LocalState {
	if db == nil {
		return LocalState{}
	}
	agents, agentsErr := db.ListAgents()
	records, recordsErr := db.ListRawRecords(slices.Concat(machineLocalKinds, preferLocalKinds)...)
	revokedGrants, grantsErr := db.ListRevokedGrants()
	// Unreadable rows are only missing from the report; they stay in the previous data directory.
	contents, _ := readInventory(db, false)
	return LocalState{
		records:       records,
		revokedGrants: revokedGrants,
		inventory:     contents,
		isComplete:    len(agents) > 0 && errors.Join(agentsErr, recordsErr, grantsErr) == nil,
	}
}

// Install replaces the current data, which must not be open, with the staged backup. The current
// files are moved to RestoreResult.PreviousDataDir, and moved back if any step fails.
func (s *StagedBackup) Install(localState LocalState, now time.Time) (backupapi.RestoreResult, error) {
	if err := s.replaceData(localState, now); err != nil {
		return backupapi.RestoreResult{}, apperror.CodeFailed.Errorf("the backup was not restored, and the data is as it was: %v", "备份未能恢复，数据保持原样：%v", err)
	}
	// Remove succeeds only if the directory is empty, which means that there was no previous data.
	if err := os.Remove(s.result.PreviousDataDir); err == nil {
		s.result.PreviousDataDir = ""
	}
	s.result.KeysKept = localState.isComplete
	return s.result, nil
}

func (s *StagedBackup) replaceData(localState LocalState, now time.Time) error {
	if err := s.applyLocalState(localState); err != nil {
		return err
	}
	if err := os.MkdirAll(s.dataDir.ReplacedDirectory(), 0o700); err != nil {
		return err
	}
	previousDataDir, err := os.MkdirTemp(s.dataDir.ReplacedDirectory(), now.Format("2006-01-02-150405-"))
	if err != nil {
		return err
	}
	s.result.PreviousDataDir = previousDataDir
	return applyMoves(s.planMoves())
}

func (s *StagedBackup) applyLocalState(localState LocalState) (err error) {
	stagedDB, err := store.Open(s.stagingDir.DatabasePath())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stagedDB.Close()) }()
	if err := stagedDB.ReplaceRecords(machineLocalKinds, localState.records); err != nil {
		return err
	}
	if err := reapplyRevocations(stagedDB, localState.revokedGrants); err != nil {
		return err
	}
	return s.recordDifferences(stagedDB, localState.inventory)
}

// reapplyRevocations keeps a backup from restoring a grant that the user revoked after making it.
func reapplyRevocations(db *store.Store, revokedGrants []grantapi.Grant) error {
	return db.RunInTransaction(func(tx *store.Store) error {
		agents, err := tx.ListAgents()
		if err != nil {
			return err
		}
		for _, revoked := range revokedGrants {
			if !slices.ContainsFunc(agents, func(agent store.Agent) bool { return agent.ID == revoked.AgentID }) {
				continue
			}
			stagedGrant, err := tx.FindItemGrant(revoked.AgentID, revoked.Kind, revoked.Target, revoked.ItemID)
			if err != nil {
				return err
			}
			revoked.ID = stagedGrant.ID // Zero if there is none, which inserts a row.
			if err := tx.SaveGrant(&revoked); err != nil {
				return err
			}
		}
		return nil
	})
}

type fileMove struct{ source, destination string }

// planMoves moves the old journal files out before the new database moves in. Otherwise SQLite
// would replay them into the new database.
func (s *StagedBackup) planMoves() []fileMove {
	names := []string{workspacesName, databaseName + "-shm", databaseName + "-wal", databaseName + "-journal", databaseName}
	var moves []fileMove
	for _, name := range names {
		moves = append(moves, fileMove{filepath.Join(string(s.dataDir), name), filepath.Join(s.result.PreviousDataDir, name)})
	}
	for _, name := range slices.Backward(names) {
		moves = append(moves, fileMove{filepath.Join(string(s.stagingDir), name), filepath.Join(string(s.dataDir), name)})
	}
	return moves
}

// applyMoves performs every move whose source exists. If one fails, it reverts the earlier ones.
func applyMoves(moves []fileMove) error {
	var completed []fileMove
	for _, move := range moves {
		err := os.Rename(move.source, move.destination)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return errors.Join(err, revertMoves(completed))
		}
		completed = append(completed, move)
	}
	return nil
}

func revertMoves(moves []fileMove) error {
	var errs []error
	for _, move := range slices.Backward(moves) {
		errs = append(errs, os.Rename(move.destination, move.source))
	}
	return errors.Join(errs...)
}
