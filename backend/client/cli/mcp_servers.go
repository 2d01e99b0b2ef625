package cli

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/mcpapi"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

func (a *app) newListMCPServersCommand() *cobra.Command {
	return newCommand("list", "List the MCP servers", "mcp list", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, mcpapi.ListMCPServers, a.newAgentRequest(), (*printer).printMCPServers)
	})
}

func (a *app) newRemoveMCPServerCommand() *cobra.Command {
	cmd := newCommand("rm NAME", "Remove a server, its secrets and its grants", "mcp rm mail", cobra.ExactArgs(1), func(args []string) error {
		return callAndPrint(a, mcpapi.RemoveMCPServer, mcpapi.ServerRequest{Agent: a.agentID, Name: args[0]}, (*printer).printMCPServers)
	})
	cmd.Aliases = []string{"remove"}
	return cmd
}

func (a *app) newGrantToolCommand() *cobra.Command {
	var asAction bool
	cmd := newCommand("grant NAME TOOL", "Approve a tool as a read-only check, which can run with any arguments on any beat",
		"mcp grant mail list_unread\nmcp grant mail send --action", cobra.ExactArgs(2), func(args []string) error {
			if asAction {
				return a.updateToolGrant(args[0], args[1], "approve_action")
			}
			return a.updateToolGrant(args[0], args[1], "approve")
		})
	cmd.Flags().BoolVar(&asAction, "action", false, actionFlagUsage)
	return cmd
}

func (a *app) newRevokeToolCommand() *cobra.Command {
	return newCommand("revoke NAME TOOL", "Revoke a tool's grant", "mcp revoke mail send", cobra.ExactArgs(2), func(args []string) error {
		return a.updateToolGrant(args[0], args[1], "revoke")
	})
}

func (a *app) updateToolGrant(serverName, toolName, action string) error {
	request := mcpapi.GrantToolRequest{Agent: a.agentID, Server: serverName, Tool: toolName, Action: action}
	return callAndPrint(a, mcpapi.GrantTool, request, (*printer).printMCPTools)
}

func (a *app) newMCPToolsCommand() *cobra.Command {
	var refresh bool
	cmd := newCommand("tools NAME", "List a server's tools and their grants", "mcp tools mail", cobra.ExactArgs(1), func(args []string) error {
		return a.showMCPTools(args[0], refresh)
	})
	cmd.Flags().BoolVar(&refresh, "refresh", false, "fetch the tool list from the server again")
	return cmd
}

func (a *app) showMCPTools(serverName string, refresh bool) error {
	if !refresh {
		servers, err := callEngine(a, mcpapi.ListMCPServers, a.newAgentRequest())
		if err != nil {
			return err
		}
		serverIndex := slices.IndexFunc(servers, func(server mcpapi.Server) bool { return server.Name == serverName })
		if serverIndex >= 0 {
			return printReply(a, servers[serverIndex], (*printer).printMCPTools)
		}
	}
	// For an unknown serverName, this call returns the engine's not-found error.
	return callAndPrint(a, mcpapi.RefreshMCPServer, mcpapi.ServerRequest{Agent: a.agentID, Name: serverName}, (*printer).printMCPTools)
}

func (a *app) newAddMCPServerCommand() *cobra.Command {
	var envArgs, headerArgs []string
	var cmd *cobra.Command
	cmd = newCommand("add NAME (URL | -- COMMAND...)", "Add a server and list its tools; a tool is used only after it is granted",
		"mcp add mail --env MAIL_PASSWORD -- mail-mcp --stdio\nmcp add calendar https://calendar.example/mcp --header Authorization",
		validateAddMCPServerArgs, func(args []string) (err error) {
			request := mcpapi.AddRequest{Agent: a.agentID, Name: args[0]}
			if hasCommandAfterName(cmd, args) {
				request.Path = os.Getenv("PATH")
				if request.Command, request.Dir, err = resolveServerCommand(args[1:]); err != nil {
					return err
				}
			} else {
				request.URL = args[1]
			}
			if request.Env, err = a.readSecretValues(envArgs, "=", os.Getenv); err != nil {
				return err
			}
			if request.Headers, err = a.readSecretValues(headerArgs, ":", func(string) string { return "" }); err != nil {
				return err
			}
			return callAndPrint(a, mcpapi.AddMCPServer, request, (*printer).printMCPTools)
		})
	cmd.Flags().StringArrayVar(&envArgs, "env", nil, "set the environment variable `NAME` for the command, from your environment or a prompt; or give NAME=VALUE")
	cmd.Flags().StringArrayVar(&headerArgs, "header", nil, "send the HTTP header `NAME`, read from a prompt or standard input; or give 'NAME: VALUE'")
	return cmd
}

