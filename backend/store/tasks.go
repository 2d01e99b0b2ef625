package store

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/recurrence"
)

// Task is a stored task or reminder. An undated task has the zero Schedule.
type Task struct {
	ID       int64               `gorm:"column:id"`
	AgentID  string              `gorm:"column:agent_id"`
	Title    string              `gorm:"column:title"`
	Urgency  heartbeat.Urgency   `gorm:"column:urgency"`
	Schedule recurrence.Schedule `gorm:"column:schedule;serializer:json"`
	Due      instant.Time        `gorm:"column:due"`
	// FireAt is when the task next raises an alert: its due time or the end of a snooze. Zero means never.
	FireAt       instant.Time `gorm:"column:fire_at"`
	SnoozedUntil instant.Time `gorm:"column:snoozed_until"`
	CreatedAt    instant.Time `gorm:"column:created_at;autoCreateTime:false"`
	DoneAt       instant.Time `gorm:"column:done_at"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (Task) TableName() string { return "tasks" }

// GetTask returns the task id of agentID.
func (s *Store) GetTask(agentID string, id int64) (Task, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("there is no task %d", "没有编号为 %d 的任务", id)
	return queryRow[Task](s, notFoundErr, "SELECT * FROM tasks WHERE id = ? AND agent_id = ?", id, agentID)
}

// taskListSections are the SQL conditions and orderings of ListTasks, in output order.
var taskListSections = []string{
	"done_at = 0 AND due > 0 ORDER BY due, id",
	"done_at = 0 AND due = 0 ORDER BY id",
	"done_at > 0 AND @done ORDER BY done_at DESC",
}

// ListTasks returns up to limit tasks: pending tasks by due time, then undated tasks, then completed
// tasks if includeDone is set.
func (s *Store) ListTasks(agentID string, includeDone bool, limit int) ([]Task, error) {
	var tasks []Task
	for _, section := range taskListSections {
		if limit > 0 && len(tasks) == limit {
			break
		}
		rows, err := queryRows[Task](s, "SELECT * FROM tasks WHERE agent_id = @agent AND "+section+" LIMIT @limit",
			map[string]any{"agent": agentID, "done": includeDone, "limit": toSQLLimit(limit - len(tasks))})
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, rows...)
	}
	return tasks, nil
}

// ListDoneTasks returns up to limit completed tasks, most recently completed first.
func (s *Store) ListDoneTasks(agentID string, limit int) ([]Task, error) {
	return queryRows[Task](s, "SELECT * FROM tasks WHERE agent_id = ? AND done_at > 0 ORDER BY done_at DESC LIMIT ?", agentID, toSQLLimit(limit))
}

// ListTasksFiringBy returns the tasks that fire at or before deadline, earliest first.
func (s *Store) ListTasksFiringBy(agentID string, deadline instant.Time) ([]Task, error) {
	return queryRows[Task](s, "SELECT * FROM tasks WHERE agent_id = ? AND fire_at > 0 AND fire_at <= ? ORDER BY fire_at, id", agentID, deadline)
}

// TaskCounts summarizes the pending tasks. Oldest is the title of the longest overdue task.
type TaskCounts struct {
	Pending int    `gorm:"column:pending"`
	Overdue int    `gorm:"column:overdue"`
	Oldest  string `gorm:"column:oldest"`
}

// CountTasks counts the pending tasks of agentID and those that are overdue at now.
func (s *Store) CountTasks(agentID string, now instant.Time) (TaskCounts, error) {
	const fromPending = " FROM tasks WHERE agent_id = @agent AND done_at = 0"
	const fromOverdue = fromPending + " AND due BETWEEN 1 AND @now"
	return queryOrZero[TaskCounts](s, `SELECT
		(SELECT count(*)`+fromPending+`) AS pending,
		(SELECT count(*)`+fromOverdue+`) AS overdue,
		(SELECT title`+fromOverdue+` ORDER BY due LIMIT 1) AS oldest`, map[string]any{"agent": agentID, "now": now})
}

// SaveTask inserts or replaces task.
func (s *Store) SaveTask(task *Task) error { return s.saveRow(task) }

// DeleteTask deletes task id.
func (s *Store) DeleteTask(id int64) error { return s.execSQL("DELETE FROM tasks WHERE id = ?", id) }

// ListTasksWithCodeSpan returns the tasks with a backtick in the title that are either pending with a due time,
// or were completed at or after doneSince.
func (s *Store) ListTasksWithCodeSpan(agentID string, doneSince instant.Time) ([]Task, error) {
	return queryRows[Task](s, "SELECT * FROM tasks WHERE agent_id = ? AND (done_at = 0 AND due > 0 OR done_at >= ?) AND instr(title, '`') ORDER BY id", agentID, doneSince)
}
