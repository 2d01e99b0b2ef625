package openclaw

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
)

const (
	defaultInterval       = "30m"
	maxIntervalMinutes    = 365 * 24 * 60
	millisecondsPerMinute = 60_000
	clockLayout           = "15:04"
)

// convertSchedule sets the interval, quiet hours and time zone. Each key in an agent's heartbeat
// section replaces the same key of the defaults entirely.
func (in *Installation) convertSchedule(agent *Agent, entry agentEntry) error {
	overrides := entry.getHeartbeat()
	effective := in.config.Agents.Defaults.getHeartbeat()
	agent.IntervalKey = "agents.defaults.heartbeat.every"
	if overrides.Every != nil {
		effective.Every = overrides.Every
		agent.IntervalKey = entry.keyPath + ".heartbeat.every"
	}
	activeHoursKey := "agents.defaults.heartbeat.activeHours"
	if overrides.ActiveHours != nil {
		effective.ActiveHours = overrides.ActiveHours
		activeHoursKey = entry.keyPath + ".heartbeat.activeHours"
	}

	interval := defaultInterval
	if effective.Every != nil {
		interval = in.expandVariables(fmt.Sprint(effective.Every))
	} else if agent.HasHeartbeat {
		agent.addNote("The config gives no interval, so it is OpenClaw's default.", "配置中没有间隔，因此采用 OpenClaw 的默认值。")
	}
	if err := agent.setInterval(interval); err != nil {
		return err
	}

	agent.setTimeZone(in.expandVariables(in.config.Agents.Defaults.UserTimezone))
	agent.Settings["quiet_hours_start"] = nil
	agent.Settings["quiet_hours_end"] = nil
	activeHours := effective.ActiveHours
	if activeHours == nil {
		agent.addNote("It has no active hours, so it gets no quiet hours.", "它没有活跃时段，因此不设免打扰时段。")
		return nil
	}
	agent.setTimeZone(in.expandVariables(activeHours.Timezone))
	return agent.setQuietHours(in.expandVariables(activeHours.Start), in.expandVariables(activeHours.End), activeHoursKey)
}

func (a *Agent) setInterval(interval string) error {
	minutes, ok := parseIntervalMinutes(interval)
	if !ok {
		return configKeyError{a.IntervalKey, apperror.CodeInvalid.Errorf(
			"%s must be a duration of up to a year, such as 30m or 1h30m, not %q", "%s 必须是不超过一年的时长，例如 30m 或 1h30m，而不是 %q",
			a.IntervalKey, textutil.Truncate(interval, maxQuotedValueLength))}
	}
	if minutes == 0 {
		a.HasHeartbeat = false
		a.Settings["enabled"] = false
		a.addNote("Its heartbeat is off in OpenClaw, so it is disabled; `systole config set enabled=true` turns it on.",
			"它在 OpenClaw 中已关闭心跳，因此处于停用状态；可用 `systole config set enabled=true` 启用。")
		return nil
	}
	roundedMinutes := max(int(math.Round(minutes)), 1)
	if !a.HasHeartbeat {
		a.addNote("OpenClaw gives this agent no heartbeat.", "OpenClaw 没有为该智能体启用心跳。")
	} else if float64(roundedMinutes) != minutes {
		a.addNote("Its interval of %s becomes %d min, since Systole counts whole minutes.", "Systole 以整分钟计，因此间隔 %s 改为 %d 分钟。", interval, roundedMinutes)
	}
	a.Settings["interval_minutes"] = roundedMinutes
	return nil
}

// durationPartRegexp captures the amount and unit of one part of a duration such as 1h30m.
var durationPartRegexp = textmatch.CompileLazily(`(\d+(?:\.\d+)?) *(ms|s|m|h|d) *`)

// parseIntervalMinutes parses an OpenClaw duration. A number without a unit is in minutes.
func parseIntervalMinutes(text string) (minutes float64, ok bool) {
	text = strings.ToLower(width.Narrow.String(text))
	if strings.Trim(text, "0123456789.") == "" {
		text += "m"
	}
	units := map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
	milliseconds := 0.0
	for _, match := range durationPartRegexp().FindAllStringSubmatch(text, -1) {
		amount, _ := strconv.ParseFloat(match[1], 64)
		milliseconds += amount * float64(units[match[2]].Milliseconds())
	}
	isFullyParsed := durationPartRegexp().ReplaceAllString(text, "") == ""
	minutes = math.Round(milliseconds) / millisecondsPerMinute
	return minutes, isFullyParsed && minutes <= maxIntervalMinutes
}

// setQuietHours sets the complement of the active hours from start to end, which are configured at keyPath.
func (a *Agent) setQuietHours(start, end, keyPath string) error {
	if start == "" && end == "" {
		return nil
	}
	activeStart, startErr := normalizeClockTime(start)
	activeEnd, endErr := normalizeClockTime(end)
	switch {
	case startErr != nil || endErr != nil:
		return configKeyError{keyPath, apperror.CodeInvalid.Errorf(
			"%s needs a start and an end from 00:00 to 24:00, not %q and %q", "%s 需要 00:00 到 24:00 之间的 start 和 end，而不是 %q 和 %q",
			keyPath, textutil.Truncate(start, maxQuotedValueLength), textutil.Truncate(end, maxQuotedValueLength))}
	case start == end:
		a.addNote("Its active hours start and end at %s, so it gets no quiet hours.", "其活跃时段的起止都是 %s，因此不设免打扰时段。", activeStart)
	case activeStart != activeEnd:
		a.Settings["quiet_hours_start"] = activeEnd
		a.Settings["quiet_hours_end"] = activeStart
	}
	return nil
}

// normalizeClockTime formats text as HH:MM. It converts 24:00 to 00:00.
func normalizeClockTime(text string) (string, error) {
	clockTime, err := time.Parse(clockLayout, strings.Replace(width.Narrow.String(text), "24:00", "00:00", 1))
	return clockTime.Format(clockLayout), err
}

// setTimeZone replaces the time zone. Like OpenClaw, it ignores an unknown name.
func (a *Agent) setTimeZone(name string) {
	if name == "" || strings.EqualFold(name, "user") {
		return
	}
	if strings.EqualFold(name, "local") {
		delete(a.Settings, "timezone")
		return
	}
	if _, err := (heartbeat.Config{}).ApplyPatch(heartbeat.Patch{"timezone": name}); err != nil {
		a.addNote("The time zone %q is not known, so it is not used.", "无法识别时区 %q，因此未采用。", textutil.Truncate(name, maxQuotedValueLength))
		return
	}
	a.Settings["timezone"] = name
}
