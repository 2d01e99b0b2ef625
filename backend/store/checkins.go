package store

import (
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
)

// ListCheckIns returns the check-ins of agentID, sorted by name.
func (s *Store) ListCheckIns(agentID string) ([]taskapi.CheckIn, error) {
	return queryRows[taskapi.CheckIn](s, "SELECT * FROM check_ins WHERE agent_id = ? ORDER BY name", agentID)
}

// GetCheckIn returns the check-in of agentID with the given name.
func (s *Store) GetCheckIn(agentID, name string) (taskapi.CheckIn, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("no check-in is named %[1]q; set it up with `systole checkin %[1]s --every 24h`",
		"没有名为 %[1]q 的签到；请用 `systole checkin %[1]s --every 24h` 设置", name)
	return queryRow[taskapi.CheckIn](s, notFoundErr, "SELECT * FROM check_ins WHERE agent_id = ? AND name = ?", agentID, name)
}

// SaveCheckIn inserts or replaces checkIn.
func (s *Store) SaveCheckIn(checkIn taskapi.CheckIn) error { return s.saveRow(&checkIn) }

// DeleteCheckIn deletes the check-in of agentID with the given name.
func (s *Store) DeleteCheckIn(agentID, name string) error {
	return s.execSQL("DELETE FROM check_ins WHERE agent_id = ? AND name = ?", agentID, name)
}
