// Package store persists all application data in one SQLite file. It is the only package that imports gorm.
//
// Get methods return an error with code CodeNotFound for a missing row, and Find methods return the
// zero value, unless their documentation says otherwise. Save methods insert or replace a row and
// assign its ID. A limit of 0 or less means no limit, except in ListResults.
package store

import (
	"errors"
	"net/url"
	"os"
	"sync"

	"github.com/mattn/go-sqlite3"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"systole/backend/base/apperror"
)

// Store is a database handle or a single transaction.
type Store struct {
	db *gorm.DB
	// writeLock serializes write transactions in Go, because SQLite's busy handler sleeps and polls.
	// It is nil inside a transaction.
	writeLock *sync.Mutex
}

const (
	// Without _txlock=immediate, concurrent transactions fail instead of waiting for the lock.
	connectionOptions = "?_synchronous=FULL&_foreign_keys=on&_busy_timeout=5000&_txlock=immediate&_cache_size=-1024&_stmt_cache_size=48"
	insertBatchSize   = 500
)

// Open opens or creates the database at path and applies pending migrations. If the database is
// corrupt or has a newer schema version, Open returns an error without modifying the file.
func Open(path string) (*Store, error) {
	// Create the file first, because SQLite would make it world-readable.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, apperror.CodeFailed.Errorf("the database cannot be opened: %v", "无法打开数据库：%v", err)
	}
	file.Close()

	dsn := "file:" + (&url.URL{Path: path}).EscapedPath() + connectionOptions
	db, err := gorm.Open(sqlite.Open(dsn), &gorm.Config{
		Logger:                 logger.Discard,
		SkipDefaultTransaction: true,
		DisableAutomaticPing:   true,
		CreateBatchSize:        insertBatchSize,
	})
	if err != nil {
		return nil, translateErrorForPath(err, path)
	}
	s := &Store{db: db, writeLock: new(sync.Mutex)}
	if err := s.applyMigrations(path); err != nil {
		return nil, errors.Join(translateErrorForPath(err, path), s.Close())
	}
	return s, nil
}

// Close closes all database connections.
func (s *Store) Close() error {
	pool, err := s.db.DB()
	if err != nil {
		return err
	}
	return pool.Close()
}

// RunInTransaction runs fn in a transaction, which is rolled back if fn returns an error.
// If s is already a transaction, fn joins it.
func (s *Store) RunInTransaction(fn func(tx *Store) error) error {
	if s.writeLock == nil {
		return fn(s)
	}
	s.writeLock.Lock()
	defer s.writeLock.Unlock()
	err := s.db.Transaction(func(db *gorm.DB) error { return fn(&Store{db: db}) })
	return TranslateError(err)
}

// CheckIntegrity scans the whole database and returns an error if it is corrupt.
func (s *Store) CheckIntegrity() error { return s.runIntegrityCheck("PRAGMA quick_check(1)") }

func (s *Store) runIntegrityCheck(pragma string) error {
	status, err := queryOrZero[string](s, pragma)
	if err != nil {
		return err
	}
	if status != "ok" {
		return TranslateError(sqlite3.Error{Code: sqlite3.ErrCorrupt})
	}
	return nil
}

// TranslateError converts a SQLite error to a localized, actionable error. Other errors are returned unchanged.
func TranslateError(err error) error { return translateErrorForPath(err, "systole.db") }

func translateErrorForPath(err error, path string) error {
	sqliteErr, ok := errors.AsType[sqlite3.Error](err)
	if !ok {
		return err
	}
	switch sqliteErr.Code {
	case sqlite3.ErrCorrupt, sqlite3.ErrNotADB:
		return apperror.CodeFailed.Errorf("the database %s is damaged (%v). It was not modified: restore a backup, or move the file to start with an empty database",
			"数据库 %s 已损坏（%v）。文件未作改动：请恢复备份，或将其移走后重新开始", path, err)
	case sqlite3.ErrFull, sqlite3.ErrIoErr:
		return apperror.CodeFailed.Errorf("the database %s cannot be written (%v); is its disk full? Existing data is not affected",
			"无法写入数据库 %s（%v）；磁盘是否已满？此前保存的内容不受影响", path, err)
	}
	return apperror.CodeFailed.Errorf("the database %s failed: %v", "数据库 %s 出错：%v", path, err)
}
