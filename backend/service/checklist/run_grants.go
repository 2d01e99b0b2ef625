package checklist

import (
	"errors"
	"slices"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/service/checklist/evaluator"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/grant"
)

// requestUpcomingGrants requests the grants of scheduled items and tasks before they are due.
// Otherwise their time would pass while the request is pending.
func (r *Run) requestUpcomingGrants() (err error) {
	if r.beat.IsAutonomous() {
		err = errors.Join(r.service.Tasks.RequestCommandGrants(r.beat.Agent.ID), r.requestToolGrants())
	}
	for _, item := range r.snapshot.Items {
		err = errors.Join(err, r.prepareConditionalActions(item))
		if item.Action == "" {
			err = errors.Join(err, r.requestEvidenceGrants(item))
		} else if r.beat.IsAutonomous() {
			err = errors.Join(err, r.requestActionGrant(item, heartbeat.RefCommand, item.Action))
		}
	}
	return err
}

// requestEvidenceGrants requests the commands and URLs that item names, if it is not due yet.
func (r *Run) requestEvidenceGrants(item schedule.Item) (err error) {
	agent := r.beat.Agent
	canBeEvaluated := !item.IsReminder() && (item.Probe != nil || agent.Config.Model.IsConfigured())
	if !canBeEvaluated || item.FindNextDueTime(r.getScheduleContext()) <= r.beat.StartedAt {
		return nil
	}
	authorizer := r.service.Grants.NewAuthorizer(agent.ID)
	for _, ref := range evaluator.ListNamedRefs(item, r.service.OpenWorkspace(agent.Config)) {
		if ref.Kind != heartbeat.RefCommand && ref.Kind != heartbeat.RefURL {
			continue
		}
		if _, requestErr := authorizer.Authorize(r.newAccessRequest(item, ref.Kind, ref.Target)); !grant.IsDenied(requestErr) {
			err = errors.Join(err, requestErr)
		}
	}
	return err
}

// requestToolGrants requests a per-item grant for each item that names an MCP tool granted as an action.
func (r *Run) requestToolGrants() error {
	grants, err := r.service.Store.ListGrants(r.beat.Agent.ID, false)
	for _, toolGrant := range grants {
		isActionTool := toolGrant.Kind == heartbeat.RefMCP && toolGrant.Mode == grantapi.ModeAction
		if !isActionTool || toolGrant.ItemID != "" {
			continue
		}
		for _, item := range r.snapshot.Items {
			usesModel := item.Probe == nil && !item.IsReminder()
			if usesModel && evaluator.MentionsTool(item.Text, toolGrant.Target) {
				err = errors.Join(err, r.requestActionGrant(item, toolGrant.Kind, toolGrant.Target))
			}
		}
	}
	return err
}

func (r *Run) requestActionGrant(item schedule.Item, kind heartbeat.RefKind, target string) error {
	_, _, err := r.service.Grants.NewAuthorizer(r.beat.Agent.ID).RequestAction(r.newAccessRequest(item, kind, target))
	return err
}

// newAccessRequest describes item's use of target when it is due.
func (r *Run) newAccessRequest(item schedule.Item, kind heartbeat.RefKind, target string) grant.AccessRequest {
	return grant.AccessRequest{Kind: kind, Target: target, ItemTitle: item.Title, ChecklistItem: grant.NewItem(item.Item, r.beat.Agent.Config.Language), AllowsAction: true}
}

// newJobAuthorizer returns the authorizer for the run's jobs. It consumes a job's occurrence before
// its action starts, so that a crash cannot make the action run twice.
func (r *Run) newJobAuthorizer() grant.Authorizer {
	authorizer := r.service.Grants.NewAuthorizer(r.beat.Agent.ID)
	authorizer.IsActionOnlyTarget = r.isActionOnlyTarget
	authorizer.BeforeAction = func(request grant.AccessRequest) (err error) {
		for _, job := range r.jobs {
			if job.ID == request.ChecklistItem.ID {
				err = errors.Join(err, r.consumeOccurrence(r.service.Store, job))
			}
		}
		return err
	}
	authorizer.ResolveItem = func(request grant.AccessRequest) grant.Item {
		index := slices.IndexFunc(r.jobs, func(job *evaluator.DueJob) bool { return job.Title == request.ItemTitle })
		if index < 0 {
			return grant.Item{}
		}
		return grant.NewItem(r.jobs[index].Item.Item, r.beat.Agent.Config.Language)
	}
	return authorizer
}

// findCommandGrant returns the zero grant on a database error, which the authorizer then reports.
func (r *Run) findCommandGrant(command string) grantapi.Grant {
	commandGrant, _ := r.service.Store.FindGrant(r.beat.Agent.ID, heartbeat.RefCommand, command)
	return commandGrant
}
