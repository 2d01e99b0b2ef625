package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/service/checklist"
	"systole/backend/service/notification"
	"systole/backend/service/task"
	"systole/backend/store"
)

const (
	defaultPauseMinutes = 60
	maxPauseMinutes     = 30 * 24 * 60
)

// PauseAgents applies quiet hours to every agent for request.Minutes, replacing any current pause.
func (s *Service) PauseAgents(_ context.Context, request agentapi.PauseRequest) (agentapi.Pause, error) {
	if request.Minutes < 0 || request.Minutes > maxPauseMinutes {
		return agentapi.Pause{}, apperror.CodeInvalid.Errorf("a pause must last from a minute to 30 days, not %d minutes; `systole stop` has no end",
			"暂停时长必须在 1 分钟到 30 天之间，而不是 %d 分钟；`systole stop` 没有期限", request.Minutes)
	}
	pause := agentapi.Pause{Until: s.Now().Add(time.Duration(cmp.Or(request.Minutes, defaultPauseMinutes)) * time.Minute)}
	_, err := s.replacePause(pause)
	return pause, err
}

// ResumeAgents ends the pause and releases what it held.
func (s *Service) ResumeAgents(context.Context, heartbeat.None) (agentapi.Pause, error) {
	agents, err := s.replacePause(agentapi.Pause{})
	for _, agent := range agents {
		s.Scheduler.DispatchHeldWork(agent.ID)
	}
	return agentapi.Pause{}, err
}

// GetPause returns the current pause, or the zero value.
func (s *Service) GetPause(context.Context, heartbeat.None) (agentapi.Pause, error) {
	pause, err := notification.GetPause(s.Store)
	if pause.Until <= s.Now() {
		return agentapi.Pause{}, err
	}
	return pause, err
}

// replacePause stores pause and returns all agents. If it ends earlier than the previous one, the
// work that was postponed beyond its end is rescheduled.
func (s *Service) replacePause(pause agentapi.Pause) (agents []store.Agent, err error) {
	err = s.Store.RunInTransaction(func(tx *store.Store) error {
		previous, err := notification.GetPause(tx)
		if err != nil {
			return err
		}
		if agents, err = tx.ListAgents(); err != nil {
			return err
		}
		now := s.Now()
		if newEnd := max(pause.Until, now); newEnd < previous.Until {
			for _, agent := range agents {
				err = errors.Join(err, tx.MarkHeldWorkDue(agent.ID, now),
					task.RescheduleAfterPause(tx, agent, previous.Until, newEnd), checklist.RescheduleAfterPause(tx, agent.ID, newEnd))
			}
		}
		return errors.Join(err, notification.SavePause(tx, pause))
	})
	if err != nil {
		return nil, err
	}
	for _, agent := range agents {
		s.PublishChange(agent.ID, heartbeat.TopicStatus, heartbeat.TopicTasks, heartbeat.TopicChecklist)
	}
	return agents, nil
}
