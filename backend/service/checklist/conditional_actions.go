package checklist

import (
	"errors"
	"slices"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/grant"
	"systole/backend/store"
)

// reclassifiedRecords holds the commands whose check grant has been examined by reclassifyCheckGrant.
const reclassifiedRecords store.RecordKind[bool] = "action-reclassified"

// listConditionalCommands returns the commands that the model may run as actions for item. An item
// that consists of a command runs it without the model, and has none.
func listConditionalCommands(item schedule.Item) (commands []string) {
	for _, action := range item.Actions {
		if action.Command != item.Action {
			commands = append(commands, action.Command)
		}
	}
	return commands
}

// isActionOnlyTarget reports whether the checklist names the command of request only as an action, never as a source.
func (r *Run) isActionOnlyTarget(request grant.AccessRequest) bool {
	isAction := func(item schedule.Item) bool { return slices.Contains(listConditionalCommands(item), request.Target) }
	isSource := func(item schedule.Item) bool {
		return slices.Contains(item.Commands, request.Target) || item.Probe != nil && item.Probe.Target == request.Target
	}
	return request.Kind == heartbeat.RefCommand && slices.ContainsFunc(r.snapshot.Items, isAction) && !slices.ContainsFunc(r.snapshot.Items, isSource)
}

// prepareConditionalActions requests the grants for item's actions before their conditions hold.
func (r *Run) prepareConditionalActions(item schedule.Item) (err error) {
	canRunActions := r.beat.IsAutonomous() && r.beat.Agent.Config.Model.IsConfigured()
	for _, command := range listConditionalCommands(item) {
		request := r.newAccessRequest(item, heartbeat.RefCommand, command)
		if !r.isActionOnlyTarget(request) {
			continue
		}
		err = errors.Join(err, r.reclassifyCheckGrant(request))
		if canRunActions {
			err = errors.Join(err, r.requestActionGrant(item, heartbeat.RefCommand, command))
		}
	}
	return err
}

// reclassifyCheckGrant replaces a check grant for a command that is now read as an action with a
// pending action grant. It does so once per command, so the user can still approve it as a check.
func (r *Run) reclassifyCheckGrant(request grant.AccessRequest) error {
	agentID := r.beat.Agent.ID
	if isDone, err := reclassifiedRecords.Get(r.service.Store, agentID, request.Target); isDone || err != nil {
		return err
	}
	return r.service.Store.RunInTransaction(func(tx *store.Store) error {
		existing, err := tx.FindGrant(agentID, request.Kind, request.Target)
		if err != nil {
			return err
		}
		if existing.Mode == grantapi.ModeCheck && existing.State != grantapi.StateRevoked {
			// A new grant has a new ID, which is what makes the request notify.
			if err := tx.DeleteGrant(existing.ID); err != nil {
				return err
			}
			authorizer := r.service.Grants.NewAuthorizer(agentID)
			authorizer.Store = tx
			if _, _, err := authorizer.RequestAction(request); err != nil {
				return err
			}
		}
		return reclassifiedRecords.Put(tx, agentID, request.Target, true)
	})
}
