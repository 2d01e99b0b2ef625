package cli

import (
	"github.com/spf13/cobra"

	"systole/backend/api/checklistapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/modelapi"
)

func (a *app) newForecastCommand() *cobra.Command {
	return newCommand("forecast", "Predict next week's model calls, tokens and scheduled notifications", "forecast", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, checklistapi.GetForecast, a.newAgentRequest(), (*printer).printForecast)
	})
}

func (a *app) newUsageCommand() *cobra.Command {
	var dayCount int
	cmd := newCommand("usage", "Show beats and token usage per day", "usage --days 30", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, modelapi.ListUsage, heartbeat.ListRequest{Agent: a.agentID, Limit: dayCount}, (*printer).printUsage)
	})
	cmd.Flags().IntVar(&dayCount, "days", 0, "show the last `N` days (default 14)")
	return cmd
}

func (p *printer) printForecast(forecast checklistapi.Forecast) {
	p.printLocalized("The coming week, if nothing changes:", "如果没有变化，未来一周：")
	total := checklistapi.ForecastDay{Day: p.Sprintf("Total", "合计"), Beats: forecast.Beats, Calls: forecast.Calls, Tokens: forecast.Tokens}
	printList(p, append(forecast.Days, total), "", p.Sprintf("DAY|BEATS|CALLS|TOKENS", "日期|心跳|调用|TOKEN"),
		func(day checklistapi.ForecastDay) []string {
			return []string{day.Day, formatInteger(day.Beats), formatInteger(day.Calls), formatInteger(day.Tokens)}
		})
	p.printLine("")
	printList(p, forecast.Notifications, p.Sprintf("No scheduled notifications.", "没有定时通知。"), p.Sprintf("TIME|NOTIFICATION", "时间|通知"),
		func(notification checklistapi.ScheduledNotification) []string {
			return []string{p.formatInstant(notification.At), notification.Title}
		})
}

func (p *printer) printUsage(days []heartbeat.DayUsage) {
	header := p.Sprintf("DAY|BEATS|NO TOKENS|CALLS|INPUT|OUTPUT|CACHED|REASONING|", "日期|心跳|免费|调用|输入|输出|缓存命中|推理|")
	printList(p, days, "", header, func(day heartbeat.DayUsage) []string {
		note := ""
		if day.Estimated {
			note = p.Sprintf("estimated", "估算")
		}
		return []string{
			day.Day, formatInteger(day.Beats), formatInteger(day.ZeroTokenBeats), formatInteger(day.Requests),
			formatInteger(day.InputTokens), formatInteger(day.OutputTokens), formatInteger(day.CachedTokens), formatInteger(day.ReasoningTokens), note,
		}
	})
}
