package mcp

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/mcpapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/service/grant"
	"systole/backend/store"
)

const maxQuotedNameLength = 80

// Registry manages one agent's MCP servers.
type Registry struct {
	Store     *store.Store
	Secrets   Secrets
	Transport http.RoundTripper
	Agent     string
	Config    heartbeat.Config
	Now       func() instant.Time
}

// ListServers returns the servers, sorted by name.
func (r Registry) ListServers() ([]mcpapi.Server, error) {
	servers, err := serverRecords.GetAll(r.Store, r.Agent)
	if err != nil {
		return nil, err
	}
	grantedModes, err := r.loadGrantedModes()
	var views []mcpapi.Server
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		views = append(views, servers[name].buildView(grantedModes))
	}
	return views, err
}

// AddServer stores a server if it lists its tools successfully. When it replaces a server of the
// same name, the grants are kept only if nothing but the variables or headers changed.
func (r Registry) AddServer(ctx context.Context, request mcpapi.AddRequest) (mcpapi.Server, error) {
	server, secrets, err := parseAddRequest(request)
	if err != nil {
		return mcpapi.Server{}, err
	}
	if err := r.refreshTools(ctx, &server, secrets); err != nil {
		return mcpapi.Server{}, err
	}
	if err := r.replaceServer(&server, secrets); err != nil {
		return mcpapi.Server{}, err
	}
	return r.describeServer(server)
}

// replaceServer stores server and its secrets, and sets server.SecretBackend.
func (r Registry) replaceServer(server *serverRecord, secrets serverSecrets) error {
	previous, err := serverRecords.Get(r.Store, r.Agent, server.Name)
	if err != nil {
		return err
	}
	hasSameIdentity := previous.Identity == server.Identity
	if !hasSameIdentity {
		// This comes first, so that a crash cannot leave the old grants attached to the new server.
		if err := r.deleteServer(server.Name, previous); err != nil {
			return err
		}
	}
	server.SecretBackend, err = r.saveSecrets(*server, secrets)
	if err != nil {
		return err
	}
	if hasSameIdentity && previous.SecretBackend != server.SecretBackend {
		if err := r.deleteSecrets(previous); err != nil {
			return err
		}
	}
	return serverRecords.Put(r.Store, r.Agent, server.Name, *server)
}

// RefreshServer lists a server's tools again and stores them.
func (r Registry) RefreshServer(ctx context.Context, name string) (mcpapi.Server, error) {
	server, err := r.getServer(r.Store, name)
	if err != nil {
		return mcpapi.Server{}, err
	}
	secrets, err := r.loadSecrets(server)
	if err == nil {
		err = r.refreshTools(ctx, &server, secrets)
	}
	if err != nil {
		return mcpapi.Server{}, errors.Join(err, r.saveLastError(server, apperror.From(err).Localize(r.Config.Language)))
	}
	if err := r.updateServer(server, func(stored *serverRecord) { *stored = server }); err != nil {
		return mcpapi.Server{}, err
	}
	return r.describeServer(server)
}

// RemoveServer deletes a server and its secrets, and revokes its grants.
func (r Registry) RemoveServer(name string) error {
	server, err := r.getServer(r.Store, name)
	if err != nil {
		return err
	}
	return r.deleteServer(name, server)
}

// DecideToolGrant applies a grant action, such as "approve_action" or "revoke", to one tool.
func (r Registry) DecideToolGrant(serverName, toolName, action string) (mcpapi.Server, error) {
	if action == "approve" {
		action = "approve_check" // "approve" would keep the tool's previous mode, which may allow actions.
	}
	var server serverRecord
	err := r.Store.RunInTransaction(func(tx *store.Store) (err error) {
		server, err = r.getServer(tx, serverName)
		if err != nil {
			return err
		}
		index := slices.IndexFunc(server.Tools, func(tool toolRecord) bool { return tool.Name == toolName })
		if index < 0 {
			return apperror.CodeNotFound.Errorf("%[1]s has no tool %[2]q; see `systole mcp tools %[1]s`", "%[1]s 没有名为 %[2]q 的工具；请查看 `systole mcp tools %[1]s`",
				serverName, textutil.Truncate(toolName, maxQuotedNameLength))
		}
		return r.applyGrantAction(tx, server.buildToolID(server.Tools[index]), action)
	})
	if err != nil {
		return mcpapi.Server{}, err
	}
	return r.describeServer(server)
}

