package store

import "systole/backend/api/heartbeat"

// AddUsage adds usage to the totals of agentID for usage.Day.
func (s *Store) AddUsage(agentID string, usage heartbeat.DayUsage) error {
	return s.execSQL(`INSERT INTO usage_days
		(agent_id, day, requests, input_tokens, output_tokens, cached_tokens, reasoning_tokens, estimated, beats, free_beats)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
		requests = requests + excluded.requests,
		input_tokens = input_tokens + excluded.input_tokens,
		output_tokens = output_tokens + excluded.output_tokens,
		cached_tokens = cached_tokens + excluded.cached_tokens,
		reasoning_tokens = reasoning_tokens + excluded.reasoning_tokens,
		estimated = estimated OR excluded.estimated,
		beats = beats + excluded.beats,
		free_beats = free_beats + excluded.free_beats`,
		agentID, usage.Day, usage.Requests, usage.InputTokens, usage.OutputTokens, usage.CachedTokens, usage.ReasoningTokens, usage.Estimated, usage.Beats, usage.ZeroTokenBeats)
}

// ListUsage returns the recorded usage from firstDay to lastDay, inclusive.
func (s *Store) ListUsage(agentID, firstDay, lastDay string) ([]heartbeat.DayUsage, error) {
	return queryRows[heartbeat.DayUsage](s, "SELECT * FROM usage_days WHERE agent_id = ? AND day BETWEEN ? AND ?", agentID, firstDay, lastDay)
}

// GetDayUsage returns the usage of agentID on day. All counts are 0 if none was recorded.
func (s *Store) GetDayUsage(agentID, day string) (heartbeat.DayUsage, error) {
	days, err := s.ListUsage(agentID, day, day)
	if err != nil || len(days) == 0 {
		return heartbeat.DayUsage{Day: day}, err
	}
	return days[0], nil
}

// FindEarlierBeatDay returns the dayCount-th most recent day before day on which agentID ran a beat, or "" if
// there are fewer such days.
func (s *Store) FindEarlierBeatDay(agentID, day string, dayCount int) (string, error) {
	return queryOrZero[string](s, "SELECT day FROM usage_days WHERE agent_id = ? AND day < ? AND beats > 0 ORDER BY day DESC LIMIT 1 OFFSET ?", agentID, day, dayCount-1)
}
