package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/importapi"
	"systole/backend/base/apperror"
)

const maxConfirmationBytes = 100

// affirmativeAnswers includes the full-width "y" of a Chinese input method.
var affirmativeAnswers = []string{"y", "yes", "ｙ", "是"}

func (a *app) newImportCommand() *cobra.Command {
	var request importapi.Request
	var dryRun, skipConfirmation bool
	cmd := newCommand("openclaw", "Preview and import OpenClaw's agents, without changing OpenClaw's files",
		"import openclaw --dry-run\nimport openclaw --from ~/.openclaw-work --yes --copy-keys", cobra.NoArgs, func([]string) (err error) {
			if request.From != "" {
				if request.From, err = resolvePath(".", request.From); err != nil {
					return err
				}
			}
			return a.importOpenClaw(request, dryRun, skipConfirmation)
		})
	flags := cmd.Flags()
	flags.StringVar(&request.From, "from", "", "the `PATH` of OpenClaw's directory or config file (default ~/.openclaw)")
	flags.StringArrayVar(&request.AgentIDs, "only", nil, "import only the OpenClaw agent with this `ID`; may be repeated")
	flags.BoolVar(&request.CopyKeys, "copy-keys", false, "also copy the model API keys from OpenClaw's config or .env file")
	flags.BoolVar(&dryRun, "dry-run", false, "only show what would be created")
	flags.BoolVarP(&skipConfirmation, "yes", "y", false, "import without asking for confirmation")
	return newParentCommand("import", "Import agents from another program", cmd)
}

func (a *app) importOpenClaw(request importapi.Request, dryRun, skipConfirmation bool) error {
	request.Locale = a.locale
	request.Env = importapi.ReadOpenClawEnvironment()
	preview, err := callEngine(a, importapi.PreviewImport, request)
	a.disconnect() // Release the engine's lock before the confirmation prompt.
	if err != nil {
		return err
	}
	if !preview.Found {
		return apperror.CodeNotFound.Errorf("OpenClaw was not found; give its directory with --from", "未找到 OpenClaw；请用 --from 指定其目录")
	}
	hasNothingToConfirm := !skipConfirmation && !slices.ContainsFunc(preview.Agents, isChangedByImport)
	if dryRun || hasNothingToConfirm {
		return printReply(a, preview, (*printer).printImportPlan)
	}
	if !skipConfirmation {
		if err := a.confirmImport(preview); err != nil {
			return err
		}
	}
	result, err := callEngine(a, importapi.ImportAgents, request)
	a.disconnect()
	if err != nil {
		return err
	}
	return printReply(a, result, func(p *printer, plan importapi.Plan) {
		if skipConfirmation { // Otherwise confirmImport has printed the plan.
			p.printImportPlan(plan)
		}
		p.printImportSummary(plan)
	})
}

func isChangedByImport(agent importapi.ImportedAgent) bool {
	return agent.Action != importapi.ActionKeep || agent.Key == importapi.KeyCopied
}

// confirmImport prints plan and returns nil if the user confirms it. With --json it declines without prompting.
func (a *app) confirmImport(plan importapi.Plan) error {
	errDeclined := apperror.CodeFailed.Errorf("nothing was imported; answer y, or give --yes", "未导入任何内容；请回答 y，或加上 --yes")
	if err := printReply(a, plan, (*printer).printImportPlan); err != nil {
		return err
	}
	if a.jsonOutput {
		return errDeclined
	}
	if err := a.flushOutput(); err != nil {
		return err
	}
	fmt.Fprint(a.stderr, a.locale.Language.Sprintf("Import? [y/N] ", "导入吗？[y/N] "))
	if !a.readConfirmation() {
		return errDeclined
	}
	return nil
}

// readConfirmation reports whether the next line of standard input is affirmative. It returns false on an interrupt.
func (a *app) readConfirmation() bool {
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(io.LimitReader(a.stdin, maxConfirmationBytes)).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return slices.Contains(affirmativeAnswers, answer)
	case <-a.getContext().Done():
		return false
	}
}

func (p *printer) printImportPlan(plan importapi.Plan) {
	p.printLocalized("From %s:", "来自 %s：", plan.From)
	for _, agent := range plan.Agents {
		p.printLine("")
		switch agent.Action {
		case importapi.ActionCreate:
			p.printLocalized("%s: becomes the new agent %s", "%s：新建为智能体 %s", agent.OpenClawID, agent.Agent)
		case importapi.ActionLink:
			p.printLocalized("%s: the agent %s already has its workspace, and keeps its settings", "%s：智能体 %s 已在使用该工作区，其设置保持不变", agent.OpenClawID, agent.Agent)
		default:
			p.printLocalized("%s: already imported as %s, and unchanged", "%s：已导入为 %s，保持不变", agent.OpenClawID, agent.Agent)
		}
		p.printImportedSettings(agent)
		for _, note := range append([]string{agent.Disclosure}, agent.Notes...) {
			if note != "" {
				p.printLine("  - " + note)
			}
		}
	}
}

func (p *printer) printImportedSettings(agent importapi.ImportedAgent) {
	config := agent.Config
	noneLabel := p.Sprintf("none", "无")
	quietHours := noneLabel
	if config.QuietHoursStart != nil {
		quietHours = *config.QuietHoursStart + "-" + *config.QuietHoursEnd
	}
	model := noneLabel
	if config.Model.IsConfigured() {
		model = p.Sprintf("%s at %s", "%s（%s）", config.Model.Name, config.Model.BaseURL)
	}
	keyDescriptions := map[importapi.KeyState]string{
		importapi.KeyFound:  p.Sprintf("in OpenClaw's files; not copied without --copy-keys", "在 OpenClaw 的文件中；不加 --copy-keys 不会复制"),
		importapi.KeyCopied: p.Sprintf("copied from OpenClaw's files", "从 OpenClaw 的文件中复制"),
		importapi.KeyInEnv:  p.Sprintf("read from $%s", "读取自 $%s", config.Model.APIKeyEnv),
	}
	p.printTable([][]string{
		{"", p.Sprintf("workspace", "工作区"), config.Workspace},
		{"", p.Sprintf("interval", "间隔"), p.formatMinutes(config.IntervalMinutes)},
		{"", p.Sprintf("quiet hours", "免打扰"), quietHours + " (" + config.Timezone + ")"},
		{"", p.Sprintf("model", "模型"), model},
		{"", p.Sprintf("key", "密钥"), cmp.Or(keyDescriptions[agent.Key], "-")},
		{"", p.Sprintf("conversations", "对话"), cmp.Or(agent.Source, noneLabel)},
	})
}

func (p *printer) printImportSummary(plan importapi.Plan) {
	p.printLine("")
	p.printLocalized("Imported. OpenClaw's files were not changed, and no agent was started.", "已导入。未改动 OpenClaw 的任何内容，也未启动任何智能体。")
	for _, agent := range plan.Agents {
		if agent.HasHeartbeat && agent.Action == importapi.ActionCreate {
			p.printIndented("systole start --agent " + agent.Agent)
		}
	}
}
