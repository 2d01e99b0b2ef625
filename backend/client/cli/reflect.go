package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/reflectionapi"
	"systole/backend/base/apperror"
)

func (a *app) newReflectCommand() *cobra.Command {
	cmd := newCommand("reflect", "Analyze your recent conversations and propose changes", "reflect\nreflect status", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, reflectionapi.RunReflection, a.newAgentRequest(), (*printer).printReflectionReport)
	})
	cmd.AddCommand(newCommand("status", "Show the progress toward the next reflection", "reflect status", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, reflectionapi.GetReflectionStatus, a.newAgentRequest(), (*printer).printReflectionStatus)
	}))
	return cmd
}

func (p *printer) printReflectionReport(report reflectionapi.Report) {
	p.printLine(report.Summary)
	if len(report.Proposals) > 0 {
		p.printLine("")
		p.printProposals(report.Proposals)
	}
}

func (p *printer) printReflectionStatus(status reflectionapi.Status) {
	p.printLocalized("Last reflection: %s", "上次反思：%s", p.formatInstant(status.LastRunAt))
	switch {
	case status.Running:
		p.printLocalized("A reflection is in progress.", "正在反思。")
	case status.Threshold == 0:
		p.printLocalized("Automatic reflection is off: reflect_after_conversations is 0.", "心跳不会自动反思：reflect_after_conversations 为 0。")
	default:
		p.printLocalized("Conversations since: %d of %d", "此后的对话：%d / %d", status.Conversations, status.Threshold)
	}
	if status.Problem != "" {
		p.printLocalized("The last attempt failed: %s", "上次尝试失败：%s", status.Problem)
	}
}

func (a *app) newProposalsCommand() *cobra.Command {
	updateProposal := func(action heartbeat.ActionRequest) error {
		request := reflectionapi.ProposalRequest{Agent: action.Agent, ID: action.ID, Action: action.Action}
		return callAndPrint(a, reflectionapi.ActOnProposal, request, (*printer).printProposal)
	}
	cmd := newListCommand(a, "proposals", "Review proposed changes to SOUL.md, AGENTS.md, USER.md and the checklist",
		"include proposals that are already decided", reflectionapi.ListProposals, (*printer).printProposals)
	cmd.AddCommand(
		a.newActionCommand("proposals", "approve", "Apply a proposal, and keep a snapshot of the file", updateProposal),
		a.newEditProposalCommand(),
		a.newActionCommand("proposals", "reject", "Reject a proposal permanently", updateProposal),
		a.newActionCommand("proposals", "rollback", "Undo an applied proposal", updateProposal),
	)
	return cmd
}

func (a *app) newEditProposalCommand() *cobra.Command {
	var cmd *cobra.Command
	cmd = newCommand("edit ID TEXT", "Replace the text that a proposal would write", `proposals edit 12 "- Answer in Chinese."`, cobra.MinimumNArgs(2), func(args []string) error {
		id, err := parseID(args[0])
		if err != nil {
			return err
		}
		text, err := parseProposalText(cmd, args[1:])
		if err != nil {
			return err
		}
		request := reflectionapi.ProposalRequest{Agent: a.agentID, ID: id, Action: "edit", Text: text}
		return callAndPrint(a, reflectionapi.ActOnProposal, request, (*printer).printProposal)
	})
	// Flag parsing stops at the ID, because cobra would read a Markdown bullet as a flag.
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// parseProposalText applies the flags in args to cmd, and returns the one remaining argument. An
// argument that starts with "- " is text, not a flag.
func parseProposalText(cmd *cobra.Command, args []string) (string, error) {
	var textArgs, otherArgs []string
	for _, arg := range args {
		if strings.HasPrefix(arg, "- ") {
			textArgs = append(textArgs, arg)
		} else {
			otherArgs = append(otherArgs, arg)
		}
	}
	if err := cmd.Flags().Parse(otherArgs); err != nil {
		return "", apperror.CodeInvalid.Errorf("%v", "%v", localizeUsageError(err))
	}
	textArgs = append(textArgs, cmd.Flags().Args()...)
	if len(textArgs) != 1 {
		return "", apperror.CodeInvalid.Errorf("give the new text as one argument, in quotes", "请把新文本放在引号中，作为一个参数给出")
	}
	return textArgs[0], nil
}

func (p *printer) printProposals(proposals []reflectionapi.Proposal) {
	if len(proposals) == 0 {
		p.printLocalized("No proposal is waiting.", "没有待审阅的提案。")
	}
	for i, proposal := range proposals {
		if i > 0 {
			p.printLine("")
		}
		p.printProposal(proposal)
	}
}

func (p *printer) printProposal(proposal reflectionapi.Proposal) {
	timestamp := cmp.Or(proposal.DecidedAt, proposal.ProposedAt)
	p.printLocalized("%d  %s  (%s, %s)", "%d  %s（%s，%s）", proposal.ID, proposal.File, formatEnum(p, proposal.State), p.formatInstant(timestamp))
	p.printLocalized("  Reason: %s", "  理由：%s", proposal.Reason)
	for _, quote := range proposal.Quotes {
		p.printLocalized("  You said (%d×, last %s): “%s”", "  你说过（%d 次，最近 %s）：“%s”", quote.Count, p.formatInstant(quote.LastSeenAt), quote.Text)
	}
	for _, dismissal := range proposal.Dismissals {
		p.printLocalized("  You dismissed (%d×): %s", "  你忽略过（%d 次）：%s", dismissal.Count, dismissal.Item)
	}
	for _, line := range proposal.Diff {
		p.printLine(strings.TrimRight(indentation+line.Op+" "+line.Text, " "))
	}
}

func (a *app) newTidyCommand() *cobra.Command {
	var dryRun bool
	cmd := newCommand("tidy", "Merge duplicate lines in MEMORY.md and archive old notes", "tidy --dry-run\ntidy", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, memoryapi.CleanUpMemory, memoryapi.CleanupRequest{Agent: a.agentID, DryRun: dryRun}, (*printer).printCleanupReport)
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show what would change")
	return cmd
}

func (p *printer) printCleanupReport(report memoryapi.CleanupReport) {
	p.printLine(report.Summary)
	p.printIndented(strings.Join(report.MergedLines, "\n"))
	if report.AuditID != 0 {
		p.printLocalized("To undo, run `systole audit undo %d`.", "运行 `systole audit undo %d` 可撤销。", report.AuditID)
	}
}
