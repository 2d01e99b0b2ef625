package mcp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"systole/backend/api/heartbeat"
	"systole/backend/evidence"
)

const (
	// maxFunctionNameBytes is the limit that model servers put on a tool's name.
	maxFunctionNameBytes = 64
	digestSuffixBytes    = 8
)

// ToolSet holds an agent's granted tools for one beat. A server starts on its first call and stops at Close.
type ToolSet struct {
	Tools []evidence.Tool

	registry       Registry
	serversByName  map[string]serverRecord
	mu             sync.Mutex
	sessionsByName map[string]*serverSession
}

// OpenToolSet returns nil if the agent has no servers.
func (r Registry) OpenToolSet() (*ToolSet, error) {
	servers, err := serverRecords.GetAll(r.Store, r.Agent)
	if err != nil || len(servers) == 0 {
		return nil, err
	}
	grantedModes, err := r.loadGrantedModes()
	toolSet := &ToolSet{registry: r, serversByName: servers, sessionsByName: map[string]*serverSession{}}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		server := servers[name]
		for _, tool := range server.Tools {
			toolID := server.buildToolID(tool)
			if mode := grantedModes[toolID]; mode != "" {
				toolSet.Tools = append(toolSet.Tools, evidence.Tool{ID: toolID, Mode: mode, Name: buildFunctionName(toolID), Description: tool.Description, Parameters: tool.Schema})
			}
		}
	}
	return toolSet, err
}

// buildFunctionName converts toolID to a name that model servers accept. If the conversion loses
// information, a digest of toolID is appended to keep the name unique.
func buildFunctionName(toolID string) string {
	unsanitized := "mcp__" + strings.Replace(toolID, "/", "__", 1)
	name := strings.Map(func(char rune) rune {
		isASCIIAlphanumeric := char <= unicode.MaxASCII && (unicode.IsLetter(char) || unicode.IsDigit(char))
		if isASCIIAlphanumeric || char == '-' {
			return char
		}
		return '_'
	}, unsanitized)
	hasAmbiguousSeparator := strings.Contains(strings.ReplaceAll(toolID, "/", "_"), "__")
	if name == unsanitized && len(name) <= maxFunctionNameBytes && !hasAmbiguousSeparator {
		return name
	}
	suffix := "_" + evidence.ComputeDigest(toolID)[:digestSuffixBytes]
	return name[:min(len(name), maxFunctionNameBytes-len(suffix))] + suffix
}

// CallTool runs the tool call in ref. The caller must have checked ref against the grants.
func (t *ToolSet) CallTool(ctx context.Context, ref heartbeat.Ref) evidence.Snapshot {
	toolID, arguments := ref.SplitToolCall()
	serverName, toolName, _ := strings.Cut(toolID, "/")
	return t.getSession(serverName).callTool(ctx, toolName, arguments)
}

func (t *ToolSet) getSession(serverName string) *serverSession {
	t.mu.Lock()
	defer t.mu.Unlock()
	if session := t.sessionsByName[serverName]; session != nil {
		return session
	}
	server := t.serversByName[serverName]
	secrets, err := t.registry.loadSecrets(server)
	session := t.registry.newSession(server, secrets)
	if err != nil {
		session.cancel(err)
	}
	t.sessionsByName[serverName] = session
	return session
}

// Close stops the servers and reports on those that were used. hasStatusChanged means that a
// server's stored error changed.
func (t *ToolSet) Close() (report heartbeat.Report, hasStatusChanged bool, err error) {
	errorsByName := t.closeSessions()
	report.Check = heartbeat.Check{Name: "mcp", State: heartbeat.CheckOff, Detail: t.registry.Config.Language.Sprintf("no server was needed", "未用到服务器")}
	for _, name := range slices.Sorted(maps.Keys(t.serversByName)) {
		if !t.hasGrantedTool(name) {
			report.Merge(heartbeat.Report{Cleared: []string{buildAlertScope(name)}, Removed: []string{buildAlertScope(name)}})
		}
		session := t.sessionsByName[name]
		sessionErr := errorsByName[name]
		if session == nil || errors.Is(sessionErr, context.Canceled) {
			continue
		}
		errorMessage := ""
		if sessionErr == nil {
			session.reportSuccess(&report)
		} else {
			errorMessage = session.describeFailure(sessionErr).Localize(session.config.Language)
			session.reportFailure(&report, errorMessage)
		}
		if errorMessage != session.server.LastError {
			hasStatusChanged = true
			err = errors.Join(err, t.registry.saveLastError(session.server, errorMessage))
		}
	}
	return report, hasStatusChanged, err
}

// closeSessions closes all sessions concurrently, and returns the error that each had before closing.
func (t *ToolSet) closeSessions() map[string]error {
	errorsByName := map[string]error{}
	var closing sync.WaitGroup
	for name, session := range t.sessionsByName {
		errorsByName[name] = session.findError()
		closing.Go(session.Close)
	}
	closing.Wait()
	return errorsByName
}

func (t *ToolSet) hasGrantedTool(serverName string) bool {
	return slices.ContainsFunc(t.Tools, func(tool evidence.Tool) bool { return strings.HasPrefix(tool.ID, serverName+"/") })
}

func buildAlertScope(serverName string) string { return "mcp:" + serverName }

func (s *serverSession) reportSuccess(report *heartbeat.Report) {
	report.Cleared = append(report.Cleared, buildAlertScope(s.server.Name))
	if report.State == heartbeat.CheckOff {
		report.State = heartbeat.CheckOK
		report.Detail = s.config.Language.Sprintf("the servers in use responded", "所用的服务器均有响应")
	}
	if heartbeat.GetRemoteHost(s.server.Origin) != "" {
		report.HasReachedNetwork = true
	}
}

func (s *serverSession) reportFailure(report *heartbeat.Report, errorMessage string) {
	lang := s.config.Language
	finding := heartbeat.Finding{
		Source:           heartbeat.SourceMCP,
		Subject:          s.server.Name,
		Urgency:          heartbeat.UrgencyMedium,
		Scope:            []string{buildAlertScope(s.server.Name)},
		NotifiesRecovery: true,
		Title:            lang.Sprintf("The MCP server %s is not working", "MCP 服务器 %s 无法使用", s.server.Name),
		Content:          errorMessage + lang.Sprintf("\nThe items that need it are not being checked.", "\n依赖它的事项目前无法检查。"),
	}
	if s.isUnreachable.Load() {
		finding.UnreachableHost = heartbeat.GetRemoteHost(s.server.Origin)
	}
	report.State = heartbeat.CheckFailed
	report.Detail = errorMessage
	report.Findings = append(report.Findings, finding)
}
