package store

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
)

type resultRow struct {
	ID         int64        `gorm:"column:id"`
	AgentID    string       `gorm:"column:agent_id"`
	Timestamp  instant.Time `gorm:"column:timestamp"`
	HasAlerts  bool         `gorm:"column:alerted"`
	HasFailure bool         `gorm:"column:failed"`
	UsedModel  bool         `gorm:"column:asked"`
	// SearchText is the lowercase text that history search matches. It is empty for a beat with no output.
	SearchText string `gorm:"column:words"`
	Body       string `gorm:"column:body"`
}

// TableName pins the table name, which gorm would otherwise derive from the type name.
func (resultRow) TableName() string { return "results" }

// AddResults appends results to the history and assigns their IDs.
func (s *Store) AddResults(results ...*heartbeat.Result) error {
	rows := make([]resultRow, len(results))
	for i, result := range results {
		row, err := encodeResult(result)
		if err != nil {
			return err
		}
		rows[i] = row
	}
	err := insertRows(s, rows)
	for i, row := range rows {
		results[i].ID = row.ID
	}
	return err
}

func encodeResult(result *heartbeat.Result) (resultRow, error) {
	body, err := json.Marshal(result)
	if err != nil {
		return resultRow{}, err
	}
	hasFailedCheck := slices.ContainsFunc(result.Checks, func(check heartbeat.Check) bool { return check.State == heartbeat.CheckFailed })
	return resultRow{
		AgentID:    result.AgentID,
		Timestamp:  result.Timestamp,
		HasAlerts:  len(result.Alerts) > 0,
		HasFailure: result.Outcome == heartbeat.OutcomeFailed || hasFailedCheck,
		UsedModel:  result.Usage.Requests > 0,
		SearchText: buildSearchText(result),
		Body:       string(body),
	}, nil
}

func decodeResult(row resultRow) (heartbeat.Result, error) {
	var result heartbeat.Result
	err := json.Unmarshal([]byte(row.Body), &result)
	result.ID = row.ID
	return result, err
}

func buildSearchText(result *heartbeat.Result) string {
	texts := slices.Clone(result.Replies)
	for _, alert := range result.Alerts {
		texts = append(texts, alert.Title, alert.Content)
	}
	for _, alert := range result.Suppressed {
		texts = append(texts, alert.Title)
	}
	for _, check := range result.Checks {
		if check.State == heartbeat.CheckFailed {
			texts = append(texts, check.Detail)
		}
	}
	return strings.ToLower(strings.Join(texts, "\n"))
}

const (
	defaultHistoryLimit = 20
	historyScanPageSize = 200
)

// historyFilterConditions maps HistoryQuery.Filter to an SQL condition.
var historyFilterConditions = map[string]string{"": "", "alerts": " AND alerted", "failed": " AND failed", "model": " AND asked"}

// ListResults returns the page of results that query selects, newest first.
func (s *Store) ListResults(agentID string, query heartbeat.HistoryQuery) ([]heartbeat.Result, error) {
	condition, ok := historyFilterConditions[query.Filter]
	if !ok {
		return nil, apperror.CodeInvalid.Errorf("the filter must be alerts, failed or model, not %q", "筛选条件必须是 alerts、failed 或 model，而不是 %q", textutil.Truncate(query.Filter, 40))
	}
	if query.Limit < 0 {
		return nil, apperror.CodeInvalid.Errorf("the limit must be 1 or more, not %d", "条数必须至少为 1，而不是 %d", query.Limit)
	}
	args := []any{agentID, cmp.Or(query.Before, math.MaxInt64)}
	if query.Search != "" {
		condition += " AND words <> '' AND instr(words, ?)"
		args = append(args, strings.ToLower(query.Search))
	}
	args = append(args, cmp.Or(query.Limit, defaultHistoryLimit))
	rows, err := queryRows[resultRow](s, "SELECT id, body FROM results WHERE agent_id = ? AND id < ?"+condition+" ORDER BY id DESC LIMIT ?", args...)
	if err != nil {
		return nil, err
	}
	results := make([]heartbeat.Result, len(rows))
	for i, row := range rows {
		if results[i], err = decodeResult(row); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// ForEachResult calls visit for each result of agentID that exists at the time of the call, oldest first.
// It reads in pages, so a slow visit neither accumulates memory nor keeps a transaction open.
func (s *Store) ForEachResult(agentID string, visit func(heartbeat.Result) error) error {
	maxID, err := queryOrZero[int64](s, "SELECT coalesce(max(id), 0) FROM results")
	if err != nil {
		return err
	}
	var afterID int64
	for {
		rows, err := queryRows[resultRow](s, "SELECT id, body FROM results WHERE agent_id = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?",
			agentID, afterID, maxID, historyScanPageSize)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			result, err := decodeResult(row)
			if err != nil {
				return err
			}
			if err := visit(result); err != nil {
				return err
			}
			afterID = row.ID
		}
	}
}
