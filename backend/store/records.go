package store

import (
	"encoding/json"

	"systole/backend/base/apperror"
)

// RecordKind is a category of small JSON records, keyed by agent ID and name. The empty agent ID holds engine-
// wide records. The JSON encoding of T is a stored format.
type RecordKind[T any] string

type recordRow struct {
	Name string `gorm:"column:name"`
	Body string `gorm:"column:body"`
}

// Get returns the record of agentID with the given name, or the zero value if it does not exist.
func (k RecordKind[T]) Get(s *Store, agentID, name string) (T, error) {
	valuesByName, err := k.queryRecords(s, "SELECT name, body FROM records WHERE agent_id = ? AND kind = ? AND name = ?", agentID, string(k), name)
	return valuesByName[name], err
}

// GetAll returns all records of this kind for agentID, keyed by name.
func (k RecordKind[T]) GetAll(s *Store, agentID string) (map[string]T, error) {
	return k.queryRecords(s, "SELECT name, body FROM records WHERE agent_id = ? AND kind = ?", agentID, string(k))
}

func (k RecordKind[T]) queryRecords(s *Store, sql string, args ...any) (map[string]T, error) {
	rows, err := queryRows[recordRow](s, sql, args...)
	valuesByName := make(map[string]T, len(rows))
	for _, row := range rows {
		var value T
		if err := json.Unmarshal([]byte(row.Body), &value); err != nil {
			return valuesByName, apperror.CodeFailed.Errorf("the stored %s %q is damaged: %v", "已保存的 %s %q 已损坏：%v", string(k), row.Name, err)
		}
		valuesByName[row.Name] = value
	}
	return valuesByName, err
}

// Put inserts or replaces the record of agentID with the given name.
func (k RecordKind[T]) Put(s *Store, agentID, name string, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.execSQL("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", agentID, string(k), name, string(body))
}

// Update reads a record, applies mutate and stores the result in one transaction.
func (k RecordKind[T]) Update(s *Store, agentID, name string, mutate func(*T)) error {
	return s.RunInTransaction(func(tx *Store) error {
		value, err := k.Get(tx, agentID, name)
		if err != nil {
			return err
		}
		mutate(&value)
		return k.Put(tx, agentID, name, value)
	})
}

// Delete deletes the record of agentID with the given name, if it exists.
func (k RecordKind[T]) Delete(s *Store, agentID, name string) error {
	return s.execSQL("DELETE FROM records WHERE agent_id = ? AND kind = ? AND name = ?", agentID, string(k), name)
}

// ListRecordNames returns the set of names of the records of agentID that have one of kinds.
func (s *Store) ListRecordNames(agentID string, kinds ...string) (map[string]bool, error) {
	rows, err := queryRows[string](s, "SELECT name FROM records WHERE agent_id = ? AND kind IN ?", agentID, kinds)
	names := make(map[string]bool, len(rows))
	for _, name := range rows {
		names[name] = true
	}
	return names, err
}
