package store

import (
	"encoding/json"

	"gorm.io/gorm"
)

// noLimit is the LIMIT value with which SQLite returns all rows.
const noLimit = -1

// runWrite runs statement in a write transaction.
func (s *Store) runWrite(statement func(db *gorm.DB) *gorm.DB) error {
	return s.RunInTransaction(func(tx *Store) error { return statement(tx.db).Error })
}

func (s *Store) execSQL(sql string, args ...any) error {
	return s.runWrite(func(db *gorm.DB) *gorm.DB { return db.Exec(sql, args...) })
}

// tableRow is a struct with an explicit table name. Without one, gorm derives the name from the Go
// type, and renaming the type would break existing databases.
type tableRow interface{ TableName() string }

// saveRow inserts or replaces row, which must be a pointer.
func (s *Store) saveRow(row tableRow) error {
	return s.runWrite(func(db *gorm.DB) *gorm.DB { return db.Save(row) })
}

// insertRows inserts rows and assigns their IDs in place.
func insertRows[T tableRow](s *Store, rows []T) error {
	return s.runWrite(func(db *gorm.DB) *gorm.DB { return db.Create(&rows) })
}

// queryRows returns all rows that sql selects.
func queryRows[T any](s *Store, sql string, args ...any) ([]T, error) {
	var rows []T
	err := s.db.Raw(sql, args...).Scan(&rows).Error
	return rows, TranslateError(err)
}

// queryRow returns the first row that sql selects, or notFoundErr if it selects none.
func queryRow[T any](s *Store, notFoundErr error, sql string, args ...any) (T, error) {
	var zero T
	rows, err := queryRows[T](s, sql, args...)
	if err != nil {
		return zero, err
	}
	if len(rows) == 0 {
		return zero, notFoundErr
	}
	return rows[0], nil
}

// queryOrZero returns the first row that sql selects, or the zero value if it selects none.
func queryOrZero[T any](s *Store, sql string, args ...any) (T, error) {
	return queryRow[T](s, nil, sql, args...)
}

// toSQLLimit converts limit to a LIMIT value; 0 or less selects all rows.
func toSQLLimit(limit int) int {
	if limit <= 0 {
		return noLimit
	}
	return limit
}

// encodeJSONArray encodes values as one query argument for json_each. A nil slice becomes "[]".
func encodeJSONArray[T any](values []T) string {
	if len(values) == 0 {
		return "[]"
	}
	encoded, _ := json.Marshal(values) // Callers pass only integers and strings, which always encode.
	return string(encoded)
}
