package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/textutil"
)

const maxAlertContentLength = 2000

func (a *app) newAlertsCommand() *cobra.Command {
	updateAlert := func(request heartbeat.ActionRequest) error {
		return callAndPrint(a, alertapi.ActOnAlert, request, (*printer).printAlert)
	}
	snoozeAlert := func(request heartbeat.ActionRequest) error {
		return callAndStartDaemon(a, alertapi.ActOnAlert, request, (*printer).printAlert)
	}
	cmd := newListCommand(a, "alerts", "List open alerts", "include acknowledged, snoozed and resolved alerts", alertapi.ListAlerts, (*printer).printAlerts)
	cmd.AddCommand(
		a.newActionCommand("alerts", "ack", "Acknowledge an alert: silence it until it is resolved or becomes more urgent", updateAlert),
		a.newActionCommand("alerts", "snooze", "Snooze an alert and be notified again later (default: 1 hour)", snoozeAlert),
		a.newActionCommand("alerts", "resolve", "Resolve an alert and remove it from the inbox", updateAlert),
	)
	return cmd
}

func (p *printer) printAlerts(alerts []heartbeat.Alert) {
	if len(alerts) == 0 {
		p.printLocalized("No alerts need your attention.", "没有需要处理的提醒。")
	}
	for _, alert := range alerts {
		p.printAlert(alert)
	}
}

func (p *printer) printAlert(alert heartbeat.Alert) {
	state := formatEnum(p, alert.State)
	if alert.State == heartbeat.AlertSnoozed {
		state = p.Sprintf("snoozed until %s", "推迟至 %s", p.formatInstant(alert.SnoozedUntil))
	} else if alert.HoldReason != "" {
		state = p.Sprintf("held: %s", "暂缓：%s", formatEnum(p, alert.HoldReason))
	}
	p.printLocalized("%d  %s  (%s, %s, %s)", "%d  %s（%s，%s，%s）",
		alert.ID, alert.Title, formatEnum(p, alert.Urgency), state, p.formatInstant(alert.Timestamp))
	// The title of an event is the first line of its content, so that line is not repeated.
	body := strings.TrimPrefix(alert.Content+"\n", alert.Title+"\n")
	p.printIndented(textutil.Truncate(body, maxAlertContentLength))
}
