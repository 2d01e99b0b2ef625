package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/checklistapi"
	"systole/backend/base/textutil"
)

func (a *app) newChecklistCommand() *cobra.Command {
	cmd := newCommand("checklist [FILE]", "Show how HEARTBEAT.md, or another checklist file, is parsed",
		"checklist\nchecklist ./HEARTBEAT.md --json", cobra.MaximumNArgs(1), a.showChecklist)
	enableFileCompletion(cmd)
	cmd.AddCommand(newCommand("schedule ITEM TEXT", `Override an item's schedule; "" restores the schedule in the file`,
		`checklist schedule 94d377e7a7c7 "weekdays at 9:30"
		checklist schedule 94d377e7a7c7 ""`, cobra.MinimumNArgs(2), a.setItemSchedule))
	return cmd
}

func (a *app) showChecklist(args []string) (err error) {
	request := checklistapi.ChecklistRequest{Agent: a.agentID, Locale: a.locale}
	if len(args) == 1 {
		if request.Path, err = resolvePath(".", args[0]); err != nil {
			return err
		}
	}
	return callAndPrint(a, checklistapi.GetChecklist, request, (*printer).printChecklist)
}

func (a *app) setItemSchedule(args []string) error {
	request := checklistapi.ScheduleRequest{Agent: a.agentID, Item: args[0], Schedule: strings.Join(args[1:], " ")}
	return callAndPrint(a, checklistapi.SetSchedule, request, (*printer).printChecklist)
}

func (p *printer) printChecklist(checklist checklistapi.Checklist) {
	if checklist.Warning != "" {
		p.printLine(checklist.Warning)
	}
	if checklist.Empty {
		p.printLocalized("The checklist has no items, so beats use no tokens.", "清单里没有要做的事，心跳不产生费用。")
	}
	for _, item := range checklist.Items {
		p.printChecklistItem(item)
	}
	if checklist.QuietHours != nil {
		p.printLocalized("Quiet hours: %s", "免打扰时段：%s", *checklist.QuietHours)
	}
	for _, rule := range checklist.Guidance {
		p.printLocalized("Rule: %s", "规则：%s", textutil.ExtractTitle(rule))
	}
	for _, skipped := range checklist.Skipped {
		p.printLocalized("Ignored (line %d, %s): %s", "已忽略（第 %d 行，%s）：%s",
			skipped.Line, formatEnum(p, skipped.Reason), textutil.ExtractTitle(skipped.Text))
	}
}

func (p *printer) printChecklistItem(item checklistapi.Item) {
	p.printLine(item.ID + "  " + item.Title)
	details := p.Sprintf("line %d, %s, %s", "第 %d 行，%s，%s", item.Line, formatEnum(p, item.Kind), cmp.Or(item.ScheduleDescription, item.Schedule))
	if item.IsScheduleOverridden {
		details += p.Sprintf(" (corrected)", "（已更正）")
	}
	if item.NextRun != 0 {
		details += p.Sprintf(", next %s", "，下次 %s", p.formatInstant(item.NextRun))
	}
	p.printIndented(details)
	if item.UnparsedSchedule != "" {
		p.printLocalized("    not understood as a time, and ignored: %s", "    无法理解为时间，已忽略：%s", item.UnparsedSchedule)
	}
	if item.ReviewNote != "" {
		p.printLocalized("    needs review: %s", "    需要核对：%s", item.ReviewNote)
	}
	for _, action := range item.Actions {
		p.printLocalized("    action: %s", "    操作：%s", strings.TrimSuffix(action.Command+" ("+action.Condition+")", " ()"))
	}
	for _, ref := range item.WatchedRefs {
		p.printLocalized("    watches %s %s", "    关注%s %s", formatEnum(p, ref.Kind), ref.Target)
	}
	if item.State != "" {
		p.printIndented(formatEnum(p, item.State) + "  " + item.Verdict)
	}
	if item.TotalTokens > 0 {
		p.printLocalized("    tokens: %d last run, %d total", "    token：上次 %d，累计 %d", item.LastTokens, item.TotalTokens)
	}
}
