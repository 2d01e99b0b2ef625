package store

import (
	"embed"
	"fmt"

	"systole/backend/base/apperror"
)

// migrationFiles is append-only. A database's user_version is the number of migrations applied to it.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// GetSchemaVersion returns the newest schema version that this program supports.
func GetSchemaVersion() int {
	migrations, _ := migrationFiles.ReadDir("migrations") // An embedded directory is always readable.
	return len(migrations)
}

// applyMigrations applies all pending migrations in one transaction. path is used in error messages.
func (s *Store) applyMigrations(path string) error {
	migrations, err := migrationFiles.ReadDir("migrations")
	if err != nil {
		return err
	}
	latestVersion := len(migrations)
	currentVersion, err := queryOrZero[int](s, "PRAGMA user_version")
	if err != nil {
		return err
	}
	if currentVersion > latestVersion {
		return apperror.CodeFailed.Errorf("the database %s is newer than this program (format %d, not %d). It was not modified: upgrade Systole",
			"数据库 %s 比本程序新（格式 %d，本程序为 %d）。文件未作改动：请升级 Systole", path, currentVersion, latestVersion)
	}
	if currentVersion == latestVersion {
		return nil
	}
	// WAL is enabled here instead of in the DSN so that a rejected database is never modified.
	if err := s.enableWAL(); err != nil {
		return err
	}
	return s.RunInTransaction(func(tx *Store) error {
		for _, migration := range migrations[currentVersion:] {
			sql, err := migrationFiles.ReadFile("migrations/" + migration.Name())
			if err != nil {
				return err
			}
			if err := tx.execSQL(string(sql)); err != nil {
				return fmt.Errorf("migration %s: %w", migration.Name(), err)
			}
		}
		return tx.execSQL(fmt.Sprintf("PRAGMA user_version = %d", latestVersion))
	})
}

func (s *Store) enableWAL() error { return s.db.Exec("PRAGMA journal_mode = WAL").Error }
