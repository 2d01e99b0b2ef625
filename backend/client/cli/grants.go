package cli

import (
	"github.com/spf13/cobra"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/textutil"
)

const (
	maxGrantItemTitleLength = 70
	maxAuditOutcomeLength   = 80
	actionFlagUsage         = "approve as an action, which runs only at the autonomous level and when its item is due"
)

func (a *app) newGrantsCommand() *cobra.Command {
	cmd := newListCommand(a, "grants", "List approved grants and requests that await approval", "include revoked grants", grantapi.ListGrants, (*printer).printGrants)
	cmd.AddCommand(a.newApproveGrantCommand(), a.newActionCommand("grants", "revoke", "Deny or revoke a grant; it is not requested again", a.updateGrant))
	return cmd
}

func (a *app) newApproveGrantCommand() *cobra.Command {
	var asAction, asCheck bool
	cmd := a.newActionCommand("grants", "approve", "Approve a request; --check or --action overrides the requested mode", func(request heartbeat.ActionRequest) error {
		if asAction {
			request.Action = "approve_action"
		} else if asCheck {
			request.Action = "approve_check"
		}
		return a.updateGrant(request)
	})
	cmd.Flags().BoolVar(&asAction, "action", false, actionFlagUsage)
	cmd.Flags().BoolVar(&asCheck, "check", false, "approve as a read-only check, which can run at any level and on any beat")
	cmd.MarkFlagsMutuallyExclusive("action", "check")
	return cmd
}

func (a *app) updateGrant(request heartbeat.ActionRequest) error {
	return callAndPrint(a, grantapi.ActOnGrant, request, func(p *printer, grant grantapi.Grant) { p.printGrants([]grantapi.Grant{grant}) })
}

func (a *app) newAuditCommand() *cobra.Command {
	var limit int
	cmd := newCommand("audit", "Show the audit log of what ran unattended", "audit --limit 200", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, grantapi.ListAuditEntries, heartbeat.ListRequest{Agent: a.agentID, Limit: limit}, (*printer).printAuditEntries)
	})
	cmd.Flags().IntVar(&limit, "limit", 50, "show at most `N` entries; 0 shows all")
	cmd.AddCommand(a.newActionCommand("audit", "undo", "Undo a file change, memory cleanup or compaction", a.undoAuditEntry))
	return cmd
}

func (a *app) undoAuditEntry(request heartbeat.ActionRequest) error {
	return callAndPrint(a, grantapi.UndoAuditEntry, a.newIDRequest(request.ID), func(p *printer, entry grantapi.AuditEntry) {
		p.printAuditEntries([]grantapi.AuditEntry{entry})
	})
}

// printGrants never truncates a target, because the user must see exactly what they approve.
func (p *printer) printGrants(grants []grantapi.Grant) {
	printList(p, grants, p.Sprintf("No grant has been requested.", "还没有授权请求。"),
		p.Sprintf("ID|STATE|MODE|ITEM|KIND|TARGET", "编号|状态|方式|用于|类型|目标"),
		func(grant grantapi.Grant) []string {
			itemTitle := textutil.Truncate(grant.ItemTitle, maxGrantItemTitleLength)
			target := grant.Target
			if grant.Kind == grantapi.KindAutonomy {
				itemTitle = "-"
				target += p.Sprintf(" (%s)", "（%s）", grant.ItemTitle)
			}
			return []string{formatInteger(grant.ID), formatEnum(p, grant.State), formatEnum(p, grant.Mode), itemTitle, formatEnum(p, grant.Kind), target}
		})
}

func (p *printer) printAuditEntries(entries []grantapi.AuditEntry) {
	printList(p, entries, p.Sprintf("Nothing has run unattended.", "还没有自动执行过任何操作。"),
		p.Sprintf("ID|TIME|MODE|UNDO|OUTCOME|KIND|TARGET", "编号|时间|方式|撤销|结果|类型|目标"),
		func(entry grantapi.AuditEntry) []string {
			undoState := "-"
			if entry.Undone {
				undoState = p.Sprintf("undone", "已撤销")
			} else if entry.Undoable {
				undoState = p.Sprintf("possible", "可撤销")
			}
			return []string{
				formatInteger(entry.ID), p.formatInstant(entry.Timestamp), formatEnum(p, entry.Mode), undoState,
				textutil.Truncate(entry.Outcome, maxAuditOutcomeLength), formatEnum(p, entry.Kind), entry.Target,
			}
		})
}
