// Package grant authorizes access to commands, URLs, MCP tools and paths outside the workspace according
// to the user's grants, and writes the audit log.
package grant

import (
	"cmp"
	"errors"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/recurrence"
	"systole/backend/base/redact"
	"systole/backend/parser/checklistfile"
	"systole/backend/store"
)

// Denial errors. Their messages are sent to the model and are part of verdict digests; DescribeDenial
// returns the text for users.
var (
	ErrPending          = errors.New("not approved yet; the user has been asked")
	ErrRevoked          = errors.New("the user does not allow it")
	ErrActionOnly       = errors.New("approved as an action, so it runs only when you call for it for its own item")
	ErrAutonomyDisabled = errors.New("it is an action, and this agent may not act by itself")
)

// IsDenied reports whether err is a denial error.
func IsDenied(err error) bool {
	isUnapproved := errors.Is(err, ErrPending) || errors.Is(err, ErrRevoked)
	isActionBlocked := errors.Is(err, ErrActionOnly) || errors.Is(err, ErrAutonomyDisabled)
	return isUnapproved || isActionBlocked
}

// DescribeDenial returns the user-facing explanation of denialErr.
func DescribeDenial(denialErr error, lang locale.Language) string {
	switch {
	case errors.Is(denialErr, ErrPending):
		return lang.Sprintf("Waiting for your approval.", "等待你的批准。")
	case errors.Is(denialErr, ErrRevoked):
		return lang.Sprintf("A required grant was denied.", "所需的授权已被拒绝。")
	}
	return lang.Sprintf("An action runs only at the autonomous level, when its item's own schedule is due.", "操作只在自主级别下、且到了该项自己的时间才会运行。")
}

// Authorizer checks and requests the grants of one agent.
type Authorizer struct {
	Store   *store.Store
	AgentID string
	Now     func() instant.Time
	// BeforeAction, if set, records that the due occurrence of an action has been consumed. It is called
	// before the action runs, so that a crash cannot cause a second run.
	BeforeAction func(AccessRequest) error
	// ResolveItem, if set, returns the checklist item for a request that has only an ItemTitle.
	ResolveItem func(AccessRequest) Item
	// IsActionOnlyTarget, if set, identifies the targets that must never be requested as checks.
	IsActionOnlyTarget func(AccessRequest) bool
}

// AccessRequest describes one attempt to access a target.
type AccessRequest struct {
	Kind   heartbeat.RefKind
	Target string
	// ItemTitle is the title of the item that needs the access.
	ItemTitle string
	// ChecklistItem is set if that item is a checklist item. An action then needs a grant for this item.
	ChecklistItem Item
	// AllowsAction is true if the item is due and the access is not only for change detection.
	AllowsAction bool
}

// Item identifies a checklist item in a grant. ID is derived from the item's text and schedule, and Label
// displays both.
type Item struct{ ID, Label string }

// NewItem returns the grant identity of item.
func NewItem(item checklistfile.Item, lang locale.Language) Item {
	if item.Schedule.Kind == recurrence.KindEachBeat {
		return Item{ID: item.ID, Label: item.Title}
	}
	return Item{ID: item.ID, Label: lang.Sprintf("%s: %s", "%s：%s", item.Schedule.Describe(lang == locale.Chinese), item.Title)}
}

// Authorize returns the mode in which request may proceed, or a denial error. If the target has no
// grant, Authorize stores a pending one.
func (a Authorizer) Authorize(request AccessRequest) (grantapi.Mode, error) {
	if a.IsActionOnlyTarget != nil && a.IsActionOnlyTarget(request) {
		existing, err := a.Store.FindGrant(a.AgentID, request.Kind, request.Target)
		if err != nil {
			return "", err
		}
		if existing.ID == 0 {
			return a.authorizeAction(request)
		}
	}
	grant, err := a.Store.GetOrCreateGrant(a.newPendingGrant(request, grantapi.ModeCheck))
	if err != nil {
		return "", err
	}
	mode, err := getApprovedMode(grant)
	if mode != grantapi.ModeAction {
		return mode, err
	}
	return a.authorizeAction(request)
}

// authorizeAction applies the additional checks for a target that is approved as an action.
func (a Authorizer) authorizeAction(request AccessRequest) (grantapi.Mode, error) {
	// The agent is reloaded so that lowering the proactivity level takes effect during a beat.
	agent, err := a.Store.GetAgent(a.AgentID)
	if err != nil {
		return "", err
	}
	if agent.Config.ProactivityLevel != heartbeat.LevelAutonomous {
		return "", ErrAutonomyDisabled
	}
	if !request.AllowsAction {
		return "", ErrActionOnly
	}
	getOrCreateGrant := a.Store.GetOrCreateItemGrant
	if request.ChecklistItem.ID == "" {
		getOrCreateGrant = a.Store.GetOrCreateGrant
	}
	actionGrant, err := getOrCreateGrant(a.newPendingGrant(request, grantapi.ModeAction))
	if err != nil {
		return "", err
	}
	return getApprovedMode(actionGrant)
}

