package checklist

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"systole/backend/api/checklistapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/service/checklist/evaluator"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/task"
	"systole/backend/store"
)

const (
	forecastPeriod           = 7 * 24 * time.Hour
	maxForecastNotifications = 200
	// The checklist reserves the daily budget divided by one of these.
	reserveDivisor               = 2
	emptyChecklistReserveDivisor = 10
)

// GetForecast simulates forecastPeriod, assuming that the agent runs and no evidence changes.
func (s *Service) GetForecast(_ context.Context, request heartbeat.AgentRequest) (checklistapi.Forecast, error) {
	agent, snapshot, err := s.loadReadableSnapshot(request.Agent)
	if err != nil {
		return checklistapi.Forecast{}, err
	}
	now := s.Now()
	end := now.Add(forecastPeriod)
	verdicts, verdictsErr := evaluator.VerdictRecords.GetAll(s.Store, agent.ID)
	tasks, tasksErr := s.Store.ListTasksFiringBy(agent.ID, end)
	// Notifications are listed first, because the simulation advances the items' progress.
	forecast := checklistapi.Forecast{Notifications: listScheduledNotifications(agent, snapshot, tasks, now, end)}
	if agent.Config.Enabled {
		forecast.Days = s.simulateDays(agent, snapshot, verdicts, now, end)
	}
	for _, day := range forecast.Days {
		forecast.Beats += day.Beats
		forecast.Calls += day.Calls
		forecast.Tokens += day.Tokens
	}
	return forecast, errors.Join(verdictsErr, tasksErr)
}

func (s *Service) simulateDays(agent store.Agent, snapshot Snapshot, verdicts map[string]evaluator.Verdict, now, end instant.Time) (days []checklistapi.ForecastDay) {
	config := agent.Config
	simulator := evaluator.NewCostSimulator(config, snapshot.Parsed.Guidance, snapshot.Items, verdicts)
	nextBeatAt := max(cmp.Or(agent.NextBeat, now.Add(config.GetInterval())), now)
	findBeatAfter := s.Predictor.NewIdleBeatSequence(agent, snapshot.Items, snapshot.QuietHours)
	agent.TimedItemsCheckedAt = now
	for {
		at := instant.FindEarliest(nextBeatAt, snapshot.FindNextTimedRun(agent, agent.TimedItemsCheckedAt))
		if at > end {
			return days
		}
		if date := at.In(config.GetLocation()).Format(time.DateOnly); len(days) == 0 || days[len(days)-1].Day != date {
			days = append(days, checklistapi.ForecastDay{Day: date})
		}
		day := &days[len(days)-1]
		isFullBeat := at == nextBeatAt
		runsAllItems := isFullBeat && !snapshot.QuietHours.Contains(at)
		callCount, tokenCount := simulator.SimulateBeat(NewScheduleContext(agent, at), config.DailyTokenBudget-day.Tokens,
			func(item schedule.Item) bool { return runsAllItems || item.Schedule.HasExplicitTime() })
		day.Calls += callCount
		day.Tokens += tokenCount
		agent.TimedItemsCheckedAt = at
		if isFullBeat {
			day.Beats++
			agent.BeatCount++
			nextBeatAt = findBeatAfter(at)
		}
	}
}

// listScheduledNotifications returns the first maxForecastNotifications task reminders and timed
// items up to end. Occurrences without a clock time are omitted during quiet hours.
func listScheduledNotifications(agent store.Agent, snapshot Snapshot, tasks []store.Task, now, end instant.Time) (notifications []checklistapi.ScheduledNotification) {
	isInRange := func(count int, at instant.Time) bool { return count < maxForecastNotifications && at.IsReached(end) }
	for _, pending := range tasks[:min(len(tasks), maxForecastNotifications)] {
		for _, occurrence := range task.ListOccurrences(pending, agent.Config.GetLocation(), isInRange) {
			if at := instant.FromTime(occurrence); pending.Schedule.HasExplicitTime() || !snapshot.QuietHours.Contains(at) {
				notifications = append(notifications, checklistapi.ScheduledNotification{At: at, Title: textutil.ExtractTitle(pending.Title)})
			}
		}
	}
	scheduleContext := NewScheduleContext(agent, now)
	for _, item := range snapshot.Items {
		if !HasOwnTimer(item) {
			continue
		}
		for count, at := 0, item.FindNextDueTime(scheduleContext); isInRange(count, at); count++ {
			if item.Schedule.HasExplicitTime() || !snapshot.QuietHours.Contains(at) {
				notifications = append(notifications, checklistapi.ScheduledNotification{At: max(at, now), Title: item.Title})
			}
			at = item.FindOccurrenceAfter(max(at, now), scheduleContext)
		}
	}
	slices.SortStableFunc(notifications, func(a, b checklistapi.ScheduledNotification) int { return cmp.Compare(a.At, b.At) })
	return notifications[:min(len(notifications), maxForecastNotifications)]
}

// ComputeReservedTokens returns the part of today's budget that other work must leave for the
// checklist: a fixed share, or the forecast for the rest of today if that is more.
func (s *Service) ComputeReservedTokens(agent store.Agent) int {
	reserved := agent.Config.DailyTokenBudget / reserveDivisor
	if _, snapshot, err := s.loadReadableSnapshot(agent.ID); err == nil && len(snapshot.Items) == 0 {
		reserved = agent.Config.DailyTokenBudget / emptyChecklistReserveDivisor
	}
	forecast, _ := s.GetForecast(s.Context, heartbeat.AgentRequest{Agent: agent.ID}) // On an error the fixed share applies.
	today := s.Now().In(agent.Config.GetLocation()).Format(time.DateOnly)
	if len(forecast.Days) > 0 && forecast.Days[0].Day == today {
		reserved = max(reserved, forecast.Days[0].Tokens)
	}
	return max(reserved, 1)
}
