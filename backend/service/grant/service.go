package grant

import (
	"context"
	"errors"
	"slices"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/service"
	"systole/backend/service/alert"
	"systole/backend/store"
)

// Scheduler is the part of the engine that grants call.
type Scheduler interface {
	service.FindingReporter
	// InterruptBeat cancels the agent's running beat, if any.
	InterruptBeat(agentID string)
}

// UndoFunc reverts the work that an audit entry records.
type UndoFunc func(agent store.Agent, entry grantapi.AuditEntry) error

// Service is the grant service: authorization, the audit log, and cancellation of unattended work.
type Service struct {
	*service.Runtime
	Alerts          *alert.Service
	Scheduler       Scheduler
	UndoCompaction  UndoFunc
	UndoFileChanges UndoFunc
	// RunningWork holds the background work that stopping the agent or revoking a grant cancels.
	RunningWork CancelRegistry
}

// RegisterCommands registers the handlers of grantapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	grantapi.ListGrants.Handle(server, s.ListGrants)
	grantapi.ActOnGrant.Handle(server, s.ActOnGrant)
	grantapi.ListAuditEntries.Handle(server, s.ListAuditEntries)
	grantapi.UndoAuditEntry.Handle(server, s.UndoAuditEntry)
}

// NewAuthorizer returns the authorizer for one agent.
func (s *Service) NewAuthorizer(agentID string) Authorizer {
	return Authorizer{Store: s.Store, AgentID: agentID, Now: s.Now}
}

// ListGrants returns the agent's pending and approved grants, and with All the revoked ones too.
func (s *Service) ListGrants(_ context.Context, request heartbeat.ListRequest) ([]grantapi.Grant, error) {
	if _, err := s.Store.GetAgent(request.Agent); err != nil {
		return nil, err
	}
	return s.Store.ListGrants(request.Agent, request.All)
}

// ActOnGrant approves or revokes a grant. Revoking an approved grant cancels the work that may be using it.
func (s *Service) ActOnGrant(_ context.Context, request heartbeat.ActionRequest) (grant grantapi.Grant, err error) {
	wasApproved := false
	err = s.RunAgentTransaction(request.Agent, func(tx *store.Store, _ store.Agent) (err error) {
		if grant, err = tx.GetGrant(request.Agent, request.ID); err != nil {
			return err
		}
		wasApproved = grant.State == grantapi.StateApproved
		if grant, err = ApplyDecision(grant, request.Action, s.Now()); err != nil {
			return err
		}
		return errors.Join(tx.SaveGrant(&grant), s.ResolveRequestAlerts(tx, request.Agent))
	}, heartbeat.TopicGrants, heartbeat.TopicAlerts, heartbeat.TopicStatus)
	if err == nil && wasApproved && grant.State == grantapi.StateRevoked {
		s.cancelRevokedWork(grant)
	}
	return grant, err
}

func (s *Service) cancelRevokedWork(grant grantapi.Grant) {
	revoked := WorkKey{AgentID: grant.AgentID, Kind: grant.Kind, Target: grant.Target}
	s.RunningWork.CancelMatching(func(key WorkKey) bool { return key == revoked })
	if !isBackgroundActionKind(grant.Kind) {
		s.Scheduler.InterruptBeat(grant.AgentID)
	}
}

// isBackgroundActionKind reports whether grants of kind are used only outside beats.
func isBackgroundActionKind(kind heartbeat.RefKind) bool {
	return kind == grantapi.KindAutonomy || kind == grantapi.KindTask
}

// ResolveRequestAlerts resolves the alerts that ask for approval, if no grant is pending any more.
func (s *Service) ResolveRequestAlerts(tx *store.Store, agentID string) error {
	pendingCount, err := countPendingGrants(tx, agentID)
	if err != nil || pendingCount > 0 {
		return err
	}
	return s.Alerts.ResolveBySource(tx, agentID, heartbeat.SourceGrant)
}

// ResolveSupersededAlerts resolves every approval request among alerts except the newest. alerts is oldest first.
func (s *Service) ResolveSupersededAlerts(tx *store.Store, alerts []heartbeat.Alert) (err error) {
	requests := slices.DeleteFunc(slices.Clone(alerts), func(candidate heartbeat.Alert) bool { return candidate.Source != heartbeat.SourceGrant })
	for _, superseded := range requests[:max(len(requests)-1, 0)] {
		err = errors.Join(err, s.Alerts.ResolveAlert(tx, superseded))
	}
	return err
}

func countPendingGrants(db *store.Store, agentID string) (pendingCount int, err error) {
	grants, err := db.ListGrants(agentID, false)
	for _, grant := range grants {
		if grant.State == grantapi.StatePending {
			pendingCount++
		}
	}
	return pendingCount, err
}

// Diagnose reports pending grants.
func (s *Service) Diagnose(_ context.Context, diagnostics *service.Diagnostics, agent store.Agent) error {
	pendingCount, err := countPendingGrants(s.Store, agent.ID)
	if pendingCount > 0 {
		diagnostics.AddLine("grants", heartbeat.CheckWaiting, diagnostics.Sprintf("%d waiting for approval", "%d 项等待批准", pendingCount),
			diagnostics.Sprintf("See `systole grants`.", "请查看 `systole grants`。"))
	}
	return err
}