// hasCommandAfterName reports whether args have the form NAME -- COMMAND.
func hasCommandAfterName(cmd *cobra.Command, args []string) bool {
	return cmd.ArgsLenAtDash() == 1 && len(args) > 1
}

func validateAddMCPServerArgs(cmd *cobra.Command, args []string) error {
	hasURL := cmd.ArgsLenAtDash() < 0 && len(args) == 2
	if hasURL || hasCommandAfterName(cmd, args) {
		return nil
	}
	return newUsageError("give NAME URL, or NAME -- COMMAND", "请给出 NAME URL，或 NAME -- COMMAND")
}

// resolveServerCommand returns command with an absolute program path, and the current working directory.
// The engine cannot resolve either, because it has a different PATH and working directory.
func resolveServerCommand(command []string) (resolvedCommand []string, workingDirectory string, err error) {
	programPath, err := exec.LookPath(command[0])
	if err != nil {
		return nil, "", apperror.CodeInvalid.Errorf("the program cannot be run: %v", "无法运行该程序：%v", errors.Unwrap(err))
	}
	if programPath, err = filepath.Abs(programPath); err != nil {
		return nil, "", err
	}
	if workingDirectory, err = os.Getwd(); err != nil {
		return nil, "", err
	}
	return append([]string{programPath}, command[1:]...), workingDirectory, nil
}

// readSecretValues parses args, each a name and a value joined by separator. The value of a bare name
// comes from lookUpValue or else a prompt, which keeps it out of the shell history.
func (a *app) readSecretValues(args []string, separator string, lookUpValue func(name string) string) (map[string]string, error) {
	values := map[string]string{}
	for _, arg := range args {
		name, value, hasValue := strings.Cut(arg, separator)
		name = strings.TrimSpace(name)
		if !hasValue {
			value = lookUpValue(name)
		}
		if !hasValue && value == "" {
			secret, err := a.readSecret(escapeControlCharacters(name) + ": ")
			if err != nil {
				return nil, err
			}
			value = secret
		}
		values[name] = value
	}
	return values, nil
}

func (p *printer) printMCPServers(servers []mcpapi.Server) {
	printList(p, servers, p.Sprintf("No MCP server has been added.", "尚未添加 MCP 服务器。"), p.Sprintf("NAME|STATE|GRANTED|SECRETS|TARGET", "名称|状态|已授权|密钥|目标"),
		func(server mcpapi.Server) []string {
			state := heartbeat.CheckOK
			if server.Problem != "" {
				state = heartbeat.CheckFailed
			}
			grantedRatio := formatInteger(countGrantedTools(server)) + "/" + formatInteger(len(server.Tools))
			return []string{server.Name, formatEnum(p, state), grantedRatio, cmp.Or(strings.Join(server.Secrets, ", "), "-"), server.Target}
		})
	for _, server := range servers {
		p.printIndented(server.Problem)
	}
}

func countGrantedTools(server mcpapi.Server) (count int) {
	for _, tool := range server.Tools {
		if tool.Granted != "" {
			count++
		}
	}
	return count
}

func (p *printer) printMCPTools(server mcpapi.Server) {
	printList(p, server.Tools, p.Sprintf("The server has no tools.", "该服务器没有工具。"), p.Sprintf("TOOL|GRANTED|CLAIMS READ-ONLY|DESCRIPTION", "工具|授权|自称只读|说明"),
		func(tool mcpapi.Tool) []string {
			readOnly := "-"
			if tool.ReadOnly {
				readOnly = p.Sprintf("yes", "是")
			}
			return []string{tool.Name, formatEnum(p, tool.Granted), readOnly, textutil.ExtractTitle(tool.Description)}
		})
	p.printIndented(server.Problem)
	if len(server.Tools) > 0 {
		p.printLocalized("A check can run on any beat. Grant a read-only tool with `systole mcp grant %s TOOL`; add --action for any other tool.",
			"检查会在任何一次心跳中重复调用：只读的工具请用 `systole mcp grant %s 工具名` 授权，其他工具请加 --action。", server.Name)
	}
}
