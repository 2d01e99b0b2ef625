package store

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

// Agent holds an agent's configuration and scheduling state.
type Agent struct {
	ID        string           `gorm:"column:id"`
	Config    heartbeat.Config `gorm:"column:config;serializer:json"`
	Running   bool             `gorm:"column:running"`
	StartedAt instant.Time     `gorm:"column:started_at"`
	NextBeat  instant.Time     `gorm:"column:next_beat"`
	LastBeat  instant.Time     `gorm:"column:last_beat"`
	// TimedItemsCheckedAt is when the timed checklist items were last checked for being due.
	TimedItemsCheckedAt instant.Time `gorm:"column:looked_at"`
	// DeferredAt is when a gate first deferred the model work that is still pending.
	DeferredAt instant.Time `gorm:"column:deferred_at"`
	// EventAt is the time of the last event beat or, if IsEventPending is set, of the next one.
	EventAt        instant.Time      `gorm:"column:event_at"`
	IsEventPending bool              `gorm:"column:event_waits"`
	BeatCount      int               `gorm:"column:beats"`
	Checks         []heartbeat.Check `gorm:"column:checks;serializer:json"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Agent) TableName() string { return "agents" }

// GetAgent returns the agent with the given id.
func (s *Store) GetAgent(id string) (Agent, error) {
	if err := heartbeat.ValidateName(id); err != nil {
		return Agent{}, err
	}
	notFoundErr := apperror.CodeNotFound.Errorf("there is no agent %[1]q; create it with `systole init --agent %[1]s`",
		"没有名为 %[1]q 的智能体；请用 `systole init --agent %[1]s` 创建", id)
	return queryRow[Agent](s, notFoundErr, "SELECT * FROM agents WHERE id = ?", id)
}

// ListAgents returns all agents, sorted by ID.
func (s *Store) ListAgents() ([]Agent, error) {
	return queryRows[Agent](s, "SELECT * FROM agents ORDER BY id")
}

// SaveAgent inserts or replaces agent.
func (s *Store) SaveAgent(agent Agent) error { return s.saveRow(&agent) }

// UpdateAgent reads agent id, applies mutate and saves the result. Writes that mutate makes through tx
// are part of the same transaction.
func (s *Store) UpdateAgent(id string, mutate func(tx *Store, agent *Agent) error) (Agent, error) {
	var agent Agent
	err := s.RunInTransaction(func(tx *Store) (err error) {
		if agent, err = tx.GetAgent(id); err != nil {
			return err
		}
		if err := mutate(tx, &agent); err != nil {
			return err
		}
		return tx.SaveAgent(agent)
	})
	return agent, err
}

// DueTimes holds the earliest due time of each kind of work that runs independently of beats. Zero means none.
type DueTimes struct {
	Task     instant.Time `gorm:"column:task"`
	Release  instant.Time `gorm:"column:release"`
	CheckIn  instant.Time `gorm:"column:check_in"`
	Delivery instant.Time `gorm:"column:delivery"`
}

// GetDueTimes returns the next due times of agentID.
func (s *Store) GetDueTimes(agentID string) (DueTimes, error) {
	return queryOrZero[DueTimes](s, `SELECT
		(SELECT min(fire_at) FROM tasks WHERE agent_id = @agent AND fire_at > 0) AS task,
		(SELECT min(release_at) FROM alerts WHERE agent_id = @agent AND release_at > 0) AS "release",
		(SELECT min(deadline) FROM check_ins WHERE agent_id = @agent AND NOT late) AS check_in,
		(SELECT min(due_at) FROM deliveries WHERE agent_id = @agent) AS delivery`, map[string]any{"agent": agentID})
}
