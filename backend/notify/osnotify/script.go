//go:build darwin || windows

package osnotify

import (
	"context"
	"os/exec"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

const maxQuotedOutputLength = 300

// platformBackend runs the system's script host, which cannot report button clicks or close a notification.
type platformBackend struct{}

func newPlatformBackend(func(heartbeat.Notification, string)) *platformBackend {
	return &platformBackend{}
}

func (*platformBackend) checkAvailability(context.Context) error {
	if _, err := exec.LookPath(scriptHost); err != nil {
		return apperror.CodeFailed.Errorf("notifications need %s: %v", "显示通知需要 %s：%v", scriptHost, err)
	}
	return nil
}

func (*platformBackend) showNotification(ctx context.Context, _ heartbeat.Notification, title, body string) error {
	if output, err := newScriptCommand(ctx, title, body).CombinedOutput(); err != nil {
		return apperror.CodeFailed.Errorf("%s could not show the notification: %v: %s", "%s 无法显示通知：%v：%s",
			scriptHost, err, textutil.Truncate(strings.TrimSpace(string(output)), maxQuotedOutputLength))
	}
	return nil
}

func (*platformBackend) withdrawNotifications(string, int64) {}

func (*platformBackend) closeConnection() {}
