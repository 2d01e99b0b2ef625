package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
)

func (a *app) newSourcesCommand() *cobra.Command {
	cmd := newCommand("sources", "List the conversation sources, added and detected", "sources", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, memoryapi.ListSources, a.newAgentRequest(), (*printer).printSources)
	})
	removeCmd := a.newActionCommand("sources", "rm", "Remove a source; its notes are kept", func(request heartbeat.ActionRequest) error {
		return callAndPrint(a, memoryapi.RemoveSource, a.newIDRequest(request.ID), (*printer).printSources)
	})
	removeCmd.Aliases = []string{"remove"}
	cmd.AddCommand(a.newAddSourceCommand(), removeCmd)
	return cmd
}

func (a *app) newAddSourceCommand() *cobra.Command {
	var projects []string
	var contextTokens int
	cmd := newCommand("add KIND PATH", "Add the conversations of openclaw, claude-code or codex as a source",
		`sources add openclaw ~/.openclaw/agents/main
		sources add claude-code ~/.claude/projects --project ~/code/shop
		sources add claude-code ~/.claude/projects --context-tokens 200000
		sources add codex ~/.codex/sessions`,
		cobra.ExactArgs(2), func(args []string) error { return a.addSource(args[0], args[1], projects, contextTokens) })
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return []string{"openclaw", "claude-code", "codex"}, cobra.ShellCompDirectiveNoFileComp
		}
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	cmd.Flags().StringArrayVar(&projects, "project", nil, "read only the conversations of this project `DIRECTORY`; may be repeated")
	cmd.Flags().IntVar(&contextTokens, "context-tokens", 0, "measure the conversations against a context of `N` tokens (default: detect it)")
	return cmd
}

func (a *app) addSource(kind, path string, projects []string, contextTokens int) (err error) {
	request := memoryapi.SourceRequest{Agent: a.agentID, Kind: kind, ContextTokens: contextTokens}
	if request.Path, err = resolvePath(".", path); err != nil {
		return err
	}
	for _, project := range projects {
		if isProjectPath(project) {
			if project, err = resolvePath(".", project); err != nil {
				return err
			}
		}
		request.Projects = append(request.Projects, project)
	}
	return callAndPrint(a, memoryapi.AddSource, request, (*printer).printAddedSource)
}

// isProjectPath is false for a bare name, which matches a directory of that name at any location.
func isProjectPath(project string) bool {
	return strings.HasPrefix(project, ".") || strings.HasPrefix(project, "~") || filepath.Base(project) != project
}

func (p *printer) printAddedSource(added memoryapi.AddedSource) {
	p.printSourceTable([]memoryapi.ConversationSource{added.Source})
	p.printLine(added.Disclosure)
	p.printLocalized("The next beat reads it, or run `systole memory sync`. `systole memory estimate` shows the cost first.",
		"下次心跳时会读取，也可运行 `systole memory sync`；`systole memory estimate` 可先查看开销。")
}

func (p *printer) printSources(sources memoryapi.SourceList) {
	p.printSourceTable(sources.Added)
	if len(sources.Found) > 0 {
		p.printLocalized("Detected, but not read until you add them:", "已发现以下来源，添加后才会读取：")
	}
	for _, source := range sources.Found {
		p.printIndented("systole sources add " + source.Kind + " " + source.Path)
	}
	if len(sources.Added) > 0 || len(sources.Found) > 0 {
		p.printLine(sources.Disclosure)
	}
}

func (p *printer) printSourceTable(sources []memoryapi.ConversationSource) {
	printList(p, sources, p.Sprintf("No source has been added.", "尚未添加来源。"), p.Sprintf("ID|KIND|TRANSCRIPTS|PROJECTS|CONTEXT|PATH", "编号|类型|对话记录|项目|上下文|路径"),
		func(source memoryapi.ConversationSource) []string {
			projects := cmp.Or(strings.Join(source.Projects, ", "), p.Sprintf("all", "全部"))
			contextSize := p.Sprintf("auto", "自动")
			if source.ContextTokens > 0 {
				contextSize = formatInteger(source.ContextTokens)
			}
			return []string{formatInteger(source.ID), source.Kind, formatInteger(source.ConversationCount), projects, contextSize, source.Path}
		})
	for _, source := range sources {
		p.printIndented(source.Problem)
	}
}