// getApprovedMode returns the mode of grant, or a denial error if grant is not approved.
func getApprovedMode(grant grantapi.Grant) (grantapi.Mode, error) {
	switch grant.State {
	case grantapi.StatePending:
		return "", ErrPending
	case grantapi.StateRevoked:
		return "", ErrRevoked
	}
	return grant.Mode, nil
}

// IsActionApproved reports whether target is approved as an action for the checklist item itemID.
func (a Authorizer) IsActionApproved(kind heartbeat.RefKind, target, itemID string) bool {
	grant, _ := a.Store.FindItemGrant(a.AgentID, kind, target, itemID) // Authorize reports database errors.
	return grant.State == grantapi.StateApproved && grant.Mode == grantapi.ModeAction
}

func (a Authorizer) newPendingGrant(request AccessRequest, mode grantapi.Mode) grantapi.Grant {
	item := request.ChecklistItem
	isCommandOrURL := request.Kind == heartbeat.RefCommand || request.Kind == heartbeat.RefURL
	canResolveItem := isCommandOrURL && a.ResolveItem != nil
	if item.ID == "" && canResolveItem {
		item = a.ResolveItem(request)
	}
	return grantapi.Grant{
		AgentID:     a.AgentID,
		Kind:        request.Kind,
		Target:      request.Target,
		State:       grantapi.StatePending,
		Mode:        mode,
		ItemTitle:   cmp.Or(item.Label, request.ItemTitle),
		ItemID:      item.ID,
		RequestedAt: a.Now(),
	}
}

// RequestAction requests an action grant for request, unless the user has already decided on it.
// isNew is true if this call created the pending grant, so the user has not been notified yet.
func (a Authorizer) RequestAction(request AccessRequest) (grant grantapi.Grant, isNew bool, err error) {
	pendingGrant := a.newPendingGrant(request, grantapi.ModeAction)
	if grant, err = a.Store.GetOrCreateGrant(pendingGrant); err != nil {
		return grant, false, err
	}
	if grant.State == grantapi.StatePending && grant.Mode == grantapi.ModeCheck {
		if grant, err = a.upgradeToActionRequest(grant.ID); err != nil {
			return grant, false, err
		}
	}
	isUnrevokedAction := grant.Mode == grantapi.ModeAction && grant.State != grantapi.StateRevoked
	if isUnrevokedAction && grant.ItemID != pendingGrant.ItemID {
		if grant, err = a.Store.GetOrCreateItemGrant(pendingGrant); err != nil {
			return grant, false, err
		}
	}
	isNew = grant.State == grantapi.StatePending && grant.RequestedAt == pendingGrant.RequestedAt
	return grant, isNew, nil
}

// upgradeToActionRequest sets the mode of grantID to action if it is still pending. Otherwise "approve"
// would allow the action to run as a check on every beat.
func (a Authorizer) upgradeToActionRequest(grantID int64) (grantapi.Grant, error) {
	var grant grantapi.Grant
	err := a.Store.RunInTransaction(func(tx *store.Store) (err error) {
		grant, err = tx.GetGrant(a.AgentID, grantID)
		if err != nil || grant.State != grantapi.StatePending {
			return err
		}
		grant.Mode = grantapi.ModeAction
		return tx.SaveGrant(&grant)
	})
	return grant, err
}

// RunAudited writes an audit entry, calls work, and stores its outcome in the entry. After a crash the
// entry exists with an unknown outcome.
func (a Authorizer) RunAudited(request AccessRequest, mode grantapi.Mode, work func() (outcome string)) error {
	return a.RunWithAuditEntry(request, mode, func(entry *grantapi.AuditEntry) { entry.Outcome = work() })
}

// RunWithAuditEntry is like RunAudited, but work receives the entry so that it can also record undo data.
func (a Authorizer) RunWithAuditEntry(request AccessRequest, mode grantapi.Mode, work func(*grantapi.AuditEntry)) error {
	entry := grantapi.AuditEntry{
		AgentID:   a.AgentID,
		Timestamp: a.Now(),
		Kind:      string(request.Kind),
		Target:    redact.MaskSecrets(request.Target),
		Mode:      mode,
		Outcome:   grantapi.OutcomeUnknown,
	}
	if err := a.Store.SaveAuditEntry(&entry); err != nil {
		return err
	}
	if mode == grantapi.ModeAction && a.BeforeAction != nil {
		if err := a.BeforeAction(request); err != nil {
			return err
		}
	}
	work(&entry)
	return a.Store.SaveAuditEntry(&entry)
}
