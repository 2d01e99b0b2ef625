package agent

import (
	"context"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/service"
	"systole/backend/store"
)

// lastPruneDayRecords holds the date on which an agent's history was last pruned.
const lastPruneDayRecords store.RecordKind[string] = "pruned"

// GetHistory returns one page of beat results, newest first.
func (s *Service) GetHistory(_ context.Context, request agentapi.HistoryRequest) ([]heartbeat.Result, error) {
	if _, err := s.Store.GetAgent(request.Agent); err != nil {
		return nil, err
	}
	results, err := s.Store.ListResults(request.Agent, request.HistoryQuery)
	for i := range results {
		results[i] = results[i].WithGateResults()
	}
	return results, err
}

// StartPruning deletes expired idle beats and passed checks in the background, once a day.
func (s *Service) StartPruning(beat *service.Beat) {
	agent := beat.Agent
	if agent.Config.RetentionDays == 0 {
		return
	}
	today := beat.StartedAt.In(agent.Config.GetLocation()).Format(time.DateOnly)
	if lastDay, err := lastPruneDayRecords.Get(s.Store, agent.ID, ""); err != nil || lastDay == today {
		s.LogError(agent.ID, err)
		return
	}
	s.RunInBackground(agent.ID, func() error {
		if err := lastPruneDayRecords.Put(s.Store, agent.ID, "", today); err != nil {
			return err
		}
		return s.pruneHistory(agent, today)
	})
}

// pruneHistory counts only the days on which the agent had beats, so a clock that jumps years
// ahead ages the history by one day.
func (s *Service) pruneHistory(agent store.Agent, today string) error {
	oldestDay, err := s.Store.FindEarlierBeatDay(agent.ID, today, agent.Config.RetentionDays)
	if err != nil || oldestDay == "" {
		return err
	}
	cutoff, err := time.ParseInLocation(time.DateOnly, oldestDay, agent.Config.GetLocation())
	if err != nil {
		return err
	}
	for _, rule := range []store.PruneRule{store.NewIdleBeatsRule(), store.NewPassedChecksRule()} {
		// Each call deletes one batch and returns the cursor for the next, or 0 at the end.
		for cursor := int64(-1); cursor != 0 && s.Context.Err() == nil; {
			if cursor, err = s.Store.PruneRows(rule, agent.ID, instant.FromTime(cutoff), cursor); err != nil {
				return err
			}
		}
	}
	return nil
}
