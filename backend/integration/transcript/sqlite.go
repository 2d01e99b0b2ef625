package transcript

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	_ "github.com/mattn/go-sqlite3" // Registers the sqlite3 driver.

	"systole/backend/base/apperror"
)

// sessionDatabase reads OpenClaw's SQLite store without copying or modifying it.
type sessionDatabase struct {
	path  string
	files *directorySource
	db    *sql.DB
	// stateAtOpen is the state of the files when db was opened.
	stateAtOpen databaseFileState
}

type databaseFileState struct {
	size, modifiedAt, walSize int64
	// hasSharedMemory is true if the -wal and -shm files both exist.
	hasSharedMemory bool
}

func (d *sessionDatabase) readFileState() (databaseFileState, error) {
	info, err := os.Stat(d.path)
	if err != nil {
		return databaseFileState{}, err
	}
	state := databaseFileState{size: info.Size(), modifiedAt: info.ModTime().UnixNano()}
	if walInfo, err := os.Stat(d.path + "-wal"); err == nil {
		state.walSize = walInfo.Size()
		_, err = os.Stat(d.path + "-shm")
		state.hasSharedMemory = err == nil
	}
	return state, nil
}

// selectConnectionOptions returns DSN options that modify no file. A plain read-only connection
// would create the -wal and -shm files, and write to the latter.
func (s databaseFileState) selectConnectionOptions() string {
	switch {
	case s.hasSharedMemory:
		return "readonly_shm=1"
	case s.walSize == 0:
		return "immutable=1"
	case runtime.GOOS == "windows":
		return "vfs=win32-none&_locking_mode=EXCLUSIVE"
	}
	return "vfs=unix-none&_locking_mode=EXCLUSIVE" // Takes no lock, and indexes the WAL in memory.
}

// queryRows calls scanRow for each row until it returns false or an error. No transaction remains
// open afterwards, so the gateway's checkpoints never wait for a model request.
func (d *sessionDatabase) queryRows(scanRow func(*sql.Rows) (bool, error), statement string, args ...any) error {
	if err := d.ensureConnection(); err != nil {
		return err
	}
	rows, err := d.db.Query(statement, args...)
	if err != nil {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	defer rows.Close()
	for rows.Next() {
		shouldContinue, err := scanRow(rows)
		if err != nil {
			return fmt.Errorf("%s: %w", d.path, err)
		}
		if !shouldContinue {
			break
		}
	}
	if err := rows.Err(); err != nil {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	// Without shared memory the connection has no lock, so a concurrent write invalidates the rows.
	if state, _ := d.readFileState(); !d.stateAtOpen.hasSharedMemory && state != d.stateAtOpen {
		return apperror.CodeFailed.Errorf("%s changed while it was being read", "%s 在读取过程中发生了变化", d.path)
	}
	return nil
}

// ensureConnection opens the database, or reopens it if its files have changed.
func (d *sessionDatabase) ensureConnection() error {
	state, err := d.readFileState()
	if err != nil {
		return err
	}
	if d.db != nil && state == d.stateAtOpen {
		return nil
	}
	_ = d.closeConnection() // The connection is read-only, so a failure loses no data.
	fileURL := url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(d.path), "/")}
	d.stateAtOpen = state
	d.db, err = sql.Open("sqlite3", "file://"+fileURL.EscapedPath()+"?mode=ro&_busy_timeout=3000&"+state.selectConnectionOptions())
	return err
}

func (d *sessionDatabase) closeConnection() error {
	if d.db == nil {
		return nil
	}
	err := d.db.Close()
	d.db = nil
	return err
}

func (d *sessionDatabase) isMissing() bool {
	_, err := d.readFileState()
	return errors.Is(err, fs.ErrNotExist)
}
