package grant

import (
	"errors"

	"systole/backend/api/grantapi"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/evidence"
	"systole/backend/parser/checklistfile"
)

// This file adapts Authorizer to package evidence, which must not import a service.

var _ evidence.Authorizer = Authorizer{}

// AuthorizeEvidence implements evidence.Authorizer.
func (a Authorizer) AuthorizeEvidence(request evidence.AccessRequest) (grantapi.Mode, error) {
	if request.IsUnavailable {
		return "", ErrRevoked
	}
	return a.Authorize(convertEvidenceRequest(request))
}

// AuditEvidence implements evidence.Authorizer.
func (a Authorizer) AuditEvidence(request evidence.AccessRequest, mode grantapi.Mode, read func() (outcome string)) error {
	return a.RunAudited(convertEvidenceRequest(request), mode, read)
}

// IsActionOnlyError implements evidence.Authorizer.
func (Authorizer) IsActionOnlyError(err error) bool { return errors.Is(err, ErrActionOnly) }

// IdentifyItem implements evidence.Authorizer.
func (Authorizer) IdentifyItem(item checklistfile.Item, lang locale.Language) evidence.ItemIdentity {
	return evidence.ItemIdentity(NewItem(item, lang))
}

// GetCurrentTime implements evidence.Authorizer.
func (a Authorizer) GetCurrentTime() instant.Time { return a.Now() }

// ToEvidenceRequest implements evidence.AccessRequester.
func (r AccessRequest) ToEvidenceRequest() evidence.AccessRequest {
	return evidence.AccessRequest{
		Kind: r.Kind, Target: r.Target, ItemTitle: r.ItemTitle,
		ChecklistItem: evidence.ItemIdentity(r.ChecklistItem), AllowsAction: r.AllowsAction,
	}
}

func convertEvidenceRequest(request evidence.AccessRequest) AccessRequest {
	return AccessRequest{
		Kind: request.Kind, Target: request.Target, ItemTitle: request.ItemTitle,
		ChecklistItem: Item(request.ChecklistItem), AllowsAction: request.AllowsAction,
	}
}
