package mcpapi

import (
	"systole/backend/api/grantapi"
	"systole/backend/base/instant"
)

// Server is an MCP server whose tools can be granted to an agent. It never contains a secret.
type Server struct {
	Name string `json:"name"`
	// The command line with secrets redacted, or the URL without its path.
	Target string `json:"target"`
	// The names of the stored environment variables or headers.
	Secrets []string `json:"secrets"`
	// The tools as the server listed them at ListedAt.
	Tools []Tool `json:"tools"`
	// When the tool list was fetched.
	ListedAt instant.Time `json:"listed_at" ts_type:"string"`
	// The error of the last connection attempt, or "".
	Problem string `json:"problem"`
}

// Tool is a tool of an MCP server. Its name, description and read-only flag are reported by the server and not
// verified.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	ReadOnly    bool   `json:"read_only"`
	// The granted mode, or "" if the tool is not granted.
	Granted grantapi.Mode `json:"granted"`
}

// AddRequest adds an MCP server or replaces the one with the same name. Set either Command or URL. The server is
// saved only if it returns its tool list. Changing its command or address revokes its grants; changing only its
// secrets keeps them.
type AddRequest struct {
	Agent string `json:"agent"`
	Name  string `json:"name"`
	// The program and its arguments, run without a shell.
	Command []string `json:"command,omitempty"`
	// The program's working directory. Defaults to the workspace.
	Dir string `json:"dir,omitempty"`
	// The program's PATH variable. Defaults to the engine's.
	Path string `json:"path,omitempty"`
	// A Streamable HTTP endpoint.
	URL string `json:"url,omitempty"`
	// Environment variables for the program. Their values are never returned.
	Env map[string]string `json:"env,omitempty"`
	// HTTP headers for the endpoint. Their values are never returned.
	Headers map[string]string `json:"headers,omitempty"`
}

// ServerRequest identifies an MCP server.
type ServerRequest struct {
	Agent string `json:"agent"`
	Name  string `json:"name"`
}

// GrantToolRequest grants or revokes one MCP tool.
type GrantToolRequest struct {
	Agent  string `json:"agent"`
	Server string `json:"server"`
	Tool   string `json:"tool"`
	// `approve` (as a check), `approve_action` or `revoke`.
	Action string `json:"action"`
}
