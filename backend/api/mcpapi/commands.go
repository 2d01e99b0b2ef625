// Package mcpapi defines the commands and types for the user's MCP servers.
package mcpapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var ListMCPServers = rpc.Define[heartbeat.AgentRequest, []Server](rpc.Spec{
	Name:    "mcp_servers",
	Summary: "Lists the agent's MCP servers and their tools. It starts no server.",
	Access:  rpc.AllowPairedDevices,
})

var AddMCPServer = rpc.Define[AddRequest, Server](rpc.Spec{
	Name:                  "mcp_add",
	Summary:               "Adds or replaces an MCP server after it has listed its tools, which can take command_timeout_seconds. A paired device cannot set command.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})

var RefreshMCPServer = rpc.Define[ServerRequest, Server](rpc.Spec{
	Name:    "mcp_refresh",
	Summary: "Requests the tool list of an MCP server again.",
	Access:  rpc.AllowPairedDevices,
})

var RemoveMCPServer = rpc.Define[ServerRequest, []Server](rpc.Spec{
	Name:    "mcp_remove",
	Summary: "Deletes an MCP server, revokes its grants and returns the remaining servers.",
	Access:  rpc.AllowPairedDevices,
})

var GrantTool = rpc.Define[GrantToolRequest, Server](rpc.Spec{
	Name:    "mcp_grant",
	Summary: "Grants or revokes one MCP tool. ListGrants lists it with the kind mcp.",
	Access:  rpc.AllowPairedDevices,
})
