package heartbeat

import "strings"

// RefKind is a kind of evidence.
type RefKind string

// Evidence kinds.
const (
	RefFile    RefKind = "file"
	RefDir     RefKind = "dir"
	RefCommand RefKind = "command"
	RefURL     RefKind = "url"
	// RefMCP is an MCP tool. The target is "server/tool" in a grant; in evidence, the arguments follow it.
	RefMCP RefKind = "mcp"
)

// Ref identifies a source of evidence.
type Ref struct {
	Kind RefKind `json:"kind"`
	// The path, command line, URL or MCP tool, depending on Kind.
	Target string `json:"target"`
	// Whether the evidence includes file sizes and modification times.
	IncludesMetadata bool `json:"dated,omitempty"`
	// Whether the path is outside the workspace, so that reading it requires a grant.
	IsOutsideWorkspace bool `json:"outside,omitempty"`
}

// NewToolCallRef returns the Ref of an MCP call. tool is "server/name" and arguments is a JSON object.
func NewToolCallRef(tool, arguments string) Ref {
	return Ref{Kind: RefMCP, Target: tool + " " + arguments}
}

// SplitToolCall is the inverse of NewToolCallRef. A grant covers tool regardless of arguments.
func (r Ref) SplitToolCall() (tool, arguments string) {
	tool, arguments, _ = strings.Cut(r.Target, " ")
	return tool, arguments
}
