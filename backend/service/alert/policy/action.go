package policy

import (
	"cmp"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
)

const (
	defaultSnoozeMinutes = 60
	maxSnoozeMinutes     = 366 * 24 * 60
)

// ApplyAction returns alert after the user's action: "ack", "snooze" or "resolve". Every action cancels
// a pending release. snoozeMinutes applies only to "snooze"; 0 selects the default.
func ApplyAction(alert heartbeat.Alert, action string, snoozeMinutes int, now instant.Time) (heartbeat.Alert, error) {
	if alert.State == heartbeat.AlertResolved && action != "resolve" {
		return alert, apperror.CodeInvalid.Errorf("alert %d is already resolved", "提醒 %d 已解决", alert.ID)
	}
	alert.HoldReason = ""
	alert.ReleaseAt = 0
	alert.SnoozedUntil = 0
	switch action {
	case "ack":
		alert.State = heartbeat.AlertAcknowledged
	case "resolve":
		alert.State = heartbeat.AlertResolved
		alert.ResolvedAt = cmp.Or(alert.ResolvedAt, now)
	case "snooze":
		duration, err := ParseSnoozeDuration(cmp.Or(snoozeMinutes, defaultSnoozeMinutes))
		if err != nil {
			return alert, err
		}
		alert.State = heartbeat.AlertSnoozed
		alert.HoldReason = heartbeat.ReasonSnoozed
		alert.SnoozedUntil = now.Add(duration)
		alert.ReleaseAt = alert.SnoozedUntil
	default:
		return alert, apperror.CodeInvalid.Errorf("the action must be ack, snooze or resolve, not %q", "操作必须是 ack、snooze 或 resolve，而不是 %q", textutil.Truncate(action, 40))
	}
	return alert, nil
}

// ParseSnoozeDuration converts minutes to a duration, which must be between one minute and one year.
func ParseSnoozeDuration(minutes int) (time.Duration, error) {
	if minutes < 1 || minutes > maxSnoozeMinutes {
		return 0, apperror.CodeInvalid.Errorf("a snooze must last from a minute to a year, not %d minutes", "推迟时长必须在 1 分钟到 1 年之间，而不是 %d 分钟", minutes)
	}
	return time.Duration(minutes) * time.Minute, nil
}
