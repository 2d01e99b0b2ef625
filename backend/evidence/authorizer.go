package evidence

import (
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/parser/checklistfile"
)

// Authorizer decides which commands, URLs, MCP tools and files outside the workspace a Reader may
// use, and keeps the audit log. grant.Authorizer implements it.
type Authorizer interface {
	// AuthorizeEvidence returns the mode in which request may proceed, or the reason that it may not.
	// A target without a grant creates a pending one.
	AuthorizeEvidence(request AccessRequest) (grantapi.Mode, error)
	// AuditEvidence calls read, and records request and the outcome in the audit log. It does not
	// call read if the initial entry cannot be written.
	AuditEvidence(request AccessRequest, mode grantapi.Mode, read func() (outcome string)) error
	// IsActionOnlyError reports whether err means that the target requires AllowsAction.
	IsActionOnlyError(err error) bool
	// IsActionApproved reports whether the checklist item itemID has an action grant for target.
	IsActionApproved(kind heartbeat.RefKind, target, itemID string) bool
	// IdentifyItem returns the identity under which item holds grants.
	IdentifyItem(item checklistfile.Item, lang locale.Language) ItemIdentity
	// GetCurrentTime returns the time on the agent's clock.
	GetCurrentTime() instant.Time
}

// AccessRequest describes one use of a target.
type AccessRequest struct {
	Kind   heartbeat.RefKind
	Target string
	// ItemTitle is the title of the checklist item or task that needs Target.
	ItemTitle string
	// ChecklistItem, if set, is the item for which an action must be approved.
	ChecklistItem ItemIdentity
	// AllowsAction permits a target that is granted as an action to run.
	AllowsAction bool
	// IsUnavailable makes the Authorizer deny the request as revoked, without creating a grant.
	IsUnavailable bool
}

// ItemIdentity identifies a checklist item in a grant. Label is displayed to the user.
type ItemIdentity struct{ ID, Label string }

// AccessRequester is a request that was built outside this package, such as a grant.AccessRequest.
type AccessRequester interface {
	ToEvidenceRequest() AccessRequest
}
