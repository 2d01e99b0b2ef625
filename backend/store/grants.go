package store

import (
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
)

// GetGrant returns the grant id of agentID.
func (s *Store) GetGrant(agentID string, id int64) (grantapi.Grant, error) {
	notFoundErr := apperror.CodeNotFound.Errorf("there is no grant %d", "没有编号为 %d 的授权", id)
	return queryRow[grantapi.Grant](s, notFoundErr, "SELECT * FROM grants WHERE id = ? AND agent_id = ?", id, agentID)
}

// FindGrant returns the most permissive grant for target, which can have one grant per checklist item. The ID is
// 0 if target was never requested.
func (s *Store) FindGrant(agentID string, kind heartbeat.RefKind, target string) (grantapi.Grant, error) {
	return queryOrZero[grantapi.Grant](s, `SELECT * FROM grants WHERE agent_id = ? AND kind = ? AND target = ?
		ORDER BY state = 'revoked', state = 'pending', mode = 'action', id LIMIT 1`, agentID, kind, target)
}

// FindItemGrant returns the grant of checklist item itemID for target.
func (s *Store) FindItemGrant(agentID string, kind heartbeat.RefKind, target, itemID string) (grantapi.Grant, error) {
	return queryOrZero[grantapi.Grant](s, "SELECT * FROM grants WHERE agent_id = ? AND kind = ? AND target = ? AND item_id = ?", agentID, kind, target, itemID)
}

// GetOrCreateGrant returns the grant with the agent, kind and target of request. If none exists, it stores
// request.
func (s *Store) GetOrCreateGrant(request grantapi.Grant) (grantapi.Grant, error) {
	return s.findOrInsertGrant(request, func(tx *Store) (grantapi.Grant, error) {
		return tx.FindGrant(request.AgentID, request.Kind, request.Target)
	})
}

// GetOrCreateItemGrant is like GetOrCreateGrant, but the grant must also match request.ItemID.
func (s *Store) GetOrCreateItemGrant(request grantapi.Grant) (grantapi.Grant, error) {
	return s.findOrInsertGrant(request, func(tx *Store) (grantapi.Grant, error) {
		return tx.FindItemGrant(request.AgentID, request.Kind, request.Target, request.ItemID)
	})
}

// findOrInsertGrant stores request if findGrant returns no grant. It takes the write lock only then,
// and repeats the lookup under the lock.
func (s *Store) findOrInsertGrant(request grantapi.Grant, findGrant func(*Store) (grantapi.Grant, error)) (grantapi.Grant, error) {
	grant, err := findGrant(s)
	if err != nil || grant.ID != 0 {
		return grant, err
	}
	err = s.RunInTransaction(func(tx *Store) (err error) {
		grant, err = findGrant(tx)
		if err != nil || grant.ID != 0 {
			return err
		}
		grant = request
		return tx.SaveGrant(&grant)
	})
	return grant, err
}

// ListGrants returns the grants of agentID, oldest first. Revoked grants are omitted unless includeRevoked is
// set.
func (s *Store) ListGrants(agentID string, includeRevoked bool) ([]grantapi.Grant, error) {
	return queryRows[grantapi.Grant](s, "SELECT * FROM grants WHERE agent_id = ? AND (? OR state <> 'revoked') ORDER BY id", agentID, includeRevoked)
}

// SaveGrant inserts or replaces grant. If the tool-level grant of an MCP tool is revoked or changed to
// check mode, the per-item action grants for that tool are deleted.
func (s *Store) SaveGrant(grant *grantapi.Grant) error {
	isMCPToolGrant := grant.Kind == heartbeat.RefMCP && grant.ItemID == ""
	disallowsActions := grant.State == grantapi.StateRevoked || grant.Mode == grantapi.ModeCheck
	if isMCPToolGrant && disallowsActions {
		err := s.execSQL("DELETE FROM grants WHERE agent_id = ? AND kind = ? AND target = ? AND item_id <> ''", grant.AgentID, grant.Kind, grant.Target)
		if err != nil {
			return err
		}
	}
	return s.saveRow(grant)
}

// ListRevokedGrants returns the revoked grants of all agents.
func (s *Store) ListRevokedGrants() ([]grantapi.Grant, error) {
	return queryRows[grantapi.Grant](s, "SELECT * FROM grants WHERE state = 'revoked' ORDER BY id")
}

// DeleteGrant deletes grant id.
func (s *Store) DeleteGrant(id int64) error { return s.execSQL("DELETE FROM grants WHERE id = ?", id) }
