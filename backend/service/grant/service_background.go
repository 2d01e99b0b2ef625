package grant

import (
	"context"
	"errors"
	"slices"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/store"
)

// StartBackgroundWork runs work in a goroutine, unless work for the same request is running. Its
// context is cancelled when the agent is stopped or disabled, or the grant for request is revoked.
// agent is the state that the caller saw; work receives the current one.
func (s *Service) StartBackgroundWork(agent store.Agent, request AccessRequest, work func(context.Context, store.Agent) error) {
	s.RunInBackground(agent.ID, func() error {
		ctx, unregister, ok := s.RunningWork.Register(s.Context, WorkKey{AgentID: agent.ID, Kind: request.Kind, Target: request.Target})
		if !ok {
			return nil
		}
		defer unregister()
		// The agent is read after registering, so that a concurrent stop either is seen here or cancels ctx.
		current, err := s.Store.GetAgent(agent.ID)
		wasStopped := agent.Running && !current.Running
		if err != nil || wasStopped || !current.Config.Enabled {
			return err
		}
		return work(ctx, current)
	})
}

// CancelAllWork cancels all background work of the agent.
func (s *Service) CancelAllWork(agentID string) {
	s.RunningWork.CancelMatching(func(key WorkKey) bool { return key.AgentID == agentID })
}

// CancelDisallowedWork cancels the background work and the beat that agent's new settings do not allow.
func (s *Service) CancelDisallowedWork(agent store.Agent) {
	isAutonomous := agent.Config.ProactivityLevel == heartbeat.LevelAutonomous
	isDisallowed := func(isAction bool) bool { return !agent.Config.Enabled || isAction && !isAutonomous }
	s.RunningWork.CancelMatching(func(key WorkKey) bool {
		return key.AgentID == agent.ID && isDisallowed(isBackgroundActionKind(key.Kind))
	})

	running, err := s.Store.ListUnfinishedAuditEntries(agent.ID)
	s.LogError(agent.ID, err)
	if slices.ContainsFunc(running, func(entry grantapi.AuditEntry) bool { return isDisallowed(entry.Mode == grantapi.ModeAction) }) {
		s.Scheduler.InterruptBeat(agent.ID)
	}
}

// AuthorizeAction reports whether agent may run the action of request now. The first request for
// an action creates a pending grant and notifies the user.
func (s *Service) AuthorizeAction(agent store.Agent, request AccessRequest) (bool, error) {
	if agent.Config.ProactivityLevel != heartbeat.LevelAutonomous {
		return false, nil
	}
	grant, isNew, err := s.NewAuthorizer(agent.ID).RequestAction(request)
	if err != nil {
		return false, err
	}
	if !isNew {
		return grant.State == grantapi.StateApproved, nil
	}
	defer s.PublishChange(agent.ID, heartbeat.TopicGrants, heartbeat.TopicAlerts, heartbeat.TopicStatus)
	grants, err := s.Store.ListGrants(agent.ID, true)
	report := heartbeat.Report{Findings: BuildRequestFindings(grants, agent.Config.Language)}
	return false, errors.Join(err, s.Scheduler.ReportFindings(agent.ID, report))
}
