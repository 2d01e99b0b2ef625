package store

import (
	"time"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/recurrence"
)

// Offer is a suggested reminder that was extracted from a conversation.
type Offer struct {
	ID       int64               `gorm:"column:id"`
	AgentID  string              `gorm:"column:agent_id"`
	Title    string              `gorm:"column:title"`
	Quote    string              `gorm:"column:quote"`
	QuotedAt instant.Time        `gorm:"column:said_at"`
	Due      instant.Time        `gorm:"column:due"`
	Schedule recurrence.Schedule `gorm:"column:schedule;serializer:json"`
	State    string              `gorm:"column:state"`
	TaskID   int64               `gorm:"column:task_id"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Offer) TableName() string { return "offers" }

// GetOffer returns the offer id of agentID.
func (s *Store) GetOffer(agentID string, id int64) (Offer, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("there is no offer %d", "没有编号为 %d 的任务建议", id)
	return queryRow[Offer](s, notFoundErr, "SELECT * FROM offers WHERE id = ? AND agent_id = ?", id, agentID)
}

// ListOpenOffers returns the unanswered offers, sorted by due time.
func (s *Store) ListOpenOffers(agentID string) ([]Offer, error) {
	return queryRows[Offer](s, "SELECT * FROM offers WHERE agent_id = ? AND state = 'open' ORDER BY due, id", agentID)
}

// offerTaskWindow is the maximum delay between a quoted message and the creation of a task for it.
const offerTaskWindow = 5 * time.Minute

// AddOffer stores offer unless it duplicates an earlier offer or a task. A task is a duplicate if at
// least two conditions hold: one title contains the other, the due times are equal, or the task was
// created within offerTaskWindow after the quoted message.
func (s *Store) AddOffer(offer Offer) (added bool, err error) {
	isDuplicate, err := queryOrZero[bool](s, `SELECT EXISTS (SELECT 1 FROM offers WHERE agent_id = @agent AND title = @title AND due = @due)
		OR EXISTS (SELECT 1 FROM tasks WHERE agent_id = @agent AND
			(instr(lower(title), lower(@title)) OR instr(lower(@title), lower(title))) + (due = @due) + (created_at BETWEEN @start AND @end) >= 2)`,
		map[string]any{"agent": offer.AgentID, "title": offer.Title, "due": offer.Due, "start": offer.QuotedAt, "end": offer.QuotedAt.Add(offerTaskWindow)})
	if err != nil || isDuplicate {
		return false, err
	}
	return true, s.SaveOffer(&offer)
}

// SaveOffer inserts or replaces offer.
func (s *Store) SaveOffer(offer *Offer) error { return s.saveRow(offer) }
