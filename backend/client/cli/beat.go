package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/textutil"
)

const maxBeatSummaryLength = 100

func (a *app) newTickCommand() *cobra.Command {
	var request agentapi.TickRequest
	cmd := newCommand("tick", "Run one beat now", "tick\ntick --scheduled --now 2027-03-01T23:00:00+08:00", cobra.NoArgs, func([]string) error {
		request.Agent = a.agentID
		return callAndPrint(a, agentapi.Tick, request, (*printer).printBeatResult)
	})
	cmd.Flags().BoolVar(&request.Scheduled, "scheduled", false, "run it as a scheduled beat, subject to quiet hours and every other gate; for cron")
	cmd.Flags().BoolVar(&request.BypassesCache, "fresh", false, "ignore cached verdicts and have the model evaluate every item again")
	return cmd
}

func (a *app) newHistoryCommand() *cobra.Command {
	var query heartbeat.HistoryQuery
	cmd := newCommand("history", "List past beats, newest first", "history --limit 5\nhistory --filter alerts --search backup", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, agentapi.GetHistory, agentapi.HistoryRequest{Agent: a.agentID, HistoryQuery: query}, (*printer).printHistory)
	})
	cmd.Flags().IntVar(&query.Limit, "limit", 0, "show `N` beats (default 20)")
	cmd.Flags().Int64Var(&query.Before, "before", 0, "show beats older than this `ID`")
	cmd.Flags().StringVar(&query.Search, "search", "", "search for `TEXT` in alerts, model replies and errors")
	addChoiceFlag(cmd, &query.Filter, "filter", "show only one `KIND` of beat", "alerts", "failed", "model")
	return cmd
}

func (p *printer) printBeatResult(result heartbeat.Result) {
	p.printLocalized("Beat %s: %s. Items checked: %d. Tokens: %d.", "心跳%s：%s。检查 %d 项，用去 %d token。",
		formatEnum(p, result.Outcome), formatEnum(p, result.Reason), result.CheckedItems, result.Usage.CountTokens())
	p.printChecks(result.Checks)
	for _, alert := range result.Alerts {
		p.printAlert(alert)
	}
	for _, suppressed := range result.Suppressed {
		p.printLocalized("Suppressed (%s): %s", "未发送（%s）：%s", formatEnum(p, suppressed.Reason), suppressed.Title)
	}
}

func (p *printer) printHistory(results []heartbeat.Result) {
	printList(p, results, p.Sprintf("No beats to show.", "没有可显示的心跳。"),
		p.Sprintf("ID|TIME|TRIGGER|OUTCOME|REASON|TOKENS|SUMMARY", "编号|时间|触发|结果|原因|TOKEN|内容"),
		func(result heartbeat.Result) []string {
			return []string{
				formatInteger(result.ID), p.formatInstant(result.Timestamp), formatEnum(p, result.Trigger), formatEnum(p, result.Outcome),
				formatEnum(p, result.Reason), formatInteger(result.Usage.CountTokens()), p.summarizeBeat(result),
			}
		})
}

// summarizeBeat returns the titles of the alerts in result or, if there are none, of its failed checks.
func (p *printer) summarizeBeat(result heartbeat.Result) string {
	var titles []string
	for _, alert := range result.Alerts {
		title := alert.Title
		if alert.State == heartbeat.AlertResolved {
			title = p.Sprintf("Recovered: %s", "已恢复：%s", title)
		}
		titles = append(titles, title)
	}
	if len(titles) == 0 {
		for _, check := range result.Checks {
			if check.State == heartbeat.CheckFailed {
				titles = append(titles, textutil.ExtractTitle(check.Detail))
			}
		}
	}
	return textutil.Truncate(strings.Join(titles, "; "), maxBeatSummaryLength)
}
