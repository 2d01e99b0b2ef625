package store

import "fmt"

// CopyTo writes a consistent snapshot of the database to a new file at path, without blocking writers.
func (s *Store) CopyTo(path string) error {
	return TranslateError(s.db.Exec("VACUUM INTO ?", path).Error)
}

// ValidateCopy is like CheckIntegrity but also verifies the indexes, as required before a copy is restored.
// It also enables WAL mode, which CopyTo does not preserve.
func (s *Store) ValidateCopy() error {
	if err := s.runIntegrityCheck("PRAGMA integrity_check(1)"); err != nil {
		return err
	}
	return TranslateError(s.enableWAL())
}

// MoveWorkspace replaces the workspace path oldPath with newPath in all tables with a workspace column,
// in workspace-scoped records, and in agent configurations.
func (s *Store) MoveWorkspace(oldPath, newPath string) error {
	return s.RunInTransaction(func(tx *Store) error {
		tables, err := queryRows[string](tx, "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'workspace'")
		if err != nil {
			return err
		}
		statements := []string{
			"UPDATE OR REPLACE records SET agent_id = ? WHERE agent_id = ?",
			"UPDATE agents SET config = json_set(config, '$.workspace', ?) WHERE config ->> '$.workspace' = ?",
		}
		for _, table := range tables {
			statements = append(statements, fmt.Sprintf("UPDATE OR REPLACE %q SET workspace = ? WHERE workspace = ?", table))
		}
		for _, statement := range statements {
			if err := tx.execSQL(statement, newPath, oldPath); err != nil {
				return err
			}
		}
		return nil
	})
}

// RawRecord is a record of any kind with its JSON body undecoded.
type RawRecord struct {
	AgentID string `gorm:"column:agent_id"`
	Kind    string `gorm:"column:kind"`
	Name    string `gorm:"column:name"`
	Body    string `gorm:"column:body"`
}

// ListRawRecords returns the records of all agents that have one of kinds.
func (s *Store) ListRawRecords(kinds ...string) ([]RawRecord, error) {
	return queryRows[RawRecord](s, "SELECT * FROM records WHERE kind IN ?", kinds)
}

// ReplaceRecords deletes all records that have one of kinds, then inserts records. Records of agents that
// do not exist are skipped.
func (s *Store) ReplaceRecords(kinds []string, records []RawRecord) error {
	return s.RunInTransaction(func(tx *Store) error {
		if err := tx.execSQL("DELETE FROM records WHERE kind IN ?", kinds); err != nil {
			return err
		}
		for _, record := range records {
			err := tx.execSQL("INSERT OR REPLACE INTO records SELECT ?, ?, ?, ? WHERE ? IN (SELECT id FROM agents UNION SELECT '')",
				record.AgentID, record.Kind, record.Name, record.Body, record.AgentID)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
