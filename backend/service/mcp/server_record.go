// Package mcp stores the user's MCP servers and calls their granted tools.
package mcp

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/mcpapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/redact"
	"systole/backend/evidence"
	"systole/backend/store"
)

const serverRecords store.RecordKind[serverRecord] = "mcp-server"

// serverRecord is a stored server. Its tools are stored as they were listed, so offering them to a
// model starts no process, and the server cannot change a granted tool's description unnoticed.
type serverRecord struct {
	Name    string   `json:"name"`
	Command []string `json:"command,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	// SearchPath is the PATH for Command.
	SearchPath string `json:"path,omitempty"`
	// Origin is the scheme and host of an HTTP server's URL.
	Origin string `json:"origin,omitempty"`
	// Identity is a digest of the URL, or of Dir and Command. Grants are revoked when it changes.
	Identity string `json:"identity"`
	// SecretBackend is the secret store backend that holds the serverSecrets, if there are any.
	SecretBackend string `json:"place,omitempty"`
	// SecretNames lists the keys of serverSecrets.Values.
	SecretNames []string     `json:"secrets,omitempty"`
	Tools       []toolRecord `json:"tools"`
	ListedAt    instant.Time `json:"listed_at"`
	// LastError is the message of the last failure, or "" after a success.
	LastError string `json:"problem,omitempty"`
}

type toolRecord struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	ReadOnly    bool           `json:"read_only,omitempty"`
	Schema      map[string]any `json:"schema"`
}

// parseAddRequest validates request and splits it into the stored record and the secrets.
func parseAddRequest(request mcpapi.AddRequest) (serverRecord, serverSecrets, error) {
	request.URL = strings.TrimSpace(request.URL)
	if err := cmp.Or(heartbeat.ValidateName(request.Name), validateTarget(request), validateSecretValues(request)); err != nil {
		return serverRecord{}, serverSecrets{}, err
	}
	server := serverRecord{Name: request.Name, Command: request.Command, Origin: heartbeat.ExtractOrigin(request.URL)}
	secrets := serverSecrets{URL: request.URL, Values: request.Headers}
	if request.URL == "" {
		server.Dir = request.Dir
		server.SearchPath = request.Path
		secrets.Values = request.Env
	}
	server.Identity = evidence.ComputeDigest(append([]string{request.URL, server.Dir}, request.Command...)...)
	server.SecretNames = slices.Sorted(maps.Keys(secrets.Values))
	return server, secrets, nil
}

func validateTarget(request mcpapi.AddRequest) error {
	hasURL := request.URL != ""
	hasCommand := len(request.Command) > 0
	switch {
	case hasURL == hasCommand:
		return apperror.CodeInvalid.Errorf("give either a command or an address", "请给出命令或地址，二者取一")
	case hasCommand && len(request.Headers) > 0, hasURL && len(request.Env) > 0:
		return apperror.CodeInvalid.Errorf("variables go with a command, and headers with an address", "环境变量用于命令，请求头用于地址")
	case request.Dir != "" && !filepath.IsAbs(request.Dir):
		return apperror.CodeInvalid.Errorf("the directory must be a full path", "文件夹必须是完整路径")
	case hasURL && !isHTTPURL(request.URL):
		return apperror.CodeInvalid.Errorf("the address must start with http:// or https://; a command goes after --", "地址必须以 http:// 或 https:// 开头；命令请写在 -- 之后")
	}
	return nil
}

func isHTTPURL(rawURL string) bool {
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Hostname() == "" {
		return false
	}
	return parsed.Scheme == "http" || parsed.Scheme == "https"
}

// validateSecretValues does not quote a name, which may be a secret that was passed as a name by mistake.
func validateSecretValues(request mcpapi.AddRequest) error {
	for name, value := range request.Env {
		if !httpguts.ValidHeaderFieldName(name) || strings.Contains(value, "\x00") {
			return apperror.CodeInvalid.Errorf("a variable's name or value is not valid", "环境变量的名称或值无效")
		}
	}
	for name, value := range request.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return apperror.CodeInvalid.Errorf("a header's name or value is not valid", "请求头的名称或值无效")
		}
	}
	return nil
}

// buildToolID returns SERVER/TOOL, which is also the target of the tool's grant.
func (s serverRecord) buildToolID(tool toolRecord) string { return s.Name + "/" + tool.Name }

func (s serverRecord) buildView(grantedModes map[string]grantapi.Mode) mcpapi.Server {
	target := cmp.Or(s.Origin, redact.MaskSecrets(strings.Join(s.Command, " ")))
	view := mcpapi.Server{Name: s.Name, Target: target, Secrets: s.SecretNames, ListedAt: s.ListedAt, Problem: s.LastError}
	for _, tool := range s.Tools {
		view.Tools = append(view.Tools, mcpapi.Tool{Name: tool.Name, Description: tool.Description, ReadOnly: tool.ReadOnly, Granted: grantedModes[s.buildToolID(tool)]})
	}
	return view
}
