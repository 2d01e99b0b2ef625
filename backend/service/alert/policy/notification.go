package policy

import (
	"cmp"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/base/textutil"
)

const (
	// maxListedAlerts is the number of alerts that a grouped notification lists by title.
	maxListedAlerts = 10
	maxBodyLength   = 2000
	maxDetailLength = 250
)

// ComposeNotification builds one notification for alerts, which must not be empty. omittedCount is the
// number of additional alerts that were held because of MaxAlerts.
func ComposeNotification(alerts []heartbeat.Alert, groupKey string, omittedCount int, lang locale.Language) heartbeat.Notification {
	first := alerts[0]
	notification := heartbeat.Notification{Agent: first.AgentID, Title: formatAlertTitle(first, lang), Urgency: findHighestUrgency(alerts), Language: lang}
	switch {
	case len(alerts) > 1:
		notification.Title = formatGroupTitle(groupKey, len(alerts), lang)
		notification.Body = formatTitleList(alerts, lang)
		notification.AlertList = &heartbeat.AlertList{AlertIDs: listUnresolvedIDs(alerts)}
	case first.State == heartbeat.AlertResolved:
		// A channel that was unavailable receives only the recovery, so the body repeats the problem.
		problem := textutil.Truncate(cmp.Or(first.Content, first.Title), maxBodyLength)
		notification.Body = lang.Sprintf("Earlier alert, since recovered:\n%s", "此前的提醒，现已恢复：\n%s", problem)
	default:
		notification.AlertID = first.ID
		notification.TaskID = first.TaskID
		if first.Content != first.Title {
			notification.Body = textutil.Truncate(first.Content, maxBodyLength)
		}
	}
	if omittedCount > 0 {
		notification.Body = strings.TrimSpace(notification.Body + "\n" + formatOmittedCount(omittedCount, lang))
	}
	return notification
}

// FormatDetails returns the alert contents that a grouped notification omits, for recipients without
// access to the inbox. It returns "" for a single alert.
func FormatDetails(alerts []heartbeat.Alert, lang locale.Language) string {
	if len(alerts) <= 1 {
		return ""
	}
	var details strings.Builder
	for _, alert := range alerts[:min(maxListedAlerts, len(alerts))] {
		if alert.Content == "" || alert.Content == alert.Title {
			continue
		}
		content := strings.TrimPrefix(alert.Content, alert.Title+"\n")
		details.WriteString("\n\n" + formatAlertTitle(alert, lang) + "\n" + textutil.Truncate(content, maxDetailLength))
	}
	return details.String()
}

// findHighestUrgency returns the highest urgency among the unresolved alerts, or UrgencyLow if there are none.
func findHighestUrgency(alerts []heartbeat.Alert) heartbeat.Urgency {
	highest := heartbeat.UrgencyLow
	for _, alert := range alerts {
		if alert.State != heartbeat.AlertResolved && alert.Urgency.GetRank() > highest.GetRank() {
			highest = alert.Urgency
		}
	}
	return highest
}

func listUnresolvedIDs(alerts []heartbeat.Alert) []int64 {
	var ids []int64
	for _, alert := range alerts {
		if alert.State != heartbeat.AlertResolved {
			ids = append(ids, alert.ID)
		}
	}
	return ids
}

func formatAlertTitle(alert heartbeat.Alert, lang locale.Language) string {
	if alert.State == heartbeat.AlertResolved {
		return lang.Sprintf("Recovered: %s", "已恢复：%s", alert.Title)
	}
	return alert.Title
}

func formatGroupTitle(groupKey string, alertCount int, lang locale.Language) string {
	switch groupKey {
	case GroupDigest:
		return lang.Sprintf("%d alerts from quiet hours", "免打扰时段内的 %d 条提醒", alertCount)
	case GroupEvents:
		return lang.Sprintf("%d events", "%d 个事件", alertCount)
	}
	return lang.Sprintf("%d alerts", "%d 条提醒", alertCount)
}

func formatTitleList(alerts []heartbeat.Alert, lang locale.Language) string {
	var lines []string
	for _, alert := range alerts[:min(maxListedAlerts, len(alerts))] {
		lines = append(lines, "• "+formatAlertTitle(alert, lang))
	}
	if len(alerts) > maxListedAlerts {
		lines = append(lines, formatOmittedCount(len(alerts)-maxListedAlerts, lang))
	}
	return strings.Join(lines, "\n")
}

func formatOmittedCount(omittedCount int, lang locale.Language) string {
	return lang.Sprintf("%d more in the inbox", "收件箱中还有 %d 条", omittedCount)
}
