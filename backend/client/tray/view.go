package tray

import (
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
)

// unreachableRetryDelay is the time before the status is requested again after a failure.
const unreachableRetryDelay = time.Minute

// view is the state that the icon and its menu display.
type view struct {
	language   locale.Language
	icon       iconName
	statusText string
	// isPaused replaces the "Pause" item with "Resume". It does not depend on icon.
	isPaused bool
	// canBeat is false if no agent is enabled.
	canBeat bool
	// expiresAt is the time at which the view changes without an event, or 0 if there is none.
	expiresAt instant.Time
}

// buildView summarizes agents in the language and time zone of the first one. It uses systemLocale
// if agents is empty.
func buildView(agents []agentapi.Status, systemLocale locale.Locale, now instant.Time) view {
	if len(agents) == 0 {
		lang := systemLocale.Language
		return view{language: lang, icon: iconStopped, statusText: lang.Sprintf("Not set up yet", "尚未设置")}
	}
	status := mergeStatuses(agents)
	lang := status.Language
	zone := instant.LoadZone(status.Timezone)
	formatTime := func(timestamp instant.Time) string { return lang.FormatTime(timestamp.In(zone), now.In(zone)) }

	result := view{language: lang, isPaused: status.PausedUntil != 0, canBeat: status.Enabled}
	result.icon, result.statusText = describeStatus(status, formatTime)
	if status.OpenAlerts > 0 {
		result.statusText += lang.Sprintf(" · open alerts: %d", " · %d 条待处理提醒", status.OpenAlerts)
		if !result.isPaused {
			result.icon = iconAttention
		}
	}
	// A formatted time includes its date unless that is today, so the text changes at midnight.
	year, month, day := now.In(zone).Date()
	nextMidnight := instant.FromTime(time.Date(year, month, day+1, 0, 0, 0, 0, zone))
	result.expiresAt = instant.FindEarliest(status.PausedUntil, status.QuietUntil, nextMidnight)
	return result
}

// buildUnreachableView returns the view to display while the status cannot be read.
func buildUnreachableView(lang locale.Language, now instant.Time) view {
	return view{
		language:   lang,
		icon:       iconStopped,
		statusText: lang.Sprintf("The engine is not responding", "引擎没有响应"),
		expiresAt:  now.Add(unreachableRetryDelay),
	}
}

// mergeStatuses combines agents into one status. QuietUntil is set only if every running agent is in quiet hours.
func mergeStatuses(agents []agentapi.Status) agentapi.Status {
	merged := agentapi.Status{Language: agents[0].Language, Timezone: agents[0].Timezone, PausedUntil: agents[0].PausedUntil}
	allInQuietHours := true
	for _, agent := range agents {
		merged.OpenAlerts += agent.OpenAlerts
		merged.Enabled = merged.Enabled || agent.Enabled
		merged.IsBeatRunning = merged.IsBeatRunning || agent.IsBeatRunning
		if !agent.Enabled || !agent.Running {
			continue
		}
		merged.Running = true
		merged.NextBeat = instant.FindEarliest(merged.NextBeat, agent.NextBeat)
		merged.QuietUntil = instant.FindEarliest(merged.QuietUntil, agent.QuietUntil)
		allInQuietHours = allInQuietHours && agent.QuietUntil != 0
	}
	if !allInQuietHours {
		merged.QuietUntil = 0
	}
	return merged
}

func describeStatus(status agentapi.Status, formatTime func(instant.Time) string) (icon iconName, text string) {
	lang := status.Language
	switch {
	case status.PausedUntil != 0:
		return iconPaused, lang.Sprintf("Paused until %s", "暂停至 %s", formatTime(status.PausedUntil))
	case status.IsBeatRunning:
		return iconBeating, lang.Sprintf("Beating now", "正在心跳")
	case !status.Running:
		return iconStopped, lang.Sprintf("Stopped", "已停止")
	case status.QuietUntil != 0:
		return iconPaused, lang.Sprintf("Quiet until %s", "免打扰至 %s", formatTime(status.QuietUntil))
	default:
		return iconBeating, lang.Sprintf("Next beat at %s", "下次心跳 %s", formatTime(status.NextBeat))
	}
}