func (r Registry) applyGrantAction(tx *store.Store, toolID, action string) error {
	toolGrant, err := tx.GetOrCreateItemGrant(grantapi.Grant{AgentID: r.Agent, Kind: heartbeat.RefMCP, Target: toolID, State: grantapi.StatePending, Mode: grantapi.ModeCheck, RequestedAt: r.Now()})
	if err != nil {
		return err
	}
	toolGrant, err = grant.ApplyDecision(toolGrant, action, r.Now())
	if err != nil {
		return err
	}
	return tx.SaveGrant(&toolGrant)
}

func (r Registry) getServer(db *store.Store, name string) (serverRecord, error) {
	server, err := serverRecords.Get(db, r.Agent, name)
	if err == nil && server.Name == "" {
		err = apperror.CodeNotFound.Errorf("there is no MCP server %q; see `systole mcp list`", "没有名为 %q 的 MCP 服务器；请查看 `systole mcp list`", textutil.Truncate(name, maxQuotedNameLength))
	}
	return server, err
}

func (r Registry) describeServer(server serverRecord) (mcpapi.Server, error) {
	grantedModes, err := r.loadGrantedModes()
	return server.buildView(grantedModes), err
}

// loadGrantedModes returns the mode of each approved tool, by tool ID.
func (r Registry) loadGrantedModes() (map[string]grantapi.Mode, error) {
	grants, err := r.Store.ListGrants(r.Agent, false)
	modes := map[string]grantapi.Mode{}
	for _, toolGrant := range grants {
		if isToolGrant(toolGrant) && toolGrant.State == grantapi.StateApproved {
			modes[toolGrant.Target] = toolGrant.Mode
		}
	}
	return modes, err
}

// isToolGrant excludes grants for other kinds of target, and grants for one checklist item.
func isToolGrant(candidate grantapi.Grant) bool {
	return candidate.Kind == heartbeat.RefMCP && candidate.ItemID == ""
}

// refreshTools connects to server and replaces server.Tools. It stores nothing.
func (r Registry) refreshTools(ctx context.Context, server *serverRecord, secrets serverSecrets) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(r.Config.CommandTimeoutSeconds)*time.Second)
	defer cancel()
	session := r.newSession(*server, secrets)
	tools, err := session.listTools(ctx)
	session.Close() // Before describeFailure, which quotes the process's final output.
	if err != nil {
		return session.describeFailure(err)
	}
	server.Tools = tools
	server.ListedAt = r.Now()
	server.LastError = ""
	return nil
}

// updateServer applies change to the stored record, unless it was removed or replaced after server was read.
func (r Registry) updateServer(server serverRecord, change func(*serverRecord)) error {
	return r.Store.RunInTransaction(func(tx *store.Store) error {
		stored, err := serverRecords.Get(tx, r.Agent, server.Name)
		if err != nil || stored.Identity != server.Identity {
			return err
		}
		change(&stored)
		return serverRecords.Put(tx, r.Agent, server.Name, stored)
	})
}

func (r Registry) saveLastError(server serverRecord, message string) error {
	return r.updateServer(server, func(stored *serverRecord) { stored.LastError = message })
}

// deleteServer revokes the tool grants under name, and deletes the record and its secrets. server
// is the stored record, or zero if there is none.
func (r Registry) deleteServer(name string, server serverRecord) error {
	err := r.Store.RunInTransaction(func(tx *store.Store) error {
		if err := r.revokeToolGrants(tx, name); err != nil {
			return err
		}
		return serverRecords.Delete(tx, r.Agent, name)
	})
	if err != nil {
		return err
	}
	return r.deleteSecrets(server)
}

func (r Registry) revokeToolGrants(tx *store.Store, serverName string) error {
	grants, err := tx.ListGrants(r.Agent, false)
	if err != nil {
		return err
	}
	for _, toolGrant := range grants {
		if !isToolGrant(toolGrant) || !strings.HasPrefix(toolGrant.Target, serverName+"/") {
			continue
		}
		toolGrant.State = grantapi.StateRevoked
		toolGrant.DecidedAt = r.Now()
		if err := tx.SaveGrant(&toolGrant); err != nil {
			return err
		}
	}
	return nil
}
