package cli

import (
	"context"

	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/client/mcpserver"
)

func (a *app) newMCPCommand() *cobra.Command {
	cmd := newCommand("mcp", "Run Systole as an MCP server, or manage the MCP servers that it uses", "mcp\nmcp list", cobra.NoArgs, a.serveMCP)
	cmd.Long = "Without a subcommand, runs an MCP server on standard input and output, for Claude Code,\n" +
		"Codex or OpenClaw. The subcommands manage the MCP servers whose tools Systole may use."
	cmd.AddCommand(
		a.newListMCPServersCommand(), a.newAddMCPServerCommand(), a.newMCPToolsCommand(),
		a.newGrantToolCommand(), a.newRevokeToolCommand(), a.newRemoveMCPServerCommand(),
	)
	return cmd
}

// serveMCP keeps serving if the engine fails to start, because an MCP client shows a tool's error to
// its user but not the server's log.
func (a *app) serveMCP([]string) error {
	if err := heartbeat.ValidateName(a.agentID); err != nil {
		return err
	}
	// Start the engine now instead of at the first tool call.
	if _, release, err := a.connectForMCP(a.getContext()); err == nil {
		release()
	}
	server := mcpserver.Server{AgentID: a.agentID, Locale: a.locale, Connect: a.connectForMCP}
	return server.Serve(a.getContext(), a.stdin, a.stdout)
}

// connectForMCP opens a connection through a separate app, because tool calls can run concurrently.
func (a *app) connectForMCP(ctx context.Context) (client *rpc.Client, release func(), err error) {
	toolCall := &app{host: a.host, locale: a.locale, agentID: a.agentID, now: a.now, ctx: ctx}
	if err := toolCall.connectToDaemon(); err != nil {
		return nil, nil, err
	}
	if err := toolCall.connect(); err != nil {
		return nil, nil, err
	}
	return toolCall.client, toolCall.disconnect, nil
}
